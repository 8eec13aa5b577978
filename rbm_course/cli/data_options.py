"""The options of every subcommand that reads a data file."""

import argparse
import re
from collections.abc import Mapping
from pathlib import Path

from rbm_course.data import Dataset, read_data
from rbm_course.data.digits import default_digits
from rbm_course.data.refusals import Refusal, command_line, flag

READER_OPTIONS = (
    "cases",
    "shape",
    "variable",
    "label_column",
    "value_range",
    "pixel_order",
    "header",
)
DIRECTIONS = ["rows", "columns"]
WORDS_OR_GAPS = re.compile("hold text|not a number|is empty or missing|were found. It starts with")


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
        "--cases", choices=DIRECTIONS, help="whether each row or each column is a case"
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
        help="the values that become 0 and 1",
    )
    group.add_argument(
        "--pixel-order", choices=DIRECTIONS, help="MATLAB and R flatten images by columns"
    )
    group.add_argument(
        "--header", choices=["yes", "no"], help="whether the first row's numbers are names"
    )


def read_chosen_data(options: argparse.Namespace) -> Dataset:
    """Read FILE, or take 1,000 stand-in digits, and print what was read."""
    given = [name for name in READER_OPTIONS if getattr(options, name) is not None]
    if options.file is not None:
        data = _read_file(options)
    elif given:
        found = f"{flag(given[0])} describes a data file, but none was given."
        raise ValueError(f"{found} Name the FILE too.")
    else:
        data = default_digits()
    print(data)
    return data


def corrected_command(typed: list[str], changes: Mapping[str, object]) -> str:
    """Return the user's own command with some options changed, or left out if they are None."""
    parser = argparse.ArgumentParser(add_help=False)
    for name in changes:
        parser.add_argument(flag(name), nargs=2 if name == "value_range" else 1)
    _, other_words = parser.parse_known_args(typed)
    return command_line(other_words, changes)


def header_option(options: argparse.Namespace) -> bool | None:
    """Return `--header` as the readers take it."""
    return None if options.header is None else options.header == "yes"


def _read_file(options: argparse.Namespace) -> Dataset:
    arguments = {name: getattr(options, name) for name in READER_OPTIONS}
    arguments["header"] = header_option(options)
    try:
        return read_data(options.file, **arguments)
    except Refusal as refusal:
        lines = str(refusal).split("\n")
        if refusal.guesses:
            # The last line is a plain `train` command. The user's own command is more useful.
            lines[-1] = corrected_command(options.typed, refusal.guesses)
        if options.command == "train" and WORDS_OR_GAPS.search(str(refusal)):
            # A command that makes `train` work stays on the last line.
            place = len(lines) - 2 if refusal.guesses else len(lines)
            lines.insert(place, _pointer_to_fit(options))
        raise ValueError("\n".join(lines)) from None


def _pointer_to_fit(options: argparse.Namespace) -> str:
    kept = {"variable": options.variable, "header": options.header}
    command = command_line(["fit", str(options.file)], kept)
    return f"To learn from a table that has words or gaps as it is, run:\n{command}"


def _image_shape(text: str) -> tuple[int, int]:
    sides = re.fullmatch(r"(\d+) *[xX,] *(\d+)", text)
    if not sides:
        raise argparse.ArgumentTypeError(f"{text!r} is not a height and a width, such as 28x28")
    return int(sides[1]), int(sides[2])


def _name_or_position(text: str) -> str | int | range:
    ends = re.fullmatch(r"(\d+)-(\d+)", text)
    if ends:
        return range(int(ends[1]), int(ends[2]) + 1)
    return int(text) if re.fullmatch(r"-?\d+", text) else text
