"""The names of a weight matrix's rows and columns, and which of them stand for pixels."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from rbm_course.data.values import is_square
from rbm_course.support.checks import Array

FEWEST_PIXELS = 64  # an image of 8 x 8
PIXEL = re.compile(r"(pixel|px)\D?\d+(\D\d+)?|\d+x\d+", re.IGNORECASE)  # pixel12, px_1_4 or 1x4

Names = list[str | int]


class NamedWeights(NamedTuple):
    """A hidden x visible matrix. A side that has no names has None."""

    matrix: Array
    hidden_names: Names | None = None
    visible_names: Names | None = None


def real_names(labels: Sequence[object]) -> Names | None:
    """Return the labels, or None if they only count, as pandas's 0, 1... and R's V1, V2... do."""
    written = [str(label) for label in labels]
    counts = [str(number) for number in range(len(written) + 1)]
    r_columns = [f"V{number}" for number in counts[1:]]
    if not any(written) or written in (counts[:-1], counts[1:], r_columns):
        return None
    return [label if isinstance(label, int) else str(label) for label in labels]


def named_weights(matrix: Array, source: object) -> NamedWeights:
    """Return a matrix with the names of the DataFrame that it came from, if it came from one."""
    if not hasattr(source, "columns") or not hasattr(source, "index"):
        return NamedWeights(matrix)
    return NamedWeights(matrix, real_names(list(source.index)), real_names(list(source.columns)))


def pixel_positions(names: Sequence[object]) -> list[int]:
    """Return the positions of the names that stand for pixels, in the order of their numbers.

    Those are names such as pixel0, or else a whole series such as p1, p2... if it makes a square
    of 8 x 8 or more.
    """
    written = [str(name) for name in names]
    positions = [position for position, name in enumerate(written) if PIXEL.fullmatch(name)]
    if 2 * len(positions) <= len(written):
        is_large_square = len(written) >= FEWEST_PIXELS and is_square(len(written))
        positions = list(range(len(written))) if is_large_square and _is_series(written) else []

    def numbers_in_name(position: int) -> list[int]:
        return [int(number) for number in re.findall(r"\d+", written[position])]

    return sorted(positions, key=numbers_in_name)


def _is_series(names: list[str]) -> bool:
    """Say whether the names are one word with the numbers from 0 or 1 upward, in any order."""
    stem = names[0].rstrip("0123456789")
    endings = [name.removeprefix(stem) for name in names]
    if not all(ending.isdecimal() for ending in endings):
        return False
    numbers = sorted(map(int, endings))
    return numbers[0] <= 1 and numbers == list(range(numbers[0], numbers[0] + len(names)))
