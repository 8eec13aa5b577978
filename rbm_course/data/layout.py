"""Finding the separator, the titles and the header in the first lines of delimited text."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from rbm_course.data.refusals import Refusal, option
from rbm_course.data.table import MISSING, Table, is_label_name, is_whole

SEPARATORS = ",;\t| "  # a tie goes to the earlier; " " stands for any run of blanks
N_SAMPLED, MAX_COLUMNS, MAX_LINE = 50, 250_000, 2**23
COMMENT_MARK = re.compile(r"\A *(#(?!N/A|[A-Z/0]+[!?])|%) *")  # but not Excel's #N/A or #DIV/0!
NUMBER = re.compile(r"[-+]?(([0-9]+([.,][0-9]*)?|[.,][0-9]+)(e[-+]?[0-9]+)?|inf)", re.IGNORECASE)
MIXED = re.compile(r"(\S*,[^,]*(,\S*)?|[^,]*,\S*)")  # as in: 3,0 17 255 ... 0,Training
THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


class NoNumbers(Refusal):
    """The text is not a table of numbers at all."""


class Row(NamedTuple):
    """One line of the file, split."""

    line: int
    cells: list[str]  # without trailing empty ones
    n_written: int  # with them
    numbers: list[str]
    words: list[str]


def to_number(cell: str, decimal: str = ",") -> float | None:
    """Return the number in a cell, or None. "1,000" counts only among other decimal commas."""
    if NUMBER.fullmatch(cell) and (decimal == "," or not THOUSANDS.fullmatch(cell)):
        return float(cell.replace(",", "."))
    return {"true": 1.0, "false": 0.0}.get(cell.lower())


def find_layout(lines: list[str], marks: str, header: bool | None) -> tuple[Table, int]:
    """Return a table with all but its values, and the number of the line on which those start."""
    separator = max(marks, key=lambda mark: _share_of_numbers(lines, mark))
    table = Table(np.empty(0), separator=separator)
    rows = list(islice(split_lines(enumerate(lines, 1), separator), N_SAMPLED))
    widths = Counter(len(row.cells) for row in reversed(rows) if row.numbers)
    if not widths:
        found = f"It starts with {separator.join(rows[0].cells)!r:.60}" if rows else "It is empty"
        raise NoNumbers(f"No numbers were found. {found}. Save a table with one number a cell.")
    if (width := widths.most_common(1)[0][0]) > MAX_COLUMNS:
        raise Refusal(f"It is too large: over {MAX_COLUMNS:,} columns. Save it as .npy.")
    is_data = [r.numbers and (len(r.cells) == width or len(r.numbers) > len(r.words)) for r in rows]
    first = [*map(bool, is_data)].index(True)
    top = _header_of_words(rows[:first], width, separator)
    titles = ", ".join(str(row.line) for row in rows[:first] if row is not top)
    table.notes += [f"Passed over the title in row {titles}."] * bool(titles)
    if top is None and (_is_header(rows[first:], table) if header is None else header):
        top, first = rows[first], first + 1
        table.notes.append(f"Took row {top.line} for the header.")
    if not (data := rows[first:]):
        raise NoNumbers("It has a header but no rows of numbers. Save the values too.")
    if top and top.cells[0] and len(top.cells) == width - 1 and top.n_written < data[0].n_written:
        table.names = ["", *top.cells]  # R's write.table gives the row names no header
        row_names = {row.cells[0] for row in data if not re.match(r"\d+[.,]", row.cells[0])}
        if len(row_names) < len(data):
            found = f"The header has {width - 1} names, but the rows have {width} cells"
            raise Refusal(f"{found} and no row names. Give every column one name.")
    elif top or data[0].cells[0] in ("0", "1"):  # a counter may follow, which "0.0" would not start
        table.names = (names := top.cells if top else []) + [""] * (width - len(names))
    commas = any("," in one and not THOUSANDS.fullmatch(one) for row in data for one in row.numbers)
    if separator == " " and width > 16 and all(MIXED.fullmatch(" ".join(r.cells)) for r in data):
        raise Refusal("Its cells are separated both by commas and by spaces. Use one of the two.")
    cells, words = data[0].cells[:width], {*data[0].words}
    sides = [n + 1 for n in range(min(4, len(cells) // 3)) if words & {cells[n], cells[~n]}]
    table.decimal, table.side = "," if commas else ".", max(sides, default=0)
    table.values = np.empty((0, len(table.names) or width), np.uint8)
    return table, data[0].line


def split_lines(lines: Iterable[tuple[int, str]], mark: str, most: int = MAX_LINE) -> Iterator[Row]:
    """Split each line that is not blank by itself, so that a stray quote cannot swallow others."""
    for number, line in lines:
        plain, is_comment = COMMENT_MARK.subn("", line[:most].rstrip("\n"))
        plain = plain.replace("\t", " ").strip() if mark == " " else plain
        written = next(csv.reader([plain], delimiter=mark, skipinitialspace=True))
        cells = [cell.strip() for cell in written]
        while cells and not cells[-1]:
            cells.pop()
        # A row of NA is data with missing values, never a header or a title to pass over.
        known = {one for one in set(cells) if to_number(one) is not None or MISSING.fullmatch(one)}
        numbers = [one for one in cells if one and one in known and not is_comment]
        words = [one for one in cells if one and (is_comment or one not in known)]
        if plain.strip(SEPARATORS) and cells:
            yield Row(number, cells, len(written), numbers, words)


def _share_of_numbers(lines: list[str], separator: str) -> float:
    """Score a separator on the later rows, which are past any titles."""
    rows = islice(split_lines(enumerate(lines, 1), separator, 500), N_SAMPLED)
    shares = [len(r.numbers) / len(r.numbers + r.words) * (len(r.cells) > 1) for r in rows]
    return float(np.mean(shares[len(shares) // 2 :] or [0]))


def _header_of_words(above: list[Row], width: int, separator: str) -> Row | None:
    """Choose the header among the rows above the data. The rest are titles."""
    best, best_score = None, (False, max(width // 2, min(width, 2)), 0)
    for row in above:
        score = any(map(is_label_name, row.cells)), len(row.numbers + row.words), len({*row.cells})
        is_sentence = separator == " " and len(row.cells) > width
        if row.n_written >= width - 1 and not is_sentence and score >= best_score:
            best, best_score = row, score
    return best


def _is_header(rows: list[Row], table: Table) -> bool:
    """Say whether a first row with numbers may be names: all different, and unlike other rows."""
    top, *below = (row for row in rows if row.numbers)
    first, *rest = (np.array([*map(to_number, row.numbers)], float) for row in [top, *below])
    n_words = len(set(top.words)) - max((len(row.words) for row in below), default=0)
    is_distinct = len(set(first)) == len(first) and not np.isnan(first).any()
    has_corner = top.cells[0] not in top.numbers and any(r.cells[0] in r.numbers for r in below)
    counts = {*(first - np.arange(len(first)))} in ({0}, {1}) and (len(first) > 2 or has_corner)
    counts |= first[0] in (0, 1) and sum(np.diff(first) == 1) > 0.75 * len(first) + 4  # pd.concat
    names_labels = n_words > 0 and any(map(is_label_name, top.words))
    if names_labels or n_words > (1 if is_distinct else len(first)) or counts:
        return True
    traits = (
        lambda row: (row[1:] > row[:-1]).all(),
        lambda row: len(set(row)) > 0.8 * len(row) and is_whole(row),
        lambda row: np.median(row) > max(one.max() for one in rest),
    )
    # Among a few probabilities, any order and any differences come about by chance.
    is_odd = is_distinct and rest and len(top.cells) > 2 and (first.max() > 1 or len(first) > 7)
    is_odd = is_odd and any(has(first) and 2 * sum(map(has, rest)) <= len(rest) for has in traits)
    if (is_odd := is_odd or top.cells in (["0"], ["0", "1"])) and not has_corner:
        found = f"Row {top.line} ({', '.join(top.cells):.40}) could be data or a header of numbers."
        fixes = f"For a header, give {option('header', True)}. For data, {option('header', False)}."
        table.header_doubt = f"{found} {fixes}"
    return bool(is_odd)
