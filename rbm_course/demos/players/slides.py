"""Draws a frame as a whole slide in matplotlib, with the words around its two panels."""

import textwrap
from io import BytesIO

import matplotlib.text
import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.image import BboxImage
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Bbox, Transform, TransformedBbox
from PIL import Image

from rbm_course.demos.panel import AMBER, CREAM, GREY, PAPER, Box, Panel, Picture, Shape, Text
from rbm_course.demos.story import Frame, Playable

# A slide measures 1024 x 768 units, the same units as a panel's. At this DPI they are pixels.
INCHES = (8, 6)
DPI = 128
_WIDTH = 1024
_HEIGHT = 768
_FONT = "DejaVu Sans"  # it comes with matplotlib


def draw_slide(figure: Figure, demo: Playable, frame: Frame, footer: str = "") -> None:
    """Draw a frame under the demo's title and seed, and over its caption and question."""
    figure.clear()
    figure.set_facecolor(PAPER)
    axes = figure.add_axes((0, 0, 1, 1), aspect="equal", xlim=(0, _WIDTH), ylim=(_HEIGHT, 0))
    axes.set_axis_off()
    width_in_points = 72 * figure.get_figwidth() * axes.get_position().width
    points_per_unit = width_in_points / _WIDTH

    left, right = frame.panels()
    layers = [
        (left, panel_transform(figure, demo, 0)),
        (right, panel_transform(figure, demo, 1)),
        (_surroundings(demo, frame, footer), axes.transData),
    ]
    for panel, transform in layers:
        for shape in panel.shapes:
            artist = _artist(shape, transform, points_per_unit)
            artist.set_zorder(1)  # the same for all, so that they are drawn in order
            axes.add_artist(artist)


def panel_transform(figure: Figure, demo: Playable, panel: int) -> Transform:
    """Return the transform from a panel's units to the pixels of a figure that holds a slide."""
    left = 20 + 504 * panel
    top = 320 - demo.heights[panel] / 2
    return Affine2D().translate(left, top) + figure.axes[0].transData


def _surroundings(demo: Playable, frame: Frame, footer: str) -> Panel:
    slide = Panel()
    middle = _WIDTH / 2
    slide.text(24, 40, demo.title, size=36, bold=True, align="left")
    slide.text(1000, 40, f"{demo.source:.24}  seed {demo.seed}", colour=GREY, align="right")
    slide.text(middle, 636, textwrap.fill(frame.caption, 72), size=26)
    slide.box(Box(0, 672, _WIDTH, 60), AMBER if frame.asks else CREAM)
    slide.text(middle, 702, frame.question or demo.question, size=30, bold=True)
    slide.text(middle, 750, footer, size=18, colour=GREY)
    return slide


def _artist(shape: Shape, transform: Transform, points_per_unit: float) -> Artist:
    if isinstance(shape, Picture):
        bounds = TransformedBbox(Bbox.from_bounds(*shape.box), transform)
        image = BboxImage(bounds, interpolation="nearest")
        image.set_data(np.asarray(Image.open(BytesIO(shape.png)).convert("RGBA")))
        return image
    if isinstance(shape, Text):
        return matplotlib.text.Text(
            shape.x,
            shape.baseline,
            shape.words,
            color=shape.colour,
            family=_FONT,
            size=shape.size * points_per_unit,
            weight="bold" if shape.bold else "normal",
            horizontalalignment=shape.align,
            usetex=False,
            parse_math=False,  # a file's name may contain dollar signs
            transform=transform,
        )
    return PathPatch(
        Path(shape.points),
        facecolor=shape.fill,
        edgecolor=shape.colour,
        linewidth=shape.width * points_per_unit,
        capstyle="round",
        joinstyle="round",
        transform=transform,
    )
