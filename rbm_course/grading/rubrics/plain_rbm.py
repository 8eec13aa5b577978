"""The R functions in plain NumPy: the answers to cd1."""

from operator import sub
from typing import Any

import numpy as np

from rbm_course.grading.rubrics.task import Array, Function
from rbm_course.grading.sampling import sample_bernoulli


def logistic(x: Any) -> Array:
    return 1 / (1 + np.exp(np.negative(x)))


def visible_state_to_hidden_probabilities(rbm_w: Array, visible_state: Array) -> Array:
    return logistic(rbm_w @ visible_state)


def hidden_state_to_visible_probabilities(rbm_w: Array, hidden_state: Array) -> Array:
    return logistic(rbm_w.T @ hidden_state)


def configuration_goodness(rbm_w: Array, visible_state: Array, hidden_state: Array) -> float:
    return np.sum(hidden_state * (rbm_w @ visible_state)) / visible_state.shape[1]


def configuration_goodness_gradient(visible_state: Array, hidden_state: Array) -> Array:
    return hidden_state @ visible_state.T / visible_state.shape[1]


def cd1_sampled(rbm_w: Array, visible_data: Array) -> Array:
    layers = (unsampled, sampled, sampled)
    return contrast(rbm_w, visible_data, layers=layers, last=sample_bernoulli)


def cd1(rbm_w: Array, visible_data: Array) -> Array:
    return contrast(rbm_w, visible_data)


def sampled(probabilities: Array) -> tuple[Array, Array]:
    """A layer is used twice: to drive the next layer, and in the statistics."""
    state = sample_bernoulli(probabilities)
    return state, state


def unsampled(probabilities: Array) -> tuple[Array, Array]:
    return probabilities, probabilities


def counted_unsampled(probabilities: Array) -> tuple[Array, Array]:
    return sample_bernoulli(probabilities), probabilities


def contrast(
    rbm_w: Array,
    data: Array,
    k: int = 1,
    *,
    layers: tuple[Function, ...] = (sampled, sampled, sampled),
    last: Function = np.asarray,
    gradient: Function = configuration_goodness_gradient,
    combine: Function = sub,
) -> Array:
    """CD-k with its parts replaceable, from which the wrong versions are made."""
    v0, v0_counted = layers[0](data)
    h0, h0_counted = layers[1](logistic(rbm_w @ v0))
    v1, v1_counted = layers[2](logistic(rbm_w.T @ h0))
    for _ in range(k - 1):
        hidden, _ = layers[1](logistic(rbm_w @ v1))
        v1, v1_counted = layers[2](logistic(rbm_w.T @ hidden))
    h1 = last(logistic(rbm_w @ v1))
    return combine(gradient(v0_counted, h0_counted), gradient(v1_counted, h1))
