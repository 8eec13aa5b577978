"""`rbm-course compare`: R and Python on the same data and seed."""

import argparse
from dataclasses import asdict
from pathlib import Path

from rbm_course.cli import output_folder
from rbm_course.cli.training_options import add_training_options, read_training_options
from rbm_course.comparison.comparing import compare
from rbm_course.comparison.scripts import KINDS_OF_SCRIPT


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options of `compare`."""
    add_training_options(parser)
    parser.add_argument(
        "--seed", type=int, default=1, metavar="N", help="as in R's set.seed (default: 1)"
    )
    parser.add_argument(
        "--script", type=Path, metavar="PATH", help=f"check your own port: {KINDS_OF_SCRIPT}"
    )
    parser.add_argument(
        "--weights", type=Path, metavar="FILE", help="check weights saved from R; needs no R"
    )
    parser.add_argument(
        "--timeout",
        type=float,
        metavar="SECONDS",
        help="for one call (default: 10, and more for a larger job)",
    )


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
