"""The features assignment: a full solution, and then how it is marked."""

from functools import partial

import numpy as np

from rbm_course import (
    free_energy,
    hidden_state_to_visible_probabilities,
    visible_state_to_hidden_probabilities,
)
from rbm_course.grading import Task
from rbm_course.grading.rubrics import PARTS, grey_visible, weights


def hidden_features(rbm_w, images):
    return visible_state_to_hidden_probabilities(rbm_w, images).T


def attach_labels(images, labels, n_classes):
    return np.vstack([images, np.arange(n_classes)[:, None] == labels])


def classify(rbm_w, images, n_classes):
    energies = []
    for label in range(n_classes):
        guess = np.full(images.shape[1], label)
        energies.append(free_energy(rbm_w, attach_labels(images, guess, n_classes)))
    return np.argmin(energies, axis=0)


def complete(rbm_w, images, n_steps):
    unknown = np.isnan(images)
    visible = np.where(unknown, 0, images)
    for _ in range(n_steps):
        hidden = visible_state_to_hidden_probabilities(rbm_w, visible)
        visible[unknown] = hidden_state_to_visible_probabilities(rbm_w, hidden)[unknown]
    return visible


# Marking


def settle(rbm_w, images, n_steps):
    """As `complete`, but the known pixels drift too."""
    visible = np.nan_to_num(images)
    for _ in range(n_steps):
        hidden = visible_state_to_hidden_probabilities(rbm_w, visible)
        visible = hidden_state_to_visible_probabilities(rbm_w, hidden)
    return visible


def some_classes(_, size):
    return 2 + size.hidden % 3


def some_labels(rng, size):
    return rng.integers(some_classes(rng, size), size=size.cases)


def labelled_weights(rng, size):
    """Unrounded, so that no two labels tie; and no label so strong that it wins every image."""
    label_weights = rng.uniform(-1, 1, (size.hidden, some_classes(rng, size)))
    pixel_weights = weights(rng, size) * min(3, 6 / size.visible**0.5, size.hidden / 1.5)
    return np.hstack([pixel_weights, label_weights - label_weights.mean(axis=0) * 0.9])


def images_with_gaps(rng, size):
    images = grey_visible(rng, size)
    return np.where(rng.random(images.shape) < 0.4, np.nan, images)


COMPLETE_MISTAKES = {
    "known-pixels-changed": [
        settle,
        lambda w, x, n: np.where(np.isnan(x), settle(w, x, n), x),
    ],
    "wrong-step-count": [lambda w, x, n: complete(w, x, 1), lambda w, x, n: complete(w, x, n - 1)],
}
task = partial(Task, given=[*PARTS, "free_energy"])
TASKS = [
    task(hidden_features, 2),
    task(attach_labels, 2, {"labels": some_labels, "n_classes": some_classes}),
    task(classify, 3, {"rbm_w": labelled_weights, "n_classes": some_classes}, tidy=np.squeeze),
    task(complete, 3, {"images": images_with_gaps}, mistakes=COMPLETE_MISTAKES),
]
