"""The likelihood assignment: a full solution, and then how it is marked."""

from functools import partial
from itertools import product

import numpy as np

from rbm_course import (
    configuration_goodness_gradient,
    hidden_state_to_visible_probabilities,
    sample_bernoulli,
    visible_state_to_hidden_probabilities,
)
from rbm_course.grading import Size, Task
from rbm_course.grading.rubrics import PARTS, RANDOM_SIZES, SMALL_SIZES, tasks_of


def all_states(n_units):
    return np.array(list(product([0.0, 1.0], repeat=n_units))).T


def free_energy(rbm_w, visible_state):
    inputs = rbm_w @ visible_state
    return -np.sum(np.maximum(inputs, 0) + np.log1p(np.exp(-np.abs(inputs))), axis=0)


def log_partition(rbm_w):
    terms = -free_energy(rbm_w, all_states(rbm_w.shape[1]))
    return terms.max() + np.log(np.sum(np.exp(terms - terms.max())))


def log_likelihood(rbm_w, data):
    return -free_energy(rbm_w, data) - log_partition(rbm_w)


def exact_gradient(rbm_w, data):
    states = all_states(rbm_w.shape[1])
    shares = np.exp(log_likelihood(rbm_w, states))
    from_model = (visible_state_to_hidden_probabilities(rbm_w, states) * shares) @ states.T
    hidden = visible_state_to_hidden_probabilities(rbm_w, data)
    return configuration_goodness_gradient(data, hidden) - from_model


def cd_k(rbm_w, data, k):
    hidden = sample_bernoulli(visible_state_to_hidden_probabilities(rbm_w, data))
    positive = configuration_goodness_gradient(data, hidden)
    for _ in range(k):
        visible = sample_bernoulli(hidden_state_to_visible_probabilities(rbm_w, hidden))
        probabilities = visible_state_to_hidden_probabilities(rbm_w, visible)
        hidden = sample_bernoulli(probabilities)
    return positive - configuration_goodness_gradient(visible, probabilities)


# Marking


def textbook_cd(rbm_w, data, k):
    """As `cd_k`, but with probabilities in the positive phase."""
    visible = data
    for _ in range(k):
        hidden = sample_bernoulli(visible_state_to_hidden_probabilities(rbm_w, visible))
        visible = sample_bernoulli(hidden_state_to_visible_probabilities(rbm_w, hidden))
    return data_term(rbm_w, data) - data_term(rbm_w, visible)


def data_term(rbm_w, data):
    return configuration_goodness_gradient(data, visible_state_to_hidden_probabilities(rbm_w, data))


def model_term(rbm_w):
    blank = np.zeros((rbm_w.shape[1], 1))  # whose data term is 0
    return -exact_gradient(rbm_w, blank)


def columns_in_order(states):
    return states[:, np.lexsort(states)] if states.ndim == 2 and states.size else states


LIKELIHOOD_MISTAKES = {
    "not-normalised": [lambda w, v: -free_energy(w, v)],
    "wrong-sign": [lambda w, v: log_partition(w) - free_energy(w, v)],
}
GRADIENT_MISTAKES = {
    "sum-not-mean": [lambda w, v: data_term(w, v) * v.shape[1] - model_term(w)],
    "not-normalised": [
        lambda w, v: data_term(w, v) - model_term(w) * np.exp(log_partition(w)),
        lambda w, v: data_term(w, v) - model_term(w) / 2 ** len(v),
    ],
}
CD_MISTAKES = tasks_of("cd1")["cd1"].mistakes | {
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
