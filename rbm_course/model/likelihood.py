"""How probable a model finds its data: free energy, the partition function and the likelihood.

Each function takes bare weights (h, p) with optional biases, or a fitted `RBM` in their place.
Data is p x n either way, one case a column.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rbm_course.model import annealing, enumeration
from rbm_course.model.arguments import checked_model, checked_states
from rbm_course.model.arrays import arrays_on
from rbm_course.model.completion import completed
from rbm_course.model.machine import Model
from rbm_course.streams import FastStream
from rbm_course.support import checks
from rbm_course.support.checks import Array

_GREY_DRAWS, _GREY_DRAWS_WITH_GAPS = 32, 4  # summing out the gaps makes each draw slow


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
    return free_energies(model, checked_states(visible_state, "visible_state", model, False))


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
    if model.leaves_out and np.isnan(states.sum()):  # each case's own RBM has a Z of its own
        own_units = np.where(np.isnan(states), 0, np.nan)
        total: Any = completed(model._replace(leaves_out=False), own_units).log_total
    elif log_z is not None:
        total = checks.number(getattr(log_z, "value", log_z), "log_z")
    elif enumeration.can_enumerate(model):
        total = enumeration.exact_log_partition(model)
    else:
        biases: Any = {"visible_bias": visible_bias, "hidden_bias": hidden_bias}
        total = estimate_log_partition(rbm_w, seed=0, **biases).value
    if model.visible.name != "binary" or not ((states > 0) & (states < 1)).any():
        return -free_energies(model, states) - total
    energies, has_gaps = np.empty(states.shape[1]), np.isnan(states).any(axis=0)
    for cases, n_draws in (~has_gaps, _GREY_DRAWS), (has_gaps, _GREY_DRAWS_WITH_GAPS):
        if cases.any():
            energies[cases] = _mean_free_energy_of_draws(model, states[:, cases], n_draws)
    return -energies - total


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
    n_runs, n_steps = checks.count(n_runs, "n_runs", least=2), checks.count(n_steps, "n_steps")
    stream, xp = FastStream(seed), arrays_on(device)
    with xp.working():
        if data is None:
            start_bias = annealing.start_bias_for(model, n_steps, stream, xp)
        else:
            means = np.ma.masked_invalid(checked_states(data, "data", model)).mean(axis=1)
            start_bias = model.visible.at(0.0).bias_for(means.filled(0))
        log_weights, _ = annealing.anneal(model, start_bias, n_runs, n_steps, stream, xp)
    value = enumeration.log_sum_exp(log_weights) - np.log(n_runs)
    standard_error = np.exp(log_weights - value).std(ddof=1) / np.sqrt(n_runs)
    margin = 3 * standard_error + 1e-5 * abs(value)  # the second term is float32's rounding
    return Estimate(float(value), float(value - margin), float(value + margin))


def free_energies(model: Model, states: Array) -> Array:
    """Return the free energy of each case (p, n), with its unknown units summed out."""
    if np.isnan(states.sum()):
        return -completed(model, states).log_total
    return model.free_energy(states)


def _mean_free_energy_of_draws(model: Model, grey: Array, n_draws: int) -> Array:
    """Every case gets the same evenly spread uniforms, so none depends on its neighbours."""
    generator = np.random.default_rng(0)
    strata = generator.permuted(np.tile(np.arange(n_draws)[:, None], len(grey)), axis=0)
    total, excess = np.zeros(grey.shape[1]), -grey
    for uniforms in (strata + generator.random(len(grey))) / n_draws:
        draw = 0 * grey + (uniforms[:, None] < grey)
        total, excess = total + free_energies(model, draw) / n_draws, excess + draw / n_draws
    # Make up, to first order, for ink that the draws have and the image lacks.
    return total + np.nansum(excess * model.visible_input(completed(model, grey).hidden), axis=0)
