"""Draws new cases from a model."""

from rbm_course.model import annealing, enumeration
from rbm_course.model.machine import Model
from rbm_course.streams import FastStream
from rbm_course.support.checks import Array


def hidden_samples(model: Model, n_samples: int, n_steps: int, stream: FastStream) -> Array:
    """Return hidden states (h, n_samples) from the model's distribution: exactly, if possible."""
    if enumeration.can_enumerate(model):
        return enumeration.exact_hidden_samples(model, n_samples, stream)
    return annealing.annealed_hidden_samples(model, n_samples, n_steps, stream)


def hidden_after_gibbs(model: Model, visible: Array, n_steps: int, stream: FastStream) -> Array:
    """Return the hidden states (h, n) from which the last of `n_steps` Gibbs steps goes down."""
    hidden = model.sample_hidden(visible, stream)
    for _ in range(n_steps - 1):
        hidden = model.gibbs(hidden, stream).hidden
    return hidden
