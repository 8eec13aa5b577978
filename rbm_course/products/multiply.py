"""The compiled product. Column j of `left @ right` is a sum of those columns of `left` for which
column j of `right` is not zero. A tile of that sum stays in registers while they are added.
"""

from typing import Any

import numba
import numpy as np

from rbm_course.checks import Array
from rbm_course.loops import njit
from rbm_course.loops.learning import is_worth_skipping_zeros, real_share
from rbm_course.products.lanes import OPTIONS, inner, zeros
from rbm_course.products.marks import BLOCK, WORD, WORDS, count_pairs, mark_non_zeros
from rbm_course.products.memory import lanes_in, scratch, store
from rbm_course.products.panels import add_panel, fill_panel

_TILE_BYTES = 256  # four AVX-512 registers, or eight of AVX2
_HALF_TILE_BYTES = _TILE_BYTES // 2  # for the last few rows
_DEPTH = WORD * WORDS  # rows of `right` marked at a time
_PANEL = WORD + 1
_LARGE = 50_000  # numbers on the left, from which BLAS is quicker with a single column


def compiled_for(dtype: np.dtype) -> Any:
    """Return `_multiply` for one dtype. No memory order or read-only flag compiles it again."""
    kind = numba.from_dtype(dtype)
    matrix, vector = (numba.types.Array(kind, ndim, "A", readonly=True) for ndim in (2, 1))
    return _multiply.compile((matrix, matrix, vector, numba.float64, numba.boolean, kind[:, :]))


@njit(**OPTIONS)
def _multiply(
    left: Array, right: Array, bias: Array, divisor: float, add: bool, out: Array
) -> bool:
    """Put `(left @ right + bias) / divisor` in `out`, or add it. Or decline, and return False."""
    (rows, depth), columns, size = left.shape, right.shape[1], out.itemsize
    fits = len(right) == depth > 0 and out.shape == (rows, columns) and bias.size in (0, rows)
    if not (fits and out.size and size in right.strides and (out.strides[0] == size or rows == 1)):
        return False
    if left.size > _LARGE if columns == 1 else not is_worth_skipping_zeros(right):
        return False
    tile, half_tile = lanes_in(out, _TILE_BYTES), lanes_in(out, _HALF_TILE_BYTES)
    marks = scratch(np.int64, BLOCK, WORDS)
    panel, sums = scratch(out.dtype, tile, _PANEL), scratch(out.dtype, tile, BLOCK)
    for column in range(_PANEL):  # spare lanes are added too, and junk is slow
        store(panel, 0, column, zeros(out.dtype, tile), tile)
    may_count = depth <= _DEPTH and size in left.strides and not (add or bias.size)
    may_count = may_count and left[0, 0] in (0, 1) and real_share(left) == 0
    for first in range(0, columns, BLOCK):
        for start in range(0, depth, _DEPTH):
            block = right[start : start + _DEPTH, first : first + BLOCK]
            binary, target = mark_non_zeros(block, marks), out[:, first : first + BLOCK]
            if binary and may_count and count_pairs(left, marks, divisor, target):
                continue
            for top in range(0, rows, tile):
                terms = left[top : top + tile, start : start + _DEPTH], block, marks, binary
                biases = bias[top : top + tile] if start == 0 else bias[:0]
                ending = biases, divisor, add or start > 0, target[top : top + tile]
                if rows - top > half_tile:
                    _tile(zeros(out.dtype, tile), terms, panel, sums, ending)
                else:
                    _tile(zeros(out.dtype, half_tile), terms, panel, sums, ending)
    return True


@inner
def _tile(zero: Any, terms: Any, panel: Array, sums: Array, ending: Any) -> None:
    left, right, marks, binary = terms
    for start in range(0, len(right), WORD):
        finite = fill_panel(zero, left[:, start : start + WORD], panel)
        # NaN or infinity times 0 is NaN, so no zero may be skipped beside one.
        every_row = 0 if finite else ~(-2 << min(len(right) - start, WORD) - 1)
        some = panel, right[start:], marks[:, start // WORD], every_row, binary and finite
        add_panel(zero, some, start == 0, sums, ending)
