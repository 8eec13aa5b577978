"""Goodness, the update of the weights, and what kind of values a matrix holds."""

from typing import Any

import numpy as np
from numpy import float64, int64

from rbm_course.loops.compiling import njit
from rbm_course.support.checks import Array


@njit(fastmath={"reassoc", "contract"}, _nrt=False)  # the terms may be added in any order
def goodness(hidden_state: Array, hidden_input: Array) -> float:
    """Return the goodness of all cases together: each hidden unit's state times its input."""
    if hidden_state.shape != hidden_input.shape:
        raise ValueError("Each hidden state needs one input.")
    total = 0.0
    for case in range(hidden_state.shape[1]):
        for unit in range(hidden_state.shape[0]):
            total += hidden_state[unit, case] * hidden_input[unit, case]
    return total


@njit(_nrt=False)
def climb(
    model: Array, momentum_speed: Array, gradient: Array, momentum: float, learning_rate: float
) -> bool:
    """Take one step uphill, in place. Tell whether the model is still finite."""
    finite = True
    for cell in range(model.size):
        momentum_speed[cell] = momentum * momentum_speed[cell] + gradient[cell]
        model[cell] = model[cell] + momentum_speed[cell] * learning_rate
        finite &= abs(model[cell]) < np.inf
    return finite


@njit
def extremes(values: Array) -> tuple[float, float]:
    """Return the least and the greatest value. One of them is NaN if any value is."""
    least = greatest = _in_order(float64(values[0]).view(int64))
    for cell in range(values.size):  # unlike floats, integers may be compared many at a time
        rank = _in_order(float64(values[cell]).view(int64))
        least, greatest = min(least, rank), max(greatest, rank)
    return int64(_in_order(least)).view(float64), int64(_in_order(greatest)).view(float64)


@njit
def _in_order(bits: Any) -> Any:
    """Turn a float's bits into an integer that sorts as the float does, or back again."""
    return int64(bits ^ 0x7FFF_FFFF_FFFF_FFFF if bits < 0 else bits)


@njit(_nrt=False)
def is_worth_skipping_zeros(right: Array) -> bool:
    """Tell from 32 cells, spread evenly, whether that beats BLAS for `left @ right`.

    Values other than 0 and 1 cost more, most of all if they lie far apart in memory.
    """
    (rows, columns), step, n_grey = right.shape, right.strides[0], 0
    for probe in range(1, 33):
        value = right[probe * 773 % 1024 * rows // 1024, probe * 583 % 1024 * columns // 1024]
        n_grey += (value != 0) & (value != 1)
        if probe == 8 and not n_grey:
            break
    is_long_run = step == right.itemsize and right.size > 2**16
    return n_grey / 32 < (0.8 if is_long_run else 0.6 if step < 2**15 else 0.3)
