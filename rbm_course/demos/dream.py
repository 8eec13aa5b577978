"""Gibbs chains from noise: running free, and then with some pixels held fixed."""

from collections.abc import Iterator
from functools import cached_property, partial
from typing import Any

import numpy as np

from rbm_course.data import Dataset
from rbm_course.demos.demo import LONG, QUICK, SLOW, Control, Frame, ImageDemo, Story
from rbm_course.demos.panel import AMBER, CREAM, GREY, ON_OFF, PALE, Panel, fitted
from rbm_course.model.machine import Model
from rbm_course.streams import FastStream
from rbm_course.support.checks import Array

N_HIDDEN, N_UPDATES, RATE, N_CHAINS = 100, 5000, 0.5, 10
_PCD = {"sampler": "pcd", "centering": True, "final_learning_rate": 0, "weight_decay": 0}
NAMES = [f"chain {number + 1}" for number in range(N_CHAINS)]
KEPT = [0, 1, 3, 10, 30, 100, 200, 300, 400, 600, 800, 1000]  # the first chain's film strip
SHOWN = sorted({*KEPT, 2, 5, 7, 15, 20, 50, 70, 150, 500})


def mixing(chain: Array, noun: str) -> str:
    """Judge a chain (steps, p), less the mean picture, by when its autocorrelation falls to 0.2."""
    lags = (k for k in SHOWN[1:-3] if np.mean(chain[k:] * chain[:-k]) <= 0.2 * np.mean(chain**2))
    lag, reason = next(lags, None), f"The way from one {noun} to the next is improbable."
    if lag is None:
        return f"Hardly: after {SHOWN[-4]} steps it still resembles what it was. {reason}"
    if lag <= 10:
        return f"Yes, quickly: it forgets its {noun} within 10 steps. Nothing holds it for long."
    return f"Yes, but slowly: it takes about {lag} steps to forget its {noun}. {reason}"


class Dream(ImageDemo):
    name = "dream"
    title = "The model dreams"
    question = "Is this chain mixing?"
    hint = "Paint your own"
    alt_text = "The images of ten Gibbs chains, first running free and then with some pixels held."
    heights, n_settings = (420, 420), 1
    control: Control

    def __init__(self, seed: int, data: Dataset | None = None, source: str = "") -> None:
        super().__init__(seed, data, source)
        self.control = Control("pad", "Held fixed", 0, fitted(self.shape, 4, 36, 336, 336))
        self.radii = [max(0.75, min(self.shape) / share) for share in (16, 9)]  # brush and rubber
        self.ink = self.training.mean()  # noise any denser falls into states unlike the data
        pixels = np.arange(len(self.held_out))[:, None]
        self.held = self.half = np.where(pixels < len(pixels) // 2, self.held_out[:, :1], np.nan)

    @cached_property
    def model(self) -> Model:
        """Train with persistent chains, whose samples are far better than CD-1's."""
        data, (p, n) = self.training.astype(np.float32), self.training.shape
        rule = dict(_PCD, learning_rate=RATE * min(1, 256 / p), batch_size=self.batch_size)
        passes = [N_UPDATES * self.batch_size // n]
        return self.trained(data, passes, n_components=N_HIDDEN, sample_data=False, **rule)[0]

    def chains(self, held: Array, n_steps: int) -> Iterator[tuple[int, Array]]:
        """Yield each step and its probabilities (p, 10). The NaN of `held` (p, 1) are free."""
        stream, free = FastStream(self.seed), np.isnan(held)
        model = self.model
        shown = np.where(free, stream.uniform((len(held), N_CHAINS)) < self.ink, held)
        hidden = stream.bernoulli(model.hidden_probabilities(shown))
        for step in range(n_steps + 1):
            yield step, shown
            shown = np.where(free, model.visible_probabilities(hidden), held)
            hidden = model.given(held).gibbs(hidden, stream).hidden

    def story(self) -> Story:
        first, self.held = [], self.half  # a reset wipes the pad
        for step, chains in self.chains(self.half * np.nan, KEPT[-1]):
            first.append(chains[:, 0].copy())
            if step in SHOWN:
                show = partial(self.draw_chains, chains=chains, first=first[:])
                caption = f"Gibbs step {step:,}: up to the hidden units, and down again."
                opening = "Ten chains start from noise. No data goes in from here on."
                yield Frame(show, caption) if step else Frame(show, opening, SLOW)
        caption = f"A chain that mixes forgets where it was, and visits every kind of {self.noun}."
        yield Frame(show, caption, asks=True)
        # The pictures are judged, since in grey images' samples the coin tosses drown all memory.
        copies = self.model.visible_probabilities(self.model.hidden_probabilities(self.training))
        yield Frame(show, mixing(np.array(first[30:]) - copies.mean(axis=1), self.noun), LONG)
        yield from self.trial(0, real=self.held_out[:, 0])

    def trial(self, setting: int, **cells: Any) -> Story:
        """Complete what is `held`. The story also passes the `real` image, to show beside it."""
        what = f"Half of an unseen {self.noun}" if cells else "What is on the pad"
        caption, guess = f"{what} is held fixed, and the model dreams the rest.", np.zeros(1)
        for step, chains in self.chains(held := self.held, 100):
            guess = (step * guess + 2 * chains.mean(axis=1)) / (step + 2)  # early noise fades
            if step in SHOWN and (cells or step >= 10):  # a stroke gets its answer at once
                show = partial(self.draw_pad, held=held, chains=chains, average=guess, **cells)
                yield Frame(show, caption, SLOW if step in (0, 100) else QUICK, 0)

    def paint(self, start: Array, end: Array, rubbing: bool) -> None:
        """Paint or rub out between two points, each (x, y) as shares of the pad's sides."""
        middles = np.indices(self.shape)[::-1].reshape(2, -1).T + 0.5
        path = np.linspace(start, end, 30) * self.shape[::-1]  # a quick stroke leaves no gaps
        distances = np.linalg.norm(middles[:, None] - path, axis=2).min(axis=1, keepdims=True)
        self.held = np.where(distances <= self.radii[rubbing], np.nan if rubbing else 1, self.held)

    def for_sampler(self) -> dict[str, Any]:
        model = dict(zip(["weights", "visibleBias", "hiddenBias"], self.model[:3], strict=True))
        pad = {"held": np.nan_to_num(self.half[:, 0], nan=-1), "radii": self.radii}
        pictures = {"palette": ON_OFF, "shape": self.shape, "nChains": N_CHAINS, "ink": self.ink}
        return model | pad | pictures

    def grid(self, panel: Panel, title: str, cells: dict[str, Any]) -> None:
        """Draw up to twelve images (p,), each over its name. None leaves a place empty."""
        panel.text(240, 16, title, "bold", size=24)
        for number, (name, pixels) in enumerate(cells.items()):
            x, y = 10 + 120 * (number % 4), 36 + 129 * (number // 4)
            panel.text(x + 50, y + 113, name, fill=GREY)
            panel.box(box := fitted(self.shape, x, y, 100, 100), "none", PALE)
            if pixels is not None:
                panel.image(box, pixels.reshape(self.shape), id=name.replace(" ", ""))

    def draw_chains(self, left: Panel, right: Panel, chains: Array, first: list[Array]) -> None:
        """Draw the ten chains now, and the first of them at each kept step so far."""
        cells = dict(zip(NAMES, chains.T, strict=True))
        self.grid(left, f"Ten chains at step {len(first) - 1:,}", cells)
        strip = {f"{step:,}": first[step] if step < len(first) else None for step in KEPT}
        self.grid(right, "Chain 1, step by step", strip)

    def draw_pad(self, left: Panel, right: Panel, held: Array, chains: Array, **cells: Any) -> None:
        """Draw what is held, and then `cells` and the ten chains."""
        x, y, width, height = box = self.control.box
        left.text(172, 16, self.control.name, "bold", size=24)
        left.box(box, CREAM, GREY)
        for stripe in np.arange(x + 8, x + width - 4, 16):  # these show through the NaN
            left.line([stripe, stripe], [y + 2, y + height - 2], AMBER, 1.5)
        left.image(box, held.reshape(self.shape), id="held")
        left.text(172, 396, "Stripes are unknown", fill=GREY)
        self.grid(right, "The model's answers", cells | dict(zip(NAMES, chains.T, strict=True)))
