"""A demo's frames as whole slides in matplotlib, with the words around the panels."""

import textwrap
from base64 import b64decode
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import image, patches, path, text
from matplotlib.figure import Figure
from matplotlib.transforms import Affine2D, Bbox, Transform, TransformedBbox
from PIL import Image

from rbm_course.demos.catalogue import make_demo
from rbm_course.demos.demo import LONG, Demo, Frame
from rbm_course.demos.panel import AMBER, CREAM, GREY, PAPER, Panel
from rbm_course.plots import new_figure
from rbm_course.support.files import PathLike, whole_file

INCHES, DPI, _FONT = (8, 6), 128, "DejaVu Sans"  # 1024 x 768, in the font that matplotlib brings


def place(figure: Figure, demo: Demo, panel: int) -> Transform:
    """Return the transform from a panel's units to the pixels of a figure that holds a slide."""
    corner = 20 + 504 * panel, 320 - demo.heights[panel] / 2
    return Affine2D().translate(*corner) + figure.axes[0].transData


def draw_slide(figure: Figure, demo: Demo, frame: Frame, footer: str = "") -> None:
    """Draw a frame under the demo's title and seed, and over its caption and question."""
    frame.draw(left := Panel(), right := Panel())
    words = Panel()
    words.text(24, 40, demo.title, "bold left", size=36)
    words.text(1000, 40, f"{demo.source:.24}  seed {demo.seed}", "right", fill=GREY)
    words.text(512, 636, textwrap.fill(frame.caption, 72), size=26)
    words.box((0, 672, 1024, 60), AMBER if frame.asks else CREAM)
    words.text(512, 702, demo.question, "bold", size=30)
    words.text(512, 750, footer, size=18, fill=GREY)

    figure.clear()
    figure.set_facecolor(PAPER)
    axes = figure.add_axes((0, 0, 1, 1), aspect="equal", xlim=(0, 1024), ylim=(768, 0))
    axes.set_axis_off()
    points = axes.get_position().width * figure.get_figwidth() * 72 / 1024
    places = place(figure, demo, 0), place(figure, demo, 1), axes.transData
    for panel, transform in zip([left, right, words], places, strict=True):
        for tag, shape in panel.shapes:
            axes.add_artist(_artist(tag, shape, transform, points)).set_zorder(1)


def _artist(tag: str, shape: dict[str, Any], transform: Transform, points: float) -> Any:
    """Return matplotlib's version of an SVG shape, at so many points to a unit."""
    if tag == "image":
        box = Bbox.from_bounds(shape["x"], shape["y"], shape["width"], shape["height"])
        png = Image.open(BytesIO(b64decode(shape["href"].partition(",")[2]))).convert("RGBA")
        picture = image.BboxImage(TransformedBbox(box, transform), interpolation="nearest")
        picture.set_data(np.asarray(png))
        return picture
    if tag == "text":
        style = {"color": shape["fill"], "size": shape["font-size"] * points, "usetex": False}
        style |= {"weight": "bold" if "bold" in shape["class"] else "normal", "parse_math": False}
        style |= {"ha": shape["class"].removeprefix("bold").strip() or "center", "family": _FONT}
        return text.Text(shape["x"], shape["y"], shape["words"], transform=transform, **style)
    style = {"fc": shape["fill"], "ec": shape["stroke"], "lw": shape["stroke-width"] * points}
    style |= {"capstyle": "round", "joinstyle": "round", "transform": transform}
    corners = np.array(shape["points"].split(), float).reshape(-1, 2)
    return patches.PathPatch(path.Path(corners), **style)


def demo_figure(name: str, frame: int | None = None, *, seed: int = 1) -> Figure:
    """Return one frame of a demo as a figure of 1024 x 768 pixels.

    Parameters
    ----------
    name : {"tiny", "cd1", "learn", "dream", "mislead", "films"}
    frame : int
        An index, as into a list: 0 is the first and -1 the last. By default, the one that asks.
    seed : int
    """
    demo = make_demo(name, seed=seed)
    frames = list(demo.story())
    frame = [one.asks for one in frames].index(True) if frame is None else frame
    if not -len(frames) <= frame < len(frames):
        raise ValueError(f"frame is {frame}, but {name} has frames 0 to {len(frames) - 1}.")
    draw_slide(figure := new_figure(figsize=INCHES, dpi=DPI), demo, frames[frame])
    return figure


def save_gif(demo: Demo, path: PathLike, *, overwrite: bool = False) -> Path:
    """Write the whole of a demo as a looping GIF of 1024 x 768 pixels, and return its path."""
    figure, times, images = new_figure(figsize=INCHES, dpi=DPI), [], []
    with whole_file(path, overwrite=overwrite) as draft:
        for frame in demo.story():
            draw_slide(figure, demo, frame)
            figure.savefig(png := BytesIO(), format="png", dpi=DPI)
            images.append(Image.open(png).convert("RGB").quantize(method=Image.Quantize.FASTOCTREE))
            times.append(round(1000 * (LONG if frame.asks else frame.seconds)))
        first, *rest = images
        first.save(draft, "GIF", save_all=True, append_images=rest, duration=times, loop=0)
    return Path(path)
