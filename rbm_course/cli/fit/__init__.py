"""`rbm-course fit`: `RBM` on a table or on images, from the file to the results.

`choosing` tells a table from images, `columns` applies `--drop` and `--kind`, `held_out` scores
the model, and `steps` puts those in order and writes the files.
"""

import argparse
import secrets

from rbm_course.cli import add_output_options
from rbm_course.cli.data_options import add_data_options
from rbm_course.support import checks

KINDS = ("binary", "categorical", "gaussian")
HIDDEN_FOR_TABLE = 16  # so few that scores, samples and filled gaps are exact
HIDDEN_FOR_IMAGES = 64


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options of `fit`."""
    add_data_options(parser)
    group = parser.add_argument_group("the columns of a table")
    group.add_argument(
        "--drop",
        action="append",
        default=[],
        metavar="COLUMN",
        help="leave this column out of the model; give it again for each other column",
    )
    group.add_argument(
        "--kind",
        action="append",
        default=[],
        type=_column_and_kind,
        metavar="[COLUMN=]KIND",
        help=f"{', '.join(KINDS)}: the kind of one column, or of all columns of numbers",
    )
    group = parser.add_argument_group("training")
    group.add_argument(
        "--hidden",
        "--num-hidden",
        type=int,
        metavar="N",
        help=f"hidden units (default: {HIDDEN_FOR_TABLE}, or {HIDDEN_FOR_IMAGES} for images)",
    )
    group.add_argument(
        "--epochs", type=int, metavar="N", help="passes over the data (default: chosen by RBM)"
    )
    group.add_argument("--seed", type=int, metavar="N", help="(default: picked and printed)")
    group.add_argument("--quiet", action="store_true", help="show no progress bar")
    add_output_options(parser)


def run(options: argparse.Namespace) -> None:
    """Read the data, score an RBM on held-out rows, fit one to all rows, and write the results."""
    if options.seed is None:
        options.seed = secrets.randbelow(1_000_000)
    checks.count(options.seed, "--seed", least=0, most=2**32 - 1)
    if options.hidden is not None:
        checks.count(options.hidden, "--hidden")
    if options.epochs is not None:
        checks.count(options.epochs, "--epochs")

    from rbm_course.cli.fit import steps  # this is slow, so --help does not wait for it

    steps.run(options, HIDDEN_FOR_TABLE, HIDDEN_FOR_IMAGES)


def _column_and_kind(text: str) -> tuple[str, str]:
    """Split COLUMN=KIND. The column is "" if there is only a kind."""
    column, _, kind = text.rpartition("=")
    kind = kind.strip().lower()
    if kind not in KINDS:
        raise argparse.ArgumentTypeError(f"{kind!r} is not one of {', '.join(KINDS)}")
    return column.strip(), kind
