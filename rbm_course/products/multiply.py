"""The compiled product. Column j of `left @ right` is a sum of those columns of `left` for which
column j of `right` is not zero. A tile of that sum stays in registers while they are added.
"""

from typing import Any

import numba
import numpy as np

from rbm_course.checks import Array
from rbm_course.loops import njit
from rbm_course.loops.learning import is_worth_skipping_zeros, real_share
from rbm_course.products.flags import BLOCK, WORD, WORDS, count_pairs, flag_non_zeros
from rbm_course.products.lanes import OPTIONS, inner, zeros
from rbm_course.products.memory import lanes_in, scratch, store
from rbm_course.products.panels import add_panel, fill_panel

_TILE_BYTES, _HALF_TILE_BYTES = 256, 128  # the second is for the last few rows
_DEPTH = WORD * WORDS  # rows of `right` flagged at a time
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
    (rows, depth), columns = left.shape, right.shape[1]
    fits = len(right) == depth > 0 and len(out) == rows > 0 and out.shape[1] == columns > 0
    if not (fits and (bias.size == 0 or bias.size == rows) and _has_adjacent_cells(right)):
        return False
    if out.strides[0] != out.itemsize and rows > 1:
        return False
    if left.size > _LARGE if columns == 1 else not is_worth_skipping_zeros(right):
        return False
    tile, half_tile = lanes_in(out, _TILE_BYTES), lanes_in(out, _HALF_TILE_BYTES)
    flags = scratch(np.int64, BLOCK, WORDS)
    panel, sums = scratch(out.dtype, tile, _PANEL), scratch(out.dtype, tile, BLOCK)
    store(panel, 0, WORD, zeros(out.dtype, tile), tile)
    may_count = depth <= _DEPTH and _has_adjacent_cells(left) and not (add or bias.size)
    may_count = may_count and left[0, 0] * left[0, 0] == left[0, 0] and real_share(left) == 0
    for first in range(0, columns, BLOCK):
        for start in range(0, depth, _DEPTH):
            block = right[start : start + _DEPTH, first : first + BLOCK]
            binary, target = flag_non_zeros(block, flags), out[:, first : first + BLOCK]
            if binary and may_count and count_pairs(left, flags, divisor, target):
                continue
            for top in range(0, rows, tile):
                biases = bias[top : top + tile] if start == 0 else bias[:0]
                ending = biases, divisor, add or start > 0, target[top : top + tile]
                for row in range(0, len(block), WORD):
                    source = left[top : top + tile, start + row : start + row + WORD]
                    finite = fill_panel(zeros(out.dtype, tile), source, panel)
                    terms = panel, finite, block[row:], flags[:, row // WORD], binary
                    if len(source) > half_tile:
                        add_panel(zeros(out.dtype, tile), terms, row == 0, sums, ending)
                    else:
                        add_panel(zeros(out.dtype, half_tile), terms, row == 0, sums, ending)
    return True


@inner
def _has_adjacent_cells(matrix: Array) -> bool:
    return matrix.strides[0] == matrix.itemsize or matrix.strides[1] == matrix.itemsize
