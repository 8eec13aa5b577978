"""`rbm-course assignment`: write an assignment, to hand out."""

import argparse

from rbm_course.cli import add_output_options, output_folder
from rbm_course.grading import write_assignment
from rbm_course.grading.handouts.package import ARCHIVE, git_address
from rbm_course.grading.rubrics import ASSIGNMENTS
from rbm_course.grading.rubrics.sheets import sheet_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    names = f"{', '.join(ASSIGNMENTS)}, all, or your own tasks, whose sheet is FILE.md"
    parser.add_argument("name", metavar="NAME|FILE.py", help=names)
    add_output_options(parser)


def run(options: argparse.Namespace) -> None:
    out = output_folder(options)
    for folder in write_assignment(options.name, out, overwrite=options.overwrite):
        print(f"Wrote {folder}")
    if not git_address():
        print(f"Students who use Colab also need {out / ARCHIVE}. They upload it as it is.")
    if options.name != "all" and not sheet_of(options.name):
        print("The sheet only lists the tasks. For your own, put a .md file beside the .py file.")
