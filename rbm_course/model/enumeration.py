"""Exact answers, by summing over every state of one layer, in constant memory."""

from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

import numpy as np

from rbm_course.model.machine import Model
from rbm_course.streams import FastStream
from rbm_course.support.checks import Array
from rbm_course.support.threads import in_threads

MOST_ENUMERATED_UNITS = 25
_CHUNK_CELLS = 2**18


class Completion(NamedTuple):
    """Each layer's means given the known entries, and log exp(goodness) summed over the rest."""

    visible: Array
    hidden: Array
    log_total: Array

    def __or__(self, other: "Completion") -> "Completion":
        """Join the answers from two separate sets of states."""
        log_total = np.logaddexp(self.log_total, other.log_total)
        own, others = np.exp(self.log_total - log_total), np.exp(other.log_total - log_total)
        visible = own * self.visible + others * other.visible
        return Completion(visible, own * self.hidden + others * other.hidden, log_total)


def n_bits(model: Model) -> float:
    """Return how many binary units would have as many states as the visible layer."""
    return model.n_features * float(np.log2(model.visible.n_values))


def can_enumerate(model: Model) -> bool:
    """Tell whether one of the layers is small enough."""
    return min(n_bits(model), len(model.weights)) <= MOST_ENUMERATED_UNITS


def log_sum_exp(values: Array) -> Array:
    """Return `log(exp(values).sum(axis=0))`, without overflow."""
    greatest = values.max(axis=0)
    return greatest + np.log(np.exp(values - greatest).sum(axis=0))


class _Chunks:
    """The visible states, numbered, in runs in which only the first few features change."""

    def __init__(self, model: Model, cells_a_state: int) -> None:
        self.model, self.base = model, int(model.visible.n_values)
        n_states, size = self.base**model.n_features, 1
        while size < n_states and size * self.base * max(cells_a_state, 32) <= _CHUNK_CELLS:
            size *= self.base
        self.size, self.starts = size, range(0, n_states, size)
        first = self.states(np.arange(size))
        self.inputs, self.goodness = model.hidden_input(first), model.own_goodness(first)

    def states(self, numbers: Array) -> Array:
        places = self.base ** np.arange(self.model.n_features)
        return self.model.visible.states((numbers[:, None] // places % self.base).T)

    def log_odds(self, start: int) -> Array:
        """Return minus the free energies of a run: those of the first run, with a shift."""
        change = np.diff(self.states(np.array([0, start])))[:, 0]
        shift = np.einsum("ji,i", self.model.weights, change)
        goodness = self.goodness + self.model.visible_bias @ change
        return goodness + self.model.hidden.log_normaliser_sums(self.inputs, shift)

    def log_totals(self) -> Array:
        return np.array(in_threads(lambda start: log_sum_exp(self.log_odds(start)), self.starts))


def _smaller_layer(model: Model) -> _Chunks:
    model = model.astype(np.float64)
    model = model if n_bits(model) < len(model.weights) else model.swapped()
    return _Chunks(model, len(model.weights))


def exact_log_partition(model: Model) -> float:
    """Return log Z."""
    return float(log_sum_exp(_smaller_layer(model).log_totals()))


def exact_hidden_samples(model: Model, n_samples: int, stream: FastStream) -> Array:
    """Return independent hidden states (h, n_samples): first choose a run, then a state in it."""

    def choose(log_odds: Array, n: int) -> Array:
        return stream.generator.choice(len(log_odds), n, p=np.exp(log_odds - log_sum_exp(log_odds)))

    chunks = _smaller_layer(model)
    runs, counts = np.unique(choose(chunks.log_totals(), n_samples), return_counts=True)
    starts = runs * chunks.size
    numbers = [
        start + choose(chunks.log_odds(start), count)
        for start, count in zip(starts, counts, strict=True)
    ]
    states = chunks.states(stream.generator.permutation(np.concatenate(numbers)))
    if n_bits(model) < len(model.weights):
        return stream.bernoulli(model.hidden_probabilities(states))
    return states


def exact_completion(model: Model, values: Array, free: Array) -> Completion:
    """Weigh every hidden state by its probability, with the `free` visible units summed out."""
    chunks = _Chunks(model.swapped(), max(values.shape) // 8)
    inputs, goodness = model.hidden_input(values), model.own_goodness(values)

    def parts() -> Iterator[Completion]:
        for start in chunks.starts:
            hidden = chunks.states(start + np.arange(chunks.size))
            visible_input = model.visible_input(hidden)
            summed_out = model.visible.log_normaliser(visible_input).T @ free[: model.n_features]
            log_odds = hidden.T @ inputs + summed_out
            log_total = log_sum_exp(log_odds)
            shares = np.exp(log_odds - log_total)
            visible = model.visible.mean(visible_input) @ shares
            yield Completion(values + free * visible, hidden @ shares, log_total + goodness)

    return reduce(Completion.__or__, parts())
