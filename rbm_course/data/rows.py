"""The first rows of delimited text, split into cells, and the separator that splits them best."""

import csv
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from rbm_course.data.cells import is_missing, to_number

SEPARATORS = "\t;|, "  # in order of preference; " " stands for any run of spaces and tabs
TAB_ADVANTAGE = 1.3  # unlike the other separators, a tab is seldom part of a cell's text
N_SAMPLED_ROWS = 50
N_SCORED_CELLS = 50  # of each row

# "#" or "%" starts a comment, but Excel's #N/A and #DIV/0! and an id such as #1001 are cells.
COMMENT_MARK = re.compile(r"\A *(#(?!N/A|[A-Z/0]+[!?]|\d)|%) *")


@dataclass
class Row:
    """One row of the file that is not blank."""

    number: int  # counted from 1, as in a spreadsheet
    n_lines_above: int  # this can exceed the rows above, since a quoted cell can span lines
    cells: list[str]  # without the empty ones at the end
    n_written: int  # the number of cells, with the empty ones at the end
    is_comment: bool

    @cached_property
    def numbers(self) -> list[str]:
        """The cells that hold a number. NA counts too, so that a row of NA is never a title."""
        if self.is_comment:
            return []
        numeric = {cell for cell in set(self.cells) if cell and _is_number_or_missing(cell)}
        return [cell for cell in self.cells if cell in numeric]

    @cached_property
    def words(self) -> list[str]:
        """The other cells that are not empty."""
        numeric = set(self.numbers)
        return [cell for cell in self.cells if cell and cell not in numeric]

    @property
    def n_filled(self) -> int:
        """The number of cells that are not empty."""
        return len(self.cells) - self.cells.count("")


def choose_separator(lines: list[str]) -> str:
    """Return the separator that gives rows of equal length, and cells that are numbers."""
    scores = {separator: _score(lines, separator) for separator in SEPARATORS}
    best = max(scores, key=lambda separator: scores[separator])
    return best if scores[best] > 0 else ","  # the file has only one column


def first_rows(lines: list[str], separator: str) -> list[Row]:
    """Split the first rows that are not blank into cells."""
    if separator == " ":
        lines = [line.replace("\t", " ").strip() + "\n" for line in lines]
    rows: list[Row] = []
    n_rows = 0
    n_lines = 0
    while n_lines < len(lines) and len(rows) < N_SAMPLED_ROWS:
        written, n_spanned = _split_row(lines, n_lines, separator)
        n_rows += 1
        cells = list(map(str.strip, written))
        while cells and not cells[-1]:
            cells.pop()
        if "".join(cells).strip(SEPARATORS):
            is_comment = bool(COMMENT_MARK.match(lines[n_lines]))
            rows.append(Row(n_rows, n_lines, cells, len(written), is_comment))
        n_lines += n_spanned
    return rows


def _split_row(lines: list[str], start: int, separator: str) -> tuple[list[str], int]:
    """Return the cells of the row that begins at `lines[start]`, and how many lines it spans."""
    line = COMMENT_MARK.sub("", lines[start])
    if '"' in line:
        with suppress(csv.Error):
            rest = [line, *lines[start + 1 :]]
            reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
            return next(reader), reader.line_num
    # The line is split by itself, so that a stray quote in a title cannot swallow the table.
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True), []), 1
    except csv.Error:  # the wrong separator can make a cell that is too long for the csv module
        return [line], 1


def _score(lines: list[str], separator: str) -> float:
    """Add the share of rows that are equally long to the share of characters that are numbers."""
    rows = [row for row in first_rows(lines, separator) if not row.is_comment]
    rows = rows[len(rows) // 2 :]  # these are below any titles
    widths = Counter(row.n_written for row in rows if row.n_written > 1)
    if not widths:
        return 0
    cells = [cell for row in rows for cell in row.cells[:N_SCORED_CELLS]]
    n_characters = max(sum(map(len, cells)), 1)
    score = max(widths.values()) / len(rows)
    if separator == "\t":
        score *= TAB_ADVANTAGE
    for cell in cells:
        if _is_number_or_missing(cell):
            score += len(cell) / n_characters
        elif separator == " " and any(other in cell for other in ",;|"):
            score -= len(cell) / n_characters  # the spaces are likely to be inside cells of text
    return round(score, 6)  # a rounding error must not break a tie


def _is_number_or_missing(cell: str) -> bool:
    return to_number(cell) is not None or is_missing(cell)
