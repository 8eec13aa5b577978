"""Whether `fit` reads its file as images or as a table. docs/fit.md states the rule."""

import argparse
import re

import numpy as np

from rbm_course.cli.data_options import header_option
from rbm_course.data.choosing import choose_matrix
from rbm_course.data.formats import read_variables
from rbm_course.data.levels import usual_range
from rbm_course.data.names import FEWEST_PIXELS, PIXEL
from rbm_course.data.refusals import Refusal, flag, naming_the_file
from rbm_course.data.table import Table
from rbm_course.support.checks import SLACK, size_of

IMAGE_OPTIONS = ("shape", "label_column", "value_range", "pixel_order")
NUMBERED = re.compile(r"[VXxp]?\d+")  # as R, pandas and others name unnamed columns


def holds_images(options: argparse.Namespace) -> bool:
    """Say whether FILE is to be read as `train` reads it, and not as a table."""
    reason = _option_for_images(options)
    is_for_table = bool(options.drop or options.kind)
    if reason and is_for_table:
        raise ValueError(f"--drop and --kind are for a table, but {reason} means images.")
    if reason:
        return True

    try:
        variables = read_variables(options.file, header_option(options))
    except Refusal:  # such as text without numbers; if it is no table either, that reader says why
        return False
    is_text = any(isinstance(one, Table) and one.lines for one in variables.values())
    try:
        with naming_the_file(options.file):
            _, table = choose_matrix(variables, options.variable)
    except Refusal:  # the reader of images asks for the variable along with all else that it needs
        return not (is_text or is_for_table)
    if is_for_table:
        return False
    if table.lines:
        return _has_pixel_columns(table)
    if table.values.ndim != 2 or _are_pixels(table.values):
        return True
    if options.cases is None and not table.names:
        raise ValueError(
            f"{options.file}: It is {size_of(table.values)}, and nothing says which way the cases "
            "run. For a table with a case in each row, give --cases rows. For images, give their "
            "size, such as --shape 28x28."
        )
    return False


def _option_for_images(options: argparse.Namespace) -> str | None:
    if options.file is None:
        return "giving no FILE"
    if options.file.expanduser().is_dir():
        return "a folder"
    if options.cases == "columns":
        return "--cases columns"
    return next((flag(name) for name in IMAGE_OPTIONS if getattr(options, name) is not None), None)


def _has_pixel_columns(table: Table) -> bool:
    """Say whether columns that have only a number for a name hold pixels, and may be images."""
    names = table.names or [""] * table.width
    positions = []
    for position, name in enumerate(names):
        is_at_edge = position in (0, table.width - 1)  # where labels and row names are
        if _is_numbered(name) and not is_at_edge and table.has_numbers(position):
            positions.append(position)
    if not positions or any(position in table.text for position in positions):
        return False
    edges = [edge for edge in (0, table.width - 1) if names[edge] and edge not in table.text]
    if np.isnan(table.values[:, edges]).any() or not _are_pixels(table.values[:, positions]):
        return False
    if len(positions) >= FEWEST_PIXELS - 2 or all(PIXEL.fullmatch(names[one]) for one in positions):
        return True
    # Each column may be an image, as in a matrix from R. The reader of images asks about that.
    return all(map(_is_numbered, names))


def _is_numbered(name: str) -> bool:
    return not name or bool(NUMBERED.fullmatch(name) or PIXEL.fullmatch(name))


def _are_pixels(values: np.ndarray) -> bool:
    """Say whether there are no gaps, and the values are in 0..1 or are grey levels up to 255."""
    low, high = usual_range(values)
    return bool(values.min() >= low - SLACK and values.max() <= high + SLACK)
