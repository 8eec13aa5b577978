"""The options that `check` and `grade` share."""

import argparse

from rbm_course.grading.job import TIME_LIMIT
from rbm_course.grading.rubrics import ASSIGNMENTS


def add_marking_options(parser: argparse.ArgumentParser) -> None:
    """Add `--assignment`, `--seed` and `--time-limit`."""
    parser.add_argument(
        "--assignment",
        required=True,
        metavar="NAME|FILE.py",
        help=f"{', '.join(ASSIGNMENTS)}, or a lecturer's own file",
    )
    parser.add_argument("--seed", type=int, default=0, help="chooses the test inputs (default: 0)")
    parser.add_argument(
        "--time-limit",
        type=float,
        default=TIME_LIMIT,
        metavar="SECONDS",
        help="processor time for 20 calls of a function (default: %(default)g)",
    )


def marking_options(options: argparse.Namespace) -> dict:
    return {name: getattr(options, name) for name in ("assignment", "seed", "time_limit")}
