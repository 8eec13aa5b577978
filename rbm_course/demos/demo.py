"""What a demo is: a story told in frames, and a control that the visitor may change."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from rbm_course import checks
from rbm_course.data import Dataset, load_digits
from rbm_course.demos.panel import Box, Panel
from rbm_course.demos.trainer import BATCH_SIZE
from rbm_course.plots.tiles import drawable_shape
from rbm_course.streams import GREATEST_SEED

QUICK, SLOW, LONG = 0.3, 4.0, 8.0  # seconds for a step of an animation, a sentence, and an answer
FEWEST_CASES, MOST_PIXELS = 10, 64 * 64
_MOST_USED_CASES, _MOST_HELD_OUT = 10_000, 200
# For windows and pages alike. A clicker sends Page Down and Page Up or arrows; F5 and Escape in
# turn to "start the show"; and b or a full stop to blank the screen.
KEYS = {
    "pagedown": "step", "right": "step", "down": "step", "pageup": "back", "left": "back",
    "up": "back", " ": "toggle", "f5": "play", "escape": "pause", "b": "blank", ".": "blank",
    "r": "reset", "home": "reset", "f": "fullscreen",
}  # fmt: skip


class Frame(NamedTuple):
    """One picture, the sentence that goes under it, and how long it stays while playing."""

    draw: Callable[[Panel, Panel], None]
    caption: str
    seconds: float = QUICK
    setting: int | None = None  # of the demo's control, where that is on screen
    asks: bool = False  # playing waits here, for the room to answer


class Control(NamedTuple):
    """The part of a panel that the visitor can change."""

    kind: Literal["slider", "ticks", "pad"]
    name: str
    panel: int
    box: Box
    labels: Sequence[str] = ()  # of a slider's settings, or of the ticks that are a setting's bits


Story = Iterator[Frame]


class Demo:
    """A subclass gives the words below and `story` and, if it has a `control`, `trial`."""

    name: str
    title: str
    question: str
    alt_text: str
    heights: tuple[int, int]  # of its panels: at most 460 each and, to fit a phone, 850 together
    cover_panel = 0  # the one that stands for the demo in the index
    control: Control | None = None
    n_settings = 0
    hint = source = ""

    def __init__(self, seed: int) -> None:
        self.seed = checks.count(seed, "seed", least=0, most=GREATEST_SEED)

    def story(self) -> Story:
        """Compute the frames from the start, each only when it is asked for."""
        raise NotImplementedError

    def trial(self, setting: int) -> Story:
        """Compute the frames that follow when the visitor picks this setting."""
        raise NotImplementedError

    def for_sampler(self) -> dict[str, Any]:
        """Return what a page's script needs, if it is to sample on from a trial's first frame."""
        return {}

    def _repr_html_(self) -> str:
        from rbm_course.demos.pages import notebook_html

        return notebook_html(self)


class ImageDemo(Demo):
    """A demo that trains on the built-in digits or a user's images, and holds some of them out."""

    def __init__(self, seed: int, data: Dataset | None = None, source: str = "") -> None:
        super().__init__(seed)
        self.noun = "digit" if data is None else "image"
        self.source = source.encode(errors="replace").decode()  # a file's name can be any bytes
        data = data or load_digits()
        p, n = data.inputs.shape
        if n < FEWEST_CASES:
            raise ValueError(
                f"The data has only {n} of the {FEWEST_CASES} cases that a demo needs to train on "
                "some and hold others out. Bring more, or check which way round it is (--cases)."
            )
        if p > MOST_PIXELS:
            raise ValueError(
                f"Each case has {p:,} pixels, but a demo takes at most {MOST_PIXELS:,} (64 x 64). "
                "Shrink the images first."
            )
        self.shape = drawable_shape(p, data.shape)
        # Shuffled, because files are often sorted by class.
        order = np.random.default_rng(seed).permutation(n)[:_MOST_USED_CASES]
        cases = checks.probabilities(checks.matrix(data.inputs[:, order], "data"), "data")
        n_held_out = min(n // 5, _MOST_HELD_OUT)
        self.held_out, training = cases[:, :n_held_out], cases[:, n_held_out:]
        self.batch_size = min(BATCH_SIZE, training.shape[1])
        self.training = training[:, training.shape[1] % self.batch_size :]


def ever_longer_steps(last: int, count: int, first: int = 1) -> list[int]:
    """Return up to `count` round numbers from `first` to `last`, evenly spaced on a log scale."""
    return sorted({int(float(f"{step:.2g}")) for step in np.geomspace(first, last, count)})
