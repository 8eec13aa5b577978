"""The R post's training run: 30 filters emerge from noise, at a rate that the visitor picks."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from rbm_course import core
from rbm_course.demos.demo import QUICK, SLOW, Control, Frame, ImageDemo, Story, ever_longer_steps
from rbm_course.demos.panel import AMBER, BLUE, Panel, fitted, signed
from rbm_course.model.machine import Model
from rbm_course.model.measures import reconstruction_errors
from rbm_course.plots import tile_images
from rbm_course.support.checks import Array

N_HIDDEN, N_UPDATES, WEIGHT_LIMIT = 30, 1000, 2
RATES, USUAL, TENFOLD = [0.0009, 0.003, 0.009, 0.03, 0.09, 0.3, 0.9, 3], 4, 6
SLIDER = Control("slider", "Learning rate", 1, (10, 336, 460, 62), [*map(str, RATES)])
_MOST_PIXELS_A_RUN = 20_000  # large images get fewer frames, which keeps their page under 5 MB


class Learn(ImageDemo):
    name = "learn"
    title = "Filters emerge from noise"
    question = "What if the rate were ten times higher?"
    hint = "Pick a rate"
    alt_text = "The weights of 30 hidden units as small images, and a curve of the held-out error."
    heights, control, n_settings = (435, 400), SLIDER, len(RATES)
    usual: Sequence[float] = ()  # the errors of a whole run at the usual rate

    def story(self) -> Story:
        for frame in self.trial(USUAL):
            yield frame
        caption = f"Next we start again from the same noise, at rate {RATES[TENFOLD]}."
        yield frame._replace(caption=caption, asks=True)
        yield from self.trial(TENFOLD)

    def trial(self, setting: int) -> Story:
        """Train from the same start at this rate, and compare the run with the usual one."""
        p, rate = len(self.training), RATES[setting]
        self.updates = [0, *ever_longer_steps(N_UPDATES, min(25, _MOST_PIXELS_A_RUN // p))]
        train = partial(core.rbm, N_HIDDEN, self.training, rate, quiet=True, rng=self.seed)
        kept, errors = {0: train(0, self.batch_size)}, []

        def keep(update: int, rbm_w: Array) -> None:
            if update in self.updates:
                kept[update] = rbm_w

        for update in self.updates:
            if update not in kept:
                train(N_UPDATES, self.batch_size, callback=keep)
                if setting != USUAL and not self.usual:
                    list(self.trial(USUAL))
            model = Model(kept[update], np.zeros(p), np.zeros(N_HIDDEN))
            errors.append(reconstruction_errors(model, self.held_out).mean())
            caption = f"Update {update:,} at rate {rate}. The held-out error is {errors[-1]:.3f}."
            if update == 0:
                caption = f"Each tile is one hidden unit's weights: very faint noise. Rate {rate}."
            elif update == N_UPDATES and setting == USUAL:
                self.usual = errors
            elif update == N_UPDATES:
                caption = self.verdict(model, setting, errors[-1], self.usual[-1])
            show = partial(self.draw, rbm_w=kept[update], setting=setting, errors=errors[:])
            yield Frame(show, caption, SLOW if update in (0, N_UPDATES) else QUICK, setting)

    def verdict(self, model: Model, setting: int, error: float, usual: float) -> str:
        """Compare the ends of two runs, and give the reason that the weights show."""
        figures = f"the error ends at {error:.3f}, against {usual:.3f}."
        n_stuck = np.sum(abs(model.hidden_probabilities(self.training).mean(axis=1) - 0.5) > 0.48)
        stuck = f" {n_stuck} of {N_HIDDEN} units are stuck on or off." if n_stuck > 1 else ""
        if abs(error - usual) <= 0.1 * usual + 0.001:
            return f"Much the same: {figures}{stuck or ' A range of rates does about as well.'}"
        if error < usual:
            return f"Better: {figures} Steps of this size suit this data more."
        if setting < USUAL:
            return f"Worse: {figures} The steps are too small to get there in time."
        return f"Worse: {figures} Such large steps overshoot.{stuck}"

    def draw(self, left: Panel, right: Panel, rbm_w: Array, setting: int, errors: list) -> None:
        """Draw the filters, and the errors so far over those at the usual rate."""
        mosaic = tile_images(rbm_w.T, self.shape, 1 if self.shape[0] == 1 else 6)
        left.image(fitted(mosaic.shape, 0, 0, 480, 399), mosaic, WEIGHT_LIMIT)
        left.image((200, 410, 190, 20), [np.linspace(-1, 1, 21)], limit=1)
        left.text(190, 420, f"weight {signed(-WEIGHT_LIMIT)}", "right")
        left.text(400, 420, signed(WEIGHT_LIMIT), "left")

        right.text(240, 14, "Held-out reconstruction error", "bold", size=24)
        runs = {BLUE: errors} if setting == USUAL else {BLUE: self.usual, AMBER: errors}
        for colour, x, shown in zip(runs, [96, 274], [USUAL, setting], strict=False):
            right.line([x, x + 28], [46, 46], colour, 6)
            right.text(x + 40, 46, f"rate {RATES[shown]}", "left")
        levels = np.arange(5) * np.ceil(25 * max([*errors, *self.usual])) / 100
        right.chart(76, 260, self.updates, {level: f"{level:.2f}" for level in levels}, runs)
        SLIDER.draw_slider(right, setting)
