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


def count_lines(text: bytes) -> int:
    """Count the line ends, which are LF, CR LF or CR."""
    ends = (codes := np.frombuffer(text, np.uint8)) == ord("\n")
    if b"\r" in text:
        ends |= (codes == ord("\r")) & ~np.append(ends[1:], False)
    return int(np.count_nonzero(ends))


def read_text(file: BinaryIO, n_lines: int, header: bool | None, marks: str = SEPARATORS) -> Table:
    """Read a table of up to `n_lines` lines, whose separator is one of `marks`."""
    parts = [file.read(SAMPLE_BYTES), *(file.readline(MAX_LINE_BYTES) for _ in range(4))]
    lines = b"".join(parts).removeprefix(b"\xef\xbb\xbf").splitlines(keepends=True)
    table = Table(np.empty(0))
    layout = find_layout(lines, marks, header, table)
    check_shape((n_lines, layout.width))
    values: np.ndarray = np.empty((n_lines + 1, layout.width), np.uint8)
    for block, numbers in _blocks(file, lines[layout.n_skipped :], layout, table):
        start = len(table.lines)
        if block.itemsize > values.itemsize:
            narrow, values = values, np.empty(values.shape)
            values[:start] = narrow[:start]
        values[start : start + len(block)] = block
        table.lines += numbers
    table.values = values[: len(table.lines)]
    return table


def _blocks(file: BinaryIO, lines: list[bytes], layout: Layout, table: Table) -> Iterator[tuple]:
    """Parse the lines that were read already, and the rest of the file, on a few threads."""
    start, span = b"".join(lines), range(layout.n_skipped + 1)
    size = max(BLOCK_CELLS // layout.width, LEAST_BLOCK_ROWS) * len(start) // len(lines)
    pending: deque[Future] = deque()
    with ThreadPoolExecutor(N_THREADS) as pool:
        while text := b"".join([start, file.read(size), file.readline()]):
            n_lines = count_lines(text) + (text[-1] not in b"\r\n")
            start, span = b"", range(span.stop, span.stop + n_lines)
            pending.append(pool.submit(_parse, text, span, layout, table))
            if len(pending) > N_THREADS:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


def _parse(text: bytes, lines: range, layout: Layout, table: Table) -> tuple[np.ndarray, list[int]]:
    """Return the values and numbers of the lines that are not blank."""
    values, numbers = _plain_rows(text, lines, layout) or _any_rows(text, lines, layout, table)
    # Later passes over grey levels take far less time on bytes.
    are_levels = is_whole(values) and values.min(initial=0) >= 0 and values.max(initial=0) < 256
    return values.astype(np.uint8) if are_levels else values, numbers


def _plain_rows(text: bytes, lines: range, layout: Layout) -> tuple | None:
    """Parse full rows of numbers as one long column, which is twice as fast, or return None."""
    mark = layout.separator
    cells = text.replace(b"\n", f"{mark}-inf{mark}".encode())  # to check where each row ends
    with suppress(ValueError):
        column = _read_csv(cells, layout, sep="\x1f", lineterminator=mark, dtype=float)
        values = column.to_numpy().reshape(len(lines), layout.width + 1)
        if (values[:, -1] == -np.inf).all() and not np.isnan(values[:, -2]).any():
            return values[:, :-1], [*lines]
    return None


def _any_rows(text: bytes, lines: range, layout: Layout, table: Table) -> tuple:
    """Parse rows that may be blank, short or long, and add their words to the table."""
    width, rows, mark = layout.width, text.splitlines(), layout.separator.encode()
    frame: Any = ()
    longest = max(len(row.split()) if mark == b" " else row.count(mark) + 1 for row in rows)
    check_shape((len(lines), longest))
    ruler = mark.join([b"0"] * max(longest, width)) + b"\n"  # the first row sets pandas' width
    options = {"sep": layout.separator.replace(" ", r"\s+"), "skipinitialspace": b" " in text}
    with suppress(ValueError):
        frame = _read_csv(ruler + text, layout, low_memory=False, **options)[1:]
    if len(frame) != len(lines):
        odd = next((n for n, row in enumerate(rows) if row.count(b'"') % 2 or b"\0" in row), 0)
        raise Refusal(
            f"Row {lines[odd]} has a stray quote or byte, or a cell of two lines. Mend it."
        )
    frame.index = lines
    if frame.iloc[:, -1].hasnans or longest > width:
        for line, row in frame.iloc[:, width:].dropna(how="all").iterrows():
            found = f"Row {line} has {row.last_valid_index() + 1} cells"
            raise Refusal(f"{found}, but most rows have {width}. Give every row the same number.")
        frame = frame.iloc[:, :width].dropna(how="all")
    number_in = cache(lambda cell: to_number(cell, layout.decimal))
    for position in [one for one, dtype in enumerate(frame.dtypes) if dtype.kind not in "iuf"]:
        cells = [str(cell).strip() for cell in frame[position].fillna("").tolist()]
        frame[position] = numbers = np.array([*map(number_in, cells)], float)
        if words := [row for row in np.flatnonzero(np.isnan(numbers)) if cells[row]]:
            table.text.setdefault(position, {}).update({frame.index[n]: cells[n] for n in words})
    return frame.to_numpy(), frame.index.tolist()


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
