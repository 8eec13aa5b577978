"""The options of every subcommand that reads a data file."""

import argparse
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from rbm_course.data import Dataset, read_data
from rbm_course.data.digits import default_digits
from rbm_course.data.refusals import Refusal, command_line
from rbm_course.data.scaling import MOSTLY_WHITE

READER_OPTIONS = tuple(read_data.__kwdefaults__ or ())


def add_data_options(parser: argparse.ArgumentParser) -> None:
    """Add the optional FILE and the options of `read_data`."""
    group = parser.add_argument_group("data")
    group.add_argument(
        "file",
        nargs="?",
        type=Path,
        metavar="FILE",
        help="text, Excel, R, MAT, NumPy, IDX or a folder of images (default: built-in digits)",
    )
    group.add_argument(
        "--cases", choices=["rows", "columns"], help="whether each row or each column is a case"
    )
    group.add_argument(
        "--shape", type=_image_shape, metavar="HxW", help="each image's size, such as 28x28"
    )
    group.add_argument("--variable", metavar="NAME", help="which matrix or sheet of FILE to read")
    group.add_argument(
        "--label-column",
        type=_name_or_position,
        metavar="COLUMN",
        help="the labels' name, position (0 is the first, -1 the last) or one-hot range (256-265)",
    )
    group.add_argument(
        "--value-range",
        nargs=2,
        type=float,
        metavar=("LOW", "HIGH"),
        help="the values that become 0 and 1, such as -1 1",
    )
    group.add_argument(
        "--pixel-order", choices=["rows", "columns"], help="MATLAB and R flatten images by columns"
    )
    group.add_argument("--header", choices=["yes", "no"], help="whether row 1's numbers are names")


def read_chosen_data(options: argparse.Namespace) -> Dataset:
    """Read FILE, or take 1,000 stand-in digits, and print what was read."""
    given = {name: value for name in READER_OPTIONS if (value := vars(options)[name]) is not None}
    given |= {"header": options.header == "yes"} if options.header else {}
    if options.file is not None:
        try:
            data = read_data(options.file, **given)
        except Refusal as refusal:
            if not refusal.guesses or "typed" not in options:
                raise
            reasons = str(refusal).rpartition("\n")[0]  # the user's own command replaces the last
            kept = _without(options.typed, refusal.guesses)
            raise ValueError(f"{reasons}\n{command_line(kept, refusal.guesses)}") from None
        is_white = any(note.startswith(MOSTLY_WHITE) for note in data.notes)
        if is_white and options.file.is_dir() and not options.value_range:
            note = (
                "Swapped 0 and 1, as the ground is light. To keep them, give --value-range 0 255."
            )
            data = replace(data, inputs=1 - data.inputs, notes=(*data.notes[:-1], note))
    elif given:
        flag = "--" + next(iter(given)).replace("_", "-")
        raise ValueError(f"{flag} describes a data file, but none was given. Name the FILE too.")
    else:
        data = default_digits()
    print(data)
    return data


def _without(typed: list[str], names: Iterable[str]) -> list[str]:
    """Return the words of a command, less these options and their values."""
    parser = argparse.ArgumentParser(add_help=False)
    for name in names:
        parser.add_argument(f"--{name.replace('_', '-')}", nargs=1 + (name == "value_range"))
    return parser.parse_known_args(typed)[1]


def _image_shape(text: str) -> tuple[int, int]:
    sides = re.fullmatch(r"(\d+) *[xX,] *(\d+)", text)
    if not sides:
        raise argparse.ArgumentTypeError(f"{text!r} is not a height and a width, such as 28x28")
    return int(sides[1]), int(sides[2])


def _name_or_position(text: str) -> str | int | range:
    if ends := re.fullmatch(r"(\d+)-(\d+)", text):
        return range(int(ends[1]), int(ends[2]) + 1)
    return int(text) if re.fullmatch(r"-?\d+", text) else text
