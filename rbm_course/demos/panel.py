"""What a demo draws on: two panels of SVG shapes, which a phone shows one above the other."""

from base64 import b64encode
from functools import partial
from io import BytesIO
from typing import Any

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from PIL import Image

# Any two that must be told apart differ in lightness, for a washed-out projector.
INK, BLUE, GREY, AMBER, PALE = "#14213d", "#1659b5", "#566074", "#f7a823", "#dde2ea"
PAPER, CREAM = "#ffffff", "#fff2d0"
# Few shades keep a page of noisy images small. A palette's last row is a transparent one, for NaN.
_SHADES = np.append(np.linspace(0, 1, 21), np.nan)
ON_OFF, SIGNED = (
    LinearSegmentedColormap.from_list("", colours)(_SHADES, bytes=True)
    for colours in (["#e9edf3", INK], ["#fff0bd", "#e3bd78", "#8e97a8", "#2b4a86", "#060c22"])
)
Box = tuple[float, float, float, float]  # left, top, width, height


class Panel:
    """480 units wide, with y running down. Text of size 22 is 16 pixels high on a phone."""

    def __init__(self) -> None:
        # SVG tags and attributes, the last on top. A page's script finds a shape by any `id`.
        self.shapes: list[tuple[str, dict[str, Any]]] = []

    def text(self, x: float, y: float, words: str, look: str = "", **more: Any) -> None:
        """Write at (x, y). `look` may hold "bold", "left" or "right"; `more`, a size or a fill."""
        size = more.pop("size", 22)
        style = {"words": words, "class": look, "font-size": size, "fill": INK} | more
        self.shapes.append(("text", dict(x=round(x), y=round(y + 0.36 * size), **style)))

    def line(self, xs: Any, ys: Any, stroke: str = INK, width: float = 2.5, **more: Any) -> None:
        """Join the points."""
        points = " ".join(f"{x:.4g} {y:.4g}" for x, y in zip(xs, ys, strict=True))
        style = {"fill": "none", "stroke": stroke, "stroke-width": width} | more
        self.shapes.append(("polyline", dict(points=points, **style)))

    def box(self, box: Box, fill: str, stroke: str = "none", **more: Any) -> None:
        """Draw a rectangle, clockwise from its top left corner."""
        x, y, width, height = box
        xs, ys = [x, x + width, x + width, x, x], [y, y, y + height, y + height, y]
        self.line(xs, ys, stroke, fill=fill, **more)

    def disc(self, x: float, y: float, r: float, fill: str, stroke: str = INK, **more: Any) -> None:
        """Draw a circle about its centre."""
        turn = np.linspace(0, 2 * np.pi, 33)
        self.line(x + r * np.cos(turn), y + r * np.sin(turn), stroke, fill=fill, **more)

    def image(self, box: Box, pixels: Any, limit: float = 0, **more: Any) -> None:
        """Fill a rectangle with values in 0..1 or, given a `limit`, in -limit..limit."""
        shades = np.interp(pixels, [-limit, limit or 1], [0, len(_SHADES) - 2]).round()
        image = Image.fromarray(np.nan_to_num(shades, nan=len(_SHADES) - 1).astype(np.uint8))
        image.putpalette((SIGNED if limit else ON_OFF).tobytes(), "RGBA")
        image.save(png := BytesIO(), "PNG")
        href = "data:image/png;base64," + b64encode(png.getvalue()).decode()
        place = dict(zip(["x", "y", "width", "height"], box, strict=True))
        self.shapes.append(("image", dict(href=href, preserveAspectRatio="none", **place, **more)))

    def chart(self, top: int, bottom: int, updates: list[int], levels: dict, curves: dict) -> Any:
        """Plot `curves`, by colour, between labelled `levels`. Return where each update lies."""
        x = partial(np.interp, xp=np.log1p([updates[0], updates[-1]]), fp=[116, 445])
        y = partial(np.interp, xp=[min(levels), max(levels)], fp=[bottom, top])
        for level, label in levels.items():
            self.line([116, 445], y([level, level]), PALE)
            self.text(108, y(level), label, "right", fill=GREY)
        self.text(42, bottom + 28, "update", fill=GREY)
        for n in updates[0], *(n for n in (10, 100, 1000, 10_000) if updates[0] < n <= updates[-1]):
            self.text(x(np.log1p(n)), bottom + 28, f"{n:,}", fill=GREY)
        xs: Any = x(np.log1p(updates))
        for colour, values in curves.items():
            self.line(xs[: len(values)], y(values), colour, 6)
        return xs


def signed(value: float, digits: int = 0) -> str:
    """Return a number with its plus or a proper minus sign; zero has neither."""
    text = f"{value:+.{digits}f}"
    return text.replace("-", "\N{MINUS SIGN}") if float(text) else text[1:]


def fitted(shape: tuple[int, ...], x: float, y: float, width: float, height: float) -> Box:
    """Return the largest box for an image in the middle of this one; a thin one is thickened."""
    unit = min(width / shape[1], height / shape[0])
    wide, high = max(unit * shape[1], width / 4), max(unit * shape[0], height / 4)
    return x + (width - wide) / 2, y + (height - high) / 2, wide, high
