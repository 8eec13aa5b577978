"""A full solution of the likelihood assignment, as a student would write it."""
# mypy: allow-untyped-defs

from itertools import product

import numpy as np

from rbm_course import (
    configuration_goodness_gradient,
    hidden_state_to_visible_probabilities,
    sample_bernoulli,
    visible_state_to_hidden_probabilities,
)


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
