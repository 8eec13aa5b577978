"""How long `fit` trains, and at what learning rates.

How far training goes is measured by its *distance*: the sum of the rates of all its updates. For
`n_iter="auto"`, a trial on most of the cases finds the distance at which the other cases score
best. The real run then goes that far.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rbm_course.estimator.batches import MiniBatches
from rbm_course.estimator.history import pseudo_likelihoods
from rbm_course.estimator.preparing import new_trainer
from rbm_course.estimator.settings import Settings
from rbm_course.model.cases import Cases
from rbm_course.model.machine import Model
from rbm_course.model.training import Checkpoint
from rbm_course.streams import FastStream
from rbm_course.support.checks import Array

# The length of training if the model never overfits.
_PASSES = 2_000
_FEWEST_UPDATES = 6_000
_MOST_UPDATES = 60_000

_MOST_HELD_OUT = 300
_LEARNT_BY_HEART = 40  # so few discrete cases are a textbook's whole set, with none to hold out
_TOO_FEW_TO_HOLD_OUT = 10


class Schedule(NamedTuple):
    """The number of passes over the data, and the learning rate of the first update."""

    n_passes: int
    first_rate: float

    def learning_rates(self, n_cases: int, settings: Settings) -> Iterator[float]:
        """Yield the rate of each update. It falls in a straight line to the final rate."""
        n_updates = self.n_passes * math.ceil(n_cases / settings.batch_size)
        final_rate = _final_rate(self.first_rate, settings)
        for update in range(n_updates):
            remaining = 1 - update / n_updates
            if settings.learning_rate is None and remaining < 1 / 4:
                # The balance between modes follows the last few steps, unless they are very short.
                remaining *= math.exp(32 * (remaining - 1 / 4))
            yield final_rate + (self.first_rate - final_rate) * remaining


def highest_rate(model: Model, settings: Settings) -> float:
    """Return the rate that was given, or the highest at which this kind of model trains well."""
    if settings.learning_rate is not None:
        return settings.learning_rate
    rate = model.visible_units.highest_learning_rate(model.n_hidden)
    if model.omits_unknown:  # few of a batch's cases move any one weight
        rate *= 3
    return rate * (1 - settings.optimiser.momentum)


def constant_rate(model: Model, settings: Settings) -> float:
    """Return the rate for `partial_fit`. It never falls, so "auto" starts lower."""
    if settings.learning_rate is not None:
        return settings.learning_rate
    return highest_rate(model, settings) / 4


def choose_schedule(
    start: Checkpoint, cases: Cases, settings: Settings, stream: FastStream
) -> Schedule:
    """Return the schedule that the settings give, working out whatever is "auto"."""
    model = start.model
    rate = highest_rate(model, settings)
    if settings.n_iter is not None:
        return Schedule(settings.n_iter, rate)

    n_batches = math.ceil(cases.table.n_cases / settings.batch_size)
    most_updates = min(max(_PASSES * n_batches, _FEWEST_UPDATES), _MOST_UPDATES)
    if model.omits_unknown:  # CD has little noise to average out
        most_updates = _FEWEST_UPDATES
    longest_distance = most_updates * rate / 2

    distance = longest_distance
    is_discrete = math.isfinite(model.visible_units.n_values)
    if rate and cases.table.n_cases > (_LEARNT_BY_HEART if is_discrete else _TOO_FEW_TO_HOLD_OUT):
        trial_rates = np.linspace(0, rate, most_updates // 4)
        distance = _best_distance(start, cases, settings, trial_rates, stream) or longest_distance
    if settings.learning_rate is None:  # a shorter distance is better gone in less noisy steps
        rate *= math.sqrt(distance / longest_distance)

    mean_rate = (rate + _final_rate(rate, settings)) / 2
    n_updates = min(distance / mean_rate, most_updates) if mean_rate else 0
    return Schedule(math.ceil(n_updates / n_batches), rate)


def _final_rate(first_rate: float, settings: Settings) -> float:
    return first_rate if settings.final_learning_rate is None else settings.final_learning_rate


def _best_distance(
    start: Checkpoint, cases: Cases, settings: Settings, rates: Array, stream: FastStream
) -> float | None:
    """Run the trial. Return None unless the held-out cases get worse while the others improve."""
    trainer = new_trainer(start, cases, settings, stream)
    batches = MiniBatches(cases, settings.batch_size, trainer.dtype, settings.backend)
    order = stream.generator.permutation(cases.table.n_cases)
    n_held_out = min(len(order) // 5, _MOST_HELD_OUT)
    held_out = cases.states(order[:n_held_out], float)
    seen = cases.states(order[-n_held_out:], float)

    def endless_batches() -> Iterator[Array]:
        while True:
            yield from batches.one_pass(stream.generator.permutation(order[n_held_out:]))

    trial_batches = endless_batches()
    large_change = 0.01 * cases.table.n_features
    stops = np.geomspace(100, len(rates), 20).astype(int)
    held_out_scores = []
    seen_scores = []
    for stop in stops:
        trainer.train(trial_batches, rates[trainer.n_updates : stop].tolist())
        model = trainer.numpy_model()
        held_out_scores.append(pseudo_likelihoods(model, held_out))
        seen_scores.append(pseudo_likelihoods(model, seen).mean())

        best = int(np.argmax(np.mean(held_out_scores, axis=1)))
        losses = held_out_scores[best] - held_out_scores[-1]
        gain = seen_scores[-1] - seen_scores[best]
        noise = 2 * losses.std() / math.sqrt(n_held_out)
        overfits = losses.mean() > min(noise, large_change) and gain > 0
        # Early on, a small dip is noise: the model may not have begun to learn.
        if min(losses.mean(), gain) > large_change and best < len(held_out_scores) - 2:
            break
    return float(rates[: stops[best]].sum()) if overfits else None
