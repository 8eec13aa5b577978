"""Annealing between a model and a mixture of independent units, one set for each of its modes.

A run starts inside a mode, so it needs few steps and cannot miss that mode. At the inverse
temperature beta, a state x and a mode k together have the probability

    share[k] * mode[k](x) ** (1 - beta) * model(x) ** beta,

apart from a constant. Each step draws a run's mode afresh, and then its two layers.
"""

from itertools import pairwise

import numpy as np

from rbm_course.model.backends import NUMBA
from rbm_course.model.enumeration import log_sum_exp
from rbm_course.model.machine import Model
from rbm_course.model.modes import Modes
from rbm_course.model.runs import Runs, by_case, evenly_picked, for_runs, n_cases_of
from rbm_course.streams import FastStream
from rbm_course.support.checks import Array

_LOOSENESS = 3.0


def anneal_from_modes(
    model: Model, modes: Modes, n_runs: int, n_steps: int, stream: FastStream
) -> Runs:
    """Anneal this many runs for each case, from its modes to the model."""
    model = for_runs(model, n_runs)
    chosen = evenly_picked(np.exp(_log_shares(modes)), n_runs, stream.generator)
    visible = model.visible_units.sample(modes.visible_inputs[:, chosen], stream)
    hidden = model.hidden_units.sample(modes.hidden_inputs[:, chosen], stream)
    return _anneal(model, modes, visible, hidden, _betas(n_steps), stream)


def log_weights_back_to_modes(
    model: Model, modes: Modes, hidden: Array, n_steps: int, stream: FastStream
) -> Array:
    """Anneal backwards from hidden states (h, cases * n) to the modes.

    Return the log weight that `anneal_from_modes` would give to each path, had it taken that path.
    """
    model = for_runs(model, hidden.shape[1] // n_cases_of(model))
    visible = model.visible_units.sample(model.visible_input(hidden), stream)
    # Going backwards, a step must draw the layers in the opposite order.
    betas = _betas(n_steps)[::-1]
    return -_anneal(model.swapped(), modes.swapped(), hidden, visible, betas, stream).log_weights


def _betas(n_steps: int) -> list[float]:
    return (1 - np.linspace(1, 0, n_steps + 1) ** 2).tolist()


def _log_shares(modes: Modes) -> Array:
    """Return the log of each mode's share of the mixture, of shape (cases, k).

    Half goes by the bounds. They can fall short by several nats, so half is spread more evenly.
    """
    by_bound = modes.bounds.T
    more_even = by_bound / _LOOSENESS
    halves = [log_odds - log_sum_exp(log_odds) - np.log(2) for log_odds in (by_bound, more_even)]
    return np.logaddexp(*halves).T


def _anneal(
    model: Model,
    modes: Modes,
    visible: Array,
    hidden: Array,
    betas: list[float],
    stream: FastStream,
) -> Runs:
    n_cases, n_modes = modes.bounds.shape
    n_runs = hidden.shape[1] // n_cases
    log_shares = _log_shares(modes).T.repeat(n_runs, axis=1).astype(hidden.dtype)
    first_mode_of_case = n_modes * np.arange(n_cases).repeat(n_runs)

    log_weights = np.zeros(hidden.shape[1])
    hidden_input = model.hidden_input(visible)
    for last_beta, beta in pairwise(betas):
        log_densities = _log_densities(modes, visible, hidden)
        log_odds = log_shares + (1 - beta) * log_densities
        log_mixture = log_sum_exp(log_odds)
        last_log_mixture = log_sum_exp(log_shares + (1 - last_beta) * log_densities)
        goodness = NUMBA.goodness(hidden, hidden_input, visible, model.visible_bias)
        log_weights += (beta - last_beta) * goodness + log_mixture - last_log_mixture

        chosen = first_mode_of_case + _random_rows(np.exp(log_odds - log_mixture), stream)
        inputs = _blend(model.visible_input(hidden), modes.visible_inputs, chosen, beta)
        visible = model.visible_units.sample(inputs, stream)
        hidden_input = model.hidden_input(visible)
        inputs = _blend(hidden_input, modes.hidden_inputs, chosen, beta)
        hidden = model.hidden_units.sample(inputs, stream)
    return Runs(hidden, log_weights)


def _log_densities(modes: Modes, visible: Array, hidden: Array) -> Array:
    """Return the log probability of each run under each mode of its case: (k, cases * runs).

    `log_base` is left out, because the model has the same one.
    """
    n_cases, n_modes = modes.bounds.shape
    table = by_case(modes.visible_inputs, n_cases) @ by_case(visible, n_cases).swapaxes(1, 2)
    table += by_case(modes.hidden_inputs, n_cases) @ by_case(hidden, n_cases).swapaxes(1, 2)
    table -= modes.log_normalisers[:, :, None]
    return table.swapaxes(0, 1).reshape(n_modes, -1)


def _random_rows(probabilities: Array, stream: FastStream) -> Array:
    """Draw a row number for each column."""
    ends = probabilities.cumsum(axis=0)
    places = ends[-1] * stream.generator.random(ends.shape[1])
    return (ends < places).sum(axis=0)


def _blend(model_inputs: Array, mode_inputs: Array, chosen: Array, beta: float) -> Array:
    """Return `beta * model_inputs + (1 - beta) * mode_inputs[:, chosen]`."""
    inputs = ((1 - beta) * mode_inputs).T.take(chosen, axis=0).T
    inputs += beta * model_inputs
    return inputs
