"""`left @ right`, skipping the zeros on the right. This is the package's only LLVM-level code.

Wherever that code is no faster, or cannot be compiled, the product is NumPy's `@`.
"""

import warnings
from functools import cache
from typing import Any

import numba
import numpy as np

from rbm_course.loops.learning import is_worth_skipping_zeros
from rbm_course.loops.matrices import logistic_in_place
from rbm_course.support.checks import DOUBLE, Array
from rbm_course.support.threads import MANY_CELLS, in_threads

STORE, ADD, LOGISTIC = range(3)
_FEWEST_COLUMNS = 256  # for a thread, since each must read all of `left`
_FEW_CELLS = 2**15  # BLAS is slow to write a larger result column by column


def matrix_product(left: Array, right: Array, divisor: float = 1.0) -> Array:
    """Return `left @ right / divisor` for float64 matrices, in either memory order."""
    if right.shape[1] == 1 < len(right):  # with a 1 x 1 zero, `dot` would pass over a NaN
        return left.dot(right) if divisor == 1 else left.dot(right) / divisor
    out = np.empty((len(left), right.shape[1]), DOUBLE, "F")
    multiply, no_bias = _compiled(DOUBLE)
    if right.size + out.size < MANY_CELLS:
        if multiply(left, right, no_bias, divisor, False, out):
            return out
    elif is_worth_skipping_zeros(right):
        return product(left, right, None, divisor, STORE, out)
    if is_worth_skipping_zeros(left.T):
        return product(right.T, left.T, None, divisor).T
    out = np.matmul(left, right, out if out.size < _FEW_CELLS else None)
    return out if divisor == 1 else np.divide(out, divisor, out)


def product(
    left: Array,
    right: Array,
    bias: Array | None = None,
    divisor: float = 1.0,
    finish: int = STORE,
    out: Array | None = None,
) -> Array:
    """Return `(left @ right + bias[:, None]) / divisor`, column-major, in the dtype of `left`.

    That dtype is float32 or float64. `finish` says whether to store the result in `out`, to add it
    to `out`, or to store its logistic function.
    """
    multiply, no_bias = _compiled(left.dtype)
    right, add = right.astype(left.dtype, copy=False), finish == ADD
    bias = no_bias if bias is None else np.ascontiguousarray(bias, left.dtype)
    if out is None:
        out = np.empty((len(left), right.shape[1]), left.dtype, "F")
    if right.size + out.size >= MANY_CELLS and is_worth_skipping_zeros(right):
        step = max(MANY_CELLS // 4 // (len(right) + len(out)), _FEWEST_COLUMNS)
        if right.shape[1] > step:  # no number of threads changes these runs, or the result
            runs = [slice(start, start + step) for start in range(0, right.shape[1], step)]
            in_threads(lambda i: product(left, right[:, i], bias, divisor, finish, out[:, i]), runs)
            return out
    if not multiply(left, right, bias, divisor, add, out):
        with np.errstate(all="ignore"):
            result = np.matmul(left, right, out=None if add else out, order="F")
            if bias.size:
                result += bias[:, None]
            if divisor != 1:
                result /= divisor
            if add:
                out += result
    return logistic_in_place(out) if finish == LOGISTIC else out


@cache
def _compiled(dtype: np.dtype) -> tuple[Any, Array]:
    """Return the product for this dtype, and the empty bias that stands for none."""
    if not vars(numba.config)["DISABLE_JIT"]:
        try:
            from rbm_course.products.multiply import multiply

            kind = numba.from_dtype(dtype)  # one version serves every memory order, read-only too
            matrix, vector = (numba.types.Array(kind, ndim, "A", readonly=True) for ndim in (2, 1))
            signature = matrix, matrix, vector, numba.float64, numba.boolean, kind[:, :]
            return multiply.compile(signature), np.zeros(0, dtype)
        except Exception as error:  # it leans on the inner parts of Numba and LLVM, which change
            warnings.warn(
                f"Numba {numba.__version__} cannot compile the product that skips zeros "
                f"({type(error).__name__}). NumPy's gives the same results, more slowly.",
                stacklevel=3,
            )
    return lambda *_: False, np.zeros(0, dtype)
