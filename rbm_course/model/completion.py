"""Fills in the unknown entries of cases: rubbed-out pixels, or films not yet rated."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rbm_course.model.annealing import annealed_completion
from rbm_course.model.arguments import checked_model, checked_states
from rbm_course.model.enumeration import Completion, exact_completion
from rbm_course.model.machine import Model
from rbm_course.streams import FastStream
from rbm_course.support import checks
from rbm_course.support.checks import Array
from rbm_course.support.threads import in_threads

_N_STEPS = 300
# Sums with so many terms are done exactly: over the hidden states, or one case's unknown units.
_MOST_SHARED_TERMS, _MOST_OWN_TERMS = 2**25, 2**20
_ALWAYS_EXACT = 12  # hidden units
_CASES = 512  # cases, or annealed runs, at a time
_RUN_BUDGET = 2e8  # weights times runs, which the cases share, within these limits a case
_FEWEST_RUNS, _MOST_RUNS = 8, 2048


def fill_in(
    rbm_w: Any,
    data: ArrayLike,
    *,
    visible_bias: ArrayLike | None = None,
    hidden_bias: ArrayLike | None = None,
    seed: int | None = None,
    n_steps: int = _N_STEPS,
) -> Array:
    """Replace each NaN by its expected value given the known entries: for 0..1, a probability.

    Parameters
    ----------
    rbm_w : array of shape (h, p), or a fitted RBM
    data : array of shape (p, n)
        Values in 0..1, or in the units that an RBM was fitted on. NaN or a mask means unknown.
    visible_bias, hidden_bias : arrays of shape (p,) and (h,), zero by default
    seed, n_steps : int
        The answer is exact if the hidden units or the unknown entries are few. Otherwise it is a
        weighted mean over chains that anneal for so many steps.

    Returns
    -------
    ndarray of the shape of `data`
        A copy, with the known entries unchanged.

    Examples
    --------
    >>> fill_in([[4.0, 4.0]], [1, float("nan")], hidden_bias=[-4]).round(2)
    array([1.  , 0.97])
    """
    model = checked_model(rbm_w, visible_bias, hidden_bias)
    n_steps, stream = checks.count(n_steps, "n_steps"), FastStream(seed)
    states = completed(model, checked_states(data, "data", model), n_steps, stream).visible
    values = checks.matrix(data, "data")
    filled = np.where(np.isnan(values), model.visible.decode(states), values)
    return filled if np.ndim(data) == 2 else filled[:, 0]


def completed(
    model: Model, states: Array, n_steps: int = _N_STEPS, stream: FastStream | None = None
) -> Completion:
    """Sum out the NaN units of each case (p, n), by the best method that its size allows."""
    model, unknown = model.astype(np.float64), np.isnan(states)
    values, free = np.where(unknown, 0, states).astype(float), unknown.astype(float)
    hidden = model.hidden_probabilities(values)
    if model.leaves_out:
        visible = values + free * model.visible_probabilities(hidden)
        return Completion(visible, hidden, -model.free_energy(values))
    whole = Completion(values.copy(), hidden, -model.free_energy(values))

    (h, p), units, cases = model.weights.shape, model.visible, np.flatnonzero(unknown.any(axis=0))
    n_runs = int(np.clip(_RUN_BUDGET / (h * p * cases.size + 1), _FEWEST_RUNS, _MOST_RUNS))
    by_hidden = h <= _ALWAYS_EXACT or 2**h * p <= _MOST_SHARED_TERMS
    own_bits = unknown[: model.n_features, cases].sum(axis=0) * np.log2(units.n_values)
    is_few = (own_bits <= np.log2(_MOST_OWN_TERMS / h)) & (not by_hidden)
    for case in cases[is_few]:
        visible, own = whole.visible[:, case], unknown[:, case]
        visible[own], hidden[:, case], whole.log_total[case] = _one_case(model, visible, own)

    def fill(task: tuple[Array, Array]) -> None:
        some, seed = task
        given = model, values[:, some], free[:, some]
        if by_hidden:
            part = exact_completion(*given)
        else:
            part = annealed_completion(*given, n_runs, n_steps, FastStream(seed))
        whole.visible[:, some], hidden[:, some], whole.log_total[some] = part

    rest, size = cases[~is_few], _CASES if by_hidden else _CASES // n_runs + 1
    groups = [rest[start : start + size] for start in range(0, rest.size, size)]
    seeds = (stream or FastStream(0)).generator.integers(2**32, size=(len(groups), 4))
    in_threads(fill, zip(groups, seeds, strict=True))
    return whole


def _one_case(model: Model, values: Array, unknown: Array) -> tuple[Array, Array, float]:
    """The unknown units and the hidden ones make a small RBM, whose biases hold the rest."""
    inputs, weights = model.hidden_input(values[:, None]), model.weights[:, unknown]
    small = Model(weights, model.visible_bias[unknown], inputs[:, 0], model.visible)
    nothing = np.zeros_like(inputs)
    hidden, visible, log_total = exact_completion(small.swapped(), nothing, nothing + 1)
    return visible[:, 0], hidden[:, 0], log_total[0] + model.visible_bias @ values
