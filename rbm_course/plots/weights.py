"""The R post's picture of the weights."""

import os
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from rbm_course import deepnet_checks
from rbm_course.data import load_weights
from rbm_course.data.values import is_square
from rbm_course.model.fitted import Fitted
from rbm_course.plots.facets import FacetPage, draw_pages
from rbm_course.plots.tiles import image_shape
from rbm_course.support import checks
from rbm_course.support.checks import Array
from rbm_course.support.files import PathLike

if TYPE_CHECKING:
    import pandas as pd

MOST_FACETS = 10_000


def weights_matrix(weights: Any) -> Array:
    """Return hidden x visible weights from anything that `plot_weights` takes."""
    if isinstance(weights, str | os.PathLike):
        weights = load_weights(weights)
    elif deepnet_checks.is_model(weights):
        weights, _, _ = deepnet_checks.model(weights)
    elif isinstance(weights, Fitted):
        weights = weights.model_.weights
    elif {"Var1", "Var2", "value"} <= set(getattr(weights, "columns", ())):
        weights = _unmelt(weights)
    return checks.matrix(np.atleast_2d(checks.numbers(weights, "weights")), "weights")


def _unmelt(long_form: "pd.DataFrame") -> "pd.DataFrame":
    """Undo `melt`. Names keep the order in which they appear, since V10 would sort before V2."""
    long_form = long_form.copy()
    for key in long_form[["Var1", "Var2"]].select_dtypes(exclude="number"):
        numbers, _ = long_form[key].factorize()
        long_form[key] = numbers
    return long_form.pivot(index="Var1", columns="Var2", values="value")


def melt(weights: ArrayLike | PathLike) -> "pd.DataFrame":
    """Return a matrix in long form, as `reshape2::melt` does.

    Parameters
    ----------
    weights : array, hidden x visible, the path of saved weights, or a fitted RBM

    Returns
    -------
    DataFrame
        A row for each weight, column by column: `Var1` is the hidden unit and `Var2` the pixel,
        both counted from 1, and `value` is the weight.
    """
    import pandas as pd

    matrix = weights_matrix(weights)
    pixel, unit = np.divmod(np.arange(matrix.size), len(matrix))
    return pd.DataFrame({"Var1": unit + 1, "Var2": pixel + 1, "value": matrix.flatten("F")})


def plot_weights(
    weights: ArrayLike | PathLike,
    *,
    shape: tuple[int, int] | None = None,
    nrow: int | None = 5,
    centered: bool = False,
    robust: bool = False,
    colorbar: bool = False,
    title: str = "Visualization of Weights",
) -> Figure:
    """Draw each hidden unit's weights as an image, as the R post's ggplot call does.

    Parameters
    ----------
    weights : array, hidden x visible, what `melt` makes of one, a fitted RBM, or a path
        The file holds weights or a saved RBM. At most 10,000 hidden units.
    shape : (height, width), optional
        Of one image, whose pixels run row by row. Needed unless the images are square.
    nrow : int or None
        The most rows of facets. None gives 5 up to 100 units, and a page-shaped grid beyond.
    centered : bool
        Put zero at mid grey. Otherwise the least weight is white and the greatest black.
    robust : bool
        Fit the scale to the middle 99% of the weights, so that a few cannot wash out the rest.
    colorbar : bool
        Show the scale, which all facets share.
    title : str

    Returns
    -------
    Figure
        Jupyter shows it. Elsewhere, call its `show()` or `savefig(path)`.
    """
    matrix = checks.finite(weights_matrix(weights), "weights")
    n_hidden, n_pixels = matrix.shape
    if n_hidden > MOST_FACETS:
        fix = f"A picture holds {MOST_FACETS}. Draw some of them, such as weights[:100]."
        raise ValueError(f"weights has {n_hidden} hidden units (rows). {fix}")
    hint = ""
    if n_hidden > 1 and is_square(n_hidden):
        hint = " Weights are hidden x visible: did you mean weights.T?"
    shape = image_shape(n_pixels, shape, hint)
    limits = _limits(matrix, centered, robust)
    return draw_pages(FacetPage(matrix, shape, nrow, title, limits, colorbar))


def plot_weights_difference(
    theirs: Array, ours: Array, shape: tuple[int, int], tolerance: float, titles: tuple[str, str]
) -> Figure:
    """Draw two sets of weights (hidden x visible) on one scale, and then their difference.

    The difference's scale reaches at least `tolerance`, so that rounding error looks flat.
    """
    limits = _limits(np.vstack([theirs, ours]), centered=False, robust=bool(scale_note(ours)))
    difference = ours - theirs
    largest = np.abs(difference).max()
    reach = max(largest, tolerance)
    caption = f"{titles[1]} - {titles[0]} (largest difference {largest:.2g})"
    left = FacetPage(theirs, shape, None, titles[0], limits)
    middle = FacetPage(ours, shape, None, titles[1], limits)
    right = FacetPage(difference, shape, None, caption, (-reach, reach), colorbar=True)
    return draw_pages(left, middle, right)


def scale_note(matrix: Array) -> str:
    """Return what to tell the user if these weights need `robust=True`, and otherwise ""."""
    low, high = _limits(matrix, centered=False, robust=True)
    if np.ptp(matrix) <= 3 * (high - low):
        return ""
    return (
        f"The weights run from {matrix.min():.3g} to {matrix.max():.3g}, which would wash out the "
        f"picture. Its greys span the middle 99% of them, {low:.3g} to {high:.3g}."
    )


def _limits(matrix: Array, centered: bool, robust: bool) -> tuple[float, float]:
    """Return the weights that are drawn as white and as black."""
    low = matrix.min()
    high = matrix.max()
    if robust:
        lower_quantile, upper_quantile = np.quantile(matrix, [0.005, 0.995], method="nearest")
        if lower_quantile < upper_quantile:
            low = lower_quantile
            high = upper_quantile
    if centered:
        high = max(high, -low)
        low = -high
    if low == high:  # equal weights are drawn in mid grey
        margin = max(1, abs(low))
        return low - margin, high + margin
    return low, high
