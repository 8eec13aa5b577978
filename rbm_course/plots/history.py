"""How the measures in `RBM.history_` changed during training."""

import os
from math import ceil
from typing import TYPE_CHECKING, Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from rbm_course.plots import facets
from rbm_course.plots.figures import new_figure
from rbm_course.plots.page import DPI

if TYPE_CHECKING:
    import pandas as pd

# Each panel's title, and the columns of the history that it shows, with their names in the legend.
PANELS = {
    "Reconstruction error": {"reconstruction_error": ""},
    "Pseudo-likelihood (higher is better)": {
        "pseudo_likelihood": "training",
        "validation_pseudo_likelihood": "validation",
    },
    "Size of the weights": {"mean_weight": "mean", "largest_weight": "largest"},
    "Size of the biases": {"mean_bias": "mean", "largest_bias": "largest"},
    "Learning rate": {"learning_rate": ""},
}
LINE_COLORS = ("#1A1A1A", "#D55E00")
MOST_MARKED_EPOCHS = 20


def plot_history(history: Any, *, title: str = "Training History") -> Figure:
    """Draw each measure of training against the epoch, in the style of `plot_weights`.

    Parameters
    ----------
    history : a fitted RBM, its `history_`, or the path of a saved RBM
        The pseudo-likelihoods are drawn if `fit` was given `X_val`.
    title : str

    Returns
    -------
    Figure
    """
    table = _history_table(history)
    panels = {}
    for name, lines in PANELS.items():
        measured = {column: label for column, label in lines.items() if column in table}
        if measured:
            panels[name] = measured
    if not panels:
        raise ValueError("history has no measure to draw. Pass a fitted RBM, or its history_.")

    n_down = ceil(len(panels) / 2)
    inches = (7, 0.6 + 2.3 * n_down)
    figure = new_figure(figsize=inches, dpi=DPI, facecolor="white", layout="constrained")
    figure.suptitle(title, x=0.02, ha="left", size=facets.TITLE_SIZE, parse_math=False)
    figure.supxlabel("Epoch", size=facets.FONT_SIZE + 2)
    marker = "o" if len(table) <= MOST_MARKED_EPOCHS else ""  # one epoch makes no line
    for number, (name, lines) in enumerate(panels.items(), start=1):
        axes = figure.add_subplot(n_down, min(len(panels), 2), number)
        for (column, label), color in zip(lines.items(), LINE_COLORS, strict=False):
            axes.plot(table["epoch"], table[column], color=color, label=label, marker=marker, ms=3)
        if any(lines.values()):
            axes.legend(fontsize=facets.FONT_SIZE, edgecolor="none", facecolor="white")
        _apply_grey_theme(axes, name)
    return figure


def _history_table(history: Any) -> "pd.DataFrame":
    """Return the history without the measures that were not taken."""
    if isinstance(history, str | os.PathLike):
        from rbm_course.estimator import RBM

        history = RBM.load(history)
    if hasattr(type(history), "history_"):
        history = history.history_
    if "epoch" not in getattr(history, "columns", ()):
        found = f"history is a {type(history).__name__} with no column called 'epoch'."
        raise ValueError(f"{found} Pass a fitted RBM, its history_, or the path of a saved one.")
    if history.empty:
        raise ValueError("history has no epochs, because the model was not trained. Call its fit.")
    return history.dropna(axis="columns", how="all")


def _apply_grey_theme(axes: Axes, name: str) -> None:
    axes.set_facecolor(facets.PANEL_COLOR)
    axes.spines[:].set_visible(False)
    axes.grid(color="white", linewidth=facets.LINE_WIDTH)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))
    axes.tick_params(
        color=facets.TICK_COLOR,
        labelcolor=facets.TICK_TEXT_COLOR,
        labelsize=facets.FONT_SIZE,
        length=facets.TICK_LENGTH,
    )
    axes.ticklabel_format(axis="y", useOffset=False)
    strip = axes.inset_axes((0, 1, 1, 0.13), facecolor=facets.STRIP_COLOR, xticks=[], yticks=[])
    strip.spines[:].set_visible(False)
    color = facets.STRIP_TEXT_COLOR
    strip.text(0.5, 0.45, name, size=facets.FONT_SIZE, color=color, ha="center", va="center")
