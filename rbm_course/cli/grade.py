"""`rbm-course grade`: mark a class, or write an autograder for Gradescope."""

import argparse
import os
from pathlib import Path

from rbm_course.cli import add_output_options, output_folder
from rbm_course.cli.check import add_marking_options, marking_options
from rbm_course.grading import grade, write_autograder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group(required=True)
    work = "a file or a folder for each student, or a download from Canvas or Moodle"
    what.add_argument("submissions", nargs="?", metavar="FOLDER_OR_ZIP", help=work)
    what.add_argument("--gradescope", action="store_true", help="only write DIR/autograder.zip")
    parser.add_argument("--gradebook", metavar="EXPORT.csv", help="from Canvas or Moodle, to fill")
    parser.add_argument("--column", help="which of its columns, if it has several assignments")
    add_marking_options(parser)
    add_output_options(parser)


def run(options: argparse.Namespace) -> int:
    settings = marking_options(options) | {"overwrite": options.overwrite}
    if options.gradescope:
        path = output_folder(options) / "autograder.zip"
        write_autograder(path, **settings)
        print(f"Wrote {path}. On Gradescope, choose the base image Ubuntu 22.04 or later.")
        return 0

    out = options.out or new_folder(options)
    settings |= {"gradebook": options.gradebook, "column": options.column}
    try:
        book = grade(options.submissions, out=out, **settings)
    except KeyboardInterrupt:
        print(f"\nThe finished marks are in {out}. To carry on, run this again with --out {out}")
        raise
    finally:
        if not options.out and not any(out.iterdir()):
            os.removedirs(out)
    print(f"{book}\n\nWrote {', '.join(book.files)} and feedback/ in {out}")
    has_fault = any(entry.status == "grader fault" for entry in book.entries)
    return 1 if has_fault else 0


def new_folder(options: argparse.Namespace) -> Path:
    """Make the next folder in results/. Of two runs that start together, only one can make it."""
    while True:
        folder = output_folder(options)
        try:
            folder.mkdir(parents=True)
        except FileExistsError:
            continue
        return folder
