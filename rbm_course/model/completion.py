"""Fills in the unknown entries of cases: rubbed-out pixels, or films not yet rated."""

import warnings
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rbm_course.model.annealing import anneal_each_case
from rbm_course.model.arguments import checked_cases, checked_model
from rbm_course.model.enumeration import Completion, exact_completion, hidden_bits
from rbm_course.model.machine import Model
from rbm_course.model.modes import Search
from rbm_course.model.runs import by_case, for_runs
from rbm_course.model.weighing import Effort, Weighted, weighted_states
from rbm_course.streams import FastStream
from rbm_course.support import checks
from rbm_course.support.checks import Array
from rbm_course.support.progress import one_call, watched
from rbm_course.support.threads import in_watched_threads

_JOB = "Unknown entries"  # for progress bars
_N_STEPS = 60
# A sum is done exactly if it has at most this many terms.
_MOST_SHARED_TERMS = 2**25  # over the hidden states, which all cases share
_MOST_OWN_TERMS = 2**20  # over the values of one case's unknown entries
_ALWAYS_EXACT = 12  # hidden units
_CASES_A_TASK = 512  # that one thread sums exactly at a time
_CELLS_A_TASK = 2**18  # the runs that one thread anneals at a time, times their units
# A case's local runs depend on the model's size alone, never on how many cases there are.
_RUN_BUDGET = 2**14  # the runs times the units
_FEWEST_RUNS = 128
_MOST_RUNS = 2048
_ROUGH_RUNS = 32
# While a standard error of a case is above these, it is done again with more work.
_MEAN_ERROR = 0.05
_LOG_TOTAL_ERROR = 0.15
_LARGE_MOVE = 0.7  # of a case's log total, from one attempt to the next
# If an error is more than twice its target, slow annealing is tried. If it still is, we warn.
_MOST_ERROR_RATIO = 2


class Attempt(NamedTuple):
    """One try, in which the usual numbers of runs and steps are multiplied by two factors.

    A case gets this try if its error, divided by the target error, is above `least_error`.
    """

    run_factor: int
    step_factor: int
    least_error: float


_ATTEMPTS = (
    Attempt(run_factor=1, step_factor=1, least_error=0),
    Attempt(run_factor=4, step_factor=1, least_error=1),
    Attempt(run_factor=16, step_factor=1, least_error=1.5),
    # If there are too many modes to search for, only slow annealing gives each its share.
    Attempt(run_factor=8, step_factor=20, least_error=_MOST_ERROR_RATIO),
    Attempt(run_factor=8, step_factor=150, least_error=_MOST_ERROR_RATIO),
)


@one_call()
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
        weighted mean over chains that anneal for this many steps, or that start at a case's modes.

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
    cases = checked_cases(data, "data", model)
    stream = FastStream(seed)
    filled = np.empty((model.n_features, cases.table.n_cases), order="F")
    for rows in cases.pieces():
        means = completed(model, cases.states(rows, float), n_steps, stream).visible
        values = cases.table.values(rows)
        filled[:, rows] = np.where(np.isnan(values), model.visible_units.decode(means), values)
    is_one_vector = data is not cases and np.ndim(data) == 1
    return filled[:, 0] if is_one_vector else filled


def hidden_means(model: Model, states: Array) -> Array:
    """Return the hidden units' means (h, n), given the known entries of the states (p, n)."""
    return completed(model, states).hidden


def completed(
    model: Model,
    states: Array,
    n_steps: int = _N_STEPS,
    stream: FastStream | None = None,
    is_rough: bool = False,
) -> Completion:
    """Sum out the NaN units of each case (p, n), by the best method that its size allows.

    A rough answer takes one attempt with few runs, for a caller that averages many such answers.
    """
    if model.weights.dtype != np.float64:
        model = model.astype(np.float64)
    states = states.astype(np.float64)
    is_unknown = np.isnan(states)

    # This is the whole answer for a complete case, and for a model that omits unknown units.
    visible = np.where(is_unknown, 0, states)
    answer = Completion(visible, model.hidden_probabilities(visible), -model.free_energy(visible))
    if model.omits_unknown:
        np.copyto(answer.visible, model.visible_probabilities(answer.hidden), where=is_unknown)
        return answer

    cases = np.flatnonzero(is_unknown.any(axis=0))
    if has_few_hidden_states(model):

        def sum_over_hidden_states(group: Array) -> None:
            answer.store(
                group, exact_completion(model, model.visible_units.given(states[:, group]))
            )

        in_watched_threads(_JOB, sum_over_hidden_states, _groups(cases, _CASES_A_TASK))
        return answer

    has_few = _has_few_unknown_states(model, is_unknown[:, cases])
    for case in watched(_JOB, cases[has_few]):
        answer.store(np.array([case]), _sum_over_unknown_states(model, states[:, case]))

    cases = cases[~has_few]
    if cases.size:
        stream = stream or FastStream(0)
        part, _ = _anneal_until_sure(model, states[:, cases], n_steps, stream, is_rough)
        answer.store(cases, part)
    return answer


def step_factor_needed(model: Model, states: Array, stream: FastStream) -> int:
    """Return how many times the usual steps of annealing the hardest of the cases (p, n) needs."""
    _, step_factor = _anneal_until_sure(model, states, _N_STEPS, stream, is_rough=False)
    return int(step_factor.max())


def _anneal_until_sure(
    model: Model, states: Array, n_steps: int, stream: FastStream, is_rough: bool
) -> tuple[Completion, Array]:
    """Complete the cases (p, n) by annealing, and do the uncertain ones again with more work.

    Also return how many times the usual steps of annealing each case needed.
    """
    n_runs = _RUN_BUDGET // sum(model.weights.shape)
    n_runs = _ROUGH_RUNS if is_rough else min(max(n_runs, _FEWEST_RUNS), _MOST_RUNS)
    n_cases = states.shape[1]
    answer = Completion(
        np.empty_like(states), np.empty((model.n_hidden, n_cases)), np.full(n_cases, np.nan)
    )
    errors = np.full(n_cases, np.inf)  # as multiples of the standard errors that are aimed at
    has_moved = np.zeros(n_cases, bool)
    step_factor = np.ones(n_cases, int)

    def anneal_group(task: tuple[Array, Attempt, Array]) -> None:
        group, attempt, seed = task
        given = model.given(states[:, group])
        part, errors[group] = _annealed_completion(
            given, n_runs * attempt.run_factor, n_steps, attempt.step_factor, FastStream(seed)
        )
        # A search can miss modes and not know it, but then a wider search finds a larger total.
        has_moved[group] |= abs(part.log_total - answer.log_total[group]) > _LARGE_MOVE
        answer.store(group, part)
        step_factor[group] = attempt.step_factor

    for attempt in _ATTEMPTS[:1] if is_rough else _ATTEMPTS:
        is_unsure = errors > attempt.least_error
        if attempt.step_factor > 1:
            is_unsure |= has_moved & (step_factor == 1)
        cases = np.flatnonzero(is_unsure)
        groups = groups_for(model, n_runs * attempt.run_factor, cases)
        seeds = stream.generator.integers(2**32, size=(len(groups), 4))
        in_watched_threads(_JOB, anneal_group, zip(groups, repeat(attempt), seeds))
    n_unsure = np.count_nonzero(errors > _MOST_ERROR_RATIO)
    if n_unsure and not is_rough:
        warnings.warn(
            f"In {n_unsure} of the cases the unknown entries could be completed in very many ways, "
            "so the answers for those are only rough. In fill_in, a larger n_steps helps.",
            stacklevel=2,
        )
    return answer, step_factor


def groups_for(model: Model, n_runs: int, cases: Array) -> list[Array]:
    """Split the cases' numbers into groups whose runs fit the CPU's cache."""
    return _groups(cases, 1 + _CELLS_A_TASK // (n_runs * sum(model.weights.shape)))


def weighted_states_given(
    model: Model, n_runs: int, n_steps: int, stream: FastStream, step_factor: int = 1
) -> Weighted:
    """Weigh the states of a clamped model, with this many local runs for each case."""
    broad = anneal_each_case(model, n_runs // 4, n_steps * step_factor, stream)
    n_starts = min(n_runs // 4, 256)
    search = Search(
        n_modes=n_starts // 2,
        n_starts=n_starts,
        n_gibbs_steps=n_steps // 3,
        n_rounds=10,
        n_copies=n_starts,
    )
    return weighted_states(model, broad, Effort(search, n_runs, 1 + n_steps // 12), stream)


def _annealed_completion(
    model: Model, n_runs: int, n_steps: int, step_factor: int, stream: FastStream
) -> tuple[Completion, Array]:
    """Complete a clamped model's cases, and give each one's error relative to the aim."""
    weighted = weighted_states_given(model, n_runs, n_steps, stream, step_factor)
    model = for_runs(model.astype(np.float32), weighted.shares.shape[1])

    # Each run goes on for some Gibbs steps, and its means are averaged over them.
    n_averaged = 1 + n_steps // 8
    hidden = weighted.hidden
    visible_sums = np.zeros((len(model.visible_bias), hidden.shape[1]), np.float32, "F")
    hidden_sums = np.zeros_like(hidden)
    for _ in range(n_averaged):
        visible_means = model.visible_probabilities(hidden)
        hidden_means = model.hidden_probabilities(model.visible_units.draw(visible_means, stream))
        hidden = model.hidden_units.draw(hidden_means, stream)
        visible_sums += visible_means
        hidden_sums += hidden_means

    visible, visible_error = _weighted_mean(visible_sums / n_averaged, weighted.shares)
    hidden, hidden_error = _weighted_mean(hidden_sums / n_averaged, weighted.shares)
    mean_errors = np.maximum(visible_error, hidden_error) / _MEAN_ERROR
    errors = np.maximum(mean_errors, weighted.standard_error / _LOG_TOTAL_ERROR)
    return Completion(visible, hidden, weighted.log_z), np.nan_to_num(errors, nan=np.inf)


def _weighted_mean(values: Array, shares: Array) -> tuple[Array, Array]:
    """Return the means (units, cases) over the runs, and each case's greatest standard error."""
    values = by_case(values, len(shares))
    shares = shares[:, None, :]
    means = shares @ values
    variances = shares**2 @ (values - means) ** 2
    return means[:, 0].T, np.sqrt(variances.max(axis=(1, 2)))


def _groups(cases: Array, size: int) -> list[Array]:
    return [cases[start : start + size] for start in range(0, len(cases), size)]


def has_few_hidden_states(model: Model) -> bool:
    """Tell whether it is quick to sum over all the hidden states for each case."""
    n_bits = hidden_bits(model)
    log_n_terms = n_bits + np.log2(len(model.visible_bias))
    return n_bits <= _ALWAYS_EXACT or np.log2(_MOST_SHARED_TERMS) >= log_n_terms


def _has_few_unknown_states(model: Model, is_unknown: Array) -> Array:
    bits = np.log2(model.visible_units.value_counts(model.n_features))
    n_bits = np.where(_unknown_features(model, is_unknown), bits[:, None], 0).sum(axis=0)
    return n_bits <= np.log2(_MOST_OWN_TERMS / model.n_hidden)


def _unknown_features(model: Model, is_unknown: Array) -> Array:
    """Turn a mark for each unit into a mark for each feature."""
    features = model.visible_units.feature_of_each_unit(len(is_unknown))
    _, first_units = np.unique(features, return_index=True)
    return is_unknown[first_units]


def _sum_over_unknown_states(model: Model, states: Array) -> Completion:
    """Complete one case (p,). Its unknown units and the hidden units form a small RBM."""
    is_unknown = np.isnan(states)
    visible = np.where(is_unknown, 0, states)[:, None]
    small = model._replace(
        weights=model.weights[:, is_unknown],
        visible_bias=model.visible_bias[is_unknown],
        hidden_bias=model.hidden_input(visible)[:, 0],  # the known units act as a bias
        visible_units=model.visible_units.of_features(_unknown_features(model, is_unknown)),
    )
    known_goodness = model.visible_goodness(visible)

    # `exact_completion` lists the hidden states, so it gets the small RBM upside down.
    nothing_known = model.hidden_units.given(np.full((model.n_hidden, 1), np.nan))
    upside_down = exact_completion(small.swapped(), nothing_known)
    visible[is_unknown] = upside_down.hidden
    return Completion(visible, upside_down.visible, upside_down.log_total + known_goodness)
