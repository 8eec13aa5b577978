"""Chooses between skipping zeros and BLAS, the library behind NumPy's `@`."""

from rbm_course.loops.compiling import njit
from rbm_course.support.checks import Array

_N_PROBES = 32


@njit(_nrt=False)
def is_worth_skipping_zeros(right: Array) -> bool:
    """Tell from a few cells, spread evenly, whether skipping zeros is faster for `left @ right`.

    Grey values (those other than 0 and 1) cost more, most of all if they lie far apart in memory.
    """
    n_rows, n_columns = right.shape
    n_grey = 0
    for probe in range(1, _N_PROBES + 1):
        row = probe * 773 % 1024 * n_rows // 1024
        column = probe * 583 % 1024 * n_columns // 1024
        n_grey += (right[row, column] != 0) & (right[row, column] != 1)
        if probe == 8 and n_grey == 0:
            break

    bytes_between_rows = right.strides[0]
    if bytes_between_rows == right.itemsize and right.size > 2**16:
        most_grey = 0.8
    elif bytes_between_rows < 2**15:
        most_grey = 0.6
    else:
        most_grey = 0.3
    return n_grey / _N_PROBES < most_grey
