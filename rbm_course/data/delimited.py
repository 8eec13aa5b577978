"""Delimited text and Excel's sheets, parsed by pandas a block of rows at a time to save memory."""

import csv
import io
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from itertools import chain, islice
from typing import Any, BinaryIO

import numpy as np

from rbm_course.data.layout import SEPARATORS, NoNumbers, find_layout, split_lines, to_number
from rbm_course.data.refusals import Refusal, check_shape
from rbm_course.data.table import Table, Variables, is_whole

SAMPLE_BYTES = 2**20
BLOCK_CELLS, LEAST_BLOCK_ROWS = 2_500_000, 200  # pandas spends time on each column of each block
N_THREADS = min(4, os.cpu_count() or 1)


def read_excel(stream: BinaryIO, header: bool | None) -> Variables:
    """Read every sheet that has numbers, as text. A formula gives the value that was last saved."""
    from openpyxl import load_workbook

    variables: Variables = {}
    for sheet in load_workbook(stream, read_only=True, data_only=True).worksheets:
        sheet.reset_dimensions()  # some programs record a wrong size, which would cut rows off
        writer = csv.writer(text := io.StringIO())
        try:
            for n_rows, row in enumerate(sheet.values, 1):
                check_shape((n_rows, len(row)))
                writer.writerow(" ".join(str(one).split()) * (one is not None) for one in row)
            variables[sheet.title] = read_text(io.BytesIO(text.getvalue().encode()), header, ",")
        except Refusal as refusal:
            variables[sheet.title] = refusal
    return {title: one for title, one in variables.items() if not isinstance(one, NoNumbers)}


def read_text(stream: BinaryIO, header: bool | None, marks: str = SEPARATORS) -> Table:
    """Read a table whose separator is one of `marks`."""
    file = io.TextIOWrapper(stream, "utf-8-sig", "backslashreplace")
    lines = [*file.readlines(SAMPLE_BYTES), *filter(None, (file.readline() for _ in range(4)))]
    table, first = find_layout(lines, marks, header)
    for block, numbers in _blocks(enumerate(chain(lines[first - 1 :], file), first), table):
        check_shape(size := (len(table.lines) + len(block), table.width))
        table.values = table.values.astype(np.result_type(table.values, block), copy=False)
        table.values.resize(size, refcheck=False)  # it grows in place
        table.values[len(table.lines) :] = block
        table.lines += numbers
    names = {n: one for n, name in enumerate(table.names) if (one := to_number(name)) is not None}
    if len({*names.values()}) > 2:  # a header of just 0 and 1 is like many a case
        sampled = [*names][-20:]
        for row in np.flatnonzero((table.values[:, sampled] == [*map(names.get, sampled)]).all(1)):
            raise Refusal(f"Row {table.lines[row]} repeats the header. Remove it.")
    return table


def _blocks(lines: Iterator[tuple[int, str]], table: Table) -> Iterator[tuple]:
    """Parse the numbered lines that are not blank, on a few threads."""
    rows = ((n, row) for n, line in lines if (row := _trimmed(line, f"{table.separator} \t\n")))
    pending = []
    with ThreadPoolExecutor(N_THREADS) as pool:
        while block := dict(islice(rows, max(BLOCK_CELLS // table.width, LEAST_BLOCK_ROWS))):
            pending.append(pool.submit(_parse, block, table))
            if len(pending) > N_THREADS:
                yield pending.pop(0).result()
        yield from (future.result() for future in pending)


def _trimmed(line: str, blanks: str) -> str:
    """Return a line without its trailing empty cells, which may be quoted."""
    while (line := line.rstrip(blanks)).endswith('""') and line[-3:-2] in blanks:
        line = line[:-2]
    return line


def _parse(rows: dict[int, str], table: Table) -> tuple[np.ndarray, list[int]]:
    """Return the values and numbers of these lines, and add their words to the table."""
    mark, side, width = table.separator, table.side, table.width
    with suppress(ValueError, IndexError):
        if not side:
            return _plain_rows([*rows.values()], width, table), [*rows]
        # The few columns at either side, which have words, are parsed apart from the numbers.
        lefts = (row.split(mark, side) for row in rows.values())
        parts = [cells[:-1] + cells[-1].rsplit(mark, side) for cells in lefts]
        middle = _plain_rows([one.pop(side) for one in parts], width - 2 * side, table)
        ends = dict(zip(rows, map(mark.join, parts), strict=True))
        sides = _any_rows(ends, [*range(side), *range(width - side, width)], table)
        return np.hstack([sides[:, :side], middle, sides[:, side:]]), [*rows]
    return _any_rows(rows, [*range(width)], table), [*rows]


def _plain_rows(rows: list[str], width: int, table: Table) -> np.ndarray:
    """Parse full rows of numbers as one long column, which is far faster."""
    mark = table.separator
    cells = f"{mark}-inf{mark}".join([*rows, ""])  # to check where each row ends
    column = _read_csv(cells, table, sep="\x1f", lineterminator=mark, dtype=float)
    values = column.to_numpy().reshape(len(rows), width + 1)
    if (values[:, -1] != -np.inf).any():
        raise ValueError("Some rows are short or long")
    return _narrowed(values[:, :-1])


def _any_rows(rows: dict[int, str], columns: list[int], table: Table) -> np.ndarray:
    """Parse rows that may be short, or hold words."""
    mark, lines, frame = table.separator, [*rows], None
    text = "\n".join([mark.join("0" * len(columns)), *rows.values()])  # row 1 sets pandas' width
    with suppress(ValueError):
        frame = _read_csv(text, table, sep=mark.replace(" ", r"\s+"), skipinitialspace=True)[1:]
    if frame is None or len(frame) != len(rows):
        for row in (one for one in split_lines(rows.items(), mark) if len(one.cells) > table.width):
            found = f"Row {row.line} has {len(row.cells)} cells, but most rows have {table.width}"
            raise Refusal(f"{found}. Give every row the same number.")
        odd = next((n for n, row in rows.items() if row.count('"') % 2 or "\0" in row), lines[0])
        raise Refusal(f"Mend row {odd}: it has a stray quote or byte, or a two-line cell.")
    number_in = cache(lambda cell: to_number(cell, table.decimal))
    for position in [one for one, dtype in enumerate(frame.dtypes) if dtype.kind not in "iuf"]:
        cells = [str(cell).strip() for cell in frame[position].fillna("").tolist()]
        frame[position] = np.array([(number_in(one) or 0) if one else np.nan for one in cells])
        words = {lines[n]: one for n, one in enumerate(cells) if one and number_in(one) is None}
        if words:
            table.text.setdefault(columns[position], {}).update(words)
    return _narrowed(frame.to_numpy())


def _narrowed(values: np.ndarray) -> np.ndarray:
    """Return whole numbers in a small type, on which later passes take far less time."""
    is_count = is_whole(values) and values.min() >= 0 and (top := values.max()) < 2**31
    return values.astype(np.min_scalar_type(int(top))) if is_count else values


def _read_csv(text: str, table: Table, **options: Any) -> Any:
    import pandas as pd

    if "\0" in text:
        raise ValueError("pandas would end a cell at a NUL")
    # Before 3.1, pandas can miss the last bit unless asked to be exact, which is slow.
    if len(text) < 2**22 and [*map(int, pd.__version__.split(".")[:2])] < [3, 1]:
        options["float_precision"] = "round_trip"
    options.update(skip_blank_lines=False, keep_default_na=False, na_values=[""], header=None)
    return pd.read_csv(io.BytesIO(text.encode()), decimal=table.decimal, **options)
