"""The Octave course's classifier: a softmax layer without biases on top of the hidden units."""

import numpy as np

from rbm_course import checks
from rbm_course.arithmetic import climb
from rbm_course.checks import Array
from rbm_course.streams import Stream

BATCH_SIZE, MOMENTUM = 100, 0.9  # the course fixes these, for the RBM too


def log_class_probabilities(hid_to_class: Array, features: Array) -> Array:
    """Return log P(class | case), of shape (k, n), for weights (k, h) and features (h, n)."""
    class_input = hid_to_class @ features
    class_input -= class_input.max(axis=0)
    return class_input - np.log(np.exp(class_input).sum(axis=0))


def train_softmax(
    features: Array,
    targets: Array,
    learning_rate: float,
    n_iterations: int,
    rng: Stream,
) -> Array:
    """Ascend the mean log probability of one-hot targets (k, n); return weights (k, h)."""
    hid_to_class = np.asfortranarray((rng.uniform((len(targets), len(features))) * 2 - 1) * 0.1)
    momentum_speed = np.zeros_like(hid_to_class)
    for update in range(n_iterations):
        start = update * BATCH_SIZE % features.shape[1]
        batch, wanted = (part[:, start : start + BATCH_SIZE] for part in (features, targets))
        surprise = wanted - np.exp(log_class_probabilities(hid_to_class, batch))
        gradient = (batch @ (surprise.T / BATCH_SIZE)).T
        if not climb(hid_to_class, momentum_speed, gradient, MOMENTUM, learning_rate):
            raise checks.diverged(update + 1)
    return hid_to_class


def loss_and_error_rate(
    hid_to_class: Array, features: Array, targets: Array
) -> tuple[float, float]:
    """Return the mean cross-entropy and the share of cases whose likeliest class is wrong."""
    log_probabilities = log_class_probabilities(hid_to_class, features)
    wrong = log_probabilities.argmax(axis=0) != targets.argmax(axis=0)
    return -(log_probabilities * targets).sum(axis=0).mean(), wrong.mean()
