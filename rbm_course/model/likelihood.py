"""How probable a model finds its data: free energy, the partition function and the likelihood.

Each function takes bare weights (h, p) with optional biases, or a fitted `RBM` in their place.
Data is p x n either way, one case a column.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rbm_course.model import annealing, enumeration
from rbm_course.model.arguments import checked_model, checked_states
from rbm_course.model.backends import backend_on
from rbm_course.model.completion import completed
from rbm_course.model.machine import Model
from rbm_course.streams import FastStream
from rbm_course.support import checks
from rbm_course.support.checks import Array

_GREY_DRAWS = 32
_GREY_DRAWS_WITH_GAPS = 4  # summing out the gaps makes each draw slow


class Estimate(NamedTuple):
    """An estimate of log Z, with an interval of three standard errors on each side."""

    value: float
    low: float
    high: float


def free_energy(
    rbm_w: Any,
    visible_state: ArrayLike,
    *,
    visible_bias: ArrayLike | None = None,
    hidden_bias: ArrayLike | None = None,
) -> Array:
    """Return each case's free energy F, where P(case) = exp(-F) / Z.

    Parameters
    ----------
    rbm_w : array of shape (h, p), or a fitted RBM
    visible_state : array of shape (p, n)
        Units that are NaN are summed out.
    visible_bias, hidden_bias : arrays of shape (p,) and (h,), zero by default

    Returns
    -------
    ndarray of shape (n,)
    """
    model = checked_model(rbm_w, visible_bias, hidden_bias)
    states = checked_states(visible_state, "visible_state", model, any_values=True)
    return free_energies(model, states)


def log_partition(
    rbm_w: Any, *, visible_bias: ArrayLike | None = None, hidden_bias: ArrayLike | None = None
) -> float:
    """Return log Z exactly, by summing over every state of the smaller layer.

    Parameters
    ----------
    rbm_w : array of shape (h, p), or a fitted RBM
        One layer must have at most 25 units. Each unit doubles the time, but not the memory.
    visible_bias, hidden_bias : arrays of shape (p,) and (h,), zero by default

    Examples
    --------
    >>> round(log_partition([[0.0, 0.0]]), 4)  # log 8: three units, all states alike
    2.0794
    """
    model = checked_model(rbm_w, visible_bias, hidden_bias)
    if not enumeration.can_enumerate(model):
        raise ValueError(
            f"rbm_w is {checks.size_of(model.weights)}, but the exact log Z needs a layer with at "
            f"most 2^{enumeration.MOST_ENUMERATED_UNITS} states. Use estimate_log_partition."
        )
    return enumeration.exact_log_partition(model)


def log_likelihood(
    rbm_w: Any,
    data: ArrayLike,
    *,
    visible_bias: ArrayLike | None = None,
    hidden_bias: ArrayLike | None = None,
    log_z: float | Estimate | None = None,
) -> Array:
    """Return each case's log probability, -F - log Z.

    A grey image has no probability under binary units. It gets the mean log probability of
    black-and-white images drawn from it. A case with NaN gets that of its known entries.

    Parameters
    ----------
    rbm_w : array of shape (h, p), or a fitted RBM
    data : array of shape (p, n), in 0..1
    visible_bias, hidden_bias : arrays of shape (p,) and (h,), zero by default
    log_z : float or Estimate
        By default it is exact if a layer has at most 25 units, and otherwise estimated.
        A model of mostly unknown entries works out its own for each case that has a NaN.

    Returns
    -------
    ndarray of shape (n,)
    """
    model = checked_model(rbm_w, visible_bias, hidden_bias)
    states = checked_states(data, "data", model)
    if model.omits_unknown and np.isnan(states).any():
        log_totals: Any = _log_z_of_each_case(model, states)
    elif log_z is not None:
        log_totals = checks.number(getattr(log_z, "value", log_z), "log_z")
    elif enumeration.can_enumerate(model):
        log_totals = enumeration.exact_log_partition(model)
    else:
        log_totals = estimate_log_partition(
            rbm_w, seed=0, visible_bias=visible_bias, hidden_bias=hidden_bias
        ).value
    return -_expected_free_energies(model, states) - log_totals


def estimate_log_partition(
    rbm_w: Any,
    *,
    data: ArrayLike | None = None,
    seed: int | None = None,
    visible_bias: ArrayLike | None = None,
    hidden_bias: ArrayLike | None = None,
    n_runs: int = 200,
    n_steps: int = 10_000,
    device: str | None = None,
) -> Estimate:
    """Estimate log Z by annealed importance sampling (Salakhutdinov and Murray 2008).

    Parameters
    ----------
    rbm_w : array of shape (h, p), or a fitted RBM
    data : array of shape (p, n), in 0..1
        The runs start from independent pixels with these cases' means. By default they come
        from a short first pass over the model itself, if they beat a start from noise.
    seed : int, optional
    visible_bias, hidden_bias : arrays of shape (p,) and (h,), zero by default
    n_runs, n_steps : int
        How many chains anneal, and through how many temperatures.
    device : None, "cuda", "mps" or "cpu"
        Where they run, as for `RBM`.

    Returns
    -------
    Estimate
        `.value`, `.low` and `.high`. The interval cannot allow for modes that no run found.
    """
    model = checked_model(rbm_w, visible_bias, hidden_bias)
    n_runs = checks.count(n_runs, "n_runs", least=2)
    n_steps = checks.count(n_steps, "n_steps")
    stream = FastStream(seed)
    backend = backend_on(device)
    with backend.working():
        if data is None:
            start_bias = annealing.start_bias_for(model, n_steps, stream, backend)
        else:
            means = np.ma.masked_invalid(checked_states(data, "data", model)).mean(axis=1)
            start_bias = model.visible_units.at(0.0).bias_for(means.filled(0))
        runs = annealing.anneal(model, start_bias, n_runs, n_steps, stream, backend)
    value = enumeration.log_sum_exp(runs.log_weights) - np.log(n_runs)
    standard_error = np.exp(runs.log_weights - value).std(ddof=1) / np.sqrt(n_runs)
    margin = 3 * standard_error + 1e-5 * abs(value)  # the second term is float32's rounding
    return Estimate(float(value), float(value - margin), float(value + margin))


def free_energies(model: Model, states: Array) -> Array:
    """Return the free energy of each case (p, n), with its unknown units summed out."""
    if np.isnan(states.sum()):
        return -completed(model, states).log_total
    return model.free_energy(states)


def _log_z_of_each_case(model: Model, states: Array) -> Array:
    """In a model of ratings each case has its own RBM, made of the units that it knows."""
    own_units = np.where(np.isnan(states), 0, np.nan)
    return completed(model._replace(omits_unknown=False), own_units).log_total


def _expected_free_energies(model: Model, states: Array) -> Array:
    """Return each case's free energy. A grey case gets the mean over images drawn from it."""
    if not model.visible_units.has_grey(states):
        return free_energies(model, states)
    energies = np.empty(states.shape[1])
    has_gaps = np.isnan(states).any(axis=0)
    for cases, n_draws in (~has_gaps, _GREY_DRAWS), (has_gaps, _GREY_DRAWS_WITH_GAPS):
        if cases.any():
            energies[cases] = _mean_free_energy_of_draws(model, states[:, cases], n_draws)
    return energies


def _mean_free_energy_of_draws(model: Model, grey: Array, n_draws: int) -> Array:
    """Every case gets the same evenly spread uniforms, so none depends on its neighbours."""
    generator = np.random.default_rng(0)
    strata = generator.permuted(np.tile(np.arange(n_draws)[:, None], len(grey)), axis=0)
    mean_energy = np.zeros(grey.shape[1])
    mean_draw = np.zeros_like(grey)
    for uniforms in (strata + generator.random(len(grey))) / n_draws:
        draw = np.where(np.isnan(grey), np.nan, uniforms[:, None] < grey)
        mean_energy += free_energies(model, draw) / n_draws
        mean_draw += draw / n_draws
    # Correct, to first order, for ink that the draws have and the image lacks.
    visible_inputs = model.visible_input(completed(model, grey).hidden)
    return mean_energy + np.nansum((mean_draw - grey) * visible_inputs, axis=0)
