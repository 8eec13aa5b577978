"""Gibbs chains: first running free from noise, and then with some pixels held fixed."""

from collections.abc import Iterator
from functools import cached_property, partial
from itertools import combinations
from typing import NamedTuple

import numpy as np

import rbm_course
from rbm_course.data import Dataset
from rbm_course.demos.demo import ImageDemo
from rbm_course.demos.pad import Pad
from rbm_course.demos.panel import AMBER, GREY, PALE, PROBABILITY_PALETTE, Box, Panel, fit_image
from rbm_course.demos.story import LONG, QUICK, SLOW, Frame, Story
from rbm_course.demos.training import train
from rbm_course.model.machine import Model
from rbm_course.streams import FastStream
from rbm_course.support.checks import Array

N_HIDDEN = 200
MAX_WEIGHTS = 409_600  # large images get fewer hidden units, which keeps their page under 5 MB
N_UPDATES = 5000
N_CHAINS = 10

# The three rows of the first chain's film strip.
EARLY_STEPS = [0, 1, 3, 10]
NEIGHBOURING_STEPS = [100, 101, 102, 103]
DISTANT_STEPS = [200, 400, 700, 1000]
STRIP = EARLY_STEPS + NEIGHBOURING_STEPS + DISTANT_STEPS
# The steps that get a frame, when the chains run free and when they complete an image.
FREE_STEPS = sorted([*STRIP, 2, 5, 20, 30, 50, 70, 150, 300, 500])
COMPLETION_STEPS = [0, 1, 2, 3, 5, 10, 20, 30, 50, 100, 200, 300]


class Verdict(NamedTuple):
    """Whether a chain mixes, and the steps of the strip that show it."""

    caption: str
    evidence: list[int]


def likeness(a: Array, b: Array) -> float:
    """Return the cosine of the angle between two pictures: 1 if they match, 0 if unrelated."""
    lengths = np.linalg.norm(a) * np.linalg.norm(b)
    return float(a @ b / lengths) if lengths else 1.0


def judge_mixing(strip: dict[int, Array], mean_picture: Array) -> Verdict:
    """Judge a chain only by the pictures (p,) on screen, which are listed by step."""
    # All pictures of a data set have something in common, so that is taken away first.
    centred = {step: picture - mean_picture for step, picture in strip.items()}
    first = NEIGHBOURING_STEPS[0]
    last = NEIGHBOURING_STEPS[-1]

    pairs = combinations(NEIGHBOURING_STEPS, 2)
    if np.mean([likeness(centred[a], centred[b]) for a, b in pairs]) < 0.5:
        caption = (
            f"Yes, quickly: steps {first} to {last} (framed) are little more alike "
            "than any other pictures."
        )
        return Verdict(caption, NEIGHBOURING_STEPS)

    likeness_to_first = {step: likeness(centred[first], centred[step]) for step in DISTANT_STEPS}
    least_alike = min(DISTANT_STEPS, key=lambda step: likeness_to_first[step])
    if likeness_to_first[least_alike] > 0.7:
        caption = f"Hardly: all the way to step {STRIP[-1]:,}, it looks as it did at step {first}."
        return Verdict(caption, [first, *DISTANT_STEPS])
    caption = (
        f"Yes, but slowly: steps {first} to {last} look alike, "
        f"yet by step {least_alike:,} the picture has changed (framed)."
    )
    return Verdict(caption, [first, least_alike])


class Dream(ImageDemo):
    name = "dream"
    title = "The model dreams"
    question = "Is this chain mixing?"
    hint = "Paint your own"
    alt_text = "The images of ten Gibbs chains, first running free and then with some pixels held."
    heights = (420, 420)

    def __init__(self, seed: int, data: Dataset | None = None, source: str = "") -> None:
        super().__init__(seed, data, source)
        self.pad = Pad("Held fixed", self.shape)
        self.control = self.pad
        # Where unknown pixels start when an image is completed. From noise, a thin stroke grows
        # into a blot; from blank paper, the missing half of a digit is slow to appear.
        self.faint_mean = self.training.mean(axis=1) / 2

    @cached_property
    def model(self) -> Model:
        """Train with persistent chains, whose samples are far better than CD-1's."""
        p, n = self.training.shape
        learner = rbm_course.RBM(
            min(N_HIDDEN, MAX_WEIGHTS // p),
            sampler="pcd",
            learning_rate=min(0.5, 128 / p),
            final_learning_rate=0,
            batch_size=self.batch_size,
            momentum=0,
            weight_decay=0,
            centering=True,
            sample_data=False,
            random_state=self.seed,
        )
        n_epochs = N_UPDATES * self.batch_size // n
        (model,) = train(learner, self.training.astype(np.float32), [n_epochs])
        return model

    def run_chains(
        self, start: Array, known: Array, steps: list[int]
    ) -> Iterator[tuple[int, Array]]:
        """Yield each of `steps`, with the chains' pixel probabilities (p, n) at that step.

        They begin at `start` (p, n), but the pixels of `known` (p,) that are not NaN are held.
        """
        stream = FastStream(self.seed)
        held = known[:, None]
        is_free = np.isnan(held)
        probabilities = np.where(is_free, start, held)
        for step in range(max(steps) + 1):
            if step in steps:
                yield step, probabilities
            visible = np.where(is_free, stream.bernoulli(probabilities), held)
            hidden = stream.bernoulli(self.model.hidden_probabilities(visible))
            probabilities = np.where(is_free, self.model.visible_probabilities(hidden), held)

    def story(self) -> Story:
        yield from self.dream_freely()
        real = self.held_out[:, 0]
        top_half = real.copy()
        top_half[len(real) // 2 :] = np.nan
        caption = f"Half of an unseen {self.noun} is held fixed, and the model dreams the rest."
        yield from self.complete(top_half, caption, COMPLETION_STEPS, real)

    def dream_freely(self) -> Story:
        """Run the chains from noise, ask whether the first one mixes, and answer."""
        p = len(self.training)
        # Noise with more ink than the data has would lead to states unlike the data.
        noise = np.random.default_rng(self.seed).random((p, N_CHAINS)) < self.training.mean()
        strip: dict[int, Array] = {}
        for step, chains in self.run_chains(noise, np.full(p, np.nan), FREE_STEPS):
            if step in STRIP:
                strip[step] = chains[:, 0]
            picture = partial(
                self.draw_free, step=step, chains=chains, strip=dict(strip), framed=[]
            )
            if step == 0:
                caption = (
                    f"An RBM has learned from {self.training.shape[1]:,} {self.noun}s. Now ten "
                    "Gibbs chains start from noise, and no more data goes in."
                )
                yield Frame(picture, caption, LONG)
            else:
                caption = f"Gibbs step {step:,}: up to the hidden units, and down again."
                yield Frame(picture, caption)

        caption = f"A chain that mixes forgets where it was, and visits every kind of {self.noun}."
        yield Frame(picture, caption, asks=True)
        hidden = self.model.hidden_probabilities(self.training)
        mean_picture = self.model.visible_probabilities(hidden).mean(axis=1)
        verdict = judge_mixing(strip, mean_picture)
        yield Frame(partial(picture, framed=verdict.evidence), verdict.caption, LONG)

    def trial(self, setting: int) -> Story:
        """Complete what is on the pad. The first steps are skipped, so that it answers at once."""
        steps = [step for step in COMPLETION_STEPS if step >= 10]
        caption = "What is on the pad is held fixed, and the model dreams the striped part."
        return self.complete(self.pad.known_pixels(), caption, steps)

    def complete(
        self, known: Array, caption: str, steps: list[int], real: Array | None = None
    ) -> Story:
        """Show the chains filling in the NaN of `known` (p,), beside the `real` image if any."""
        start = np.tile(self.faint_mean[:, None], N_CHAINS)
        question = f"What is the rest of this {self.noun}?"
        for step, chains in self.run_chains(start, known, steps):
            picture = partial(self.draw_completion, known=known, chains=chains, real=real)
            seconds = SLOW if step in (0, steps[-1]) else QUICK
            yield Frame(picture, caption, seconds, setting=0, question=question)

    def sampler_data(self) -> dict[str, object]:
        return {
            "weights": self.model.weights,
            "visibleBias": self.model.visible_bias,
            "hiddenBias": self.model.hidden_bias,
            "start": self.faint_mean,
            "nChains": N_CHAINS,
            "nSteps": COMPLETION_STEPS[-1],
            "shape": self.shape,
            "brushRadius": self.pad.brush_radius,
            "rubberRadius": self.pad.rubber_radius,
            "palette": PROBABILITY_PALETTE,
            "noun": self.noun,
        }

    def draw_free(
        self,
        left: Panel,
        right: Panel,
        step: int,
        chains: Array,
        strip: dict[int, Array],
        framed: list[int],
    ) -> None:
        """Draw the ten chains now, and the first chain's film strip so far."""
        left.heading(240, 16, f"Ten chains at step {step:,}")
        self.draw_chains(left, chains, first_cell=0)
        right.heading(240, 16, "Chain 1, step by step")
        for cell, kept_step in enumerate(STRIP):
            if kept_step in framed:
                right.box(self.cell_box(cell), outline=AMBER, width=10)
            self.draw_cell(right, cell, f"{kept_step:,}", strip.get(kept_step))

    def draw_completion(
        self, left: Panel, right: Panel, known: Array, chains: Array, real: Array | None
    ) -> None:
        """Draw what is held fixed, and the ten chains after their average and the real image."""
        self.pad.draw(left, known)
        right.heading(240, 16, "The model's answers")
        self.draw_cell(right, 0, "average", chains.mean(axis=1))
        if real is not None:
            self.draw_cell(right, 1, "real", real)
        self.draw_chains(right, chains, first_cell=2)

    def draw_chains(self, panel: Panel, chains: Array, first_cell: int) -> None:
        for number, pixels in enumerate(chains.T):
            self.draw_cell(panel, first_cell + number, f"chain {number + 1}", pixels)

    def cell_box(self, cell: int) -> Box:
        """Return the place of an image in a grid that is four across and three down."""
        row, column = divmod(cell, 4)
        return fit_image(self.shape, Box(12 + 120 * column, 37 + 129 * row, 96, 96))

    def draw_cell(self, panel: Panel, cell: int, label: str, pixels: Array | None) -> None:
        """Draw an image (p,) over its label. None leaves its place empty."""
        box = self.cell_box(cell)
        panel.box(box, outline=PALE)
        panel.text(box.left + box.width / 2, box.top + box.height + 17, label, colour=GREY)
        if pixels is not None:
            panel.image(box, pixels.reshape(self.shape), id=label.replace(" ", ""))
