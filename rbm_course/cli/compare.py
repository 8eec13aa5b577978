"""`rbm-course compare`: R and Python on the same data and seed."""

import argparse
from dataclasses import asdict
from pathlib import Path

from rbm_course.cli import output_folder
from rbm_course.cli.training_options import add_training_options, read_training_options
from rbm_course.comparison.comparing import compare


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options of `compare`."""
    add_training_options(parser)
    add, scripts = parser.add_argument, ".R, .Rmd, .py or .m file, or Octave folder"
    add("--seed", type=int, default=1, metavar="N", help="as in R's set.seed (default: 1)")
    add("--script", type=Path, metavar="PATH", help=f"check your own {scripts}")
    add("--weights", type=Path, metavar="FILE", help="check weights saved from R; needs no R")
    limit = "for one call (default: 10, and more for a larger job)"
    add("--timeout", type=float, metavar="SECONDS", help=limit)


def run(options: argparse.Namespace) -> int:
    """Print the comparison, and return 1 if the two sides differ."""
    data, settings = read_training_options(options)
    print(f"Seed {options.seed}", flush=True)
    same_names = "seed", "script", "weights", "timeout", "overwrite"
    chosen = {name: getattr(options, name) for name in same_names}
    table = compare(data, out=output_folder(options), **chosen, **asdict(settings))
    return 0 if table["agrees"].all() else 1
