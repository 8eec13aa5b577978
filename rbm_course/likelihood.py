"""How probable a model finds its data: free energy, the partition function and the likelihood.

Each function takes bare weights (h, p) with optional biases, or a fitted `RBM` in their place.
Data is p x n either way, one case a column.
"""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rbm_course import arithmetic, checks
from rbm_course.checks import Array
from rbm_course.model import Model, binary_states, checked_data, checked_model, log_odds_of_means
from rbm_course.streams import FastStream, Stream

MOST_ENUMERATED_UNITS = 25
_CHUNK_CELLS = 2**19


class Estimate(NamedTuple):
    """An estimate of log Z, with an interval of three standard errors on each side."""

    value: float
    low: float
    high: float

    def _repr_html_(self) -> str:
        import pandas as pd

        return pd.DataFrame([self], index=["log Z"]).to_html()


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
    visible_bias, hidden_bias : arrays of shape (p,) and (h,), zero by default

    Returns
    -------
    ndarray of shape (n,)
    """
    model = checked_model(rbm_w, visible_bias, hidden_bias)
    return model.free_energy(checked_data(visible_state, "visible_state", model, rbm_w))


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
    smaller, larger = sorted(model.weights.shape)
    if smaller > MOST_ENUMERATED_UNITS:
        raise ValueError(
            f"rbm_w is {checks.size_of(model.weights)}, so the exact log Z is a sum of 2^{smaller} "
            f"terms; the limit is 2^{MOST_ENUMERATED_UNITS}. Use estimate_log_partition instead. "
            "log_likelihood takes its value as log_z=."
        )
    if len(model.weights) == smaller:
        model = model.swapped()
    total = -np.inf
    for states in binary_states(smaller, _CHUNK_CELLS // max(larger, 64)):
        total = np.logaddexp(total, _log_sum_exp(-model.free_energy(states)))
    return float(total)


def log_likelihood(
    rbm_w: Any,
    data: ArrayLike,
    *,
    visible_bias: ArrayLike | None = None,
    hidden_bias: ArrayLike | None = None,
    log_z: float | Estimate | None = None,
) -> Array:
    """Return each case's log probability, -F - log Z. It is a true one only for binary cases.

    Parameters
    ----------
    rbm_w : array of shape (h, p), or a fitted RBM
    data : array of shape (p, n), in 0..1
    visible_bias, hidden_bias : arrays of shape (p,) and (h,), zero by default
    log_z : float or Estimate
        By default it is computed exactly. For a large model pass `estimate_log_partition(...)`.

    Returns
    -------
    ndarray of shape (n,)
    """
    model = checked_model(rbm_w, visible_bias, hidden_bias)
    data = checks.probabilities(checked_data(data, "data", model, rbm_w), "data")
    if log_z is None:
        log_z = log_partition(rbm_w, visible_bias=visible_bias, hidden_bias=hidden_bias)
    return -model.free_energy(data) - checks.number(getattr(log_z, "value", log_z), "log_z")


def estimate_log_partition(
    rbm_w: Any,
    *,
    data: ArrayLike | None = None,
    seed: int | None = None,
    visible_bias: ArrayLike | None = None,
    hidden_bias: ArrayLike | None = None,
    n_runs: int = 200,
    n_steps: int = 10_000,
) -> Estimate:
    """Estimate log Z by annealed importance sampling (Salakhutdinov and Murray 2008).

    Parameters
    ----------
    rbm_w : array of shape (h, p), or a fitted RBM
    data : array of shape (p, n), in 0..1
        The runs start from independent pixels with these cases' means. By default the means come
        from a short first pass over the model itself.
    seed : int, optional
    visible_bias, hidden_bias : arrays of shape (p,) and (h,), zero by default
    n_runs, n_steps : int
        How many chains anneal, and through how many temperatures.

    Returns
    -------
    Estimate
        `.value`, `.low` and `.high`. The interval cannot allow for modes that no run found.
    """
    model = checked_model(rbm_w, visible_bias, hidden_bias)
    n_runs, n_steps = checks.count(n_runs, "n_runs", least=2), checks.count(n_steps, "n_steps")
    stream, single = FastStream(seed), model.astype(np.float32)
    if data is None:
        _, data = _anneal(single, np.zeros_like(single.visible_bias), n_runs, n_steps // 10, stream)
    else:
        data = checks.probabilities(checked_data(data, "data", model, rbm_w), "data")
    start_bias = log_odds_of_means(data.mean(axis=1)).astype(np.float32)
    log_weights, _ = _anneal(single, start_bias, n_runs, n_steps, stream)

    value = _log_sum_exp(log_weights) - np.log(n_runs)
    standard_error = np.exp(log_weights - value).std(ddof=1) / np.sqrt(n_runs)
    margin = 3 * standard_error + 1e-6 * abs(value)  # the second term is float32's rounding
    return Estimate(float(value), float(value - margin), float(value + margin))


def _anneal(
    model: Model, start_bias: Array, n_runs: int, n_steps: int, stream: Stream
) -> tuple[Array, Array]:
    """Move chains from independent pixels to `model`: return their log weights and last states."""
    start_log_z = np.logaddexp(0, start_bias, dtype=float).sum() + len(model.weights) * np.log(2)
    log_weights = np.full(n_runs, start_log_z)
    bias_gap = model.visible_bias - start_bias
    visible = stream.bernoulli(arithmetic.logistic(np.tile(start_bias[:, None], n_runs)))
    # The steps shorten towards the end, where the chains mix worst.
    for before, beta in pairwise((1 - np.linspace(1, 0, n_steps + 1) ** 2).tolist()):
        inputs = model.hidden_input(visible)
        log_weights += arithmetic.softplus_sums(inputs, beta)
        log_weights -= arithmetic.softplus_sums(inputs, before)
        log_weights += (beta - before) * np.einsum("i,ij", bias_gap, visible)
        inputs *= beta
        hidden = stream.bernoulli(arithmetic.logistic(inputs))
        blend = model._replace(visible_bias=bias_gap + start_bias / beta)
        visible = stream.bernoulli(blend.visible_probabilities(hidden, temperature=1 / beta))
    return log_weights, visible


def _log_sum_exp(values: Array) -> float:
    greatest = values.max()
    return greatest + np.log(np.exp(values - greatest).sum())
