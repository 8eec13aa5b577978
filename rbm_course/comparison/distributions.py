"""What the grader's judge is shown of random results that are not ours number for number."""

from collections.abc import Callable
from functools import partial

import numpy as np

from rbm_course.grading import judge
from rbm_course.grading.enumeration import every_path
from rbm_course.grading.rubrics import tasks_of
from rbm_course.support.checks import Array

Draw = Callable[..., Array]  # draw(times, *arguments) stacks the results of so many calls
TINY_WEIGHTS = np.array([[2.1, -1.7, 1.2], [-2.3, 1.9, 0.8]])
GREY_CASE = np.array([[0.55], [0.4], [0.7]])
TWO_CASES = np.array([[1.0, 1], [1, 1], [0, 1]])
NOT_CD1 = """does not give the results that CD-1 gives, as often as CD-1 does.
It must sample the data, H0 and V1 once each, but not H1, and average over the cases. In Python, \
samples must be floats, since NumPy's @ does not add up booleans"""


def sampler_fault(draw: Draw) -> str:
    """Judge many calls, and then one wide matrix, where recycled numbers and slight bias show."""
    if fault := judge.sampler_fault(draw(judge.DRAWS, judge.PROBABILITIES)):
        return fault
    (wide,) = draw(1, np.tile(judge.PROBABILITIES, tiles := 10 * judge.DRAWS))
    fault = "does not give each cell of a large matrix its own draw, with the right chance"
    return fault if judge.sampler_fault(np.hsplit(wide, tiles)) else ""


def cd1_fault(draw: Draw) -> str:
    """Judge against all that CD-1 can give on a tiny model. Most faults show in a few calls."""
    for data, n in (GREY_CASE, 30), (TWO_CASES, 2000), (GREY_CASE, 3000):
        paths = every_path(partial(tasks_of("cd1")["cd1"].right, TINY_WEIGHTS, data), most_draws=10)
        found = [(result, 1 / n) for result in draw(n, TINY_WEIGHTS, data)]
        if not judge.agree(_distribution(found, draws=n), _distribution(paths, draws=0)):
            return NOT_CD1
    return ""


def _distribution(results: list[tuple[Array, float]], draws: int) -> judge.Distribution:
    values, places = np.unique([one.ravel() for one, _ in results], axis=0, return_inverse=True)
    shares = np.bincount(places.ravel(), [share for _, share in results])
    return judge.Distribution(values, shares, draws)


def are_initial_weights(weights: Array) -> bool:
    """Return whether they could be independent uniforms from -0.1 to 0.1."""
    counts, _ = np.histogram(weights, 20, (-0.1, 0.1))
    repeats = len(np.unique(weights)) < 0.9 * min(weights.size, 10_000)
    uneven = judge.too_unlikely(counts, weights.size, 0.05).any()
    return counts.sum() == weights.size and not (repeats or uneven)
