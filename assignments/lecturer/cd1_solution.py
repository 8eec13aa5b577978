"""A full solution of the cd1 assignment, as a student would write it."""
# mypy: allow-untyped-defs

import numpy as np

from rbm_course import sample_bernoulli


def visible_state_to_hidden_probabilities(rbm_w, visible_state):
    return 1 / (1 + np.exp(-rbm_w @ visible_state))


def hidden_state_to_visible_probabilities(rbm_w, hidden_state):
    return 1 / (1 + np.exp(-rbm_w.T @ hidden_state))


def configuration_goodness(rbm_w, visible_state, hidden_state):
    return np.mean(np.sum(hidden_state * (rbm_w @ visible_state), axis=0))


def configuration_goodness_gradient(visible_state, hidden_state):
    return hidden_state @ visible_state.T / visible_state.shape[1]


def cd1_sampled(rbm_w, visible_data):
    h0 = sample_bernoulli(visible_state_to_hidden_probabilities(rbm_w, visible_data))
    v1 = sample_bernoulli(hidden_state_to_visible_probabilities(rbm_w, h0))
    h1 = sample_bernoulli(visible_state_to_hidden_probabilities(rbm_w, v1))
    positive = configuration_goodness_gradient(visible_data, h0)
    return positive - configuration_goodness_gradient(v1, h1)


def cd1(rbm_w, visible_data):
    v0 = sample_bernoulli(visible_data)
    h0 = sample_bernoulli(visible_state_to_hidden_probabilities(rbm_w, v0))
    v1 = sample_bernoulli(hidden_state_to_visible_probabilities(rbm_w, h0))
    h1 = visible_state_to_hidden_probabilities(rbm_w, v1)
    return configuration_goodness_gradient(v0, h0) - configuration_goodness_gradient(v1, h1)
