"""Flags a matrix's non-zeros with bits, and multiplies two binary matrices by counting them."""

import numpy as np

from rbm_course.checks import Array
from rbm_course.products.lanes import as_bits, count_bits, differs, divided, inner, to_float, where
from rbm_course.products.memory import load, scratch, store

WORD = 64  # rows that one integer flags
WORDS = 32  # words flagged at a time
BLOCK = 256  # columns flagged at a time
_DOWN, _ACROSS = 8, 32  # the patch flagged together when it is rows that lie in adjacent memory
_COUNTS = 16  # cells counted together


@inner
def flag_non_zeros(matrix: Array, flags: Array) -> bool:
    """Set bit i of `flags[column, word]` if row 64 word + i is not 0. Tell whether all are 1."""
    rows, columns = matrix.shape
    grey = 0
    if matrix.strides[0] == matrix.itemsize:
        for column in range(columns):
            for top in range(0, rows, WORD):
                values = load(matrix, top, column, WORD, rows - top)
                flags[column, top // WORD] = bits = as_bits(differs(values, 0))
                grey |= bits & as_bits(differs(values, 1))
        return grey == 0
    transposed = matrix.T
    for top in range(0, rows, _DOWN):
        for left in range(0, columns, _ACROSS):
            found = load(flags, left, top // WORD, _ACROSS, _ACROSS)
            if top % WORD == 0:
                found = found & 0
            for row in range(top, min(top + _DOWN, rows)):
                numbers = load(transposed, left, row, _ACROSS, columns - left)
                found = where(differs(numbers, 0), found | (1 << (row & WORD - 1)), found)
                grey |= as_bits(differs(numbers, 0) & differs(numbers, 1))
            store(flags, left, top // WORD, found, _ACROSS)
    return grey == 0


@inner
def count_pairs(left: Array, right_flags: Array, divisor: float, out: Array) -> bool:
    """Store `left @ right / divisor`, given a binary `right`. Give up unless `left` is binary."""
    left_flags = scratch(np.int64, BLOCK, WORDS)
    for top in range(0, len(out), BLOCK):
        if not flag_non_zeros(left[top : top + BLOCK].T, left_flags):
            return False
        rows = min(BLOCK, len(out) - top)
        for column in range(out.shape[1]):
            for row in range(0, rows, _COUNTS):
                count = load(left_flags, 0, 0, _COUNTS, 0)  # zeros
                for word in range(-(-left.shape[1] // WORD)):
                    both = load(left_flags, row, word, _COUNTS, _COUNTS) & right_flags[column, word]
                    count = count + count_bits(both)
                mean = divided(to_float(count, out.dtype), divisor)
                store(out, top + row, column, mean, rows - row)
    return True
