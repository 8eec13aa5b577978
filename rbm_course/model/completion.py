"""Fills in the unknown entries of cases: rubbed-out pixels, or films not yet rated."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rbm_course.model.annealing import annealed_completion
from rbm_course.model.arguments import checked_model, checked_states
from rbm_course.model.enumeration import Completion, exact_completion, hidden_bits
from rbm_course.model.machine import Model
from rbm_course.streams import FastStream
from rbm_course.support import checks
from rbm_course.support.checks import Array
from rbm_course.support.threads import in_threads

_N_STEPS = 300
# A sum is done exactly if it has at most so many terms.
_MOST_SHARED_TERMS = 2**25  # over the hidden states, which all cases share
_MOST_OWN_TERMS = 2**20  # over the values of one case's unknown entries
_ALWAYS_EXACT = 12  # hidden units
_COLUMNS_A_TASK = 512  # cases, or annealed runs, that one thread works on at a time
_RUN_BUDGET = 2e8  # the number of weights times the number of runs, for all cases together
_FEWEST_RUNS = 8  # for one case
_MOST_RUNS = 2048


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
    n_steps = checks.count(n_steps, "n_steps")
    states = checked_states(data, "data", model)
    means = completed(model, states, n_steps, FastStream(seed)).visible
    values = checks.matrix(data, "data")
    filled = np.where(np.isnan(values), model.visible_units.decode(means), values)
    return filled if np.ndim(data) == 2 else filled[:, 0]


def hidden_means(model: Model, states: Array) -> Array:
    """Return the hidden units' means (h, n), given the known entries of the states (p, n)."""
    return completed(model, states).hidden


def completed(
    model: Model, states: Array, n_steps: int = _N_STEPS, stream: FastStream | None = None
) -> Completion:
    """Sum out the NaN units of each case (p, n), by the best method that its size allows."""
    model = model.astype(np.float64)
    states = states.astype(np.float64)
    is_unknown = np.isnan(states)

    # This is the whole answer for a complete case, and for a model that omits unknown units.
    visible = np.where(is_unknown, 0, states)
    answer = Completion(visible, model.hidden_probabilities(visible), -model.free_energy(visible))
    if model.omits_unknown:
        np.copyto(answer.visible, model.visible_probabilities(answer.hidden), where=is_unknown)
        return answer

    def store(cases: Array, part: Completion) -> None:
        answer.visible[:, cases] = part.visible
        answer.hidden[:, cases] = part.hidden
        answer.log_total[cases] = part.log_total

    cases = np.flatnonzero(is_unknown.any(axis=0))
    if _has_few_hidden_states(model):

        def sum_over_hidden_states(group: Array) -> None:
            store(group, exact_completion(model, model.visible_units.given(states[:, group])))

        in_threads(sum_over_hidden_states, _groups(cases, _COLUMNS_A_TASK))
        return answer

    n_runs = int(_RUN_BUDGET / (model.weights.size * cases.size + 1))
    n_runs = min(max(n_runs, _FEWEST_RUNS), _MOST_RUNS)
    has_few = _has_few_unknown_states(model, is_unknown[:, cases])
    for case in cases[has_few]:
        store(np.array([case]), _sum_over_unknown_states(model, states[:, case]))

    groups = _groups(cases[~has_few], _COLUMNS_A_TASK // n_runs + 1)
    seeds = (stream or FastStream(0)).generator.integers(2**32, size=(len(groups), 4))

    def anneal_group(number: int) -> None:
        clamped = model.visible_units.given(states[:, groups[number]])
        part = annealed_completion(model, clamped, n_runs, n_steps, FastStream(seeds[number]))
        store(groups[number], part)

    in_threads(anneal_group, range(len(groups)))
    return answer


def _groups(cases: Array, size: int) -> list[Array]:
    return [cases[start : start + size] for start in range(0, len(cases), size)]


def _has_few_hidden_states(model: Model) -> bool:
    n_bits = hidden_bits(model)
    log_n_terms = n_bits + np.log2(len(model.visible_bias))
    return n_bits <= _ALWAYS_EXACT or np.log2(max(_MOST_SHARED_TERMS, 1)) >= log_n_terms


def _has_few_unknown_states(model: Model, is_unknown: Array) -> Array:
    n_unknown = is_unknown[: model.n_features].sum(axis=0)
    n_bits = n_unknown * np.log2(model.visible_units.n_values)
    return n_bits <= np.log2(_MOST_OWN_TERMS / model.n_hidden)


def _sum_over_unknown_states(model: Model, states: Array) -> Completion:
    """Complete one case (p,). Its unknown units and the hidden units form a small RBM."""
    is_unknown = np.isnan(states)
    visible = np.where(is_unknown, 0, states)[:, None]
    small = model._replace(
        weights=model.weights[:, is_unknown],
        visible_bias=model.visible_bias[is_unknown],
        hidden_bias=model.hidden_input(visible)[:, 0],  # the known units act as a bias
    )
    known_goodness = model.visible_goodness(visible)

    # `exact_completion` lists the hidden states, so it gets the small RBM upside down.
    nothing_known = model.hidden_units.given(np.full((model.n_hidden, 1), np.nan))
    upside_down = exact_completion(small.swapped(), nothing_known)
    visible[is_unknown] = upside_down.hidden
    return Completion(visible, upside_down.visible, upside_down.log_total + known_goodness)
