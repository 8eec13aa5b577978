"""Delimited text: find where the table starts, and give the rest to `pandas.read_csv`."""

import io
import re
from collections.abc import Callable
from itertools import islice
from typing import TYPE_CHECKING, BinaryIO, TextIO

import numpy as np

from rbm_course.data.cells import to_number
from rbm_course.data.layout import Layout, layout_of_numbers
from rbm_course.data.refusals import Refusal, check_shape
from rbm_course.data.rows import Row, choose_separator, first_rows
from rbm_course.data.table import Table
from rbm_course.data.values import is_whole

if TYPE_CHECKING:
    import pandas as pd

SAMPLE_BYTES = 2**20  # the layout is found from this much of the file, and a few lines more
LayoutFinder = Callable[[list[Row], str, bool | None], Layout]


def read_text(stream: BinaryIO, header: bool | None, separator: str | None = None) -> Table:
    """Read a table of numbers, which may have a few columns of words."""
    frame, layout = read_cells(stream, layout_of_numbers, header, separator)
    table = _to_table(frame, layout)
    _refuse_repeated_header(table)
    return table


def read_cells(
    stream: BinaryIO,
    find_layout: LayoutFinder,
    header: bool | None,
    separator: str | None = None,
    as_written: bool = False,
) -> tuple["pd.DataFrame", Layout]:
    """Return the rows below the header that are not blank, and the file's layout.

    The frame's index holds the rows' numbers in the file, and its columns are 0, 1, 2...
    With `as_written`, every cell is text. Otherwise a column may hold both text and numbers.
    """
    file = io.TextIOWrapper(stream, "utf-8-sig", "strict" if as_written else "backslashreplace")
    lines = file.readlines(SAMPLE_BYTES) + [file.readline() for _ in range(4)]
    separator = separator or choose_separator(lines)
    layout = find_layout(first_rows(lines, separator), separator, header)

    size = _measure(_at_first_row(file, layout), layout)
    frame = _read_csv(_at_first_row(file, layout), layout, size, as_written)
    frame.index += layout.first_row.number
    for position in _text_columns(frame):
        frame[position] = _stripped(frame[position])
        _refuse_swallowed_rows(frame[position], layout)
    return _without_blanks(frame, layout), layout


def _at_first_row(file: TextIO, layout: Layout) -> TextIO:
    file.seek(0)
    for _ in islice(file, layout.first_row.n_lines_above):
        pass
    return file


def _measure(file: TextIO, layout: Layout) -> tuple[int, int]:
    """Return the most rows and columns that pandas may find. Refuse too many, or damaged text."""
    n_filled = 0
    n_lines = 0  # up to the last one that is not blank
    n_columns = layout.n_written
    for count, line in enumerate(file, 1):
        if "\0" in line:  # pandas would end the cell there without a warning
            number = layout.first_row.n_lines_above + count
            raise Refusal(f"Line {number} has a zero byte, so the file is damaged. Save it again.")
        if line.strip(layout.separator + " \n"):
            n_filled += 1
            n_lines = count
        if layout.separator != " " and line.rstrip(' "\n').endswith(layout.separator):
            n_columns = max(n_columns, line.count(layout.separator) + 1)  # empty cells at the end
    check_shape((n_filled, layout.width))
    check_shape((n_lines, n_columns))  # blank rows and empty columns take memory too
    return n_lines, n_columns


def _read_csv(
    file: TextIO, layout: Layout, size: tuple[int, int], as_written: bool
) -> "pd.DataFrame":
    import pandas as pd

    n_rows, n_columns = size
    # Before version 3.1, pandas can miss the last bit of a number unless it is asked to be exact.
    version = [int(part) for part in pd.__version__.split(".")[:2]]
    precision = {"float_precision": "round_trip"} if version < [3, 1] else {}
    try:
        return pd.read_csv(
            file,
            sep=r"\s+" if layout.separator == " " else layout.separator,
            decimal=layout.decimal,
            header=None,
            names=range(n_columns + 1),  # a row that is too long shows in the spare column
            index_col=False,
            nrows=n_rows,
            skipinitialspace=True,
            skip_blank_lines=False,  # so that the rows keep their numbers
            keep_default_na=False,
            na_values=[""],
            dtype=object if as_written else None,
            **precision,
        )
    except pd.errors.ParserError as error:
        raise _explain(str(error), layout) from error


def _explain(parser_error: str, layout: Layout) -> Refusal:
    """Reword an error from pandas, which counts rows from the start of the data."""
    first = layout.first_row.number
    if long_row := re.search(r"in line (\d+), saw (\d+)", parser_error):
        return _long_row(first + int(long_row[1]) - 1, int(long_row[2]), layout)
    if open_quote := re.search(r"inside string starting at row (\d+)", parser_error):
        return _stray_quote(first + int(open_quote[1]))
    return Refusal(f"It cannot be read as a table ({parser_error.strip()}). Save it again as CSV.")


def _long_row(number: int, n_cells: int, layout: Layout) -> Refusal:
    return Refusal(
        f"Row {number} has {n_cells} cells, but most rows have {layout.width}. "
        "Give every row the same number."
    )


def _stray_quote(number: int) -> Refusal:
    return Refusal(f"Correct row {number}: it has a stray quote, which swallows the rows below it.")


def _text_columns(frame: "pd.DataFrame") -> list[int]:
    return [position for position, dtype in frame.dtypes.items() if dtype.kind not in "iufb"]


def _stripped(column: "pd.Series") -> "pd.Series":
    """Return a column as text without spaces around it, and with NaN for its empty cells."""
    text = column.astype(object).map(lambda cell: str(cell).strip(), na_action="ignore")
    return text.astype(object).where(text != "")


def _refuse_swallowed_rows(column: "pd.Series", layout: Layout) -> None:
    """Refuse a quoted cell that holds a whole row of the table, as two stray quotes make one."""
    for number, cell in column.dropna().items():
        if "\n" in cell and cell.count(layout.separator) >= layout.width - 1:
            pieces = cell.replace("\n", layout.separator).split(layout.separator)
            n_numbers = sum(to_number(piece.strip()) is not None for piece in pieces)
            if n_numbers >= max(len(layout.first_row.numbers) - 1, 1):
                raise _stray_quote(number)


def _without_blanks(frame: "pd.DataFrame", layout: Layout) -> "pd.DataFrame":
    """Drop the blank rows, and the columns to the right of the table, which must be empty."""
    is_filled = frame.notna().to_numpy()
    too_long = np.flatnonzero(is_filled[:, layout.width :].any(axis=1))
    if len(too_long):
        n_cells = np.flatnonzero(is_filled[too_long[0]])[-1] + 1
        raise _long_row(frame.index[too_long[0]], n_cells, layout)
    frame = frame.iloc[:, : layout.width]
    has_cells = is_filled.any(axis=1)
    return frame if has_cells.all() else frame[has_cells]


def _to_table(frame: "pd.DataFrame", layout: Layout) -> Table:
    """Put the frame's numbers in one matrix, and keep its words beside that."""
    text = {}
    columns = []
    for position, column in frame.items():
        if column.dtype.kind in "iufb":
            columns.append(column.to_numpy())
            continue
        numbers, words = _numbers_and_words(column, layout.decimal)
        columns.append(numbers)
        if words:
            text[position] = words
    return Table(
        np.array(columns, _smallest_type(columns)).T,
        names=layout.names,
        text=text,
        lines=frame.index.tolist(),
        separator=layout.separator,
        notes=layout.notes,
        header_doubt=layout.header_doubt,
    )


def _numbers_and_words(column: "pd.Series", decimal: str) -> tuple[np.ndarray, dict[int, str]]:
    """Split a column of text into its numbers, with 0 for each word, and its words by row."""
    cells = column.dropna()
    number_in = {cell: to_number(cell, decimal) for cell in cells.unique()}
    words = {line: cell for line, cell in cells.items() if number_in[cell] is None}
    numbers = column.map(lambda cell: number_in[cell] or 0.0, na_action="ignore")
    return numbers.to_numpy(float), words


def _smallest_type(columns: list[np.ndarray]) -> type:
    """Return uint8 if it holds every value, since grey levels then take an eighth of the memory."""
    for column in columns:
        if not (is_whole(column) and column.min(initial=0) >= 0 and column.max(initial=0) <= 255):
            return np.float64
    return np.uint8


def _refuse_repeated_header(table: Table) -> None:
    """Refuse a header of numbers that comes again, as it does when two files are joined."""
    positions = [index for index, name in enumerate(table.names) if to_number(name) is not None]
    numbers = [to_number(table.names[position]) for position in positions]
    if len(set(numbers)) <= 2:  # many a case looks like a header of only 0 and 1
        return
    is_header = (table.values[:, positions[-20:]] == numbers[-20:]).all(axis=1)
    if is_header.any():
        raise Refusal(f"Row {table.lines[is_header.argmax()]} repeats the header. Remove it.")
