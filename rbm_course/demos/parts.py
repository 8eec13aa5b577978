"""What several demos put on their panels: a slider, a scale of shades, and a chart of training."""

from typing import Any, NamedTuple

import numpy as np

from rbm_course.demos.demo import Control
from rbm_course.demos.panel import AMBER, BLUE, GREY, PALE, Panel, signed


def draw_slider(panel: Panel, slider: Control, setting: int) -> None:
    """Draw a track with a notch for each setting, under the slider's name and value."""
    left, top, width, height = slider.box
    xs = left + width * (np.arange(len(slider.labels)) + 0.5) / len(slider.labels)
    y = top + height / 2
    panel.text(240, top - 10, f"{slider.name} {slider.labels[setting]}", "bold", size=26)
    panel.line(xs[[0, -1]], [y, y], PALE, 14)
    for x in xs:
        panel.disc(x, y, 2.5, GREY, stroke="none")
    panel.disc(xs[setting], y, 18, AMBER)


def draw_scale(panel: Panel, y: float, name: str, limit: float) -> None:
    """Show what the shades of a signed image mean."""
    panel.image((200, y - 10, 190, 20), [np.linspace(-1, 1, 21)], limit=1)
    panel.text(190, y, f"{name} {signed(-limit)}", "right")
    panel.text(400, y, signed(limit), "left")


class Chart(NamedTuple):
    """Values from `low` to `high`, against numbers of `updates` on a log scale."""

    panel: Panel
    top: float
    bottom: float
    updates: list[int]
    low: float
    high: float

    def x(self, updates: Any) -> Any:
        """Return where these numbers of updates lie across the panel."""
        return np.interp(np.log1p(updates), np.log1p(self.updates)[[0, -1]], [116, 445])

    def y(self, values: Any) -> Any:
        """Return where these values lie down the panel."""
        return np.interp(values, [self.low, self.high], [self.bottom, self.top])

    def grid(self, levels: dict[float, str], updates: list[int]) -> None:
        """Draw the axes, a labelled line at each level, and these numbers along the bottom."""
        for level, label in levels.items():
            self.panel.line([116, 445], self.y([level, level]), PALE)
            self.panel.text(108, self.y(level), label, "right", fill=GREY)
        for x, label in [(42, "update"), *((self.x(n), f"{n:,}") for n in updates)]:
            self.panel.text(x, self.bottom + 24, label, fill=GREY)
        self.panel.line([116, 116, 445], [self.top, self.bottom, self.bottom], GREY)

    def curve(self, values: Any, colour: str = BLUE) -> None:
        """Draw the values so far, ending in a dot."""
        xs, ys = self.x(self.updates[: len(values)]), self.y(values)
        self.panel.line(xs, ys, colour, 6)
        self.panel.disc(xs[-1], ys[-1], 7, colour, stroke=colour)
