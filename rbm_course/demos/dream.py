"""Gibbs chains from noise: running free, and then with some pixels held fixed."""

from collections.abc import Iterator
from functools import cached_property, partial
from typing import Any

import numpy as np

from rbm_course.checks import Array
from rbm_course.data import Dataset
from rbm_course.demos.demo import LONG, QUICK, SLOW, Control, Frame, ImageDemo, Story
from rbm_course.demos.panel import AMBER, CREAM, GREY, ON_OFF, PALE, Panel, fitted
from rbm_course.demos.trainer import trained
from rbm_course.model import Model
from rbm_course.streams import FastStream

N_HIDDEN, N_UPDATES, RATE, N_CHAINS = 100, 5000, 0.5, 10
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
    alt_text = (
        "Ten Gibbs chains start from noise, and the first is shown at twelve moments. Then part "
        "of a held-out image is held fixed, and the model fills in the rest."
    )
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
        data, rate = self.training.astype(np.float32), RATE * min(1, 256 / len(self.training))
        return next(trained(N_HIDDEN, data, rate, [N_UPDATES], self.seed, persistent=True))

    def chains(self, held: Array, n_steps: int) -> Iterator[tuple[int, Array]]:
        """Yield each step and its probabilities (p, 10). The NaN of `held` (p, 1) are free."""
        stream, free = FastStream(self.seed), np.isnan(held)
        shown = np.where(free, stream.uniform((len(held), N_CHAINS)) < self.ink, held)
        for step in range(n_steps + 1):
            yield step, shown
            visible = np.where(free, stream.bernoulli(shown), held)
            hidden = stream.bernoulli(self.model.hidden_probabilities(visible))
            shown = np.where(free, self.model.visible_probabilities(hidden), held)

    def story(self) -> Story:
        first = []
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
        yield from self.completion(self.half, first=0, real=self.held_out[:, 0])

    def trial(self, setting: int) -> Story:
        return self.completion(self.held, first=10)

    def completion(self, held: Array, first: int, real: Array | None = None) -> Story:
        """Complete what is `held`, showing the chains and their average from step `first` on."""
        guess = np.zeros(len(held))
        for step, chains in self.chains(held, 100):
            guess = (step * guess + 2 * chains.mean(axis=1)) / (step + 2)  # early noise fades
            caption = "The held pixels stay as they are, and the model dreams the rest."
            if step == 0:
                caption = f"Now half of an unseen {self.noun} is held fixed. The rest is unknown."
            if step >= first and step in SHOWN:
                show = partial(self.draw_pad, held=held, guess=guess, chains=chains, real=real)
                yield Frame(show, caption, SLOW if step in (0, 100) else QUICK, 0)

    def paint(self, start: Array, end: Array, rubbing: bool) -> None:
        """Paint or rub out between two points, each (x, y) as shares of the pad's sides."""
        middles = np.indices(self.shape)[::-1].reshape(2, -1).T + 0.5
        path = np.linspace(start, end, 30) * self.shape[::-1]  # a quick stroke leaves no gaps
        distances = np.linalg.norm(middles[:, None] - path, axis=2).min(axis=1, keepdims=True)
        self.held = np.where(distances <= self.radii[rubbing], np.nan if rubbing else 1, self.held)

    def for_sampler(self) -> dict[str, Any]:
        return {
            "weights": self.model.weights, "visibleBias": self.model.visible_bias,
            "hiddenBias": self.model.hidden_bias, "held": np.nan_to_num(self.half[:, 0], nan=-1),
            "palette": ON_OFF, "shape": self.shape, "radii": self.radii, "nChains": N_CHAINS,
            "ink": self.ink,
        }  # fmt: skip

    def tile(self, panel: Panel, pixels: Array, x: int, y: int, side: int, id: str = "") -> None:
        """Draw one image (p,) in a square."""
        panel.image(fitted(self.shape, x, y, side, side), pixels.reshape(self.shape), id=id)

    def draw_chains(self, left: Panel, right: Panel, chains: Array, first: list[Array]) -> None:
        """Draw the ten chains now, and the first of them at each kept step so far."""
        left.text(240, 16, f"Ten chains at step {len(first) - 1:,}", "bold", size=24)
        left.box((0, 36, 122, 122), AMBER)
        for number, pixels in enumerate(chains.T):
            self.tile(left, pixels, 7 + 120 * (number % 4), 43 + 124 * (number // 4), 108)
        right.text(240, 16, "The framed chain, step by step", "bold", size=24)
        for number, step in enumerate(KEPT):
            x, y = 12 + 120 * (number % 4), 38 + 129 * (number // 4)
            right.text(x + 48, y + 110, f"{step:,}", fill=GREY)
            right.box((x, y, 96, 96), "none", PALE)
            if step < len(first):
                self.tile(right, first[step], x, y, 96)

    def draw_pad(
        self, left: Panel, right: Panel, held: Array, guess: Array, chains: Array, real: Any
    ) -> None:
        """Draw what is held, the ten chains, their average and any `real` image."""
        x, y, width, height = box = self.control.box
        left.text(172, 16, self.control.name, "bold", size=24)
        left.box(box, CREAM, GREY)
        for stripe in np.arange(x + 8, x + width - 4, 16):  # these show through the NaN
            left.line([stripe, stripe], [y + 2, y + height - 2], AMBER, 1.5)
        left.image(box, held.reshape(self.shape), id="held")
        left.text(172, 396, "Stripes are unknown", fill=GREY)
        middle = 240 if real is None else 122
        right.text(middle, 16, "The average", "bold", size=24)
        self.tile(right, guess, middle - 80, 36, 160, "guess")
        if real is not None:
            right.text(358, 16, f"The real {self.noun}", "bold", size=24)
            self.tile(right, real, 278, 36, 160)
        right.text(240, 217, "Ten chains, each with its own answer")
        for n, pixels in enumerate(chains.T):
            self.tile(right, pixels, 4 + 96 * (n % 5), 237 + 94 * (n // 5), 88, f"chain{n}")
