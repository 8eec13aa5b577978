"""Arrays to figures."""

from rbm_course.plots.figures import new_figure, save_figure
from rbm_course.plots.history import plot_history
from rbm_course.plots.tiles import plot_images, tile_images
from rbm_course.plots.weights import melt, plot_weights

__all__ = [
    "melt",
    "new_figure",
    "plot_history",
    "plot_images",
    "plot_weights",
    "save_figure",
    "tile_images",
]
