"""Drawing images as ggplot's `facet_wrap` does, in its grey theme.

An Axes for each facet would take seconds to draw. So one Axes, measured in points from the top
left, holds a whole page: one image for all the facets, and a few collections of boxes and lines.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import cycle
from math import sqrt
from typing import Protocol

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.markers import TICKDOWN, TICKLEFT
from matplotlib.ticker import MaxNLocator

from rbm_course.plots.figures import new_figure
from rbm_course.plots.page import DPI, GAP, PADDING, STRIP, PageLayout, lay_out_page
from rbm_course.plots.tiles import tile_images
from rbm_course.support.checks import Array

# The resolution is lowered to keep a picture within these numbers of pixels.
WIDEST_PICTURE = 65_000
LARGEST_PICTURE = 60_000_000

# ggplot's grey theme, with lengths in points.
PANEL_COLOR = "#EBEBEB"
STRIP_COLOR = "#D9D9D9"
STRIP_TEXT_COLOR = "#1A1A1A"
TICK_COLOR = "#333333"
TICK_TEXT_COLOR = "#4D4D4D"
TICK_LENGTH = 2.74
LINE_WIDTH = 1.07
FONT_SIZE = 9.0
TITLE_SIZE = 13.2

X = 0
Y = 1


def _ggplot_greys() -> ListedColormap:
    """Go from white to black in even steps of lightness (CIE L*), as ggplot's gradient does."""
    lightness = np.linspace(100, 0, 2001)
    luminance = np.where(lightness > 8, ((lightness + 16) / 116) ** 3, lightness / 903.3)
    srgb = np.where(luminance > 0.0031308, 1.055 * luminance ** (5 / 12) - 0.055, 12.92 * luminance)
    return ListedColormap(np.outer(np.round(255 * srgb), [1, 1, 1]) / 255, "ggplot_greys")


GREYS = _ggplot_greys()


class Page(Protocol):
    """What `draw_pages` can draw."""

    layout: PageLayout

    def draw(self, axes: Axes) -> None:
        """Fill `axes`, which must have this page's size."""


@dataclass
class FacetPage:
    """One titled grid of facets, with a facet for each row of `weights` (hidden x visible)."""

    weights: Array
    shape: tuple[int, int]
    nrow: int | None
    title: str
    limits: tuple[float, float]  # the values of white and black
    colorbar: bool = False
    unit_names: Sequence[str] = ()  # by default the facets are numbered from 1

    def __post_init__(self) -> None:
        n_facets = len(self.weights)
        self.layout = lay_out_page(n_facets, self.shape, self.nrow, self.title, self.colorbar)

    def draw(self, axes: Axes) -> None:
        """Fill `axes`, which must have this page's size."""
        numbers = [str(number + 1) for number in range(len(self.weights))]
        draw_panels(axes, self.layout, self.unit_names or numbers, self.title)
        for axis in (X, Y):
            self._draw_grid_lines(axes, axis)
            self._draw_ticks(axes, axis)
        image = self._draw_images(axes)
        if self.colorbar:
            self._draw_colorbar(axes, image)

    def _draw_grid_lines(self, axes: Axes, axis: int) -> None:
        major = self._breaks(axis)
        minor = (major[1:] + major[:-1]) / 2
        through_panel = self.layout.panel_size * ([0, 1] if axis == X else [1, 0])
        for values, width in [(minor, LINE_WIDTH / 2), (major, LINE_WIDTH)]:
            starts = self._places(self.layout.corners, self._in_view(values, axis), axis)
            lines = list(np.stack([starts, starts + through_panel], axis=1))
            axes.add_collection(LineCollection(lines, colors="w", linewidth=width, snap=False))

    def _draw_ticks(self, axes: Axes, axis: int) -> None:
        """Draw ticks and their numbers below the lowest panels, or beside the leftmost ones."""
        ticks = self._in_view(self._breaks(axis), axis)
        places = self._places(edge_corners(self.layout, axis), ticks, axis)
        draw_ticks(axes, places, cycle(str(round(tick)) for tick in ticks), axis)

    def _draw_images(self, axes: Axes) -> ScalarMappable:
        """Draw one mosaic. Its lines of NaN are stretched over the space between the images."""
        mosaic = tile_images(self.weights.T, self.shape, self.layout.n_across)
        x_edges = self._pixel_edges(X)
        y_edges = self._pixel_edges(Y)
        scale = Normalize(*self.limits)
        return axes.pcolorfast(x_edges, y_edges, mosaic, cmap=GREYS, norm=scale, zorder=3)

    def _draw_colorbar(self, axes: Axes, image: ScalarMappable) -> None:
        left = self.layout.corners[:, X].max() + self.layout.panel_size[X] + 2 * GAP
        page_height = self.layout.size[Y]
        bounds = (left, page_height / 4, 14, page_height / 2)
        bar = axes.inset_axes(bounds, transform=axes.transData)
        axes.figure.colorbar(image, bar, format="%.3g").ax.tick_params(labelsize=FONT_SIZE)

    def _n_pixels(self, axis: int) -> int:
        height, width = self.shape
        return width if axis == X else height

    def _view(self, axis: int) -> tuple[float, float]:
        """Return the values at the two ends of a panel. Pixel 1 runs from 0.5 to 1.5."""
        n_pixels = self._n_pixels(axis)
        return 0.5 - PADDING * n_pixels, 0.5 + (1 + PADDING) * n_pixels

    def _in_view(self, values: Array, axis: int) -> Array:
        low, high = self._view(axis)
        return values[(low < values) & (values < high)]

    def _breaks(self, axis: int) -> Array:
        """Return round pixel numbers for the ticks: as many as there is room to write."""
        number_width = 4 + 4 * len(str(self._n_pixels(axis)))
        n_intervals = np.clip(int(self.layout.panel_size[axis] / number_width), 2, 5)
        locator = MaxNLocator(n_intervals, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1)
        return np.asarray(locator.tick_values(*self._view(axis)))

    def _pixel_edges(self, axis: int) -> Array:
        edges = np.arange(self._n_pixels(axis) + 1) + 0.5
        return np.unique(self._places(self.layout.corners, edges, axis)[:, axis])

    def _places(self, corners: Array, values: Array, axis: int) -> Array:
        """Return where on the page these values of one axis lie, for each corner in turn."""
        fractions = ((values - 0.5) / self._n_pixels(axis) + PADDING) / (1 + 2 * PADDING)
        if axis == Y:  # y runs upward in a panel, but downward on the page
            fractions = 1 - fractions
        offsets = np.zeros((len(values), 2))
        offsets[:, axis] = fractions * self.layout.panel_size[axis]
        return (corners[:, None] + offsets).reshape(-1, 2)


def draw_panels(axes: Axes, layout: PageLayout, names: Sequence[str], title: str) -> None:
    """Start a page: its title, each panel's background, and above that the strip with its name."""
    page_width, page_height = layout.size
    axes.set(xlim=(0, page_width), ylim=(page_height, 0))
    axes.set_axis_off()
    corners = layout.corners
    width, height = layout.panel_size
    for box_height, color in [(height, PANEL_COLOR), (-STRIP, STRIP_COLOR)]:
        box = np.array([[0, 0], [width, 0], [width, box_height], [0, box_height]])
        axes.add_collection(PolyCollection(corners[:, None] + box, facecolor=color, snap=True))
    strip_middle = np.array([width / 2, -5.4])
    for name, corner in zip(names, corners, strict=True):
        write(axes, corner + strip_middle, name, STRIP_TEXT_COLOR, align="center")
    write(axes, corners[0] - [0, STRIP + 8.5], title, "black", size=TITLE_SIZE)


def edge_corners(layout: PageLayout, axis: int) -> Array:
    """Return where each axis starts: below the lowest panels, or beside the leftmost ones."""
    if axis == X:
        return layout.corners[-layout.n_across :] + np.array([0, layout.panel_size[Y]])
    return layout.corners[:: layout.n_across]


def draw_ticks(axes: Axes, places: Array, labels: Iterable[str], axis: int) -> None:
    """Draw a tick and its label at each of the places (n, 2) on one axis."""
    if axis == X:
        marker = TICKDOWN
        text_offset = [0, 11.35]
        align = "center"
    else:
        marker = TICKLEFT
        text_offset = [-4.95, 3.2]
        align = "right"
    axes.plot(
        *places.T,
        linestyle="",
        marker=marker,
        markersize=TICK_LENGTH,
        markeredgewidth=LINE_WIDTH,
        color=TICK_COLOR,
    )
    for place, label in zip(places, labels, strict=False):
        write(axes, place + text_offset, label, TICK_TEXT_COLOR, align=align)


def write(
    axes: Axes, place: Array, text: str, color: str, align: str = "left", size: float = FONT_SIZE
) -> None:
    """Write text exactly as it is given, at a place on the page."""
    x, y = place
    axes.text(x, y, text, size=size, color=color, ha=align, in_layout=False, parse_math=False)


def draw_pages(*pages: Page) -> Figure:
    """Return a figure with the pages, which must be equally high, next to each other."""
    widths = [page.layout.size[X] for page in pages]
    inches = np.array([sum(widths), pages[0].layout.size[Y]]) / 72
    dpi = min(DPI, WIDEST_PICTURE / inches.max(), sqrt(LARGEST_PICTURE / inches.prod()))
    figure = new_figure(figsize=inches, dpi=dpi, facecolor="white", layout="none")
    grid = figure.add_gridspec(1, len(pages), left=0, bottom=0, right=1, top=1, wspace=0)
    grid.set_width_ratios(widths)
    for index, page in enumerate(pages):
        page.draw(figure.add_subplot(grid[index]))
    return figure
