"""Columns of pixels as images."""

from math import isqrt

import numpy as np
from numpy.typing import ArrayLike


def image_shape(n_pixels: int, shape: tuple[int, int] | None, hint: str = "") -> tuple[int, int]:
    """Return (height, width): `shape` if it holds `n_pixels`, or a square if none is given."""
    if shape is None:
        side = isqrt(n_pixels)
        if side * side == n_pixels:
            return side, side
        height = max(size for size in range(1, side + 1) if n_pixels % size == 0)
        raise ValueError(
            f"{n_pixels} pixels do not make a square image. Pass shape=(height, width), such as "
            f"shape=({height}, {n_pixels // height}).{hint}"
        )
    sides = np.asarray(shape)
    whole = sides.shape == (2,) and sides.dtype.kind in "iuf" and not (sides % 1).any()
    if not (whole and sides.min() > 0 and sides.prod() == n_pixels):
        raise ValueError(
            f"shape is {shape!r}, but an image has {n_pixels} pixels. Pass (height, width): "
            f"two whole numbers whose product is {n_pixels}."
        )
    return int(sides[0]), int(sides[1])


def drawable_shape(n_pixels: int, shape: tuple[int, int] | None) -> tuple[int, int]:
    """Return `image_shape`, or a single row for data that need not be images at all."""
    if shape is None and isqrt(n_pixels) ** 2 != n_pixels:
        return 1, n_pixels
    return image_shape(n_pixels, shape)


def tile_images(columns: ArrayLike, shape: tuple[int, int] | None, n_across: int) -> np.ndarray:
    """Lay images out by row in one array, with a line of NaN between neighbours.

    Parameters
    ----------
    columns : array, p x n
        One image a column, its pixels running row by row from the top left.
    shape : (height, width), or None for square images
    n_across : int
        Images in a row. Unused places in the last row are NaN.

    Returns
    -------
    array, (ceil(n / n_across) * (height + 1) - 1) x (n_across * (width + 1) - 1)
    """
    images = np.asarray(columns, dtype=float).T
    height, width = image_shape(images.shape[1], shape)
    n_down = -(-len(images) // n_across)
    cells = np.full((n_down * n_across, height + 1, width + 1), np.nan)
    cells[: len(images), :height, :width] = images.reshape(-1, height, width)
    rows = cells.reshape(n_down, n_across, height + 1, width + 1).swapaxes(1, 2)
    return rows.reshape(n_down * (height + 1), n_across * (width + 1))[:-1, :-1]
