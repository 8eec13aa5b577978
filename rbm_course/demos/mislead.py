"""Bars and stripes: the reconstruction error goes on falling while the likelihood gets worse."""

from functools import partial

import numpy as np

import rbm_course
from rbm_course.demos.demo import LONG, SLOW, Demo, Frame, Story, ever_longer_steps
from rbm_course.demos.panel import AMBER, BLUE, GREY, INK, Panel, signed
from rbm_course.model.measures import reconstruction_errors
from rbm_course.plots import tile_images

N_HIDDEN, UPDATES = 12, ever_longer_steps(20_000, 20, first=300)
_LINES = np.arange(16) >> np.arange(4)[:, None] & 1
# All 4 x 4 images of whole rows or whole columns, (16, 32): blank and full occur twice.
DATA = np.asfortranarray(np.c_[np.repeat(_LINES, 4, axis=0), np.tile(_LINES, (4, 1))], float)


class Mislead(Demo):
    name = "mislead"
    title = "Watching a model train"
    question = "When would you have stopped?"
    alt_text = "Bars and stripes, and curves of one run's reconstruction error and log-likelihood."
    heights = 425, 425

    def story(self) -> Story:
        show = partial(draw, errors=[], exact=[], n=0, best=0)
        yield Frame(show, f"CD-1 will train {N_HIDDEN} hidden units on these images.", SLOW)
        run = self.trained(DATA, UPDATES, n_components=N_HIDDEN, learning_rate=0.3, weight_decay=0)
        errors = [reconstruction_errors(model, DATA).mean() for model in run]
        exact = [rbm_course.RBM.from_weights(*model.parameters).score(DATA.T) for model in run]
        for n, update in enumerate(UPDATES):
            size = np.format_float_positional(errors[n], 2, fractional=False)
            show = partial(show, errors=errors[: n + 1])
            yield Frame(show, f"Update {update:,}. The reconstruction error is {size}.")
        yield Frame(show, "That was the whole run. Pick the model to keep.", asks=True)
        for n, update in enumerate(UPDATES):
            show = partial(show, exact=exact, n=n + 1)
            yield Frame(show, f"The same run, judged exactly: {signed(exact[n], 2)} at {update:,}.")
        best = int(np.argmax(exact))
        caption = (
            f"At update {UPDATES[best]:,}. By the end the error is "
            f"{errors[best] / errors[-1]:,.0f} times smaller, yet a typical image is "
            f"{np.exp(exact[best] - exact[-1]):,.1f} times less probable."
        )
        yield Frame(show := partial(show, best=best), caption, LONG)
        caption = "A model can copy every image back well, yet give them the wrong probabilities."
        yield Frame(show, caption, LONG)


def draw(left: Panel, right: Panel, errors: list, exact: list, n: int, best: int) -> None:
    """Draw the data, the errors so far and the first `n` log-likelihoods, and mark any `best`."""
    left.image((12, 2, 456, 130), tile_images(DATA[:, 1:31], None, 10))
    left.text(280, 158, "Reconstruction error", "bold", size=24, fill=BLUE)
    right.text(280, 16, "Exact log-likelihood", "bold", size=24)
    right.text(280, 44, "higher is better", fill=GREY)
    decades = {0: "1", -2: "0.01", -4: "0.0001", -6: "0.000001", -7: ""}
    left.chart(185, 385, UPDATES, decades, {BLUE: np.log10(errors)})
    if not exact:
        return right.text(280, 225, "?", "bold", size=90, fill=GREY)
    levels = {level: signed(level) for level in np.arange(min(exact) // 1, max(exact) + 1)}
    xs = right.chart(72, 385, UPDATES, levels, {INK: exact[:n]})
    for panel, top in [(left, 185), (right, 72)] if best else ():
        panel.line(xs[[best, best]], [top, 385], AMBER, 5)
        panel.text(xs[best] + 8, 364, "← best", "bold left", size=24)
