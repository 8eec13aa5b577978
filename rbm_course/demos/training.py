"""Trains an `RBM` for a demo, and keeps copies of the model along the way."""

import warnings
from collections.abc import Sequence

import numpy as np

import rbm_course  # `rbm_course.RBM` loads scikit-learn on first use, which not every demo needs
from rbm_course.model.machine import Model
from rbm_course.support.checks import Array


def cd1_learner(
    n_hidden: int, learning_rate: float, weight_decay: float, batch_size: int, seed: int
) -> "rbm_course.RBM":
    """Return an unfitted RBM that learns by the textbook's CD-1, at a constant rate."""
    return rbm_course.RBM(
        n_hidden,
        sampler="cd",
        learning_rate=learning_rate,
        final_learning_rate=None,
        batch_size=batch_size,
        momentum=0,
        weight_decay=weight_decay,
        centering=False,
        random_state=seed,
    )


def train(learner: "rbm_course.RBM", data: Array, epochs: Sequence[int]) -> list[Model]:
    """Fit binary units to data (p, n), and return the model after each of these `epochs`."""
    snapshots = []

    def keep_a_copy(epoch: int, rbm: "rbm_course.RBM") -> None:
        if epoch in epochs:
            weights = rbm.components_.astype(np.float64)
            visible_bias = rbm.intercept_visible_.astype(np.float64)
            hidden_bias = rbm.intercept_hidden_.astype(np.float64)
            snapshots.append(Model(weights, visible_bias, hidden_bias))

    learner.set_params(visible="binary", n_iter=max(epochs), callback=keep_a_copy)
    # The warnings advise on settings, which the user of a demo cannot change.
    with warnings.catch_warnings(action="ignore"):
        learner.fit(data.T)
    return snapshots
