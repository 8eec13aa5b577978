"""`rbm-course compare`: R and Python on the same data and seed."""

import argparse
from dataclasses import asdict
from pathlib import Path

from rbm_course.cli.output_options import output_folder
from rbm_course.cli.training_options import add_training_options, read_training_options
from rbm_course.comparison import compare
from rbm_course.comparison.recording import DEFAULT_SEED


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options of `compare`."""
    add_training_options(parser)
    parser.add_argument(
        "--seed",
        type=int,
        default=DEFAULT_SEED,
        metavar="N",
        help="as in R's set.seed (default: %(default)s)",
    )
    yours = parser.add_mutually_exclusive_group()
    yours.add_argument(
        "--script",
        type=Path,
        metavar="PATH",
        help="check your own functions: .R, .Rmd, .py, .m, or a folder of .m files",
    )
    yours.add_argument(
        "--weights", type=Path, metavar="FILE", help="check weights saved from R; needs no R"
    )
    parser.add_argument(
        "--timeout",
        type=float,
        metavar="SECONDS",
        help="for one call in the script (default: 10, and more for a larger job)",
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
