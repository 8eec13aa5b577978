"""`rbm-course grade`: mark a class, or write an autograder for Gradescope."""

import argparse
import os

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
    out = output_folder(options)
    settings = marking_options(options) | {"overwrite": options.overwrite}
    if options.gradescope:
        write_autograder(out / "autograder.zip", **settings)
        print(f"Wrote {out / 'autograder.zip'}")
        return 0
    settings |= {"gradebook": options.gradebook, "column": options.column}
    try:
        if not options.out:
            out.mkdir(parents=True)  # which only one run can do
    except FileExistsError:
        return run(options)
    try:
        book = grade(options.submissions, out=out, **settings)
    except KeyboardInterrupt:
        print(f"\nThe finished marks are in {out}. To carry on, run this again with --out {out}")
        raise
    finally:
        if not options.out and not any(out.iterdir()):
            os.removedirs(out)
    to_upload = "gradebook.csv, feedback.zip, " if options.gradebook else ""
    print(f"{book}\n\nWrote {to_upload}marks.csv, summary.txt and feedback/ in {out}")
    return int(any(entry.status == "grader fault" for entry in book.entries))
