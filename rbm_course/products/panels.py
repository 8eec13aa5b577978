"""The steps of the product. A panel is a piece of the left factor that fits the fastest cache."""

from typing import Any

import numba
import numpy as np

from rbm_course.checks import Array
from rbm_course.products import lanes
from rbm_course.products.lanes import SQUARE, differs, fma, load, lowest_bit, store, zeros

WORD = 64  # rows that one integer flags
_DOWN, _ACROSS = 8, 32  # the patch flagged together when it is rows that lie in adjacent memory
_COUNTS = 16  # cells counted together
# Nothing here allocates, so it can do without reference counts.
OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_INLINED: dict[str, Any] = {"forceinline": True, "no_cpython_wrapper": True}
_step: Any = numba.njit(**OPTIONS, **_INLINED)


@_step
def flag_non_zeros(matrix: Array, flags: Array) -> bool:
    """Set bit i of `flags[column, word]` if row 64 word + i is not 0. Tell whether all are 1."""
    (rows, columns), grey = matrix.shape, 0
    if matrix.strides[0] == matrix.itemsize:
        for column in range(columns):
            for top in range(0, rows, WORD):
                values = load(zeros(matrix, WORD), matrix, top, column)
                flags[column, top // WORD] = bits = differs(values, 0.0)
                grey |= bits & differs(values, 1.0)
        return grey == 0
    for top in range(0, rows, _DOWN):
        for left in range(0, columns, _ACROSS):
            found = zeros(flags, _ACROSS)
            if top % WORD:
                found = load(zeros(flags, _ACROSS), flags, left, top // WORD)
            for row in range(top, min(top + _DOWN, rows)):
                numbers = load(zeros(matrix, _ACROSS), matrix.T, left, row)
                bits = differs(numbers, 0.0)
                found = lanes.with_flag(found, 1 << (row & WORD - 1), bits)
                grey |= bits & differs(numbers, 1.0)
            store(found, flags, left, top // WORD)
    return grey == 0


@_step
def count_pairs(left_flags: Array, flags: Array, depth: int, divisor: float, out: Array) -> None:
    """Store the product of two binary matrices, given the flags of their rows and columns."""
    for column in range(out.shape[1]):
        for row in range(0, len(out), _COUNTS):
            count = zeros(out, _COUNTS)
            for word in range(-(-depth // WORD)):
                words = load(zeros(flags, _COUNTS), left_flags, row, word)
                count = lanes.plus_shared_bits(count, words, flags[column, word])
            store(_divided(count, divisor), out, row, column)


@_step
def fill_panel(zero: Any, source: Array, panel: Array) -> bool:
    """Copy `source` to the top left of `panel`. Tell whether it is surely all finite."""
    (rows, columns), total = source.shape, zero
    is_transposed = source.strides[0] != source.itemsize
    if is_transposed:
        for column in range(columns if rows < len(panel) else 0):  # junk in spare lanes is slow
            store(zero, panel, 0, column)
        if source.strides[1] == source.itemsize and min(rows, columns) >= SQUARE:
            for row in range(0, rows, SQUARE):
                for column in range(0, columns, SQUARE):  # the last squares overlap the others
                    top, left = min(row, rows - SQUARE), min(column, columns - SQUARE)
                    lanes.copy_square(zero, source, panel, top, left)
        else:
            for row, column in np.ndindex(rows, columns):
                panel[row, column] = source[row, column]
    for column in range(columns):
        values = load(zero, panel, 0, column) if is_transposed else load(zero, source, 0, column)
        store(values, panel, 0, column)
        total = fma(values, 1.0, total)
    return not differs(fma(total, 0.0, zero), 0.0)


@_step
def add_panel(zero: Any, in_pairs: bool, terms: Any, sums: Array, ending: Any) -> None:
    """Add the flagged columns of one panel to each sum. After the last panel, write the results.

    A narrow sum would wait for its own last step, so two may grow together. The one that runs out
    of flags first goes on adding column 64 of the panel, which holds zeros.
    """
    panel, is_first, finite, factors, flags, binary = terms
    bias, last = ending[0], factors.shape[1] - 1
    start = load(zero, bias, 0, 0) if bias.size else zero
    # NaN or infinity times 0 is NaN, so no zero may be skipped beside one.
    also_flagged = 0 if finite else ~(-2 << min(len(factors), WORD) - 1)
    for i in range(0, last + 1, 1 + in_pairs):
        j = min(i + 1, last) if in_pairs else i
        x, y = (start, start) if is_first else (load(zero, sums, 0, i), load(zero, sums, 0, j))
        a, b = flags[i] | also_flagged, flags[j] | also_flagged
        while binary and finite and a | b:
            x = fma(load(zero, panel, 0, lowest_bit(a)), 1.0, x)
            y = fma(load(zero, panel, 0, lowest_bit(b)), 1.0, y)
            a, b = a & a - 1, b & b - 1
        while a | b:
            x = _add_multiple(x, panel, factors, lowest_bit(a), i)
            y = _add_multiple(y, panel, factors, lowest_bit(b), j)
            a, b = a & a - 1, b & b - 1
        _put(x, i, len(factors) <= WORD, sums, ending)
        if j > i:
            _put(y, j, len(factors) <= WORD, sums, ending)


@_step
def _add_multiple(total: Any, panel: Array, factors: Array, row: int, column: int) -> Any:
    return fma(load(total, panel, 0, row), factors[row & WORD - 1, np.uint64(column)], total)


@_step
def _put(total: Any, column: int, is_finished: bool, sums: Array, ending: Any) -> None:
    _, divisor, add, out = ending
    if not is_finished:
        store(total, sums, 0, column)
        return
    if divisor != 1:
        total = _divided(total, divisor)
    store(fma(load(total, out, 0, column), 1.0, total) if add else total, out, 0, column)


@_step
def _divided(total: Any, divisor: float) -> Any:
    """`total / divisor`, by a corrected reciprocal: as exact as dividing, and much faster."""
    rough = fma(total, 1 / divisor, -0.0)
    exact = fma(fma(rough, -divisor, total), 1 / divisor, rough)
    return rough if differs(exact, exact) else exact  # correcting an infinity would make it NaN
