"""One call of `cd1` on one digit, a stage at a time."""

from functools import partial

import numpy as np

from rbm_course import core
from rbm_course.data import load_digits
from rbm_course.demos.demo import LONG, SLOW, Demo, Frame, Story
from rbm_course.demos.panel import AMBER, GREY, PALE, PAPER, Panel
from rbm_course.plots import tile_images
from rbm_course.streams import RStream
from rbm_course.support import checks
from rbm_course.support.checks import Array

N_HIDDEN, N_IN_CHAIN = 8, 8
PLACES = [(x, y, 112 if x < 300 else 34, 112) for y in (60, 270) for x in (8, 154, 304, 396)]
PLACES += [(29, y, 422, 50) for y in (60, 204, 348)]
STAGES = [  # each one's name in `cd1`, its heading and its caption
    ("", "data", "One digit: 256 grey pixels, each between 0 and 1."),
    ("V0", "sample", "Toss a coin for each pixel, so that it is either on or off."),
    ("", "P(on)", "Up: the weights give each of 8 hidden units its probability of being on."),
    ("H0", "sample", "Toss a coin for each hidden unit."),
    ("", "P(on)", "Down: the same weights give each pixel its probability of being on."),
    ("V1", "sample", "Toss the coins again. This is the reconstruction."),
    ("", "P(on)", "Up once more, to the hidden units' probabilities."),
    ("H1", "sample", "And one more toss for each hidden unit."),
    ("", "H0 · V0ᵀ, from the data", "Each hidden unit that was on gets a copy of the data."),
    ("", "H1 · V1ᵀ, from the model", "Each gets the reconstruction, times its probability."),
    ("", "The gradient", "Subtract. Weights rise where it is dark, fall where light."),
]
QUESTION = "That makes four samples. One of them can be left out, at no cost."
ANSWER = "The last. No step starts from it, and its probabilities give the same mean, less noisily."


class _Recorder(RStream):
    """Keeps what goes into each sample and what comes out."""

    seen: tuple[Array, ...] = ()

    def bernoulli(self, probabilities: Array) -> Array:
        self.seen += probabilities, super().bernoulli(probabilities)
        return self.seen[-1]


def stages(rbm_w: Array, case: Array, seed: int) -> list[Array]:
    """Call the real `cd1` on one case (p, 1), and return the array of each of `STAGES`."""
    recorder = _Recorder(seed)
    gradient = core.cd1(rbm_w, case, rng=recorder)
    _, V0, _, H0, _, V1 = recorder.seen
    H1 = core.visible_state_to_hidden_probabilities(rbm_w, V1)
    recorder.bernoulli(H1)  # the sample that `cd1` skips
    product = core.configuration_goodness_gradient
    return [*recorder.seen, product(V0, H0), product(V1, H1), gradient]


class Cd1(Demo):
    name = "cd1"
    title = "One step of CD-1"
    question = "Which sample could we skip?"
    alt_text = "A digit goes up to 8 hidden units, down and up again; two products are subtracted."
    heights = 417, 433

    def story(self) -> Story:
        digits = load_digits()
        threes = digits.inputs[:, digits.labels == 3]
        rbm_w = core.rbm(N_HIDDEN, threes[:, :400], 0.01, 300, quiet=True, rng=self.seed)
        # The digit whose last probabilities look least like a sample.
        calls = [stages(rbm_w, case[:, None], self.seed) for case in threes.T[400:]]
        arrays = max(calls, key=lambda call: np.sum(call[6] * (1 - call[6])))
        for number, (*_, caption) in enumerate(STAGES):
            show = partial(draw, arrays=arrays[: number + 1], struck=number >= N_IN_CHAIN)
            yield Frame(partial(show, lit=[number]), caption, SLOW)
            if number == N_IN_CHAIN - 1:
                yield Frame(partial(show, lit=[1, 3, 5, 7]), QUESTION, asks=True)
                yield Frame(partial(show, lit=[6], struck=True), ANSWER, LONG)


def draw(left: Panel, right: Panel, arrays: list[Array], lit: list[int], struck: bool) -> None:
    """Draw the stages so far, and frame those that are `lit`."""
    for number, array in enumerate(arrays):
        (name, heading, _), box = STAGES[number], PLACES[number]
        (x, y, width, height), panel = box, left if number < N_IN_CHAIN else right
        name = {6: "H1", 7: ""}.get(number, name) if struck else name
        panel.text(x + width / 2, y - 48, name, "bold", size=24)
        panel.text(x + width / 2, y - 22, heading)
        panel.text(x - 17, y + height / 2, " →→→ →→→   "[number])
        panel.box(box, "none", AMBER if number in lit else PALE, width=12 if number in lit else 5)
        n_images = array.size // 256
        pixels = tile_images(array.reshape(-1, 256).T, None, n_images) if n_images else array
        panel.image(box, pixels, limit=number == len(STAGES) - 1)
        for edge in [] if n_images else range(y + 14, y + height, 14):
            panel.line([x, x + width], [edge, edge], PAPER, 1.5)
        panel.text(x + width / 2, y + height + 22, checks.size_of(array), fill=GREY)
    for xs in ([384, 442], [442, 384]) if struck else ():
        left.line(xs, [264, 388], "#b3261e", 7)
