"""The tutorial's figures, drawn from the `Result` of `classify_digits`."""

from collections.abc import Callable

import numpy as np
from matplotlib.colors import CenteredNorm
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from sklearn.datasets import load_digits
from sklearn.metrics import ConfusionMatrixDisplay

from rbm_course.estimator import RBM
from rbm_course.plots import new_figure
from rbm_course.plots.tiles import INK, tile_images
from rbm_course.plots.weights import plot_weights, scale_note
from rbm_course.support.checks import Array
from rbm_course.tutorial.result import Result
from rbm_course.tutorial.splitting import SHIFTS, SIDE, with_shifts

MAX_COMPONENTS = 128


def plot_shifts() -> Figure:
    """Draw one image of each digit above its four shifted copies."""
    X, y = load_digits(return_X_y=True)
    copies, _ = with_shifts(X[:10] / X.max(), y[:10])
    rows = {name: copies[place :: len(SHIFTS)] for place, name in enumerate(SHIFTS)}
    return _rows_of_digits(rows, "Each digit and its four shifts")


def plot_components(result: Result) -> Figure:
    """Draw the weights of the first 128 hidden units as images."""
    weights = result.rbm.components_
    shown = weights[:MAX_COMPONENTS]
    title = f"Weights of hidden units 1 to {len(shown)} of {len(weights)}"
    robust = bool(scale_note(shown))
    if robust:
        title += " (the greys span the middle 99%)"
    return plot_weights(shown, nrow=None, centered=True, robust=robust, colorbar=True, title=title)


def plot_samples(result: Result) -> Figure:
    """Draw the model's samples during training, a row for each snapshot."""
    rows = {}
    for epoch, rbm in result.snapshots.items():
        rows[f"epoch {epoch}"] = rbm.sample(16, n_steps=200, seed=0, probabilities=True)
    return _rows_of_digits(rows, "The model's samples, as pixel probabilities")


def plot_gradient(result: Result) -> Figure:
    """Draw the weights beside their gradient, after the first epoch and after the last."""
    epochs = sorted({min(result.snapshots), max(result.snapshots)})
    figure = new_figure(figsize=(9, 3.6 * len(epochs)), layout="constrained")
    for epoch, pair in zip(epochs, figure.subplots(len(epochs), 2, squeeze=False), strict=True):
        rbm = result.snapshots[epoch]
        matrices = {"Weights": rbm.components_, "Last gradient": rbm.gradient_}
        for axes, (name, matrix) in zip(pair, matrices.items(), strict=True):
            image = axes.imshow(matrix, cmap="RdBu_r", norm=CenteredNorm(), aspect="auto")
            axes.set(title=f"{name}, epoch {epoch}", xlabel="Pixel", ylabel="Hidden unit")
            figure.colorbar(image)
    return figure


def plot_reconstructions(result: Result) -> Figure:
    """Draw a test image of each digit above its reconstruction."""
    _, first_of_each_digit = np.unique(result.split.y_test, return_index=True)
    images = result.split.X_test[first_of_each_digit]
    rebuilt = result.rbm.inverse_transform(result.rbm.transform(images))
    rows = {"test image": images, "reconstruction": rebuilt}
    return _rows_of_digits(rows, "Up to the hidden units and back")


def plot_learning_curves(result: Result) -> Figure:
    """Draw the reconstruction error and pseudo-likelihood of 500 training and 500 test images."""
    measures: dict[str, Callable[[RBM, Array], float]] = {
        "Mean squared reconstruction error": RBM.reconstruction_error,
        "Pseudo-likelihood of rounded images": lambda rbm, X: rbm.score_samples(X.round()).mean(),
    }
    curves = [("training", result.split.X_train, "o-"), ("test", result.split.X_test, "s--")]
    figure = new_figure(figsize=(9, 3.6), layout="constrained")
    for axes, (title, measure) in zip(figure.subplots(1, 2), measures.items(), strict=True):
        for name, X, style in curves:
            values = [measure(rbm, X[:500]) for rbm in result.snapshots.values()]
            axes.plot(list(result.snapshots), values, style, label=name)
        axes.set(title=title, xlabel="Epoch")
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
        axes.legend()
    return figure


def plot_confusion_matrices(result: Result) -> Figure:
    """Draw each classifier's confusion matrix on the test images."""
    figure = new_figure(figsize=(11, 6), layout="constrained")
    for axes, (name, labels) in zip(figure.subplots(1, 2), result.predictions.items(), strict=True):
        ConfusionMatrixDisplay.from_predictions(
            result.split.y_test, labels, ax=axes, cmap="Blues", colorbar=False, values_format="d"
        )
        axes.set_title(f"{name}: accuracy {result.table.accuracy[name]:.4f}")
    return figure


FIGURES: dict[str, Callable[[Result], Figure]] = {
    "shifts": lambda result: plot_shifts(),
    "components": plot_components,
    "samples": plot_samples,
    "gradient": plot_gradient,
    "reconstructions": plot_reconstructions,
    "learning-curves": plot_learning_curves,
    "confusion-matrices": plot_confusion_matrices,
}


def _rows_of_digits(rows: dict[str, Array], title: str) -> Figure:
    """Draw each row of images, of shape (n, 64), beside its label."""
    images = np.array(list(rows.values()))
    n_rows, n_across, n_pixels = images.shape
    figure = new_figure(figsize=(9, 0.5 + 8 * n_rows / n_across), layout="constrained")
    axes = figure.add_subplot(title=title, xticks=[])
    mosaic = tile_images(images.reshape(-1, n_pixels).T, None, n_across)
    axes.imshow(mosaic, cmap=INK, vmin=0, vmax=1, interpolation="nearest")
    row_middles = np.arange(n_rows) * (SIDE + 1) + (SIDE - 1) / 2  # one pixel lies between rows
    axes.set_yticks(row_middles, list(rows))
    return figure
