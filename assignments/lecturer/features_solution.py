"""A full solution of the features assignment, as a student would write it."""
# mypy: allow-untyped-defs

import numpy as np

from rbm_course import (
    free_energy,
    hidden_state_to_visible_probabilities,
    visible_state_to_hidden_probabilities,
)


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
