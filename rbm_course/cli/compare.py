"""`rbm-course compare`: R and Python on the same data and seed."""

import argparse
from dataclasses import asdict
from pathlib import Path

from rbm_course.cli.output_options import output_folder
from rbm_course.cli.training_options import add_training_options, read_training_options
from rbm_course.comparison import compare


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options of `compare`."""
    add_training_options(parser)
    for flag, kind, metavar, meaning in [
        ("--seed", int, "N", "as in R's set.seed (default: 1)"),
        ("--script", Path, "PATH", "check your own .R, .Rmd, .py or .m file, or Octave folder"),
        ("--weights", Path, "FILE", "check weights saved from R; needs no R"),
        ("--timeout", float, "SECONDS", "for one call (default: 10, and more for a larger job)"),
    ]:
        parser.add_argument(flag, type=kind, metavar=metavar, help=meaning)
    parser.set_defaults(seed=1)


def run(options: argparse.Namespace) -> int:
    """Print the comparison, and return 1 if the two sides differ."""
    data, settings = read_training_options(options)
    print(f"Seed {options.seed}", flush=True)
    table = compare(
        data,
        seed=options.seed,
        script=options.script,
        weights=options.weights,
        timeout=options.timeout,
        out=output_folder(options),
        overwrite=options.overwrite,
        **asdict(settings),
    )
    return 0 if table["agrees"].all() else 1
