"""The compiled product. Column j of `left @ right` is a sum of those columns of `left` for which
column j of `right` is not zero. A tile of that sum stays in registers while they are added.
"""

from typing import Any

import numba
import numpy as np
from numba.core.registry import cpu_target

from rbm_course.checks import Array
from rbm_course.loops import njit
from rbm_course.loops.learning import is_worth_skipping_zeros
from rbm_course.products import panels
from rbm_course.products.lanes import lanes_in, scratch, store, zeros
from rbm_course.products.panels import WORD, add_panel, flag_non_zeros

_TILE_BYTES, _HALF_TILE_BYTES = 256, 128  # the second is for the last few rows
_TWO_TILES_FIT = "+avx512f" in cpu_target.target_context.codegen().magic_tuple()[2]
_BLOCK, _WORDS = 256, 32  # the columns of `right`, and the words of each, flagged at a time
_DEPTH, _PANEL = WORD * _WORDS, WORD + 1
_LARGE = 50_000  # numbers on the left, from which BLAS is quicker with a single column


def compiled_for(dtype: np.dtype) -> Any:
    """Return `_multiply` for one dtype. No memory order or read-only flag compiles it again."""
    kind = numba.from_dtype(dtype)
    matrix, vector = (numba.types.Array(kind, ndim, "A", readonly=True) for ndim in (2, 1))
    return _multiply.compile((matrix, matrix, vector, numba.float64, numba.boolean, kind[:, :]))


@njit(**panels.OPTIONS)
def _multiply(
    left: Array, right: Array, bias: Array, divisor: float, add: bool, out: Array
) -> bool:
    """Put `(left @ right + bias) / divisor` in `out`, or add it. Or decline, and return False."""
    (rows, depth), columns, cell = left.shape, right.shape[1], out.itemsize
    fits = len(right) == depth > 0 and len(out) == rows > 0 and out.shape[1] == columns > 0
    adjacent = cell in right.strides and (out.strides[0] == cell or rows == 1)
    if not (fits and adjacent and (bias.size == 0 or bias.size == rows)):
        return False
    if left.size > _LARGE if columns == 1 else not is_worth_skipping_zeros(right):
        return False
    tile, half_tile = lanes_in(out, _TILE_BYTES), lanes_in(out, _HALF_TILE_BYTES)
    flags, left_flags = scratch(np.int64, _BLOCK, _WORDS), scratch(np.int64, WORD, _WORDS)
    panel, sums = scratch(out.dtype, tile, _PANEL), scratch(out.dtype, tile, _BLOCK)
    zero = zeros(out, tile)
    store(zero, panel, 0, WORD)
    may_count = depth <= _DEPTH and cell in left.strides and not (add or bias.size)
    may_count = may_count and left[0, 0] * left[0, 0] == left[0, 0]
    for first in range(0, columns, _BLOCK):
        for start in range(0, depth, _DEPTH):
            block = right[start : start + _DEPTH, first : first + _BLOCK]
            binary = flag_non_zeros(block, flags)
            for top in range(0, rows, tile):
                strip = left[top : top + tile, start : start + _DEPTH]
                target = out[top : top + tile, first : first + _BLOCK]
                may_count = may_count and binary and flag_non_zeros(strip.T, left_flags)
                if may_count:
                    panels.count_pairs(left_flags, flags, depth, divisor, target)
                    continue
                biases = bias[top : top + tile] if start == 0 else bias[:0]
                ending = biases, divisor, add or start > 0, target
                for row in range(0, len(block), WORD):
                    finite = panels.fill_panel(zero, strip[:, row : row + WORD], panel)
                    terms = panel, row == 0, finite, block[row:], flags[:, row // WORD], binary
                    if len(strip) > half_tile:
                        add_panel(zero, _TWO_TILES_FIT, terms, sums, ending)
                    else:
                        add_panel(zeros(out, half_tile), True, terms, sums, ending)
    return True
