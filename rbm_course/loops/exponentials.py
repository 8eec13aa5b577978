"""The logistic function and sums of log(1 + exp(x)).

A call to the system's `exp` takes one number at a time, so these loops work it out themselves:
exp(x) = 2^k exp(r), with k whole and |r| < 0.35, where a short fraction gives exp(r).
"""

import math
from typing import Any

import numpy as np
from numpy import float32, float64, int32, int64

from rbm_course.loops.compiling import njit
from rbm_course.support.checks import Array

# R's 1 / (1 + exp(-x)) is exactly 1 from here up, and exactly 0 from here down.
# R draws no random number for such a probability, so both limits must hold to the last bit.
ONE_FROM, ZERO_FROM = 36.73680056967711, -709.7827128933841
ALMOST_ONE = 1 - 2.0**-53
LOG2_E = 1 / math.log(2)
LN2_HEAD, LN2_TAIL = 0.693145751953125, 1.4286068203094173e-06  # k * LN2_HEAD does not round
ROWS_PER_LOG = 512  # a product of this many factors below 2 cannot overflow


@njit(fastmath={"contract"}, forceinline=True)  # a * b + c may be one instruction
def _one_plus_exp(x: Any) -> tuple[Any, Any]:
    """Return the numerator and denominator of 1 + exp(x), so that the caller divides only once."""
    rounder = 1.5 * 2.0**52 + 1022  # adding it rounds to k, and the last bits then spell 2^(k - 1)
    rounded = float64(x * LOG2_E + rounder)
    k, half_power = rounded - rounder, int64(rounded.view(int64) << 52).view(float64)
    r = x - k * LN2_HEAD - k * LN2_TAIL
    square = r * r
    even = ((square * (1 / 665280) + 1 / 792) * square + 5 / 44) * square + 1
    odd = ((square * (1 / 15840) + 1 / 66) * square + 1 / 2) * r
    denominator = (even - odd) / 2  # exp(r) = (even + odd) / (even - odd)
    return (even + odd) * half_power + denominator, denominator


@njit(fastmath={"contract"}, forceinline=True)
def _one_plus_exp_in_float32(x: Any) -> tuple[Any, Any]:
    """Seven digits need fewer terms, and twice as many such numbers fit in a register."""
    rounder = float32(1.5 * 2.0**23 + 126)
    rounded = float32(x * float32(LOG2_E) + rounder)
    k, half_power = rounded - rounder, int32(rounded.view(int32) << 23).view(float32)
    r = x - k * float32(LN2_HEAD) - k * float32(LN2_TAIL)
    even = r * r * float32(1 / 10) + float32(1)
    odd = (r * r * float32(1 / 120) + float32(1 / 2)) * r
    denominator = (even - odd) / float32(2)
    return (even + odd) * half_power + denominator, denominator


@njit(_nrt=False)
def logistic(values: Array) -> None:
    """Replace each x by 1 / (1 + exp(-x)), to within a few units in the last place."""
    for cell in range(values.size):
        x = values[cell]
        if isinstance(x, np.float32):
            numerator, denominator = _one_plus_exp_in_float32(-x)
            p = float32(0) if x <= float32(-87) else denominator / numerator
            values[cell] = float32(1) if x >= float32(ONE_FROM) else p
        else:
            numerator, denominator = _one_plus_exp(-x)
            p = min(denominator / numerator, ALMOST_ONE)
            p = 0.0 if x <= ZERO_FROM else p
            values[cell] = 1.0 if x >= ONE_FROM else p


@njit(fastmath={"reassoc", "contract"})  # the terms may be taken in any order
def softplus_sums(values: Array, scales: Array, shift: Array) -> Array:
    """Return each column's sum of log(1 + exp(x)), where x is `value * scale + shift`.

    `values` holds one column after another, with a scale for each column and a shift for each row.
    log(1 + exp(x)) = max(x, 0) + log(1 + exp(-|x|)), and a sum of logs is the log of a product.
    """
    sums = np.zeros(scales.size)
    for column in range(scales.size):
        for top in range(0, shift.size, ROWS_PER_LOG):
            shifts, part = shift[top : top + ROWS_PER_LOG], values[column * shift.size + top :]
            positive_part, above, below = 0.0, 1.0, 1.0
            for row in range(shifts.size):
                x = part[row] * scales[column] + shifts[row]
                positive_part += 0.0 if x < 0 else x
                numerator, denominator = _one_plus_exp(-abs(x) if abs(x) < 40 else -40.0)
                above, below = above * numerator, below * denominator
            sums[column] += positive_part + math.log(above / below)
    return sums


@njit
def softplus_gains(weights: Array, inputs: Array, changes: Array) -> Array:
    """Return how much a case's sum of log(1 + exp(input)) grows when one feature alone changes.

    `weights` is (levels, features, hidden), `inputs` is (cases, hidden), and `changes` is
    (cases, levels, features). The result is (cases, features).
    """
    n_levels, n_features, n_hidden = weights.shape
    gains, moved = np.zeros((len(inputs), n_features)), np.zeros((n_features + 1, n_hidden))
    for case in range(len(inputs)):
        changed = np.flatnonzero(np.abs(changes[case]).sum(axis=0))
        moved[: changed.size + 1] = 0  # the last of these rows stands for no change
        for row, feature in enumerate(changed):
            for level in range(n_levels):
                change = changes[case, level, feature]
                for unit in range(n_hidden if change else 0):
                    moved[row, unit] += change * weights[level, feature, unit]
        sums = softplus_sums(moved.ravel(), np.ones(changed.size + 1), inputs[case])
        for row, feature in enumerate(changed):
            gains[case, feature] = sums[row] - sums[-1]
    return gains
