"""What the grader's judge is shown of random results that are not ours number for number.

A fault is the rest of a sentence that starts with the function's name, or "" if there is none.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from rbm_course.checks import Array
from rbm_course.grading import judge
from rbm_course.grading.rubrics import tasks_of
from rbm_course.grading.sampling import every_path

Draw = Callable[..., Array]  # draw(times, *arguments) stacks the results of so many calls
TINY_WEIGHTS = np.array([[2.1, -1.7, 1.2], [-2.3, 1.9, 0.8]])
GREY_CASE = np.array([[0.55], [0.4], [0.7]])
TWO_CASES = np.array([[1.0, 1], [1, 1], [0, 1]])


def sampler_fault(draw: Draw) -> str:
    """Judge many calls, and then one wide matrix, where recycled numbers and slight bias show."""
    if fault := judge.sampler_fault(draw(judge.DRAWS, judge.PROBABILITIES)):
        return fault
    tiles = 10 * judge.DRAWS
    (wide,) = draw(1, np.tile(judge.PROBABILITIES, tiles))
    if judge.sampler_fault(np.hsplit(wide, tiles)):
        return "does not give each cell of a large matrix its own draw, with the right chance"
    return ""


def cd1_fault(draw: Draw) -> str:
    """Judge against all that CD-1 can give on a tiny model. Most faults show in a few calls."""
    for data, times in (GREY_CASE, 30), (TWO_CASES, 2000), (GREY_CASE, 3000):
        paths = every_path(partial(tasks_of("cd1")["cd1"].right, TINY_WEIGHTS, data), most_draws=10)
        results, chances = zip(*paths, strict=True)
        found = _distribution(draw(times, TINY_WEIGHTS, data), [1 / times] * times, times)
        if not judge.agree(found, _distribution(np.array(results), chances, draws=0)):
            return "does not give the results that CD-1 gives, as often as CD-1 does"
    return ""


def _distribution(results: Array, shares: Sequence[float], draws: int) -> judge.Distribution:
    values, places = np.unique(results.reshape(len(results), -1), axis=0, return_inverse=True)
    return judge.Distribution(values, np.bincount(places.ravel(), shares), draws)


def are_initial_weights(weights: Array) -> bool:
    """Return whether they could be independent uniforms from -0.1 to 0.1."""
    counts, _ = np.histogram(weights, 20, (-0.1, 0.1))
    repeats = len(np.unique(weights)) < 0.9 * min(weights.size, 10_000)
    uneven = judge.too_unlikely(counts, weights.size, 0.05).any()
    return counts.sum() == weights.size and not (repeats or uneven)
