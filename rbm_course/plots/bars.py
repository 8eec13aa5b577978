"""Drawing named weights as bars, with a facet for each hidden unit, in ggplot's grey theme."""

from dataclasses import dataclass
from itertools import cycle
from math import ceil, sqrt

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.textpath import TextPath
from matplotlib.ticker import MaxNLocator

from rbm_course.plots import facets
from rbm_course.plots.facets import FONT_SIZE, LINE_WIDTH, X, Y
from rbm_course.plots.page import (
    BOTTOM_MARGIN,
    GAP,
    PADDING,
    PAGE,
    RIGHT_MARGIN,
    STRIP,
    TITLE_LETTER,
    TOP_MARGIN,
    PageLayout,
)
from rbm_course.support import checks
from rbm_course.support.checks import Array

BAR_COLOR = "#595959"
BAR_PITCH = 11.5  # from one bar to the next, in points
BAR_SHARE = 0.8  # of that, the bar's own thickness
NARROWEST_PANEL = 84.0
LONGEST_NAME = 40  # letters
CAPTION_ROOM = 16.0


@dataclass
class BarPage:
    """One titled grid of facets, with a facet for each row of `weights` (hidden x visible)."""

    weights: Array
    unit_names: list[str]
    names: list[str]  # of the bars, from the top
    nrow: int | None
    title: str
    caption: str  # what the length of a bar means
    limits: tuple[float, float]  # the least and greatest weight that a panel shows

    def __post_init__(self) -> None:
        self.names = [_shortened(name) for name in self.names]
        low, high = self.limits
        self.limits = min(low, 0), max(high, 0)  # every bar starts at 0
        self.layout = self._lay_out()

    def _lay_out(self) -> PageLayout:
        """Place the panels in at most `nrow` rows, and in fewer if the page would be very tall."""
        n_panels = len(self.weights)
        left_margin = 2 * GAP + 1.05 * max(_width_of(name) for name in self.names)
        panel_height = BAR_PITCH * (len(self.names) + 0.4)
        n_down = ceil(sqrt(n_panels * NARROWEST_PANEL / (panel_height + STRIP) / 2))
        if self.nrow is not None:
            n_down = min(n_down, checks.count(self.nrow, "nrow"))
        n_across = ceil(n_panels / n_down)

        fitting_width = (PAGE - left_margin - RIGHT_MARGIN) / n_across - GAP
        panel_size = np.array([max(fitting_width, NARROWEST_PANEL), panel_height])
        rows, columns = np.divmod(np.arange(n_panels), n_across)
        steps = panel_size + np.array([GAP, GAP + STRIP])
        corners = [left_margin, TOP_MARGIN + STRIP] + np.column_stack([columns, rows]) * steps
        size = corners.max(axis=0) + panel_size + [2 * RIGHT_MARGIN, BOTTOM_MARGIN + CAPTION_ROOM]
        text_width = max(TITLE_LETTER * len(self.title), _width_of(self.caption) + 2 * GAP)
        size[X] = max(size[X], left_margin + text_width)
        return PageLayout(size, panel_size, corners, n_across)

    def draw(self, axes: Axes) -> None:
        """Fill `axes`, which must have this page's size."""
        facets.draw_panels(axes, self.layout, self.unit_names, self.title)
        self._draw_grid_lines(axes)
        self._draw_bars(axes)
        self._write_names(axes)
        self._write_scale(axes)

    def _draw_grid_lines(self, axes: Axes) -> None:
        width, height = self.layout.panel_size
        across = [[[0, y], [width, y]] for y in self._bar_middles()]
        down = [[[x, 0], [x, height]] for x in self._x_of(self._breaks())]
        lines = self.layout.corners[:, None, None] + np.array(across + down)
        segments = list(lines.reshape(-1, 2, 2))
        axes.add_collection(LineCollection(segments, colors="w", linewidth=LINE_WIDTH / 2))

    def _draw_bars(self, axes: Axes) -> None:
        ends = self._x_of(self.weights.clip(*self.limits))
        starts = self._x_of(np.zeros_like(ends))
        tops = np.broadcast_to(self._bar_middles() - BAR_SHARE * BAR_PITCH / 2, ends.shape)
        bottoms = tops + BAR_SHARE * BAR_PITCH
        x = np.stack([starts, ends, ends, starts], axis=-1)
        y = np.stack([tops, tops, bottoms, bottoms], axis=-1)
        boxes = self.layout.corners[:, None, None] + np.stack([x, y], axis=-1)
        axes.add_collection(PolyCollection(boxes.reshape(-1, 4, 2), facecolor=BAR_COLOR, zorder=3))

    def _write_names(self, axes: Axes) -> None:
        """Write the names beside the leftmost panels."""
        offsets = np.column_stack([np.zeros(len(self.names)), self._bar_middles()])
        places = facets.edge_corners(self.layout, Y)[:, None] + offsets
        facets.draw_ticks(axes, places.reshape(-1, 2), cycle(self.names), Y)

    def _write_scale(self, axes: Axes) -> None:
        """Write the numbers below the lowest panels, and the caption below those."""
        breaks = self._breaks()
        offsets = np.column_stack([self._x_of(breaks), np.zeros(len(breaks))])
        places = facets.edge_corners(self.layout, X)[:, None] + offsets
        numbers = [f"{value:g}" for value in breaks]
        facets.draw_ticks(axes, places.reshape(-1, 2), cycle(numbers), X)
        place = np.array([self.layout.corners[0, X], self.layout.size[Y] - GAP - 2])
        facets.write(axes, place, self.caption, "black")

    def _bar_middles(self) -> Array:
        return BAR_PITCH * (np.arange(len(self.names)) + 0.7)

    def _breaks(self) -> Array:
        low, high = self.limits
        values = np.asarray(MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(low, high))
        return values[(low <= values) & (values <= high)]

    def _x_of(self, values: Array) -> Array:
        """Return how far these weights lie from the left side of a panel."""
        low, high = self.limits
        fractions = ((values - low) / (high - low) + 2 * PADDING) / (1 + 4 * PADDING)
        return fractions * self.layout.panel_size[X]


def _shortened(name: str) -> str:
    """Put a name on one line. A long one loses its middle, since its end may be a level."""
    name = " ".join(name.split())
    if len(name) <= LONGEST_NAME:
        return name
    half = LONGEST_NAME // 2 - 1
    return f"{name[:half]}...{name[-half:]}"


def _width_of(text: str) -> float:
    plain_text = text.replace("$", "S")  # a pair of dollar signs would be read as mathematics
    return TextPath((0, 0), f"|{plain_text}", size=FONT_SIZE).get_extents().width
