"""The loops' arithmetic, for float32 or float64 matrices in any memory order."""

import math

import numpy as np

from rbm_course import loops
from rbm_course.support.checks import Array

_MOST_CELLS_HELD = 2**20  # 8 MB


def logistic_in_place(x: Array) -> Array:
    """Overwrite `x` with 1 / (1 + exp(-x)), and return it."""
    if x.flags.forc:
        loops.logistic(x.ravel("K"))
    else:
        x[...] = logistic_in_place(x.copy())
    return x


def softplus_sums(matrix: Array, scales: float | Array = 1.0, shift: Array | None = None) -> Array:
    """Return `log(1 + exp(matrix * scales + shift[:, None])).sum(axis=0)`, always in float64."""
    shifts = np.zeros(len(matrix)) if shift is None else np.full(len(matrix), shift, np.float64)
    return loops.softplus_sums(matrix.ravel("F"), np.full(matrix.shape[1], scales, float), shifts)


def climb(
    model: Array, momentum_speed: Array, gradient: Array, momentum: float, learning_rate: float
) -> bool:
    """Call `loops.climb` on column-major matrices. Tell whether the model is still finite."""
    cells = model.ravel("F"), momentum_speed.ravel("F"), gradient.ravel("F")
    return loops.climb(*cells, momentum, learning_rate)


def extremes(matrix: Array) -> tuple[float, float]:
    """Return the least and greatest value of a matrix that is not empty: NaN if any value is."""
    if not matrix.flags.forc:
        return float(matrix.min()), float(matrix.max())
    least, greatest = loops.extremes(matrix.ravel("K"))
    return (least, greatest) if least <= greatest else (math.nan, math.nan)


def reuse_freed_memory(n_cells: int) -> None:
    """Call this before a loop that makes and frees arrays of about `n_cells` doubles in each round.

    Linux's allocator hands freed memory back to the system, and taking it again can triple the
    time. It holds on to twice the largest block that it has seen freed, so this shows it one.
    """
    np.empty(min(n_cells, _MOST_CELLS_HELD))
