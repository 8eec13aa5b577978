"""How the likelihood assignment is marked. In the wrong versions, w is rbm_w and v is the data."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from rbm_course import configuration_goodness_gradient, logistic, sample_bernoulli
from rbm_course.grading import Size, Task
from rbm_course.grading.rubrics import Function
from rbm_course.grading.rubrics.inputs import RANDOM_SIZES, SMALL_SIZES, binary_visible, weights
from rbm_course.grading.rubrics.task import PARTS, Mistakes
from rbm_course.support.checks import Array

from .cd_mistakes import WRONG_LAST_STEPS, Variant, mistakes_of, sampled_for_chain_only
from .likelihood_solution import (
    all_states,
    cd_k,
    exact_gradient,
    free_energy,
    log_likelihood,
    log_partition,
)

# Inputs

# The extra sizes take two steps. See `step_count`.
CD_SIZES = sorted([*RANDOM_SIZES, Size(2, 1, 1), Size(1, 3, 1)], key=sum)

# At this size the visible unit starts off, and can turn on only while all three hidden units are
# off. That is four times as likely if the hidden units share a random number, at any step.
SHOWS_SHARING = Size(3, 1, 1)


def cd_weights(rng: Generator, size: Size) -> Array:
    rbm_w = weights(rng, size)
    return rbm_w - 5 if size == SHOWS_SHARING else rbm_w


def cd_data(rng: Generator, size: Size) -> Array:
    return np.zeros((1, 1)) if size == SHOWS_SHARING else binary_visible(rng, size)


def columns_in_order(states: Array) -> Array:
    if states.ndim != 2 or not states.size:
        return states
    return states[:, np.lexsort(states)]


# Wrong versions


def data_term(rbm_w: Array, data: Array) -> Array:
    return configuration_goodness_gradient(data, logistic(rbm_w @ data))


def model_term(rbm_w: Array) -> Array:
    blank = np.zeros((rbm_w.shape[1], 1))  # its data term is 0
    return -exact_gradient(rbm_w, blank)


def log_sum_exp(terms: Array) -> Array:
    return np.logaddexp.reduce(terms)


def goodness_of_states(rbm_w: Array) -> Array:
    """Return -F for each visible state."""
    return -free_energy(rbm_w, all_states(rbm_w.shape[1]))


def shifted(terms: Array) -> Array:
    return terms - terms.max()


STATE_MISTAKES: Mistakes = {
    "missing-states": [lambda n: all_states(n)[:, 1:], lambda n: all_states(n)[:, :-1]],
    "reshape-not-transpose": [lambda n: all_states(n).T.reshape(n, -1)],
    "not-zeros-and-ones": [lambda n: 2 * all_states(n) - 1],
}
ENERGY_MISTAKES: Mistakes = {
    "not-each-case": [
        lambda w, v: free_energy(w, v).mean(),
        lambda w, v: free_energy(w, v).sum(),
    ],
    "no-logarithm": [
        lambda w, v: np.exp(-free_energy(w, v)),
        lambda w, v: -np.exp(-free_energy(w, v)),
        lambda w, v: -np.sum(1 + np.exp(w @ v), axis=0),
    ],
    "sum-inside-logarithm": [
        lambda w, v: -np.log(np.sum(1 + np.exp(w @ v), axis=0)),
        lambda w, v: -np.logaddexp(0, np.sum(w @ v, axis=0)),
        lambda w, v: -np.logaddexp(0, log_sum_exp(w @ v)),
        lambda w, v: -log_sum_exp(w @ v),
    ],
}
PARTITION_MISTAKES: Mistakes = {
    "shift-not-undone": [lambda w: log_sum_exp(shifted(goodness_of_states(w)))],
    "no-logarithm": [lambda w: np.exp(log_partition(w))],
    "sum-of-logarithms": [lambda w: goodness_of_states(w).sum()],
    "mean-not-sum": [lambda w: log_partition(w) - w.shape[1] * np.log(2)],
}
LIKELIHOOD_MISTAKES: Mistakes = {
    "not-normalised": [
        lambda w, v: -free_energy(w, v),
        lambda w, v: -free_energy(w, v) / log_partition(w),
        lambda w, v: -free_energy(w, v) - np.log(log_partition(w)),
        lambda w, v: -free_energy(w, v) - np.exp(log_partition(w)),
        lambda w, v: -free_energy(w, v) - log_sum_exp(-free_energy(w, v)),
    ],
    "wrong-sign": [lambda w, v: log_partition(w) - free_energy(w, v)],
    "not-each-case": [
        lambda w, v: log_likelihood(w, v).mean(),
        lambda w, v: log_likelihood(w, v).sum(),
    ],
    "no-logarithm": [lambda w, v: np.exp(log_likelihood(w, v))],
}


def weighted_by(weighting: Function) -> Function:
    """Return `exact_gradient`, with `weighting(rbm_w, states)` in place of each P(v)."""

    def gradient(rbm_w: Array, data: Array) -> Array:
        states = all_states(rbm_w.shape[1])
        weighted = logistic(rbm_w @ states) * weighting(rbm_w, states)
        return data_term(rbm_w, data) - weighted @ states.T

    return gradient


GRADIENT_MISTAKES: Mistakes = {
    "sum-not-mean": [lambda w, v: data_term(w, v) * v.shape[1] - model_term(w)],
    "not-normalised": [weighted_by(lambda w, states: np.exp(-free_energy(w, states)))],
    "states-not-weighted": [
        weighted_by(lambda w, states: 1 / states.shape[1]),
        weighted_by(lambda w, states: 1),
        weighted_by(log_likelihood),
    ],
    "wrong-count": [
        lambda w, v: data_term(w, v) - model_term(w) / 2 ** len(v),
        lambda w, v: data_term(w, v) - model_term(w) / v.shape[1],
    ],
    "no-negative-phase": [data_term],
}

# The sheet also allows probabilities in the positive phase, as many textbooks have them.
textbook_cd = Variant(hidden=sampled_for_chain_only)


def with_steps(cd: Function, count: Function) -> Function:
    """Return CD that takes `count(k)` steps when it is asked for k."""
    return lambda w, v, k: cd(w, v, count(k))


def hidden_overwritten(rbm_w: Array, data: Array, k: int) -> Array:
    hidden = sample_bernoulli(logistic(rbm_w @ data))
    for _ in range(k):
        visible = sample_bernoulli(logistic(rbm_w.T @ hidden))
        hidden = sample_bernoulli(logistic(rbm_w @ visible))
    return configuration_goodness_gradient(data, hidden) - data_term(rbm_w, visible)


def cd_k_mistakes() -> Mistakes:
    """Return the mistakes of CD-1, made in either of the two right versions, and wrong counts."""
    mistakes: dict[str, list[Function]] = {}
    for names, variants in mistakes_of(Variant()).items():
        if "input-not-sampled" not in names:  # sampling binary data changes nothing
            other_names = " ".join(names.replace("positive-probabilities", "").split())
            if other_names:
                mistakes.setdefault(other_names, []).extend(variants)
    for name, last_steps in WRONG_LAST_STEPS.items():
        mistakes[name] += [replace(textbook_cd, last_step=last_step) for last_step in last_steps]

    counts = [lambda k: 1, lambda k: k + 1, lambda k: k - 1]
    versions: list[Function] = [cd_k, textbook_cd]
    mistakes["wrong-step-count"] = [with_steps(cd, count) for cd in versions for count in counts]
    mistakes["start-overwritten"] = [hidden_overwritten]
    return mistakes


GIVEN = [*PARTS, "free_energy", "log_partition", "log_likelihood"]
TASKS = [
    Task(
        all_states,
        marks=1,
        inputs={"n_units": lambda rng, size: size.visible},
        mistakes=STATE_MISTAKES,
        sizes=SMALL_SIZES,
        tidy=columns_in_order,
    ),
    Task(
        free_energy,
        marks=2,
        given=PARTS,
        mistakes=ENERGY_MISTAKES,
        sizes=SMALL_SIZES,
        tidy=np.squeeze,
        must_not_overflow=True,
    ),
    Task(
        log_partition,
        marks=2,
        given=[*PARTS, "free_energy"],
        mistakes=PARTITION_MISTAKES,
        sizes=SMALL_SIZES,
        tidy=np.squeeze,
        must_not_overflow=True,
    ),
    Task(
        log_likelihood,
        marks=1,
        given=[*PARTS, "free_energy", "log_partition"],
        mistakes=LIKELIHOOD_MISTAKES,
        sizes=SMALL_SIZES,
        tidy=np.squeeze,
        must_not_overflow=True,
    ),
    Task(exact_gradient, marks=2, given=GIVEN, mistakes=GRADIENT_MISTAKES, sizes=SMALL_SIZES),
    Task(
        cd_k,
        marks=2,
        inputs={"rbm_w": cd_weights, "data": cd_data},
        given=GIVEN,
        mistakes=cd_k_mistakes(),
        also_right=[textbook_cd],
        sizes=CD_SIZES,
        simpler_inputs={"later-steps": lambda w, v, k: (w, v, 1)},
    ),
]
