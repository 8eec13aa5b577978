"""Delimited text, parsed by pandas a block of rows at a time to keep memory low."""

import io
import os
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from typing import Any, BinaryIO

import numpy as np

from rbm_course.data.layout import SEPARATORS, Layout, find_layout, to_number
from rbm_course.data.refusals import Refusal, check_shape
from rbm_course.data.table import Table, is_whole

SAMPLE_BYTES, MAX_LINE_BYTES = 2**20, 2**23
BLOCK_CELLS, LEAST_BLOCK_ROWS = 2_500_000, 200  # pandas spends time on each column of each block
N_THREADS = min(4, os.cpu_count() or 1)


def read_text(file: BinaryIO, header: bool | None, marks: str = SEPARATORS) -> Table:
    """Read a table whose separator is one of `marks`."""
    parts = [file.read(SAMPLE_BYTES), *(file.readline(MAX_LINE_BYTES) for _ in range(4))]
    lines = b"".join(parts).removeprefix(b"\xef\xbb\xbf").splitlines(keepends=True)
    layout = find_layout(lines, marks, header, table := Table(np.empty(0, np.uint8)))
    for block, numbers in _blocks(file, lines[layout.n_skipped :], layout, table):
        check_shape(size := (len(table.lines) + len(block), layout.width))
        table.values = table.values.astype(np.result_type(table.values, block), copy=False)
        table.values.resize(size, refcheck=False)  # it grows in place
        table.values[len(table.lines) :] = block
        table.lines += numbers
    return table


def _blocks(file: BinaryIO, lines: list[bytes], layout: Layout, table: Table) -> Iterator[tuple]:
    """Parse the lines that were read already, and the rest of the file, on a few threads."""
    start, span = b"".join(lines), range(layout.n_skipped + 1)
    size = max(BLOCK_CELLS // layout.width, LEAST_BLOCK_ROWS) * len(start) // len(lines)
    pending: deque[Future] = deque()
    with ThreadPoolExecutor(N_THREADS) as pool:
        while rows := b"".join([start, file.read(size), file.readline()]).splitlines():
            start, span = b"", range(span.stop, span.stop + len(rows))
            pending.append(pool.submit(_parse, rows, span, layout, table))
            if len(pending) > N_THREADS:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


def _parse(rows: list[bytes], lines: range, layout: Layout, table: Table) -> tuple:
    """Return the values and numbers of the lines that are not blank."""
    mark, side, width = layout.separator.encode(), layout.side, layout.width
    with suppress(ValueError, IndexError):
        if not side:
            return _plain_rows(rows, width, layout), lines
        # The few columns at either side, which have words, are parsed apart from the numbers.
        lefts = (row.split(mark, side) for row in rows)
        parts = [cells[:-1] + cells[-1].rsplit(mark, side) for cells in lefts]
        middle = _plain_rows([one.pop(side) for one in parts], width - 2 * side, layout)
        columns = [*range(side), *range(width - side, width)]
        sides = _any_rows([*map(mark.join, parts)], lines, columns, layout, table)[0]
        return np.hstack([sides[:, :side], middle, sides[:, side:]]), lines
    return _any_rows(rows, lines, range(width), layout, table)


def _plain_rows(rows: list[bytes], width: int, layout: Layout) -> np.ndarray:
    """Parse full rows of numbers as one long column, which is twice as fast."""
    mark = layout.separator
    cells = f"{mark}-inf{mark}".encode().join([*rows, b""])  # to check where each row ends
    column = _read_csv(cells, layout, sep="\x1f", lineterminator=mark, dtype=float)
    values = column.to_numpy().reshape(len(rows), width + 1)
    if (values[:, -1] != -np.inf).any() or np.isnan(values[:, -2]).any():
        raise ValueError("Some rows are short or long")
    return _narrowed(values[:, :-1])


def _narrowed(values: np.ndarray) -> np.ndarray:
    """Return whole numbers in a small type, on which later passes take far less time."""
    if is_whole(values) and values.min(initial=0) >= 0 and (top := values.max(initial=0)) < 2**31:
        return values.astype(np.min_scalar_type(int(top)))
    return values


def _any_rows(rows: list[bytes], lines: range, columns: Any, layout: Layout, table: Table) -> tuple:
    """Parse rows that may be blank, short or long, and add their words to the table."""
    width, text, mark = len(columns), b"\n".join([*rows, b""]), layout.separator.encode()
    frame: Any = ()
    longest = max(len(row.split()) if mark == b" " else row.count(mark) + 1 for row in rows)
    check_shape((len(lines), longest))
    ruler = mark.join([b"0"] * max(longest, width)) + b"\n"  # the first row sets pandas' width
    options = {"sep": layout.separator.replace(" ", r"\s+"), "skipinitialspace": b" " in text}
    with suppress(ValueError):
        frame = _read_csv(ruler + text, layout, low_memory=False, **options)[1:]
    if len(frame) != len(lines):
        odd = next((n for n, row in enumerate(rows) if row.count(b'"') % 2 or b"\0" in row), 0)
        raise Refusal(f"Mend row {lines[odd]}: it has a stray quote or byte, or a two-line cell.")
    frame.index = lines
    if frame.iloc[:, -1].hasnans or longest > width:
        for line, row in frame.iloc[:, width:].dropna(how="all").iterrows():
            found = f"Row {line} has {row.last_valid_index() + 1} cells"
            raise Refusal(f"{found}, but most rows have {width}. Give every row the same number.")
        frame = frame.iloc[:, :width].dropna(how="all")
    kept, number_in = frame.index.tolist(), cache(lambda cell: to_number(cell, layout.decimal))
    for position in [one for one, dtype in enumerate(frame.dtypes) if dtype.kind not in "iuf"]:
        cells = [str(cell).strip() for cell in frame[position].fillna("").tolist()]
        frame[position] = np.array([(number_in(one) or 0) if one else np.nan for one in cells])
        if words := [row for row, one in enumerate(cells) if one and number_in(one) is None]:
            table.text.setdefault(columns[position], {}).update({kept[n]: cells[n] for n in words})
    return _narrowed(frame.to_numpy()), kept


def _read_csv(text: bytes, layout: Layout, **options: Any) -> Any:
    import pandas as pd

    if b"\0" in text:
        raise ValueError("pandas would end a cell at a NUL")
    # Before 3.1, pandas can miss the last bit unless asked to be exact, which is slow.
    if len(text) < 2**22 and [*map(int, pd.__version__.split(".")[:2])] < [3, 1]:
        options["float_precision"] = "round_trip"
    options.update(skip_blank_lines=False, keep_default_na=False, na_values=[""], header=None)
    options.update(decimal=layout.decimal, encoding_errors="backslashreplace")
    return pd.read_csv(io.BytesIO(text), **options)
