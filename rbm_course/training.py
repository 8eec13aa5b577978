"""Stochastic gradient ascent on the likelihood of a model with biases."""

from typing import NamedTuple

import numpy as np

from rbm_course.arithmetic import climb
from rbm_course.checks import Array
from rbm_course.model import Model, log_odds_of_means
from rbm_course.products import ADD, STORE, product
from rbm_course.samplers import ParallelTempering, Sampler
from rbm_course.streams import FastStream, Stream

_OFFSET_PULL = 0.01  # how far each mini-batch moves the running means that centring subtracts


class Memory(NamedTuple):
    """What training carries from one update to the next, apart from the model and the chains."""

    weight_speed: Array
    visible_speed: Array
    hidden_speed: Array
    visible_offset: Array
    hidden_offset: Array


class Rule(NamedTuple):
    """The settings of one update, as `RBM` describes them."""

    sampler: Sampler
    momentum: float
    weight_decay: float
    bias_decay: float
    centering: bool
    sample_data: bool


def starting_point(
    n_hidden: int, n_visible: int, visible_means: Array | None, stream: FastStream
) -> tuple[Model, Memory]:
    """Return random weights with zero biases or, given the means for centring, biases to suit."""
    deviation = min(0.1, 3 / np.sqrt(n_visible))  # large enough for the units to differ at once
    weights = stream.generator.normal(0, deviation, (n_visible, n_hidden)).T
    zeros = np.zeros_like(weights), np.zeros(n_visible), np.zeros(n_hidden)
    if visible_means is None:
        return Model(weights, *zeros[1:]), Memory(*zeros, *zeros[1:])
    visible_bias = log_odds_of_means(visible_means) - weights.sum(axis=0) / 2
    hidden_bias = -(weights * visible_means).sum(axis=1)
    memory = Memory(*zeros, visible_means, np.full(n_hidden, 0.5))
    return Model(weights, visible_bias, hidden_bias), memory


class Trainer:
    """Updates a column-major `model` in place, and its own copy of `memory`, a batch at a time.

    With centring (Melchior, Fischer and Wiskott) the statistics are taken about running means of
    both layers. The biases stay ordinary ones: each step makes up for the change in the weights.
    """

    def __init__(
        self, model: Model, memory: Memory, chains: Array, rule: Rule, stream: Stream
    ) -> None:
        self.model, self.rule, self.stream = model, rule, stream
        (h, p), dtype = model.weights.shape, model.weights.dtype
        self.memory = memory = Memory(*(np.array(part, dtype, order="F") for part in memory))
        chains = chains.astype(dtype)
        # Parallel tempering keeps more rows than the others, and the sampler may have changed.
        self.chains = chains if isinstance(rule.sampler, ParallelTempering) else chains[:h]
        if not rule.centering:
            memory.visible_offset[:] = memory.hidden_offset[:] = 0
        self.gradient = np.zeros((h, p), dtype, "F")

    def update(self, visible: Array, rate: float) -> bool:
        """Take one step on a mini-batch of shape (p, n). Tell whether the model is still finite."""
        model, stream = self.model, self.stream
        sampler, momentum, weight_decay, bias_decay, centering, sample_data = self.rule
        weight_speed, visible_speed, hidden_speed, visible_offset, hidden_offset = self.memory

        if sample_data:
            visible = stream.bernoulli(visible)
        hidden = model.hidden_probabilities(visible)
        dream, dream_hidden, self.chains = sampler.draw(model, hidden, self.chains, stream)

        # What the data does, less what the model does: each phase a mean over its own cases.
        product(hidden, visible.T, None, visible.shape[1], STORE, self.gradient)
        product(dream_hidden, dream.T, None, -dream.shape[1], ADD, self.gradient)
        pull = _OFFSET_PULL * centering
        visible_term = visible.mean(axis=1) - dream.mean(axis=1)
        hidden_term = hidden.mean(axis=1) - dream_hidden.mean(axis=1)
        visible_offset += pull * (visible.mean(axis=1) - visible_offset)
        hidden_offset += pull * (hidden.mean(axis=1) - hidden_offset)
        with np.errstate(all="ignore"):
            gradient = self.gradient - weight_decay * model.weights
            if centering:
                gradient -= np.outer(visible_term, hidden_offset).T
                gradient -= np.outer(visible_offset, hidden_term).T
            visible_term -= hidden_offset @ gradient + bias_decay * model.visible_bias
            hidden_term -= gradient @ visible_offset + bias_decay * model.hidden_bias
        return (
            climb(model.weights, weight_speed, gradient, momentum, rate)
            and climb(model.visible_bias, visible_speed, visible_term, momentum, rate)
            and climb(model.hidden_bias, hidden_speed, hidden_term, momentum, rate)
        )


def diagnosis(model: Model, visible: Array) -> str | None:
    """Say what went wrong if the hidden units cannot tell these cases (p, n) apart."""
    if len(model.weights) < 2 or min(visible.shape) < 4 or not np.ptp(visible, axis=1).any():
        return None
    hidden = model.hidden_probabilities(visible)
    if np.mean((hidden.max(axis=1) < 0.01) | (hidden.min(axis=1) > 0.99)) >= 0.9:
        return (
            "The hidden units have saturated: nearly all are always on or always off. "
            "The learning rate is probably too high; lower learning_rate or momentum."
        )
    weights = model.weights.astype(np.float64)
    lengths = np.sqrt(np.einsum("ij,ij->i", weights, weights))
    overlaps = np.einsum("ij,j", weights, weights[lengths.argmax()])
    if np.mean(overlaps > 0.98 * lengths * lengths.max()) >= 0.9 or np.ptp(hidden, 1).max() < 1e-3:
        return (
            "The hidden units have come out alike. The decay or the learning rate is probably too "
            "high, or training too short; lower weight_decay or learning_rate, or raise n_iter."
        )
    return None
