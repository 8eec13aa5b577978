"""How long `n_iter="auto"` trains, and at what rate.

Training goes a *distance*, the sum of its rates. A trial on most of the cases, at a rising rate,
finds the distance at which the other cases score best. The real run then goes that far.
"""

import math
from itertools import chain, count

import numpy as np

from rbm_course.estimator.fitting import Run, State
from rbm_course.estimator.inputs import Cases
from rbm_course.estimator.settings import Plan
from rbm_course.model.machine import Model
from rbm_course.streams import FastStream

_PASSES, _FEWEST_UPDATES, _MOST_UPDATES = 2_000, 6_000, 60_000  # if the model never overfits
_MOST_HELD_OUT = 300
_LEARNT_BY_HEART = 40  # so few binary cases are a textbook's whole set, with none to hold out


def schedule(
    model: Model, state: State, cases: Cases, plan: Plan, stream: FastStream
) -> tuple[int, float]:
    """Return the number of passes, and the rate to start at."""
    rate, n_cases = plan.highest_rate(model), cases.X.shape[0]
    if plan.n_iter is not None:
        return plan.n_iter, rate
    n_batches = math.ceil(n_cases / plan.batch_size)
    budget = min(max(_PASSES * n_batches, _FEWEST_UPDATES), _MOST_UPDATES)
    if model.leaves_out:  # CD has little noise to wait out
        budget = _FEWEST_UPDATES
    distance = whole = budget * rate / 2
    if rate and n_cases > (10 if model.visible.name == "gaussian" else _LEARNT_BY_HEART):
        trial = Run(model, state, cases, plan, stream)
        distance = _best_distance(trial, np.linspace(0, rate, budget // 4)) or whole
    if plan.rate is None:  # a shorter way is better gone in shorter steps, which are less noisy
        rate *= math.sqrt(distance / whole)
    mean_rate = rate if plan.final_rate is None else (rate + plan.final_rate) / 2
    return math.ceil(min(distance / mean_rate, budget) / n_batches) if mean_rate else 0, rate


def _best_distance(trial: Run, rates: np.ndarray) -> float | None:
    """Return None unless the held-out cases get clearly worse while the others get better."""
    cases, shuffled = trial.cases, trial.source.generator.permutation
    order, n_held = shuffled(cases.X.shape[0]), min(cases.X.shape[0] // 5, _MOST_HELD_OUT)
    held, seen = (cases.states(rows, float) for rows in (order[:n_held], order[-n_held:]))
    batches = chain.from_iterable(trial.batches(shuffled(order[n_held:])) for _ in count())
    stops, held_scores, seen_scores = np.geomspace(100, len(rates), 20).astype(int), [], []
    for stop in stops:
        trial.train(batches, rates[trial.n_updates : stop].tolist())
        held_scores.append(trial.pseudo_likelihoods(held))
        seen_scores.append(trial.pseudo_likelihoods(seen).mean())
        best = int(np.argmax(np.mean(held_scores, axis=1)))
        loss, gain = held_scores[best] - held_scores[-1], seen_scores[-1] - seen_scores[best]
        large = 0.01 * trial.trainer.model.n_features
        overfits = loss.mean() > min(2 * loss.std() / math.sqrt(n_held), large) and gain > 0
        # Early on, a small dip is noise: the model may not have begun to learn.
        if min(loss.mean(), gain) > large and best < len(held_scores) - 2:
            break
    return float(rates[: stops[best]].sum()) if overfits else None
