"""Finding where the table starts in delimited text, and what its columns are called."""

import re
from collections import Counter
from dataclasses import dataclass, field

from rbm_course.data import headers
from rbm_course.data.cells import THOUSANDS
from rbm_course.data.headers import Verdict
from rbm_course.data.refusals import Refusal
from rbm_course.data.rows import Row

MAX_COLUMNS = 250_000
TWO_SEPARATORS = re.compile(r"(\S*,[^,]*(,\S*)?|[^,]*,\S*)")  # as in: 3,0 17 255 ... 0,Training


class NoTable(Refusal):
    """The text holds no table at all. A workbook's sheet of notes is passed over for this."""


@dataclass
class Layout:
    """All that `pandas.read_csv` needs to be told about a file, and how that was decided."""

    separator: str
    decimal: str
    first_row: Row  # of the data
    names: list[str]  # empty if there is no header
    width: int  # the number of columns
    n_written: int  # the most cells in a row, with the empty ones at its end
    notes: list[str] = field(default_factory=list)
    header_doubt: str = ""


def layout_of_numbers(rows: list[Row], separator: str, header: bool | None) -> Layout:
    """Find a table of numbers, which may have a header, row names and a few columns of words."""
    numeric_rows = [row for row in rows if row.numbers]
    if not numeric_rows:
        found = f"It starts with {separator.join(rows[0].cells)!r:.60}" if rows else "It is empty"
        raise NoTable(f"No numbers were found. {found}. Save a table with one number a cell.")
    width = _usual_width(numeric_rows)
    start = next(index for index, row in enumerate(rows) if _is_row_of_numbers(row, width))

    header_row = headers.header_of_words(rows[:start], width, separator)
    titles = [row for row in rows[:start] if row is not header_row]
    verdict = Verdict.DATA
    if header_row is None:
        verdict = _given_verdict(header) or headers.judge_row_of_numbers(
            rows[start], rows[start + 1 :]
        )
        if verdict is not Verdict.DATA:
            header_row = rows[start]
            start += 1

    data = rows[start:]
    layout = _layout(titles, header_row, data, width, separator)
    if header_row and verdict is not Verdict.DATA:
        layout.notes.append(f"Took row {header_row.number} for the header.")
    if header_row and verdict is Verdict.UNCLEAR:
        layout.header_doubt = headers.header_question(header_row)
    if not header_row and data[0].cells[0] in ("0", "1"):
        # The first column may number the rows. Only a table with names is checked for that.
        layout.names = [""] * width
    if separator == " " and width > 16 and all(_has_commas_too(row) for row in data):
        raise Refusal("Its cells are separated both by commas and by spaces. Use one of the two.")
    return layout


def layout_of_mixed_table(rows: list[Row], separator: str, header: bool | None) -> Layout:
    """Find a table whose columns may hold words. It starts at the first row that spans it."""
    if not rows:
        raise NoTable("It is empty. Save a table with a header and one row for each case.")
    width = _usual_width([row for row in rows if not row.is_comment] or rows)
    start = next((index for index in range(len(rows)) if _spans(rows, index, width)), 0)
    top, *below = rows[start:]
    verdict = _given_verdict(header) or headers.judge_row_of_mixed_table(top, below)
    if verdict is Verdict.UNCLEAR:
        raise Refusal(headers.header_question(top))
    if verdict is Verdict.DATA:
        return _layout(rows[:start], None, rows[start:], width, separator)
    return _layout(rows[:start], top, below, width, separator)


def _layout(
    titles: list[Row], header_row: Row | None, data: list[Row], width: int, separator: str
) -> Layout:
    if not data:
        raise NoTable("It has a header but no rows of numbers. Save the values too.")
    names = _column_names(header_row, data, width) if header_row else []
    width = max(width, len(names))
    n_written = max(width, *(row.n_written for row in data))
    if n_written > MAX_COLUMNS:
        raise Refusal(f"It is too large: over {MAX_COLUMNS:,} columns. Save it as .npy.")
    layout = Layout(separator, _decimal_mark(data), data[0], names, width, n_written)
    if titles:
        listed = ", ".join(str(row.number) for row in titles)
        layout.notes.append(f"Passed over the title in row {listed}.")
    return layout


def _given_verdict(header: bool | None) -> Verdict | None:
    if header is None:
        return None
    return Verdict.HEADER if header else Verdict.DATA


def _usual_width(rows: list[Row]) -> int:
    """Return the most common number of cells. In a tie the later rows win, as titles come first."""
    widths = Counter(len(row.cells) for row in reversed(rows))
    return widths.most_common(1)[0][0]


def _is_row_of_numbers(row: Row, width: int) -> bool:
    return bool(row.numbers) and (len(row.cells) == width or len(row.numbers) > len(row.words))


def _spans(rows: list[Row], index: int, width: int) -> bool:
    """Say whether a row reaches across the table, which a title does not."""
    row = rows[index]
    later = rows[index + 1 :]
    if not later:
        return False
    if row.is_comment:  # numpy.savetxt writes the header as the last comment
        return len(row.cells) == width and not later[0].is_comment
    if _lacks_name_for_row_names(row, later[0], width):
        return not row.numbers and len(later[0].numbers) > 0
    return len(row.cells) >= width and row.n_filled >= min(2, later[0].n_filled)


def _lacks_name_for_row_names(header_row: Row, first_row: Row, width: int) -> bool:
    """Say whether a header is one cell short, as R's write.table leaves it."""
    is_short = len(header_row.cells) == width - 1 and header_row.n_written < first_row.n_written
    return is_short and header_row.cells[0] != ""


def _column_names(header_row: Row, data: list[Row], width: int) -> list[str]:
    """Return one name for each column. A column without a name gets ""."""
    if not _lacks_name_for_row_names(header_row, data[0], width):
        return header_row.cells + [""] * (width - len(header_row.cells))
    first_cells = [row.cells[0] for row in data]
    has_fractions = any(re.match(r"\d+[.,]", cell) for cell in first_cells)
    if has_fractions or len(set(first_cells)) < len(first_cells):
        raise Refusal(
            f"The header has {width - 1} names, but the rows have {width} cells and no row names. "
            "Give every column one name."
        )
    return ["", *header_row.cells]


def _decimal_mark(data: list[Row]) -> str:
    for row in data:
        if any("," in cell and not THOUSANDS.fullmatch(cell) for cell in row.numbers):
            return ","
    return "."


def _has_commas_too(row: Row) -> bool:
    return bool(TWO_SEPARATORS.fullmatch(" ".join(row.cells)))
