"""What a demo is: a story told in frames, and a control that the visitor may change."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

import rbm_course
from rbm_course.data import Dataset, load_digits
from rbm_course.demos.panel import AMBER, PALE, Box, Panel
from rbm_course.model.machine import Model
from rbm_course.plots.tiles import drawable_shape
from rbm_course.streams import GREATEST_SEED
from rbm_course.support import checks

QUICK, SLOW, LONG = 0.3, 4.0, 8.0  # seconds for a step of an animation, a sentence, and an answer
_MOST_USED_CASES, _MOST_HELD_OUT, _BATCH_SIZE = 10_000, 200, 100
# For windows and pages alike. A clicker sends Page Down and Page Up or arrows; F5 and Escape in
# turn to "start the show"; and b or a full stop to blank the screen.
KEYS = dict.fromkeys(["pagedown", "right", "down"], "step")
KEYS |= dict.fromkeys(["pageup", "left", "up"], "back")
KEYS |= {" ": "toggle", "f5": "play", "escape": "pause"}
KEYS |= {"b": "blank", ".": "blank", "r": "reset", "home": "reset", "f": "fullscreen"}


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

    def draw_slider(self, panel: Panel, setting: int) -> None:
        """Draw a track and its handle, under the control's name and value."""
        left, top, width, height = self.box
        xs = left + width * (np.arange(len(self.labels)) + 0.5) / len(self.labels)
        panel.text(240, top - 10, f"{self.name} {self.labels[setting]}", "bold", size=26)
        panel.line(xs[[0, -1]], [top + height / 2] * 2, PALE, 14)
        panel.disc(xs[setting], top + height / 2, 18, AMBER)


Story = Iterator[Frame]


class Demo:
    """A subclass gives the words below and `story` and, if it has a `control`, `trial`."""

    name: str
    title: str
    question: str
    alt_text: str
    heights: tuple[int, int]  # of its panels: at most 460 each and, to fit a phone, 850 together
    control: Control | None = None
    n_settings, hint, takes_data = 0, "", False

    def __init__(self, seed: int, data: Dataset | None = None, source: str = "") -> None:
        if data is not None and not self.takes_data:
            raise ValueError(f"{self.name} has data of its own. Only learn and dream take yours.")
        self.seed = checks.count(seed, "seed", least=0, most=GREATEST_SEED)
        self.source = source.encode(errors="replace").decode()  # a file's name can be any bytes

    def story(self) -> Story:
        """Compute the frames from the start, each only when it is asked for."""
        raise NotImplementedError

    def trial(self, setting: int) -> Story:
        """Compute the frames that follow when the visitor picks this setting."""
        raise NotImplementedError

    def for_sampler(self) -> dict[str, Any]:
        """Return what a page's script needs, if it is to sample on from a trial's first frame."""
        return {}

    def trained(self, data: checks.Array, passes: Sequence[int], **settings: Any) -> list[Model]:
        """Return an `RBM` of data (p, n) after each number of `passes`; by default, plain CD-1."""
        kept, rbm = [], rbm_course.RBM(sampler="cd", centering=False, final_learning_rate=None)
        rbm.callback = lambda n, rbm: kept.append(rbm.model_.astype(float)) if n in passes else None
        with warnings.catch_warnings(action="ignore"):  # they advise on settings that a demo fixes
            rbm.set_params(n_iter=passes[-1], random_state=self.seed, **settings).fit(data.T)
        return kept

    def _repr_html_(self) -> str:
        from rbm_course.demos.pages import notebook_html

        return notebook_html(self)


class ImageDemo(Demo):
    """A demo that trains on the built-in digits or a user's images, and holds some of them out."""

    takes_data = True

    def __init__(self, seed: int, data: Dataset | None = None, source: str = "") -> None:
        super().__init__(seed, data, source)
        self.noun = "digit" if data is None else "image"
        data = data or load_digits()
        p, n = data.inputs.shape
        if n < 10:  # some to train on, and others to hold out
            raise ValueError(f"Found only {n} of the 10 cases needed. Add more, or check --cases.")
        if p > 4096:
            raise ValueError(f"Images have {p:,} pixels, but may have at most 4,096. Shrink them.")
        self.shape = drawable_shape(p, data.shape)
        # Shuffled, because files are often sorted by class.
        order = np.random.default_rng(seed).permutation(n)[:_MOST_USED_CASES]
        cases = checks.probabilities(checks.matrix(data.inputs[:, order], "data"), "data")
        n_held_out = min(n // 5, _MOST_HELD_OUT)
        self.held_out, training = cases[:, :n_held_out], cases[:, n_held_out:]
        self.batch_size = min(_BATCH_SIZE, training.shape[1])
        self.training = training[:, training.shape[1] % self.batch_size :]


def ever_longer_steps(last: int, count: int, first: int = 1) -> list[int]:
    """Return up to `count` round numbers from `first` to `last`, evenly spaced on a log scale."""
    return sorted({int(float(f"{step:.2g}")) for step in np.geomspace(first, last, count)})
