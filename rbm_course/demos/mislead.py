"""Bars and stripes: the reconstruction error goes on falling while the likelihood gets worse."""

from functools import partial
from typing import Any

import numpy as np

from rbm_course.demos.demo import LONG, SLOW, Demo, Frame, Story, ever_longer_steps
from rbm_course.demos.panel import AMBER, BLUE, CREAM, GREY, INK, Panel, signed
from rbm_course.demos.parts import Chart
from rbm_course.demos.trainer import reconstruction_error, trained
from rbm_course.model.likelihood import log_likelihood
from rbm_course.plots import tile_images

N_HIDDEN, RATE, UPDATES = 12, 0.3, ever_longer_steps(20_000, 20, first=300)
_LINES = np.arange(16) >> np.arange(4)[:, None] & 1
# All 4 x 4 images of whole rows or whole columns, (16, 32): blank and full occur twice.
DATA = np.asfortranarray(np.c_[np.repeat(_LINES, 4, axis=0), np.tile(_LINES, (4, 1))], float)


class Mislead(Demo):
    name = "mislead"
    title = "Watching a model train"
    question = "When would you have stopped?"
    alt_text = (
        "Images of bars and stripes, and two curves from one training run on them: the "
        "reconstruction error and, later, the exact log-likelihood."
    )
    heights = 425, 425

    def story(self) -> Story:
        errors, exact = list[float](), list[float]()
        show = partial(draw, errors=[], exact=[], n=0, best=0)
        yield Frame(show, f"CD-1 will train {N_HIDDEN} hidden units on these images.", SLOW)
        models = trained(N_HIDDEN, DATA, RATE, UPDATES, self.seed)
        for update, model in zip(UPDATES, models, strict=True):
            biases: Any = {"visible_bias": model.visible_bias, "hidden_bias": model.hidden_bias}
            exact.append(log_likelihood(model.weights, DATA, **biases).mean())
            errors.append(reconstruction_error(model, DATA))
            size = np.format_float_positional(errors[-1], 2, fractional=False)
            show = partial(show, errors=errors[:])
            yield Frame(show, f"Update {update:,}. The reconstruction error is {size}.")
        yield Frame(show, "That was the whole run. Pick the model to keep.", asks=True)
        for n, (update, value) in enumerate(zip(UPDATES, exact, strict=True), 1):
            show = partial(show, exact=exact, n=n)
            yield Frame(show, f"The same run, judged exactly: {signed(value, 2)} at {update:,}.")
        best = int(np.argmax(exact))
        caption = (
            f"At update {UPDATES[best]:,}. By the end the error is "
            f"{errors[best] / errors[-1]:,.0f} times smaller, yet a typical image is "
            f"{np.exp(exact[best] - exact[-1]):,.1f} times less probable."
        )
        yield Frame(show := partial(show, best=UPDATES[best]), caption, LONG)
        caption = "A model can copy every image back well, yet give them the wrong probabilities."
        yield Frame(show, caption, LONG)


def draw(left: Panel, right: Panel, errors: list, exact: list, n: int, best: int) -> None:
    """Draw the data, the errors so far and the first `n` log-likelihoods, and any `best` update."""
    left.image((12, 2, 456, 130), tile_images(DATA[:, 1:31], None, 10))
    left.text(280, 158, "Reconstruction error", "bold", size=24, fill=BLUE)
    right.text(280, 16, "Exact log-likelihood", "bold", size=24)
    right.text(280, 44, "higher is better", fill=GREY)
    low, high = min(exact, default=0) - 0.2, max(exact, default=0) + 0.4
    charts = Chart(left, 180, 385, UPDATES, -6.5, -1), Chart(right, 66, 385, UPDATES, low, high)
    for chart in charts if best else ():
        x = chart.x(best)
        chart.panel.box((x, chart.top, 445 - x, 385 - chart.top), CREAM)
        chart.panel.line([x, x], [chart.top, 385], AMBER, 5)
        chart.panel.text(x + 8, 348, "← best", "bold left", size=24)
    charts[0].grid({-2: "0.01", -4: "0.0001", -6: "0.000001"}, [300, 2000, 10_000])
    levels = np.arange(np.ceil(low), high if n else low)
    charts[1].grid({level: signed(level) for level in levels}, [300, 2000, 10_000])
    if errors:
        charts[0].curve(np.log10(errors))
    if n:
        charts[1].curve(exact[:n], INK)
    else:
        right.text(280, 225, "?", "bold", size=90, fill=GREY)
