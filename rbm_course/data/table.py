"""One variable or sheet of a file, whatever the format, before anything is made of it."""

import re
from dataclasses import dataclass, field
from math import isqrt

import numpy as np

from rbm_course.data.refusals import Refusal

LABEL_NAME = r"labels?|targets?|class|digits?|category|y"
MISSING = re.compile(r"|na|nan|n/a|null|#n/a|#[a-z/0]+[!?]", re.IGNORECASE)


@dataclass
class Table:
    """An array with whatever the file says about its rows and columns."""

    values: np.ndarray  # NaN where a cell is empty, and any number where it holds text
    names: list[str] = field(default_factory=list)  # of the columns; empty without a header
    text: dict[int, dict[int, str]] = field(default_factory=dict)  # by column, then by line
    row_names: list[str] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)  # each row's number, as in a spreadsheet
    separator: str = ""  # of a text file
    decimal: str = "."
    side: int = 0  # how far in from either side its words reach, if that is just a few columns
    grid: tuple[int, ...] = ()  # how separate images were arranged, as in a cell array
    value_range: tuple[int, int] | None = None
    notes: list[str] = field(default_factory=list)
    header_doubt: str = ""  # why row 1, which was taken for the header, may be data

    @property
    def width(self) -> int:
        """The number of columns."""
        return self.values.shape[1]

    def column(self, position: int) -> np.ndarray:
        """Return a copy of one column, as text if any of it is text."""
        numbers = self.values[:, position].copy()
        if not (words := self.text.get(position)):
            return numbers
        cells = ["" if np.isnan(number) else f"{number:.15g}" for number in numbers]
        return np.array([*map(words.get, self.lines, cells)])

    def describe(self, *positions: int) -> str:
        """Return, for example, "column 3 ('pixel2')". As in a spreadsheet, the first is 1."""
        names = self.names or [""] * self.width
        each = [f"{one + 1}" + f" ({names[one]!r})" * bool(names[one]) for one in positions]
        listed = ", ".join(each if len(each) < 7 else [*each[:3], "...", each[-1]])
        return f"column{'s' * (len(each) > 1)} {listed}"

    def bad_cell(self, row: int, position: int) -> Refusal:
        """Say where a cell without a usable value is, and what it holds."""
        line = self.lines[row] if self.lines else row + 1
        value = self.text.get(position, {}).get(line) or float(self.values[row, position])
        found = "is empty or missing" if value != value else f"holds {value!r:.40}, not a number"
        fix = "Give it and any like it a value, and check that the file was not cut short."
        return Refusal(f"The cell in row {line}, {self.describe(position)} {found}. {fix}")

    def numbers(self, positions: list[int]) -> np.ndarray:
        """Return these columns, or refuse a cell that is not a number."""
        if not positions or not len(self.values):
            raise Refusal("It has no numbers other than names and labels. Save the values too.")
        for position in sorted(filter(self.text.get, positions)):
            raise self.bad_cell(self.lines.index(min(self.text[position])), position)
        first, last = positions[0], positions[-1]
        together = positions == list(range(first, last + 1))  # then no copy is needed
        matrix = self.values[:, first : last + 1] if together else self.values.take(positions, 1)
        if matrix.dtype.kind == "f" and not (finite := np.isfinite(matrix)).all():
            row, index = divmod(int(finite.argmin()), len(positions))
            raise self.bad_cell(row, positions[index])
        return matrix


# A variable that cannot be read stands as its Refusal, so that it does not block the others.
Variables = dict[str, Table | Refusal]


def is_label_name(name: str) -> bool:
    """Say whether a header is one that people give to labels, such as "Label" or "class_id"."""
    pattern = rf"(?:(?:true|class|digit)[ _.]?)?(?:{LABEL_NAME})(?:[ _.]?(?:id|name))?"
    return bool(re.fullmatch(pattern, name, re.IGNORECASE))


def is_whole(values: np.ndarray) -> bool:
    """Say whether all the values are whole numbers."""
    if values.dtype.kind != "f":
        return values.dtype.kind in "biu"
    parts = np.array_split(values, values.size // 2**16 + 1)  # to keep the copies small
    return all(np.isfinite(part).all() and (part == np.rint(part)).all() for part in parts)


def is_square(n_pixels: int) -> bool:
    """Say whether so many pixels make a square image."""
    return isqrt(n_pixels) ** 2 == n_pixels


def is_one_hot(rows: np.ndarray) -> bool:
    """Say whether each row of a matrix has one 1 among 0s."""
    return len(rows.T) > 1 and bool(((rows.sum(1) == 1) & ((rows != 0).sum(1) == 1)).all())
