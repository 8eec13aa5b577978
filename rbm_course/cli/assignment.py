"""`rbm-course assignment`: write an assignment, to hand out."""

import argparse

from rbm_course.cli import add_output_options, output_folder
from rbm_course.grading import write_assignment
from rbm_course.grading.rubrics import ASSIGNMENTS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", choices=[*ASSIGNMENTS, "all"])
    add_output_options(parser)


def run(options: argparse.Namespace) -> None:
    folders = write_assignment(options.name, output_folder(options), overwrite=options.overwrite)
    print("\n".join(f"Wrote {folder}" for folder in folders))
