"""The matrix product `left @ right`, made faster by skipping the zeros in `right`.

This folder is the package's only code at the level of LLVM, and you need not read it. Wherever that
code is no faster, or cannot be compiled, the product is NumPy's `@`.
"""

import warnings
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numba
import numpy as np

from rbm_course.products.choosing import is_worth_skipping_zeros
from rbm_course.support.checks import DOUBLE, Array
from rbm_course.support.threads import MANY_CELLS, in_threads

_FEWEST_COLUMNS = 256  # for a thread, since each thread must read all of `left`
_FEW_CELLS = 2**15  # BLAS is slow to write a larger result column by column


class _Kernel(NamedTuple):
    """`multiply` compiled for one dtype, and the empty array that it takes to mean "no bias"."""

    multiply: Callable[..., bool]
    no_bias: Array


def matrix_product(left: Array, right: Array, divisor: float = 1.0) -> Array:
    """Tuned for speed. It equals this line:

        return left @ right / divisor

    The matrices must be float64. The result may be in either memory order.
    """
    is_one_case = right.shape[1] == 1
    if is_one_case and len(right) > 1:  # with a 1 x 1 zero, `dot` would pass over a NaN
        result = left.dot(right)
        return result if divisor == 1 else result / divisor

    out = np.empty((len(left), right.shape[1]), DOUBLE, "F")
    if right.size + out.size < MANY_CELLS:
        multiply, no_bias = _kernel(DOUBLE)
        if multiply(left, right, no_bias, divisor, False, out):
            return out
    elif is_worth_skipping_zeros(right):
        return product(left, right, None, divisor, out)
    if is_worth_skipping_zeros(left.T):
        return product(right.T, left.T, None, divisor).T

    result = np.matmul(left, right, out if out.size < _FEW_CELLS else None)
    if divisor != 1:
        result /= divisor
    return result


def product(
    left: Array,
    right: Array,
    bias: Array | None = None,
    divisor: float = 1.0,
    out: Array | None = None,
    add: bool = False,
) -> Array:
    """Tuned for speed. It equals this, with a column-major result in the dtype of `left`:

        result = left @ right
        if bias is not None:
            result = result + bias[:, None]
        result = result / divisor
        if out is None:
            return result
        out[:] = out + result if add else result
        return out

    That dtype must be float32 or float64.
    """
    multiply, no_bias = _kernel(left.dtype)
    right = right.astype(left.dtype, copy=False)
    bias = no_bias if bias is None else np.ascontiguousarray(bias, left.dtype)
    if out is None:
        out = np.empty((len(left), right.shape[1]), left.dtype, "F")

    if right.size + out.size >= MANY_CELLS and is_worth_skipping_zeros(right):
        # The pieces do not depend on the number of threads, so neither does the result.
        width = max(MANY_CELLS // 4 // (len(right) + len(out)), _FEWEST_COLUMNS)
        if right.shape[1] > width:
            return _in_pieces(left, right, bias, divisor, out, add, width)
    if not multiply(left, right, bias, divisor, add, out):
        _with_numpy(left, right, bias, divisor, out, add)
    return out


def _in_pieces(
    left: Array, right: Array, bias: Array, divisor: float, out: Array, add: bool, width: int
) -> Array:
    def one_piece(start: int) -> None:
        columns = slice(start, start + width)
        product(left, right[:, columns], bias, divisor, out[:, columns], add)

    in_threads(one_piece, range(0, right.shape[1], width))
    return out


def _with_numpy(
    left: Array, right: Array, bias: Array, divisor: float, out: Array, add: bool
) -> None:
    with np.errstate(all="ignore"):
        result = np.matmul(left, right, out=None if add else out, order="F")
        if bias.size:
            result += bias[:, None]
        if divisor != 1:
            result /= divisor
        if add:
            out += result


@cache
def _kernel(dtype: np.dtype) -> _Kernel:
    no_bias = np.zeros(0, dtype)
    if vars(numba.config)["DISABLE_JIT"]:
        return _Kernel(_decline, no_bias)
    try:
        from rbm_course.products.multiply import multiply

        # One version serves every memory order, and read-only arrays too.
        number = numba.from_dtype(dtype)
        matrix = numba.types.Array(number, 2, "A", readonly=True)
        vector = numba.types.Array(number, 1, "A", readonly=True)
        signature = (matrix, matrix, vector, numba.float64, numba.boolean, number[:, :])
        return _Kernel(multiply.compile(signature), no_bias)
    except Exception as error:  # it relies on inner parts of Numba and LLVM, which may change
        warnings.warn(
            f"Numba {numba.__version__} cannot compile the product that skips zeros "
            f"({type(error).__name__}). NumPy's gives the same results, more slowly.",
            stacklevel=3,
        )
        return _Kernel(_decline, no_bias)


def _decline(*arguments: object) -> bool:
    """Stand in for `multiply`, and leave every product to NumPy."""
    return False
