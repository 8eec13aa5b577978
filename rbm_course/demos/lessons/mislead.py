"""Bars and stripes: the reconstruction error goes on falling while the likelihood gets worse."""

import math
from functools import partial
from itertools import product

import numpy as np

import rbm_course
from rbm_course.demos.chart import Chart, log_spaced
from rbm_course.demos.demo import Demo
from rbm_course.demos.panel import AMBER, BLUE, GREY, INK, Box, Panel, signed
from rbm_course.demos.story import LONG, Frame, Story
from rbm_course.demos.training import cd1_learner, train
from rbm_course.plots import tile_images
from rbm_course.support.checks import Array

N_HIDDEN = 12
UPDATES = log_spaced(300, 20_000, 20)  # all the data is one batch, so an epoch is one update


def bars_and_stripes() -> Array:
    """Return all 4 x 4 images of whole rows or columns, (16, 32). Blank and full occur twice."""
    patterns = list(product([0.0, 1.0], repeat=4))
    whole_rows = [np.repeat(pattern, 4) for pattern in patterns]
    whole_columns = [np.tile(pattern, 4) for pattern in patterns]
    return np.array(whole_rows + whole_columns).T


DATA = bars_and_stripes()


class Mislead(Demo):
    name = "mislead"
    title = "Watching a model train"
    question = "When would you have stopped?"
    alt_text = "Bars and stripes, and curves of one run's reconstruction error and log-likelihood."
    heights = (425, 425)

    def measure_a_run(self) -> tuple[list[float], list[float]]:
        """Return the reconstruction error and the exact log-likelihood after each of `UPDATES`."""
        learner = cd1_learner(
            N_HIDDEN, learning_rate=0.3, weight_decay=0, batch_size=32, seed=self.seed
        )
        errors = []
        log_likelihoods = []
        for model in train(learner, DATA, UPDATES):
            rbm = rbm_course.RBM.from_weights(model.weights, model.visible_bias, model.hidden_bias)
            errors.append(rbm.reconstruction_error(DATA.T))
            log_likelihoods.append(rbm.score(DATA.T))
        return errors, log_likelihoods

    def story(self) -> Story:
        picture = partial(draw, errors=[], exact=[], n_revealed=0, best=None)
        caption = (
            f"An RBM with {N_HIDDEN} hidden units will learn these 30 images by CD-1. "
            "We watch how well it copies them back."
        )
        yield Frame(picture, caption, LONG)

        errors, exact = self.measure_a_run()
        for n, update in enumerate(UPDATES):
            picture = partial(picture, errors=errors[: n + 1])
            error = np.format_float_positional(errors[n], precision=2, fractional=False)
            yield Frame(picture, f"Update {update:,}. The reconstruction error is {error}.")
        yield Frame(picture, "That was the whole run. Pick the model to keep.", asks=True)

        for n, update in enumerate(UPDATES):
            picture = partial(picture, exact=exact, n_revealed=n + 1)
            caption = f"The same run, judged exactly: {signed(exact[n], 2)} at update {update:,}."
            yield Frame(picture, caption)

        best = int(np.argmax(exact))
        picture = partial(picture, best=best)
        yield Frame(picture, verdict(errors, exact, best), LONG)
        moral = "A model can copy every image back well, yet give them the wrong probabilities."
        yield Frame(picture, moral, LONG)


def verdict(errors: list[float], exact: list[float], best: int) -> str:
    """Compare the model that has the best likelihood with the last one."""
    if best == len(exact) - 1:
        return "At the end, this time. In most runs the likelihood peaks early: try another seed."
    return (
        f"At update {UPDATES[best]:,}. By the end the error is "
        f"{errors[best] / errors[-1]:,.0f} times smaller, yet a typical image is "
        f"{math.exp(exact[best] - exact[-1]):,.1f} times less probable."
    )


def draw(
    left: Panel,
    right: Panel,
    errors: list[float],
    exact: list[float],
    n_revealed: int,
    best: int | None,
) -> None:
    """Draw the data, the errors so far and the first log-likelihoods, and mark the `best`."""
    distinct_images = DATA[:, 1:-1]
    left.image(Box(12, 2, 456, 130), tile_images(distinct_images, None, 10))
    left.heading(280, 158, "Reconstruction error", BLUE)
    powers_of_ten: dict[float, str] = {0: "1", -2: "0.01", -4: "0.0001", -6: "0.000001", -7: ""}
    error_chart = Chart(left, 185, 385, UPDATES, powers_of_ten)
    error_chart.draw_axes()
    error_chart.draw_curve([math.log10(error) for error in errors], BLUE)

    right.heading(280, 16, "Exact log-likelihood")
    right.text(280, 44, "higher is better", colour=GREY)
    if not exact:
        right.text(280, 225, "?", size=90, colour=GREY, bold=True)
        return
    levels = range(math.floor(min(exact)), math.ceil(max(exact)) + 1)
    likelihood_chart = Chart(right, 72, 385, UPDATES, {level: signed(level) for level in levels})
    likelihood_chart.draw_axes()
    likelihood_chart.draw_curve(exact[:n_revealed], INK)

    if best is not None:
        mark_best(error_chart, UPDATES[best])
        mark_best(likelihood_chart, UPDATES[best])


def mark_best(chart: Chart, update: int) -> None:
    x = chart.x(update)
    chart.panel.line([x, x], [chart.top, chart.bottom], AMBER, width=5)
    if x < 360:
        chart.panel.text(x + 8, 364, "← best", size=24, bold=True, align="left")
    else:
        chart.panel.text(x - 8, 364, "best →", size=24, bold=True, align="right")
