"""A chart of some measure against the number of updates, which runs on a log scale."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rbm_course.demos.panel import GREY, PALE, Panel

_LEFT = 116
_RIGHT = 445


def log_spaced(first: int, last: int, count: int) -> list[int]:
    """Return up to `count` round numbers from `first` to `last`, evenly spaced on a log scale."""
    rounded = {int(float(f"{number:.2g}")) for number in np.geomspace(first, last, count)}
    return sorted(rounded)


@dataclass
class Chart:
    """Lies between the heights `top` and `bottom`. `levels` labels its horizontal grid lines."""

    panel: Panel
    top: float
    bottom: float
    updates: list[int]
    levels: dict[float, str]

    def x(self, update: int) -> float:
        span = np.log1p([self.updates[0], self.updates[-1]])
        return float(np.interp(np.log1p(update), span, [_LEFT, _RIGHT]))

    def y(self, value: float) -> float:
        span = [min(self.levels), max(self.levels)]
        return float(np.interp(value, span, [self.bottom, self.top]))

    def draw_axes(self) -> None:
        """Draw the grid lines, and label them and the updates."""
        for level, label in self.levels.items():
            y = self.y(level)
            self.panel.line([_LEFT, _RIGHT], [y, y], PALE)
            self.panel.text(_LEFT - 8, y, label, colour=GREY, align="right")

        first = self.updates[0]
        powers_of_ten = [n for n in (10, 100, 1000, 10_000) if first < n <= self.updates[-1]]
        self.panel.text(42, self.bottom + 28, "update", colour=GREY)
        for update in [first, *powers_of_ten]:
            self.panel.text(self.x(update), self.bottom + 28, f"{update:,}", colour=GREY)

    def draw_curve(self, values: Sequence[float], colour: str) -> None:
        """Draw the values so far, with a dot on the latest, which is the one a caption quotes."""
        if not values:
            return
        xs = [self.x(update) for update in self.updates[: len(values)]]
        ys = [self.y(value) for value in values]
        self.panel.line(xs, ys, colour, width=6)
        self.panel.disc(xs[-1], ys[-1], 7, colour)
