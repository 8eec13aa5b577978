"""Draws new cases from a model."""

import numpy as np

from rbm_course.checks import Array
from rbm_course.model.annealing import annealed_hidden_samples
from rbm_course.model.enumeration import can_enumerate, exact_hidden_samples
from rbm_course.model.machine import Model
from rbm_course.streams import FastStream


def sample(
    model: Model, n_samples: int, n_steps: int, start: Array | None, means: bool, stream: FastStream
) -> Array:
    """Return visible states (p, n_samples) or their means, as `RBM.sample` describes."""
    if start is not None:
        start = np.broadcast_to(start, (len(start), n_samples))
        hidden, n_more = stream.bernoulli(model.hidden_probabilities(start)), n_steps - 1
    elif can_enumerate(model):
        hidden, n_more = exact_hidden_samples(model, n_samples, stream), 0
    else:  # further steps part the samples that were picked from one run
        hidden, n_more = annealed_hidden_samples(model, n_samples, n_steps, stream), n_steps // 4
    for _ in range(n_more):
        hidden = model.gibbs(hidden, stream).hidden
    return model.visible_probabilities(hidden) if means else model.gibbs(hidden, stream).visible
