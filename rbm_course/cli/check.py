"""`rbm-course check`: mark one solution. `grade` shares its options."""

import argparse
import json

from rbm_course.grading import check
from rbm_course.grading.job import TIME_LIMIT
from rbm_course.grading.rubrics import ASSIGNMENTS


def add_marking_options(parser: argparse.ArgumentParser) -> None:
    names = f"{', '.join(ASSIGNMENTS)}, or a lecturer's own file"
    parser.add_argument("--assignment", required=True, metavar="NAME|FILE.py", help=names)
    parser.add_argument("--seed", type=int, default=0, help="chooses the test inputs (default: 0)")
    cpu = "processor time for 20 calls of a function (default: %(default)g)"
    parser.add_argument("--time-limit", type=float, default=TIME_LIMIT, metavar="SECONDS", help=cpu)


def marking_options(options: argparse.Namespace) -> dict:
    return {name: getattr(options, name) for name in ("assignment", "seed", "time_limit")}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a .py file or a notebook")
    add_marking_options(parser)
    parser.add_argument("--json", action="store_true", help="print Gradescope's results.json")


def run(options: argparse.Namespace) -> None:
    report = check(options.file, **marking_options(options))
    print(json.dumps(report.to_gradescope(), indent=2) if options.json else report)
