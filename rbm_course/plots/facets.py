"""ggplot's `facet_wrap` of tiles, in its grey theme.

An Axes for each facet would take seconds to draw. Here one Axes, measured in points from the top
left, holds one image and a few collections.
"""

from dataclasses import dataclass
from itertools import cycle
from math import ceil, sqrt
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.markers import TICKDOWN, TICKLEFT
from matplotlib.ticker import MaxNLocator

from rbm_course.plots.figures import new_figure
from rbm_course.plots.tiles import tile_images
from rbm_course.support import checks
from rbm_course.support.checks import Array

DPI = 110
WIDEST_PICTURE, LARGEST_PICTURE = 65_000, 60_000_000  # pixels; the resolution drops to fit

# Lengths in points, as ggplot lays out a page of 7 x 7 inches.
PAGE = 504.0
LEFT, TOP, RIGHT, BOTTOM = 22.3, 22.9, 5.5, 19.0
STRIP, GAP, TICK, LINE, FONT = 17.15, 5.48, 2.74, 1.07, 9.0
SMALLEST_PANEL = 56.0  # ggplot goes on shrinking until nothing can be read; here the page grows
COLORBAR_ROOM = 66.0
PADDING = 0.05  # of the image, on each side of it

_LIGHTNESS = np.linspace(100, 0, 2001)  # even steps of CIE L*, taken to luminance and then to sRGB
_LUMINANCE = np.where(_LIGHTNESS > 8, ((_LIGHTNESS + 16) / 116) ** 3, _LIGHTNESS / 903.3)
_GREY = np.where(_LUMINANCE > 0.0031308, 1.055 * _LUMINANCE ** (5 / 12) - 0.055, 12.92 * _LUMINANCE)
GREYS = ListedColormap(np.outer(np.round(255 * _GREY), [1, 1, 1]) / 255, "ggplot_greys")


@dataclass
class FacetPage:
    """One titled grid of facets. Its pairs of numbers are (across, down)."""

    weights: Array
    shape: tuple[int, int]
    nrow: int | None
    title: str
    limits: tuple[float, float]
    colorbar: bool = False

    def __post_init__(self) -> None:
        n, self.pixels = len(self.weights), np.array(self.shape[::-1])
        page_shaped = 5 if n <= 100 else ceil(sqrt(n / 2))
        n_across = ceil(n / checks.count(page_shaped if self.nrow is None else self.nrow, "nrow"))
        self.grid = np.array([n_across, ceil(n / n_across)])

        # Pixels are square, unless that would leave a panel too thin to see.
        proportions = np.maximum(self.pixels / self.pixels.max(), 0.25)
        between = np.array([GAP, GAP + STRIP])
        frame = np.array([LEFT + RIGHT, TOP + BOTTOM]) + self.grid * between - GAP
        fitting = ((PAGE - frame) / (self.grid * proportions)).min()
        every_pixel_seen = min(self.pixels.max() * (1 + 2 * PADDING) * 72 / DPI, PAGE / 2)
        self.panel = proportions * max(fitting, SMALLEST_PANEL, every_pixel_seen)

        used = frame + self.grid * self.panel
        self.size = np.array([PAGE, PAGE]) if used.max() < PAGE + 1e-6 else used
        first = (self.size - used) / 2 + [LEFT, TOP + STRIP]
        title_end = first[0] + 8 * len(self.title)  # roughly
        self.size[0] = max(self.size[0], title_end) + COLORBAR_ROOM * self.colorbar
        row, column = np.divmod(np.arange(n), n_across)
        self.corners = first + np.column_stack([column, row]) * (self.panel + between)

    def draw(self, axes: Axes) -> None:
        """Fill `axes`, which must have this page's size."""
        for height, color in (self.panel[1], "#EBEBEB"), (-STRIP, "#D9D9D9"):
            box = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * [self.panel[0], height]
            axes.add_collection(PolyCollection(self.corners[:, None] + box, fc=color, snap=True))
        for number, (x, y) in enumerate(self.corners, start=1):
            _label(axes, (x + self.panel[0] / 2, y - 5.4), number, color="#1A1A1A", ha="center")
        _label(axes, self.corners[0] - [0, STRIP + 8.5], self.title, size=13.2, color="black")
        edges = self._draw_scale(axes, 0), self._draw_scale(axes, 1)
        # The mosaic's single lines of NaN are stretched over the space between the images.
        mosaic = tile_images(self.weights.T, self.shape, self.grid[0])
        image = axes.pcolorfast(*edges, mosaic, cmap=GREYS, norm=Normalize(*self.limits), zorder=3)
        axes.set(xlim=(0, self.size[0]), ylim=(self.size[1], 0))
        axes.set_axis_off()
        if self.colorbar:
            left = self.corners[:, 0].max() + self.panel[0] + 2 * GAP
            place = left, self.size[1] / 4, 14, self.size[1] / 2
            bar = axes.inset_axes(place, transform=axes.transData)
            axes.figure.colorbar(image, bar, format="%.3g").ax.tick_params(labelsize=FONT)

    def _draw_scale(self, axes: Axes, axis: int) -> Array:
        """Draw the grid lines and ticks of x (axis 0) or y (axis 1). Return the pixels' edges."""
        length, along, over = self.pixels[axis], np.eye(2)[axis], np.eye(2)[1 - axis]

        def places(corners: Array, values: Array) -> Array:  # pixels count from 1, and y upward
            fractions = ((values - 0.5) / length + PADDING) / (1 + 2 * PADDING)
            inside = (1 - fractions if axis else fractions)[(fractions > 0) & (fractions < 1)]
            return (corners[:, None] + np.outer(inside, self.panel * along)).reshape(-1, 2)

        low, high = 0.5 - PADDING * length, 0.5 + (1 + PADDING) * length
        room = int(self.panel[axis] / (4 + 4 * len(str(length))))
        locator = MaxNLocator(np.clip(room, 2, 5), steps=[1, 2, 5, 10], integer=True, min_n_ticks=1)
        ticks = np.asarray(locator.tick_values(low, high))
        for values, width in ((ticks[1:] + ticks[:-1]) / 2, LINE / 2), (ticks, LINE):
            lines = places(self.corners, values)[:, None] + np.outer([0, 1], self.panel * over)
            axes.add_collection(LineCollection([*lines], colors="w", lw=width, snap=False))
        ticks = ticks[(low < ticks) & (ticks < high)]
        outer, marker, nudge, align = [
            (self.corners[-self.grid[0] :] + self.panel * over, TICKDOWN, [0, 11.35], "center"),
            (self.corners[:: self.grid[0]], TICKLEFT, [-4.95, 3.2], "right"),
        ][axis]
        axes.plot(*places(outer, ticks).T, ls="", marker=marker, ms=TICK, mew=LINE, c="#333333")
        for place, tick in zip(places(outer, ticks), cycle(ticks)):
            _label(axes, place + nudge, round(tick), color="#4D4D4D", ha=align)
        return np.unique(places(self.corners, np.arange(length + 1) + 0.5)[:, axis])


def _label(axes: Axes, place: Any, text: object, size: float = FONT, **style: Any) -> None:
    axes.text(place[0], place[1], str(text), size=size, in_layout=False, parse_math=False, **style)


def draw_pages(*pages: FacetPage) -> Figure:
    """Return a figure with the pages, which are equally high, next to each other."""
    widths = [page.size[0] for page in pages]
    inches = np.array([sum(widths), pages[0].size[1]]) / 72
    dpi = min(DPI, WIDEST_PICTURE / inches.max(), sqrt(LARGEST_PICTURE / inches.prod()))
    figure = new_figure(figsize=inches, dpi=dpi, facecolor="white", layout="none")
    grid = figure.add_gridspec(1, len(pages), left=0, bottom=0, right=1, top=1, wspace=0)
    grid.set_width_ratios(widths)
    for n, page in enumerate(pages):
        page.draw(figure.add_subplot(grid[n]))
    return figure
