"""The cd1 assignment: a full solution, and then how it is marked."""

from collections import defaultdict
from functools import partial
from itertools import product
from operator import sub

import numpy as np

from rbm_course import sample_bernoulli
from rbm_course.grading import Task
from rbm_course.grading.rubrics import INPUTS, PARTS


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


# Marking


def sampled(probabilities):
    """A layer is used twice: to drive the next layer, and in the statistics."""
    state = sample_bernoulli(probabilities)
    return state, state


def unsampled(probabilities):
    return probabilities, probabilities


def counted_unsampled(probabilities):
    return sample_bernoulli(probabilities), probabilities


up, down = visible_state_to_hidden_probabilities, hidden_state_to_visible_probabilities
goodness, gradient = configuration_goodness, configuration_goodness_gradient


def contrast(rbm_w, data, k=1, *, last, layers=(sampled,) * 3, gradient=gradient, combine=sub):
    """CD-k with its parts replaceable, from which the wrong versions are made."""
    v0, v0_counted = layers[0](data)
    h0, h0_counted = layers[1](up(rbm_w, v0))
    v1, v1_counted = layers[2](down(rbm_w, h0))
    for _ in range(k - 1):
        hidden, _ = layers[1](up(rbm_w, v1))
        v1, v1_counted = layers[2](down(rbm_w, hidden))
    h1 = last(up(rbm_w, v1))
    return combine(gradient(v0_counted, h0_counted), gradient(v1_counted, h1))


GOODNESS_MISTAKES = {
    "mean-over-all-pairs": [
        lambda w, v, h: np.mean(h.T @ w @ v),
        lambda w, v, h: np.sum(h.T @ w @ v) / v.shape[1],
        lambda w, v, h: np.sum(h.T @ w @ v),
    ],
    "wrong-axis": [
        lambda w, v, h: np.mean(h * (w @ v), axis=1),
        lambda w, v, h: np.sum(h * (w @ v), axis=1),
        lambda w, v, h: np.mean(h * (w @ v), axis=0),
    ],
}
GRADIENT_MISTAKES = {"mean-over-all-pairs": [lambda v, h: np.outer(h.mean(axis=1), v.mean(axis=1))]}


def contrast_mistakes(*, samples_last):
    """Return the wrong versions of CD-k, with its last hidden layer sampled or not."""
    last = sample_bernoulli if samples_last else np.asarray
    other_last = np.asarray if samples_last else sample_bernoulli
    other_name = "hidden-not-sampled" if samples_last else "last-hidden-sampled"
    right = partial(contrast, last=last)
    names = ["input-not-sampled", "hidden-not-sampled", "reconstruction-not-sampled"]
    mistakes = defaultdict(list)
    for layers in product([sampled, unsampled, counted_unsampled], repeat=3):
        made = [name for name, layer in zip(names, layers, strict=True) if layer is not sampled]
        mistakes[" ".join(made)].append(partial(right, layers=layers))
        with_last = " ".join(dict.fromkeys([*made, other_name]))
        mistakes[with_last].append(partial(right, layers=layers, last=other_last))
    del mistakes[""]

    for layers in product([sampled, lambda p: (sampled(p)[0], sampled(p)[0])], repeat=3):
        if set(layers) != {sampled}:
            mistakes["sampled-twice"].append(partial(right, layers=layers))
    for place, name in enumerate(names):
        for layer in (lambda p: (p, sampled(p)[0]), lambda p: (p.round(), p.round())):
            layers = tuple(layer if other == place else sampled for other in range(3))
            mistakes[name].append(partial(right, layers=layers))
    mistakes["transposed"] = [partial(right, gradient=lambda v, h: gradient(h, v))]
    mistakes["sum-not-mean"] = [
        lambda w, v, k=1: right(w, v, k, combine=lambda a, b: a * v.shape[1] - b),
        lambda w, v, k=1: right(w, v, k, combine=lambda a, b: a - b * v.shape[1]),
    ]
    mistakes["weights-in-gradient"] = [
        lambda w, v, k=1: w * right(w, v, k),
        lambda w, v, k=1: right(w, v, k, gradient=partial(goodness, w)),
        *(lambda w, v, k=1, r=rate: w + r * right(w, v, k) for rate in (1, 0.1, 0.09, 0.01)),
    ]
    return dict(sorted(mistakes.items(), key=lambda item: item[0].count(" ")))  # fewest faults


binary_data = {"visible_data": INPUTS["data"]}
TASKS = [
    Task(visible_state_to_hidden_probabilities, 1),
    Task(hidden_state_to_visible_probabilities, 1),
    Task(goodness, 2, mistakes=GOODNESS_MISTAKES),
    Task(gradient, 2, mistakes=GRADIENT_MISTAKES),
    Task(cd1_sampled, 2, binary_data, PARTS, contrast_mistakes(samples_last=True)),
    Task(cd1, 2, given=PARTS, mistakes=contrast_mistakes(samples_last=False)),
]
