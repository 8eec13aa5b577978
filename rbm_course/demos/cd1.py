"""One call of `cd1` on one digit, a stage at a time."""

from functools import partial

import numpy as np

from rbm_course import core
from rbm_course.checks import Array
from rbm_course.data import load_digits
from rbm_course.demos.demo import LONG, SLOW, Demo, Frame, Story
from rbm_course.demos.panel import AMBER, GREY, INK, PALE, PAPER, Panel
from rbm_course.demos.parts import draw_scale
from rbm_course.plots import tile_images
from rbm_course.streams import RStream

N_HIDDEN, N_IN_CHAIN = 8, 8
STAGES = [  # each one's name in `cd1`, its heading and its caption
    ("", "data", "One digit: 256 grey pixels, each between 0 and 1."),
    ("V0", "sample", "Toss a coin for each pixel, so that it is either on or off."),
    ("", "P(on)", "Up: the weights give each of 8 hidden units its probability of being on."),
    ("H0", "sample", "Toss a coin for each hidden unit."),
    ("", "P(on)", "Down: the same weights give each pixel its probability of being on."),
    ("V1", "sample", "Toss the coins again. This is the reconstruction."),
    ("", "P(on)", "Up once more, to the hidden units' probabilities."),
    ("H1", "sample", "And one more toss for each hidden unit."),
    ("H0 · V0ᵀ", "from the data", "Each hidden unit that was on gets a copy of the data."),
    ("H1 · V1ᵀ", "from the model", "Each gets the reconstruction too, times its probability."),
    (
        "gradient",
        "the difference",
        "Subtract. Weights rise where it is dark, and fall where light.",
    ),
]
QUESTION = "That makes four samples. One of them can be left out, at no cost."
ANSWER = (
    "The last. No step starts from it, and its probabilities give the same mean with less noise."
)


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
    alt_text = (
        "A digit goes up to eight hidden units, down to a reconstruction and up again. Then come "
        "the products of hidden and visible states at the start and the end, and their difference."
    )
    heights = 430, 410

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
    """Draw the stages so far, with empty places for the rest, and frame those that are `lit`."""
    for number, (name, heading, _) in enumerate(STAGES):
        (row, column), colour = divmod(number, 4), INK if number < len(arrays) else GREY
        if number < N_IN_CHAIN:
            panel, x, y = left, [8, 154, 304, 396][column], 62 + 218 * row
            width, height = 112 if column < 2 else 34, 112
            name = {6: "H1", 7: ""}.get(number, name) if struck else name
            left.text(x + width / 2, y - 48, name, "bold", size=24, fill=colour)
            left.text(x + width / 2, y - 22, heading, fill=colour)
            left.text([137, 285, 367, 456][column], y + 56, "→→→↲→→→ "[number], fill=colour)
        else:
            panel, x, y, width, height = right, 8, 40 + 124 * column, 464, 56
            right.text(x, y - 24, name, "bold left", size=24, fill=colour)
            right.text(x + width, y - 24, heading, "right", fill=colour)
        panel.box((x - 3, y - 3, width + 6, height + 6), "none", PALE)
        if number in lit:
            panel.box((x - 4, y - 4, width + 8, height + 8), "none", AMBER, width=7)
        for array in arrays[number : number + 1]:
            n_images = array.size // 256
            pixels = tile_images(array.reshape(-1, 256).T, None, n_images) if n_images else array
            panel.image((x, y, width, height), pixels, limit=name == "gradient")
            for edge in [] if n_images else range(y + 14, y + height, 14):
                panel.line([x, x + width], [edge, edge], PAPER, 1.5)
            shape = " \N{MULTIPLICATION SIGN} ".join(map(str, array.shape))
            panel.text(x + width / 2, y + height + 22, shape, fill=GREY)
    if struck:
        left.line([384, 442], [274, 398], "#b3261e", 7)
        left.line([442, 384], [274, 398], "#b3261e", 7)
    if len(arrays) == len(STAGES):
        draw_scale(right, 396, "gradient", 1)
