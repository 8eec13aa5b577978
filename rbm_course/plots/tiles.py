"""Pixels as images, and images in a grid."""

from math import ceil, isqrt, sqrt

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from rbm_course.data.values import is_square, is_whole, square_shape
from rbm_course.plots.figures import new_figure
from rbm_course.support import checks

MOST_IMAGES = 10_000
PIXELS_PER_INCH = 50
INK = colormaps["gray_r"].with_extremes(bad="#C6D4E1")  # NaN is the line between images


def image_shape(n_pixels: int, shape: tuple[int, int] | None, hint: str = "") -> tuple[int, int]:
    """Return (height, width): `shape` if it holds `n_pixels`, or a square if none is given.

    `hint` is added to the error if the pixels make no square.
    """
    if shape is None:
        square = square_shape(n_pixels)
        if square:
            return square
        height = max(side for side in range(1, isqrt(n_pixels) + 1) if n_pixels % side == 0)
        fix = f"Pass shape=(height, width), such as shape=({height}, {n_pixels // height})."
        raise ValueError(f"{n_pixels} pixels do not make a square image. {fix}{hint}")

    sides = np.asarray(shape)
    is_whole_pair = sides.shape == (2,) and sides.dtype.kind in "iuf" and is_whole(sides)
    if not (is_whole_pair and sides.min() > 0 and sides.prod() == n_pixels):
        fix = f"Pass (height, width): two whole numbers whose product is {n_pixels}."
        raise ValueError(f"shape is {shape!r}, but an image has {n_pixels} pixels. {fix}")
    return int(sides[0]), int(sides[1])


def drawable_shape(n_pixels: int, shape: tuple[int, int] | None) -> tuple[int, int]:
    """Return `image_shape`, or a single row for data that need not be images at all."""
    if shape is None and not is_square(n_pixels):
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
    n_down = ceil(len(images) / n_across)
    # Each image gets a cell with one spare row and column, and the outermost of those are cut off.
    cells = np.full((n_down * n_across, height + 1, width + 1), np.nan)
    cells[: len(images), :height, :width] = images.reshape(-1, height, width)
    rows = cells.reshape(n_down, n_across, height + 1, width + 1).swapaxes(1, 2)
    return rows.reshape(n_down * (height + 1), n_across * (width + 1))[:-1, :-1]


def plot_images(
    images: ArrayLike, *, shape: tuple[int, int] | None = None, columns: int | None = None
) -> Figure:
    """Draw images in a grid, with dark ink on white, all on one grey scale.

    Parameters
    ----------
    images : array of shape (n, p) or (n, height, width)
        One image a row, as `RBM.sample` returns them, or a stack. At most 10,000.
    shape : (height, width), optional
        Of one image, whose pixels run row by row. Needed for rows that are not square images.
    columns : int, optional
        Images across. By default 10, or enough for a square grid.
    """
    stack = checks.finite(np.atleast_2d(checks.numbers(images, "images")), "images")
    if stack.ndim > 3 or not stack.size or len(stack) > MOST_IMAGES:
        fix = f"Pass 1 to {MOST_IMAGES:,} images, as (n, pixels) or (n, height, width)."
        raise ValueError(f"images has shape {stack.shape}. {fix}")
    if shape is None and stack.ndim == 3:
        shape = stack.shape[1], stack.shape[2]
    n_images = len(stack)
    if columns is None:
        columns = max(10, ceil(sqrt(n_images)))
    n_across = min(checks.count(columns, "columns"), n_images)
    mosaic = tile_images(stack.reshape(n_images, -1).T, shape, n_across)

    sides = np.array(mosaic.shape[::-1])
    longest_inches = np.clip(sides.max() / PIXELS_PER_INCH, 6, 40)
    inches = np.maximum(sides / sides.max() * longest_inches, 0.5)
    figure = new_figure(figsize=inches, facecolor="white", layout="none")
    axes = figure.add_axes((0.02, 0.02, 0.96, 0.96))
    axes.set_axis_off()
    axes.imshow(mosaic, cmap=INK, vmin=min(stack.min(), 0), vmax=max(stack.max(), 1))
    return figure
