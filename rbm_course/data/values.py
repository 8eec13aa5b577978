"""Questions about an array of values, which several steps of reading ask."""

from math import isqrt

import numpy as np

BLOCK_SIZE = 2**16


def is_whole(values: np.ndarray) -> bool:
    """Say whether all the values are whole numbers."""
    if values.dtype.kind != "f":
        return values.dtype.kind in "biu"
    blocks = np.array_split(values, values.size // BLOCK_SIZE + 1)  # this keeps the copies small
    return all(np.isfinite(block).all() and (block == np.rint(block)).all() for block in blocks)


def is_square(n_pixels: int) -> bool:
    """Say whether this many pixels make a square image."""
    return isqrt(n_pixels) ** 2 == n_pixels


def square_shape(n_pixels: int) -> tuple[int, int] | None:
    """Return the height and width of a square image of this many pixels, if there is one."""
    side = isqrt(n_pixels)
    return (side, side) if is_square(n_pixels) else None


def is_one_hot(rows: np.ndarray) -> bool:
    """Say whether each row of a matrix has a single 1, and 0 everywhere else."""
    if rows.shape[1] < 2:
        return False
    return bool((rows.sum(axis=1) == 1).all() and (np.count_nonzero(rows, axis=1) == 1).all())


def has_few_classes(column: np.ndarray) -> bool:
    """Say whether a column could number or name classes: it is text, or small whole numbers."""
    if column.dtype.kind == "U":
        return True
    return is_whole(column) and bool(column.min() >= -1 and 0 < column.max() < 100)
