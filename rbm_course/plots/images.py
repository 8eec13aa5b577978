"""A grid of images, such as digits or a model's samples."""

from math import ceil, sqrt

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from rbm_course import checks
from rbm_course.plots.figures import new_figure
from rbm_course.plots.tiles import tile_images

MOST_IMAGES = 10_000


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
        raise ValueError(
            f"images has shape {stack.shape}. Pass 1 to {MOST_IMAGES:,} images, "
            "as (n, pixels) or (n, height, width)."
        )
    if shape is None and stack.ndim == 3:
        shape = stack.shape[1], stack.shape[2]
    n = len(stack)
    across = max(10, ceil(sqrt(n))) if columns is None else checks.count(columns, "columns")
    mosaic = tile_images(stack.reshape(n, -1).T, shape, min(across, n))
    sides = np.array(mosaic.shape[::-1])
    inches = np.maximum(sides / sides.max() * np.clip(sides.max() / 50, 6, 40), 0.5)
    figure = new_figure(figsize=inches, facecolor="white", layout="none")
    axes = figure.add_axes((0.02, 0.02, 0.96, 0.96))
    axes.set_axis_off()
    greys = colormaps["gray_r"].with_extremes(bad="#C6D4E1")  # the lines between the images
    axes.imshow(mosaic, cmap=greys, vmin=min(stack.min(), 0), vmax=max(stack.max(), 1))
    return figure
