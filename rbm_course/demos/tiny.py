"""Four units: the exact probability of every state, and Gibbs sampling catching up with it."""

from functools import partial
from typing import Any

import numpy as np

from rbm_course.demos.demo import LONG, QUICK, Control, Demo, Frame, Story, ever_longer_steps
from rbm_course.demos.panel import AMBER, BLUE, CREAM, GREY, INK, PALE, PAPER, Panel, signed
from rbm_course.model.machine import Model
from rbm_course.streams import FastStream
from rbm_course.support.checks import Array

UNITS = {"A": (150, 205), "B": (400, 205), "X": (150, 40), "Y": (400, 40)}
PLACE_VALUES = np.array([8, 2, 4, 1])  # A and X count most, so that the bars which rise adjoin
STATES = (np.arange(16) & PLACE_VALUES[:, None] > 0).astype(float)  # rows A, B, X and Y
MODELS = np.array([[[weight / 4, -0.5], [-0.5, 1]] for weight in range(-8, 9)])
_LABELS = [signed(weight, 2) for weight in MODELS[:, 0, 0]]
SLIDER = Control("slider", "A\N{EN DASH}X weight", 0, (10, 286, 460, 62), _LABELS)
ZERO, RAISED, N_SAMPLES = 8, 14, 10_000
_FLOOR, _FULL_HEIGHT, _TALLEST = 345, 1200, 0.225
_OUTLINES = "Each outline is the exact probability of a state. Dark dots are the units that are on."
_REASON = (
    "The four with A and X both on {0}: only their goodness includes this weight. "
    "The total, Z, {0}s with them, so all the others {1}."
)


class Tiny(Demo):
    name = "tiny"
    title = "A model small enough to count"
    question = "Which bars rise with this weight?"
    hint = "Drag the weight"
    alt_text = "Four units, and a bar for each of their 16 states: exact, and from Gibbs samples."
    heights, control, n_settings = (350, 460), SLIDER, len(MODELS)

    def story(self) -> Story:
        for frame in self.trial(ZERO):
            yield frame
        caption = f"The thick weight, between A and X, is about to go from 0 to {_LABELS[RAISED]}."
        yield frame._replace(caption=caption, asks=True)
        yield from self.trial(RAISED)

    def trial(self, setting: int) -> Story:
        """Show the exact probabilities at this weight, then one chain's growing histogram."""
        model, stream = Model(MODELS[setting], np.zeros(2), np.zeros(2)), FastStream(self.seed)
        odds = np.exp((STATES[2:] * model.hidden_input(STATES[:2])).sum(axis=0))
        exact, counts = odds / odds.sum(), np.zeros(16)
        show = partial(draw, setting=setting, exact=exact, shares=counts.copy())
        ways = ("rise", "fall") if setting > ZERO else ("fall", "rise")
        yield Frame(show, _OUTLINES if setting == ZERO else _REASON.format(*ways), LONG, setting)

        hidden, shown = np.zeros((2, 1)), ever_longer_steps(N_SAMPLES, 17)
        for n in range(1, N_SAMPLES + 1):
            visible, hidden, *_ = model.gibbs(hidden, stream)
            counts[int(PLACE_VALUES @ np.append(visible, hidden))] += 1
            if n in shown:
                gap = 100 * np.abs(counts / n - exact).max()
                caption = f"Gibbs sample {n:,}. The worst bar is {gap:.1f} points from its outline."
                yield Frame(partial(show, shares=counts / n), caption, QUICK, setting)

    def for_sampler(self) -> dict[str, Any]:
        axis = {"floor": _FLOOR, "fullHeight": _FULL_HEIGHT, "tallest": _TALLEST}
        return {"models": MODELS, "placeValues": PLACE_VALUES, **axis}


def draw(left: Panel, right: Panel, setting: int, exact: Array, shares: Array) -> None:
    """Draw the network, and the 16 bars."""
    for (hidden, visible), weight in np.ndenumerate(MODELS[setting]):
        ends, chosen = np.array([UNITS["AB"[visible]], UNITS["XY"[hidden]]]), hidden == visible == 0
        colour, width = (AMBER, 12) if chosen else (GREY, 2)
        left.line(ends[:, 0], ends[:, 1], colour, width + 4 * abs(weight))
        x, y = ends[0] + (ends[1] - ends[0]) * (0.5 if hidden == visible else 0.3)
        left.box((x - 40, y - 14, 80, 28), CREAM if chosen else PAPER)
        left.text(x, y, signed(weight, 2 if chosen else 1))
    for name, (x, y) in UNITS.items():
        left.disc(x, y, 34, PAPER)
        left.text(x, y, name, "bold", size=34)
    left.text(52, 40, "hidden", fill=GREY)
    left.text(52, 205, "visible", fill=GREY)
    SLIDER.draw_slider(left, setting)

    if setting != ZERO:
        right.box((370, 2, 104, 458), CREAM)
        right.text(422, 18, "rise" if setting > ZERO else "fall", "bold")
    right.text(0, 18, "□ exact\N{EN SPACE} ■ sampled\N{EN SPACE} ↑ off scale", "left")
    for level in 0, 0.1, 0.2:
        right.line([58, 474], [_FLOOR - _FULL_HEIGHT * level] * 2, PALE)
        right.text(53, _FLOOR - _FULL_HEIGHT * level, f"{level:.0%}", "right", fill=GREY)
    for row, name in enumerate("AXBY"):
        right.text(42, _FLOOR + 22 + 26 * row, name, "bold")
    for number, share in enumerate(shares):
        x, height = 71 + 26 * number, _FULL_HEIGHT * min(share, _TALLEST)
        right.box((x - 7, _FLOOR - height, 14, height), BLUE, id=f"bar{number}")
        right.text(x, 58, "↑" if share > _TALLEST else "", "bold", size=30, id=f"cut{number}")
        right.box((x - 11, _FLOOR, 22, -_FULL_HEIGHT * exact[number]), "none", INK)
        for row, bit in enumerate(f"{number:04b}"):
            right.disc(x, _FLOOR + 22 + 26 * row, 9, INK if bit == "1" else PAPER)
