"""Adds up the flagged columns of a panel: a piece of the left factor in the fastest cache."""

from typing import Any

import numpy as np
from numba.core.registry import cpu_target

from rbm_course.checks import Array
from rbm_course.products.flags import WORD
from rbm_course.products.lanes import divided, fma, inner, lane_count, lowest_bit, sum_of_lanes
from rbm_course.products.memory import SQUARE, copy_square_transposed, lanes_in, load, store

REGISTER_BYTES = 64 if "+avx512f" in cpu_target.target_context.codegen().magic_tuple()[2] else 32


@inner
def fill_panel(zero: Any, source: Array, panel: Array) -> bool:
    """Copy `source` to the top left of `panel`. Tell whether it is surely all finite."""
    (rows, columns), tile = source.shape, lane_count(zero)
    total = zero
    if source.strides[0] == source.itemsize:
        for column in range(columns):
            values = load(source, 0, column, tile, rows)
            store(panel, 0, column, values, tile)
            total = total + values
        return sum_of_lanes(total) * 0 == 0
    for column in range(columns if rows < tile else 0):  # spare lanes are added too; junk is slow
        store(panel, 0, column, zero, tile)
    if source.strides[1] == source.itemsize and rows >= SQUARE and columns >= SQUARE:
        transposed = source.T
        for row in range(0, rows, SQUARE):
            for column in range(0, columns, SQUARE):  # the last squares overlap their neighbours
                top, left = min(row, rows - SQUARE), min(column, columns - SQUARE)
                copy_square_transposed(transposed, panel, top, left)
    else:
        for row in range(rows):
            for column in range(columns):
                panel[row, column] = source[row, column]
    for column in range(columns):
        total = total + load(panel, 0, column, tile, tile)
    return sum_of_lanes(total) * 0 == 0


@inner
def add_panel(zero: Any, terms: Any, is_first: bool, sums: Array, ending: Any) -> None:
    """Add the flagged columns of one panel to each sum. After the last panel, write the results.

    A narrow sum would wait for its own last step, so two may grow together. The one that runs out
    of flags first goes on adding column 64 of the panel, which holds zeros.
    """
    panel, finite, factors, flags, binary = terms
    bias, tile, last = ending[0], lane_count(zero), factors.shape[1] - 1
    start = load(bias, 0, 0, tile, len(bias)) if bias.size else zero
    # NaN or infinity times 0 is NaN, so no zero may be skipped beside one.
    also_flagged = 0 if finite else ~(-2 << min(len(factors), WORD) - 1)
    n_sums = 2 if tile <= 4 * lanes_in(panel, REGISTER_BYTES) else 1
    for i in range(0, last + 1, n_sums):
        j = min(i + 1, last) if n_sums == 2 else i
        x = y = start
        if not is_first:
            x, y = load(sums, 0, i, tile, tile), load(sums, 0, j, tile, tile)
        a, b = flags[i] | also_flagged, flags[j] | also_flagged
        if binary and finite:
            while a | b:
                x = x + load(panel, 0, lowest_bit(a), tile, tile)
                y = y + load(panel, 0, lowest_bit(b), tile, tile)
                a, b = a & a - 1, b & b - 1
        else:
            while a | b:
                x = _add_multiple(x, panel, factors, lowest_bit(a), i)
                y = _add_multiple(y, panel, factors, lowest_bit(b), j)
                a, b = a & a - 1, b & b - 1
        if len(factors) > WORD:
            store(sums, 0, i, x, tile)
            if j > i:
                store(sums, 0, j, y, tile)
        else:
            _finish(x, i, ending)
            if j > i:
                _finish(y, j, ending)


@inner
def _add_multiple(total: Any, panel: Array, factors: Array, row: int, column: int) -> Any:
    factor = factors[np.uint64(row & WORD - 1), np.uint64(column)]
    return fma(load(panel, 0, row, lane_count(total), lane_count(total)), factor, total)


@inner
def _finish(total: Any, column: int, ending: Any) -> None:
    _, divisor, add, out = ending
    if divisor != 1:
        total = divided(total, divisor)
    if add:
        total = total + load(out, 0, column, lane_count(total), len(out))
    store(out, 0, column, total, len(out))
