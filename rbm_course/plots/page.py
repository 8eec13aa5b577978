"""Where ggplot's `facet_wrap` puts each panel on the page.

Lengths are in points, from the top left corner. Each pair of numbers is (across, down).
"""

from dataclasses import dataclass
from math import ceil, sqrt

import numpy as np

from rbm_course.support import checks
from rbm_course.support.checks import Array

DPI = 110

# These are the lengths that ggplot uses on a page of 7 x 7 inches.
PAGE = 504.0
LEFT_MARGIN = 22.3
TOP_MARGIN = 22.9
RIGHT_MARGIN = 5.5
BOTTOM_MARGIN = 19.0
STRIP = 17.15  # the height of the band above a panel, which holds its number
GAP = 5.48  # between panels
PADDING = 0.05  # the share of an image's size that is left free on each side of it

SMALLEST_PANEL = 56.0  # ggplot shrinks panels until nothing can be read, but here the page grows
THINNEST_PANEL = 0.25  # the short side as a share of the long one
COLORBAR_ROOM = 66.0
TITLE_LETTER = 8  # roughly the width of one letter


@dataclass
class PageLayout:
    """The size of a page, and the places of its panels."""

    size: Array
    panel_size: Array
    corners: Array  # (n, 2): the top left corner of each panel, row by row
    n_across: int


def lay_out_page(
    n_panels: int, shape: tuple[int, int], nrow: int | None, title: str, colorbar: bool
) -> PageLayout:
    """Place panels for images of `shape` in at most `nrow` rows, and centre them on a page."""
    grid = _grid(n_panels, nrow)
    between_panels = np.array([GAP, GAP + STRIP])
    margins = np.array([LEFT_MARGIN + RIGHT_MARGIN, TOP_MARGIN + BOTTOM_MARGIN])
    around_panels = margins + grid * between_panels - GAP
    panel_size = _panel_size(shape, room=(PAGE - around_panels) / grid)

    used = around_panels + grid * panel_size
    fits_page = used.max() < PAGE + 1e-6
    size = np.array([PAGE, PAGE]) if fits_page else used
    first_corner = (size - used) / 2 + [LEFT_MARGIN, TOP_MARGIN + STRIP]
    size[0] = max(size[0], first_corner[0] + TITLE_LETTER * len(title))
    if colorbar:
        size[0] += COLORBAR_ROOM

    n_across = int(grid[0])
    rows, columns = np.divmod(np.arange(n_panels), n_across)
    corners = first_corner + np.column_stack([columns, rows]) * (panel_size + between_panels)
    return PageLayout(size, panel_size, corners, n_across)


def _grid(n_panels: int, nrow: int | None) -> Array:
    if nrow is None:
        nrow = 5 if n_panels <= 100 else ceil(sqrt(n_panels / 2))
    n_across = ceil(n_panels / checks.count(nrow, "nrow"))
    return np.array([n_across, ceil(n_panels / n_across)])


def _panel_size(shape: tuple[int, int], room: Array) -> Array:
    """Return the largest panel that fits `room`, or a larger one if that could not be read."""
    height, width = shape
    long_side = max(height, width)
    # Pixels are square, unless that would leave a panel too thin to see.
    proportions = np.maximum(np.array([width, height]) / long_side, THINNEST_PANEL)
    fitting = (room / proportions).min()
    shows_every_pixel = min(long_side * (1 + 2 * PADDING) * 72 / DPI, PAGE / 2)
    return proportions * max(fitting, SMALLEST_PANEL, shows_every_pixel)
