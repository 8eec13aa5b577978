"""The least and greatest value of an array, in one pass."""

from typing import Any

from numpy import float64, int64

from rbm_course.loops.compiling import njit
from rbm_course.support.checks import Array


@njit
def extremes(values: Array) -> tuple[float, float]:
    """Tuned for speed. It equals this plain loop:

        least = greatest = values[0]
        for value in values:
            least = min(least, value)
            greatest = max(greatest, value)
        return least, greatest

    If any value is NaN, so is one of the two results. The compiler will compare many integers at
    once, but not many floats, so the loop compares the floats' bits as integers.
    """
    least = greatest = _sortable(float64(values[0]).view(int64))
    for cell in range(values.size):
        rank = _sortable(float64(values[cell]).view(int64))
        least = min(least, rank)
        greatest = max(greatest, rank)
    return int64(_sortable(least)).view(float64), int64(_sortable(greatest)).view(float64)


@njit
def _sortable(bits: Any) -> Any:
    """Turn a float's bits into an integer that sorts as the float does, or back again."""
    return int64(bits ^ 0x7FFF_FFFF_FFFF_FFFF if bits < 0 else bits)
