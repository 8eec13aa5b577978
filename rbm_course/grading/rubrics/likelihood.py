"""The likelihood assignment."""

from functools import partial

import numpy as np

from rbm_course.grading.rubrics.cd1 import PARTS, contrast_mistakes
from rbm_course.grading.rubrics.plain_rbm import contrast, counted_unsampled, logistic, sampled
from rbm_course.grading.rubrics.task import RANDOM_SIZES, SMALL_SIZES, Array, Mistakes, Size, Task


def all_states(n_units: int) -> Array:
    return (np.arange(2**n_units) >> np.arange(n_units)[:, None] & 1).astype(float)


def free_energy(rbm_w: Array, visible_state: Array) -> Array:
    return -np.logaddexp(0, rbm_w @ visible_state).sum(axis=0)


def log_partition(rbm_w: Array) -> float:
    return np.logaddexp.reduce(-free_energy(rbm_w, all_states(rbm_w.shape[1])))


def log_likelihood(rbm_w: Array, data: Array) -> Array:
    return -free_energy(rbm_w, data) - log_partition(rbm_w)


def data_term(rbm_w: Array, data: Array) -> Array:
    return logistic(rbm_w @ data) @ data.T / data.shape[1]


def model_term(rbm_w: Array) -> Array:
    states = all_states(rbm_w.shape[1])
    return (logistic(rbm_w @ states) * np.exp(log_likelihood(rbm_w, states))) @ states.T


def exact_gradient(rbm_w: Array, data: Array) -> Array:
    return data_term(rbm_w, data) - model_term(rbm_w)


def cd_k(rbm_w: Array, data: Array, k: int) -> Array:
    return contrast(rbm_w, data, k)


def columns_in_order(states: Array) -> Array:
    return states[:, np.lexsort(states)] if states.ndim == 2 and states.size else states


LIKELIHOOD_MISTAKES: Mistakes = {
    "not-normalised": [lambda w, v: -free_energy(w, v)],
    "wrong-sign": [lambda w, v: log_partition(w) - free_energy(w, v)],
}
GRADIENT_MISTAKES: Mistakes = {
    "sum-not-mean": [lambda w, v: data_term(w, v) * v.shape[1] - model_term(w)],
    "not-normalised": [
        lambda w, v: data_term(w, v) - model_term(w) * np.exp(log_partition(w)),
        lambda w, v: data_term(w, v) - model_term(w) / 2 ** len(v),
    ],
}
textbook_cd = partial(contrast, layers=(sampled, counted_unsampled, sampled))
CD_MISTAKES = contrast_mistakes(samples_last=False) | {
    "wrong-step-count": [
        lambda w, v, k, cd=cd, steps=steps: cd(w, v, steps(k))
        for cd in (cd_k, textbook_cd)
        for steps in (lambda k: 1, lambda k: k + 1, lambda k: k - 1)
    ]
}

CD_SIZES = sorted([*RANDOM_SIZES, Size(1, 3, 1)], key=sum)  # one more with two steps
GIVEN = [*PARTS, "free_energy", "log_partition", "log_likelihood"]  # each task may use those above
exact = partial(Task, sizes=SMALL_SIZES)
stable = partial(exact, tidy=np.squeeze, must_not_overflow=True)
TASKS = [
    exact(all_states, 1, {"n_units": lambda _, size: size.visible}, tidy=columns_in_order),
    stable(free_energy, 2, given=PARTS),
    stable(log_partition, 2, given=GIVEN[:-2]),
    stable(log_likelihood, 1, given=GIVEN[:-1], mistakes=LIKELIHOOD_MISTAKES),
    exact(exact_gradient, 2, given=GIVEN, mistakes=GRADIENT_MISTAKES),
    Task(cd_k, 2, given=GIVEN, mistakes=CD_MISTAKES, also_right=[textbook_cd], sizes=CD_SIZES),
]
