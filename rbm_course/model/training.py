"""Stochastic gradient ascent on the likelihood of a model with biases."""

from typing import Any, NamedTuple

import numpy as np

from rbm_course.model.arrays import arrays_of
from rbm_course.model.machine import Clamp, Model
from rbm_course.model.units import BINARY, Binary
from rbm_course.products import ADD, STORE
from rbm_course.streams import FastStream
from rbm_course.support.checks import Array

_OFFSET_PULL = 0.01  # how far each mini-batch moves the running means that centring subtracts
_FIRST_HIDDEN_INPUT = -1.0  # units that start mostly off end as features that classify better
_IMPUTING_STEPS = 5


class Memory(NamedTuple):
    """What training carries from one update to the next, apart from the model and the chains."""

    weight_speed: Array
    visible_speed: Array
    hidden_speed: Array
    visible_offset: Array
    hidden_offset: Array

    @classmethod
    def blank(cls, model: Model) -> "Memory":
        return cls(*map(np.zeros_like, (*model.parameters, *model.parameters[1:])))


class Rule(NamedTuple):
    """The settings of one update, as `RBM` describes them."""

    sampler: Any
    momentum: float = 0.0
    weight_decay: float = 0.0
    bias_decay: float = 0.0
    centering: bool = False
    sample_data: bool = False
    has_unknown: bool = False


def starting_point(
    n_hidden: int, means: Array, centering: bool, stream: FastStream, units: Binary = BINARY
) -> tuple[Model, Memory]:
    """Return random weights with zero biases or, for centring, biases to suit these means."""
    deviation = min(0.1, 3 / np.sqrt(len(means)))  # large enough for the units to differ at once
    weights = stream.generator.normal(0, deviation, (len(means), n_hidden)).T
    model = Model(weights, np.zeros(len(means)), np.zeros(n_hidden), units)
    memory = Memory.blank(model)
    memory.visible_offset[:] = means
    if centering:
        memory.hidden_offset[:] = 1 / (1 + np.exp(-_FIRST_HIDDEN_INPUT))
        model.visible_bias[:] = units.bias_for(means) - np.einsum("j,ji", memory[-1], weights)
        model.hidden_bias[:] = _FIRST_HIDDEN_INPUT - np.einsum("ji,i", weights, means)
    return model, memory


class Trainer:
    """Updates its own copy of a model, among the arrays of `xp`, a mini-batch at a time.

    With centring (Melchior, Fischer and Wiskott) the statistics are taken about running means of
    both layers. The biases stay ordinary ones: each step makes up for the change in the weights.
    """

    def __init__(
        self, model: Model, memory: Memory, chains: Array, rule: Rule, stream: FastStream, xp: Any
    ) -> None:
        dtype = model.weights.dtype
        self.rule, self.xp, self.stream = rule, xp, xp.stream(stream)
        self.model, self.chains = model.astype(dtype, xp), xp.put(chains, dtype)
        self.memory = Memory(*(xp.put(part, dtype) for part in memory))
        self.gradient = self.model.weights * 0

    def update(self, visible: Array, rate: float) -> bool:
        """Take one step on a mini-batch of shape (p, n). Return False if the model overflowed."""
        xp, model, memory, stream = self.xp, self.model, self.memory, self.stream
        sampler, momentum, weight_decay, bias_decay, centering, sample_data, has_unknown = self.rule
        if has_unknown:
            visible, known = imputed(model, visible, memory.visible_offset, stream)
            if model.leaves_out:  # the dream has only the units that its case has
                model = model._replace(clamp=Clamp(0 * known, known))
        if sample_data:
            visible = stream.bernoulli(visible)
        hidden = model.hidden_probabilities(visible)
        dream, dream_hidden, chains = sampler.draw(model, hidden, self.chains, stream)
        self.chains = xp.kept(self.chains, chains)

        # What the data does, less what the model does: each phase a mean over its own cases.
        xp.product(hidden, visible.T, None, visible.shape[1], STORE, self.gradient)
        xp.product(dream_hidden, dream.T, None, -dream.shape[1], ADD, self.gradient)
        visible_gap = xp.mean_gap(visible, dream, memory.visible_offset, _OFFSET_PULL)
        hidden_gap = xp.mean_gap(hidden, dream_hidden, memory.hidden_offset, _OFFSET_PULL)

        gaps, offsets = (visible_gap, hidden_gap), memory[3:] if centering else None
        for_weights, for_biases = (rate, momentum, weight_decay), (rate, momentum, bias_decay)
        model.visible.learn(visible, dream, rate)
        return (
            xp.climb_centred(model.weights, memory[0], self.gradient, gaps, offsets, for_weights)
            and xp.climb_bias(model.visible_bias, memory.visible_speed, visible_gap, for_biases)
            and xp.climb_bias(model.hidden_bias, memory.hidden_speed, hidden_gap, for_biases)
        )


def imputed(model: Model, states: Array, means: Array, stream: Any) -> tuple[Array, Array]:
    """Return the states with a guess for each NaN, and a matrix that is 1 where there was none.

    The guess is a few Gibbs steps from `means`, or 0 for a model that leaves unknown units out.
    """
    lib = arrays_of(states).lib
    unknown = lib.isnan(states)
    values = lib.where(unknown, 0, states)
    free = 0 * values + unknown
    if model.leaves_out or (lib is np and not unknown.any()):  # a device is never asked
        return values, 1 - free
    model = model._replace(clamp=Clamp(values, free))
    hidden = stream.bernoulli(model.hidden_probabilities(values + free * means[:, None]))
    for _ in range(_IMPUTING_STEPS):
        visible, hidden, _, _ = model.gibbs(hidden, stream)
    return visible, 1 - free
