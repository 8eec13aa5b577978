"""The options of every subcommand that reads a data file."""

import argparse
import re
from pathlib import Path

from rbm_course.data import Dataset, read_data
from rbm_course.data.digits import default_digits
from rbm_course.data.refusals import Refusal, command_line

READER_OPTIONS = tuple(read_data.__kwdefaults__ or ())


def add_data_options(parser: argparse.ArgumentParser) -> None:
    """Add the optional FILE and the options of `read_data`."""
    add, ways = parser.add_argument_group("data").add_argument, ["rows", "columns"]
    formats = "text, Excel, R, MAT, NumPy, IDX or a folder of images (default: built-in digits)"
    add("file", nargs="?", type=Path, metavar="FILE", help=formats)
    add("--cases", choices=ways, help="whether each row or each column is a case")
    add("--shape", type=_image_shape, metavar="HxW", help="each image's size, such as 28x28")
    add("--variable", metavar="NAME", help="which matrix or sheet of FILE to read")
    places = "the labels' name, position (0 is the first, -1 the last) or one-hot range (256-265)"
    add("--label-column", type=_name_or_position, metavar="COLUMN", help=places)
    add("--value-range", nargs=2, type=float, metavar=("LOW", "HIGH"), help="what becomes 0 and 1")
    add("--pixel-order", choices=ways, help="MATLAB and R flatten images by columns")
    add("--header", choices=["yes", "no"], help="whether row 1's numbers are names")


def read_chosen_data(options: argparse.Namespace) -> Dataset:
    """Read FILE, or take 1,000 stand-in digits, and print what was read."""
    given = {name: value for name in READER_OPTIONS if (value := vars(options)[name]) is not None}
    given |= {"header": options.header == "yes"} if options.header else {}
    if given and options.file is None:
        flag = "--" + next(iter(given)).replace("_", "-")
        raise ValueError(f"{flag} describes a data file, but none was given. Name the FILE too.")
    try:
        data = read_data(options.file, **given) if options.file else default_digits()
    except Refusal as refusal:
        if not refusal.guesses:
            raise
        parser = argparse.ArgumentParser(add_help=False)  # takes out the options that were wrong
        for name in refusal.guesses:
            parser.add_argument(f"--{name.replace('_', '-')}", nargs=1 + (name == "value_range"))
        command = command_line(parser.parse_known_args(options.typed)[1], refusal.guesses)
        raise ValueError("\n".join([*str(refusal).splitlines()[:-1], command])) from None
    print(data)
    return data


def _image_shape(text: str) -> tuple[int, int]:
    if not (sides := re.fullmatch(r"(\d+) *[xX,] *(\d+)", text)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a height and a width, such as 28x28")
    return int(sides[1]), int(sides[2])


def _name_or_position(text: str) -> str | int | range:
    if ends := re.fullmatch(r"(\d+)-(\d+)", text):
        return range(int(ends[1]), int(ends[2]) + 1)
    return int(text) if re.fullmatch(r"-?\d+", text) else text
