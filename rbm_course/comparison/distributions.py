"""Judges random results that are not ours number for number, by their distribution."""

from collections.abc import Callable
from functools import partial

import numpy as np

from rbm_course.comparison.calls import CD1, SAMPLER, Call
from rbm_course.grading import judge
from rbm_course.grading.enumeration import every_path
from rbm_course.grading.rubrics import tasks_of
from rbm_course.support.checks import Array

Draw = Callable[[Call, int], Array]  # draw(call, n) makes the call n times, and stacks the results

TINY_WEIGHTS = np.array([[2.1, -1.7, 1.2], [-2.3, 1.9, 0.8]])
GREY_CASE = np.array([[0.55], [0.4], [0.7]])
TWO_CASES = np.array([[1.0, 1], [1, 1], [0, 1]])
# The data, and the number of calls. Most faults show in the first few calls.
CD1_TRIALS = [(GREY_CASE, 30), (TWO_CASES, 2000), (GREY_CASE, 3000)]


def sampler_fault(draw: Draw) -> str:
    """Return a sentence on what is wrong with a sampler, or "" if nothing is."""
    fault = judge.sampler_fault(draw(Call.of(SAMPLER, judge.PROBABILITIES), judge.DRAWS))
    if fault:
        return f"It {fault}."
    # One wide matrix shows random numbers that are recycled, and a slight bias.
    n_tiles = 10 * judge.DRAWS
    (wide,) = draw(Call.of(SAMPLER, np.tile(judge.PROBABILITIES, n_tiles)), 1)
    if judge.sampler_fault(np.hsplit(wide, n_tiles)):
        return "It does not give each cell of a large matrix its own draw, with the right chance."
    return ""


def cd1_fault(draw: Draw) -> str:
    """Judge `cd1` against every result that CD-1 can give on a tiny model."""
    right = tasks_of("cd1")[CD1].right
    for data, n_calls in CD1_TRIALS:
        results = draw(Call.of(CD1, TINY_WEIGHTS, data), n_calls)
        if not could_come_from(results, partial(right, TINY_WEIGHTS, data)):
            return (
                "It does not give the results that CD-1 gives, as often as CD-1 does.\n"
                "It must sample the data, H0 and V1 once each, but not H1, "
                "and average over the cases."
            )
    return ""


def could_come_from(results: Array, function: Callable[[], Array]) -> bool:
    """Return whether the stacked results fit the exact distribution of a small random function."""
    paths = every_path(function, most_draws=12)
    outcomes = np.array([outcome for outcome, _ in paths])
    if outcomes.shape[1:] != results.shape[1:]:
        return False
    exact = _distribution(outcomes, [chance for _, chance in paths], n_draws=0)
    n_draws = len(results)
    return judge.agree(_distribution(results, [1 / n_draws] * n_draws, n_draws), exact)


def _distribution(results: Array, shares: list[float], n_draws: int) -> judge.Distribution:
    rows = results.reshape(len(results), -1)
    values, places = np.unique(rows, axis=0, return_inverse=True)
    return judge.Distribution(values, np.bincount(places.ravel(), shares), n_draws)


def are_initial_weights(weights: Array) -> bool:
    """Return whether the weights could be independent uniforms from -0.1 to 0.1."""
    n_bins = 20
    counts, _ = np.histogram(weights, n_bins, (-0.1, 0.1))
    are_in_range = counts.sum() == weights.size
    are_repeated = len(np.unique(weights)) < 0.9 * min(weights.size, 10_000)
    are_uneven = judge.too_unlikely(counts, weights.size, 1 / n_bins).any()
    return are_in_range and not are_repeated and not are_uneven
