"""The features assignment."""

from functools import partial

import numpy as np
from numpy.random import Generator

from rbm_course.grading.rubrics.cd1 import PARTS
from rbm_course.grading.rubrics.likelihood import free_energy
from rbm_course.grading.rubrics.plain_rbm import logistic
from rbm_course.grading.rubrics.task import Array, Mistakes, Size, Task, grey_visible, weights


def hidden_features(rbm_w: Array, images: Array) -> Array:
    return logistic(rbm_w @ images).T


def attach_labels(images: Array, labels: Array, n_classes: int) -> Array:
    return np.vstack([images, np.eye(n_classes)[:, labels]])


def classify(rbm_w: Array, images: Array, n_classes: int) -> Array:
    guesses = [np.full(images.shape[1], label) for label in range(n_classes)]
    return np.argmin([free_energy(rbm_w, attach_labels(images, g, n_classes)) for g in guesses], 0)


def complete(rbm_w: Array, images: Array, n_steps: int) -> Array:
    return settle(rbm_w, images, n_steps, np.isnan(images))


def settle(rbm_w: Array, images: Array, n_steps: int, free: Array | bool) -> Array:
    visible = np.nan_to_num(images)
    for _ in range(n_steps):
        visible = np.where(free, logistic(rbm_w.T @ logistic(rbm_w @ visible)), images)
    return visible


def n_classes(_: Generator, size: Size) -> int:
    return 2 + size.hidden % 3


def labels(rng: Generator, size: Size) -> Array:
    return rng.integers(n_classes(rng, size), size=size.cases)


def labelled_weights(rng: Generator, size: Size) -> Array:
    """Unrounded, so that no two labels tie; and no label so strong that it wins every image."""
    label_weights = rng.uniform(-1, 1, (size.hidden, n_classes(rng, size)))
    pixel_weights = weights(rng, size) * min(3, 6 / size.visible**0.5, size.hidden / 1.5)
    return np.hstack([pixel_weights, label_weights - label_weights.mean(axis=0) * 0.9])


def images_with_gaps(rng: Generator, size: Size) -> Array:
    images = grey_visible(rng, size)
    return np.where(rng.random(images.shape) < 0.4, np.nan, images)


COMPLETE_MISTAKES: Mistakes = {
    "known-pixels-changed": [
        partial(settle, free=True),
        lambda w, x, n: np.where(np.isnan(x), settle(w, x, n, True), x),
    ],
    "wrong-step-count": [lambda w, x, n: complete(w, x, 1), lambda w, x, n: complete(w, x, n - 1)],
}
task = partial(Task, given=[*PARTS, "free_energy"])
TASKS = [
    task(hidden_features, 2),
    task(attach_labels, 2, {"labels": labels, "n_classes": n_classes}),
    task(classify, 3, {"rbm_w": labelled_weights, "n_classes": n_classes}, tidy=np.squeeze),
    task(complete, 3, {"images": images_with_gaps}, mistakes=COMPLETE_MISTAKES),
]
