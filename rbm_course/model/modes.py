"""Searches for a model's modes: the groups of similar states that hold much of its probability.

Mean-field steps pass means, not samples, between the layers, and so climb to the nearest mode. The
result is a factorised distribution q(v) q(h) near that mode, and a guaranteed lower bound on log Z.
"""

from typing import NamedTuple

import numpy as np

from rbm_course.model.machine import Model
from rbm_course.model.runs import by_case, for_runs, n_cases_of, side_by_side
from rbm_course.streams import FastStream
from rbm_course.support.checks import Array

_FIRST_STEPS = 10  # of mean field, from a new start
_LATER_STEPS = 2  # from a noisy copy of a mode
_SAME_MODE = 0.25  # the greatest squared distance between two copies' hidden means


class Modes(NamedTuple):
    """Independent units that resemble each of k modes, for each case.

    `visible_inputs` (p, cases * k) and `hidden_inputs` (h, cases * k) are their inputs.
    `log_normalisers` (cases, k) is their own log Z. `bounds` (cases, k) are lower bounds on the
    model's log Z, or minus infinity for a second copy of a mode.
    """

    visible_inputs: Array
    hidden_inputs: Array
    log_normalisers: Array
    bounds: Array

    def swapped(self) -> "Modes":
        """Return the same modes, for `Model.swapped`."""
        return self._replace(visible_inputs=self.hidden_inputs, hidden_inputs=self.visible_inputs)


class Search(NamedTuple):
    """The size of a search, for each case."""

    n_modes: int  # that are kept
    n_starts: int  # random ones, for the first round
    n_gibbs_steps: int  # from each random start
    n_rounds: int  # after the first
    n_copies: int  # in each of those rounds


def find_modes(model: Model, hints: Array, search: Search, stream: FastStream) -> Modes:
    """Return each case's best modes. `hints` (h, cases * n) are hidden states worth starting from.

    The first round also starts from noise, after Gibbs steps that shake it out of shallow modes.
    Good modes tend to lie near one another, so later rounds start from noisy copies of the best.
    """
    n_cases = n_cases_of(model)
    hidden = _random_starts(model, search.n_starts, stream)
    chains = for_runs(model, hidden.shape[1] // n_cases)
    for _ in range(search.n_gibbs_steps):
        hidden = chains.gibbs(hidden, stream).hidden

    starts = side_by_side([hints, hidden], n_cases)
    modes = _best(model, climb(model, starts), search.n_modes)
    for _ in range(search.n_rounds):
        best_means = _hidden_means(model, modes)
        copies = _noisy_copies(model, best_means, search.n_copies, stream)
        starts = side_by_side([best_means, copies], n_cases)
        modes = _best(model, climb(model, starts, _LATER_STEPS), search.n_modes)
    return modes


def climb(model: Model, hidden: Array, n_steps: int = _FIRST_STEPS) -> Modes:
    """Take mean-field steps from each of the hidden states (h, cases * n)."""
    n_cases = n_cases_of(model)
    model = for_runs(model, hidden.shape[1] // n_cases)
    for _ in range(n_steps - 1):
        hidden = model.hidden_probabilities(model.visible_probabilities(hidden))
    visible_inputs = model.visible_input(hidden)
    visible = model.visible_units.mean(visible_inputs.copy("F"))
    hidden_inputs = model.hidden_input(visible)

    # The bound is the mean goodness under q, plus the entropy of q. Most terms cancel. That leaves
    # the log-normaliser of q, minus the mean of hidden @ weights @ visible, which it counts twice.
    visible_term = model.visible_units.log_normaliser_sums(visible_inputs)
    hidden_term = model.hidden_units.log_normaliser_sums(hidden_inputs)
    log_normalisers = visible_term + hidden_term
    from_visible = hidden_inputs - model.hidden_bias[:, None]
    bounds = log_normalisers - (hidden * from_visible).sum(axis=0, dtype=float)
    return Modes(
        visible_inputs,
        hidden_inputs,
        log_normalisers.reshape(n_cases, -1),
        bounds.reshape(n_cases, -1),
    )


def _hidden_means(model: Model, modes: Modes) -> Array:
    return model.hidden_units.mean(modes.hidden_inputs.copy("F"))


def _best(model: Model, modes: Modes, n_modes: int) -> Modes:
    """Keep each case's different modes with the highest bounds."""
    n_cases, n_found = modes.bounds.shape
    first_columns = n_found * np.arange(n_cases)[:, None]
    ranked = first_columns + np.argsort(-modes.bounds, axis=1)

    means = _hidden_means(model, modes).T[ranked]
    squares = (means**2).sum(axis=2)
    distances = -2 * means @ means.swapaxes(1, 2)
    distances += squares[:, :, None]
    distances += squares[:, None, :]
    first_alike = (distances < _SAME_MODE).argmax(axis=2)
    is_copy = first_alike < np.arange(n_found)

    n_modes = min(n_modes, (~is_copy).sum(axis=1).max())
    kept = np.argsort(is_copy, axis=1, kind="stable")[:, :n_modes]
    columns = np.take_along_axis(ranked, kept, axis=1)
    is_copy = np.take_along_axis(is_copy, kept, axis=1)
    return Modes(
        modes.visible_inputs[:, columns.ravel()],
        modes.hidden_inputs[:, columns.ravel()],
        modes.log_normalisers.ravel()[columns],
        np.where(is_copy, -np.inf, modes.bounds.ravel()[columns]),
    )


def _random_starts(model: Model, n_starts: int, stream: FastStream) -> Array:
    """Half of these are random hidden states, and half are the response to random visible ones."""
    n_cases = n_cases_of(model)
    n_columns = n_cases * (n_starts // 2)
    hidden = model.hidden_units.sample(_random_inputs(model.hidden_bias, n_columns, stream), stream)
    model = for_runs(model, n_starts // 2)
    visible_inputs = _random_inputs(model.visible_bias, n_columns, stream)
    visible = model.visible_units.sample(visible_inputs, stream)
    return side_by_side([hidden, model.hidden_probabilities(visible)], n_cases)


def _random_inputs(bias: Array, n_columns: int, stream: FastStream) -> Array:
    """All units of a column get one input, so columns range from mostly off to mostly on."""
    levels = stream.generator.uniform(-2, 2, (n_columns, 1)).astype(bias.dtype)
    return levels.repeat(len(bias), axis=1).T


def _noisy_copies(model: Model, hidden: Array, n_copies: int, stream: FastStream) -> Array:
    """Copy each case's hidden means in turn, giving a random part of the units random states."""
    originals = by_case(hidden, n_cases_of(model))
    copies = originals[:, np.arange(n_copies) % originals.shape[1]].reshape(-1, len(hidden)).T
    noise = model.hidden_units.sample(np.zeros_like(copies), stream)
    fractions = stream.generator.uniform(0.3, 0.8, copies.shape[1]).astype(copies.dtype) ** 2
    is_replaced = stream.bernoulli(np.broadcast_to(fractions, copies.shape))
    return copies + is_replaced * (noise - copies)
