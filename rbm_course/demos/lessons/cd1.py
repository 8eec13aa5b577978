"""One call of `cd1` on one digit, a stage at a time."""

from functools import partial
from typing import NamedTuple

import numpy as np

from rbm_course import core
from rbm_course.data import load_digits
from rbm_course.demos.demo import Demo
from rbm_course.demos.panel import AMBER, CREAM, GREY, PALE, PAPER, RED, Box, Panel
from rbm_course.demos.story import LONG, SLOW, Frame, Story
from rbm_course.plots import tile_images
from rbm_course.streams import RStream
from rbm_course.support import checks
from rbm_course.support.checks import Array

N_HIDDEN = 8
N_PIXELS = 256
N_TRAINING_CASES = 400


class Stage(NamedTuple):
    """One array that CD-1 computes, and how it is shown."""

    name: str  # in `cd1`
    heading: str
    box: Box
    caption: str
    formula: str = ""


CHAIN = [
    Stage(
        "",
        "data",
        Box(8, 60, 112, 112),
        "An RBM with 8 hidden units is learning handwritten threes. "
        "We follow one step, on one digit of 256 grey pixels.",
    ),
    Stage(
        "V0",
        "sample",
        Box(154, 60, 112, 112),
        "Toss a coin for each pixel, so that it is either on or off.",
        "V0 = sample(data)",
    ),
    Stage(
        "",
        "P(on)",
        Box(304, 60, 34, 112),
        "Up: the weights give each of 8 hidden units its probability of being on.",
        "P(on) = logistic(W · V0)",
    ),
    Stage(
        "H0",
        "sample",
        Box(396, 60, 34, 112),
        "Toss a coin for each hidden unit.",
        "H0 = sample(P(on))",
    ),
    Stage(
        "",
        "P(on)",
        Box(8, 304, 112, 112),
        "Down from H0: the same weights give each pixel its probability of being on.",
        "P(on) = logistic(Wᵀ · H0)",
    ),
    Stage(
        "V1",
        "sample",
        Box(154, 304, 112, 112),
        "Toss the coins again. This is the reconstruction.",
        "V1 = sample(P(on))",
    ),
    Stage(
        "",
        "P(on)",
        Box(304, 304, 34, 112),
        "Up once more, to the hidden units' probabilities.",
        "P(on) = logistic(W · V1)",
    ),
    Stage(
        "H1",
        "sample",
        Box(396, 304, 34, 112),
        "And one more toss for each hidden unit.",
        "H1 = sample(P(on))",
    ),
]
PRODUCTS = [
    Stage(
        "",
        "H0 · V0ᵀ, from the data",
        Box(29, 44, 422, 50),
        "Each hidden unit that was on gets a copy of the data.",
    ),
    Stage(
        "",
        "H1 · V1ᵀ, from the model",
        Box(29, 180, 422, 50),
        "Each hidden unit gets the reconstruction, times its probability.",
    ),
    Stage(
        "",
        "The gradient",
        Box(29, 316, 422, 50),
        "Subtract. The weights will rise where it is dark, and fall where it is light.",
    ),
]
STAGES = CHAIN + PRODUCTS
# Indices into STAGES.
SAMPLES = [number for number, stage in enumerate(CHAIN) if stage.heading == "sample"]
RECONSTRUCTION_PROBABILITIES = 4
LAST_PROBABILITIES = 6
LAST_SAMPLE = 7
GRADIENT = 10

QUESTION = "That makes four samples. One of them can be left out, at no cost."
ANSWER = (
    "The last. No step starts from it, and its probabilities give the same mean with less noise."
)


class _Recorder(RStream):
    """R's random numbers, with a record of the probabilities and the result of each sample."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.record: list[Array] = []

    def bernoulli(self, probabilities: Array) -> Array:
        sample = super().bernoulli(probabilities)
        self.record += [probabilities, sample]
        return sample


def stages(rbm_w: Array, case: Array, seed: int) -> list[Array]:
    """Call the real `cd1` on one case (p, 1), and return the array of each of `STAGES`."""
    recorder = _Recorder(seed)
    gradient = core.cd1(rbm_w, case, rng=recorder)
    _, V0, _, H0, _, V1 = recorder.record
    H1 = core.visible_state_to_hidden_probabilities(rbm_w, V1)
    recorder.bernoulli(H1)  # the sample that `cd1` skips
    positive = core.configuration_goodness_gradient(V0, H0)
    negative = core.configuration_goodness_gradient(V1, H1)
    return [*recorder.record, positive, negative, gradient]


def last_sample_variance(arrays: list[Array]) -> float:
    probabilities = arrays[LAST_PROBABILITIES]
    return float(np.sum(probabilities * (1 - probabilities)))


class Cd1(Demo):
    name = "cd1"
    title = "One step of CD-1"
    question = "Which sample could we skip?"
    alt_text = "A digit goes up to 8 hidden units, down and up again; two products are subtracted."
    heights = (450, 400)

    def story(self) -> Story:
        digits = load_digits()
        threes = digits.inputs[:, digits.labels == 3]
        training, others = np.hsplit(threes, [N_TRAINING_CASES])
        rbm_w = core.rbm(N_HIDDEN, training, 0.01, 300, quiet=True, rng=self.seed)
        # Show the digit whose last probabilities are easiest to tell from their sample.
        candidates = [stages(rbm_w, case[:, None], self.seed) for case in others.T]
        arrays = max(candidates, key=last_sample_variance)

        for number, stage in enumerate(CHAIN):
            picture = partial(draw, rbm_w=rbm_w, arrays=arrays[: number + 1], struck=False)
            seconds = LONG if number == 0 else SLOW
            yield Frame(partial(picture, lit=[number]), stage.caption, seconds)

        yield Frame(partial(picture, lit=SAMPLES), QUESTION, asks=True)
        picture = partial(picture, struck=True)
        yield Frame(partial(picture, lit=[LAST_PROBABILITIES]), ANSWER, LONG)

        for number, stage in enumerate(PRODUCTS, start=len(CHAIN)):
            picture = partial(picture, arrays=arrays[: number + 1], lit=[number])
            yield Frame(picture, stage.caption, SLOW, question="How do the weights change?")


def draw(
    left: Panel, right: Panel, rbm_w: Array, arrays: list[Array], lit: list[int], struck: bool
) -> None:
    """Draw the stages so far, with those in `lit` highlighted and the last sample `struck` out."""
    for number, array in enumerate(arrays):
        stage = STAGES[number]
        if struck and number == LAST_PROBABILITIES:
            stage = stage._replace(name="H1")
        elif struck and number == LAST_SAMPLE:
            stage = stage._replace(name="")
        panel = left if number < len(CHAIN) else right
        draw_stage(panel, stage, array, is_lit=number in lit, is_signed=number == GRADIENT)
    for stage in CHAIN[len(arrays) :]:
        left.box(stage.box, outline=PALE)
    draw_arrows(left, len(arrays))
    if struck:
        left.line([384, 442], [298, 422], RED, width=7)
        left.line([442, 384], [298, 422], RED, width=7)
    if len(arrays) <= len(CHAIN):
        draw_recipe(right, rbm_w, len(arrays), lit, struck)


def draw_stage(panel: Panel, stage: Stage, array: Array, is_lit: bool, is_signed: bool) -> None:
    left, top, width, height = stage.box
    middle = left + width / 2
    if stage.name:
        panel.heading(middle, top - 48, stage.name)
    panel.text(middle, top - 22, stage.heading)
    panel.text(middle, top + height + 22, checks.size_of(array), colour=GREY)
    if is_lit:
        panel.box(stage.box, outline=AMBER, width=12)
    else:
        panel.box(stage.box, outline=PALE, width=5)

    if array.size == N_HIDDEN:
        panel.image(stage.box, array)
        for unit in range(1, N_HIDDEN):
            y = top + unit * height / N_HIDDEN
            panel.line([left, left + width], [y, y], PAPER, width=1.5)
    elif is_signed:
        panel.weights_image(stage.box, row_of_images(array), limit=1)
    else:
        panel.image(stage.box, row_of_images(array))


def row_of_images(array: Array) -> Array:
    """Lay out one visible state (p, 1), or the rows of a matrix (h, p), side by side."""
    images = array.reshape(-1, N_PIXELS)
    return tile_images(images.T, None, len(images))


def draw_arrows(panel: Panel, n_stages: int) -> None:
    """Draw an arrow into each stage so far, from the one before it."""
    for number in range(1, min(n_stages, len(CHAIN))):
        box = CHAIN[number].box
        if number == RECONSTRUCTION_PROBABILITIES:  # from H0, at the end of the row above
            panel.line([413, 413, 64, 64], [210, 228, 228, 264], width=3)
            panel.line([56, 64, 72], [255, 264, 255], width=3)
        else:
            panel.text(box.left - 17, box.top + box.height / 2, "→")


def draw_recipe(panel: Panel, rbm_w: Array, n_stages: int, lit: list[int], struck: bool) -> None:
    """Draw the weights over the chain's formulas. Those still to come are grey."""
    panel.text(240, 22, "W, the weights")
    panel.weights_image(Box(29, 44, 422, 50), row_of_images(rbm_w), limit=np.abs(rbm_w).max())
    for number in range(1, len(CHAIN)):
        y = 88 + 41 * number
        formula = CHAIN[number].formula
        if struck and number == LAST_PROBABILITIES:
            formula = formula.replace("P(on)", "H1")
        if number in lit:
            panel.box(Box(29, y - 17, 422, 34), CREAM, AMBER)
        if number < n_stages:
            panel.text(60, y, formula, size=24, align="left")
        else:
            panel.text(60, y, formula, size=24, colour=GREY, align="left")
        if struck and number == LAST_SAMPLE:
            panel.line([52, 320], [y, y], RED, width=4)
