"""A plain loop for correlated measurements with gaps."""

import numpy as np

from rbm_course.loops.compiling import njit
from rbm_course.support.checks import Array


@njit(fastmath={"reassoc", "contract"})  # the terms of a sum may be added in any order
def solve_free(precision: Array, free: Array, pull: Array) -> Array:
    """Solve `precision @ x = pull` for each case, in only its free units. Cases are rows.

    `precision` is symmetric and positive definite. The result is 0 where `free` is 0.
    """
    n_cases, n_units = pull.shape
    result = np.zeros_like(pull)
    units = np.empty(n_units, np.int64)  # the numbers of a case's free units
    lower = np.empty((n_units, n_units))  # the Cholesky factor of their part of `precision`
    x = np.empty(n_units)
    n_factored = 0
    for case in range(n_cases):
        n_free = 0
        for unit in range(n_units):
            if free[case, unit]:
                if n_free < n_factored and units[n_free] != unit:
                    n_factored = n_free  # the rows before this one are as in the last case
                units[n_free] = unit
                n_free += 1

        for i in range(n_factored, n_free):
            for j in range(i + 1):
                total = np.float64(precision[units[i], units[j]])
                for k in range(j):
                    total -= lower[i, k] * lower[j, k]
                lower[i, j] = np.sqrt(total) if i == j else total / lower[j, j]
        n_factored = n_free

        for i in range(n_free):  # solve with the factor, and then with its transpose
            total = np.float64(pull[case, units[i]])
            for k in range(i):
                total -= lower[i, k] * x[k]
            x[i] = total / lower[i, i]
        for i in range(n_free - 1, -1, -1):
            x[i] /= lower[i, i]
            for k in range(i):
                x[k] -= lower[i, k] * x[i]
            result[case, units[i]] = x[i]
    return result
