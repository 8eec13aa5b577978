"""What the grader's judge is shown of random results that are not ours number for number.

A fault is the rest of a sentence that starts with the function's name, or "" if there is none.
"""

from collections.abc import Callable
from itertools import product

import numpy as np

from rbm_course import core
from rbm_course.checks import Array
from rbm_course.grading import judge

Draw = Callable[..., Array]  # draw(times, *arguments) stacks the results of so many calls
TINY_WEIGHTS = np.array([[2.1, -1.7, 1.2], [-2.3, 1.9, 0.8]])
TINY_DATA = np.array([[0.55, 0.45], [0.4, 0.6], [0.7, 0.65]])


def sampler_fault(draw: Draw) -> str:
    """Judge many calls, and then one wide matrix, in which recycled numbers and slight bias show."""
    if fault := judge.sampler_fault(draw(judge.DRAWS, judge.PROBABILITIES)):
        return fault
    tiles = 10 * judge.DRAWS
    (wide,) = draw(1, np.tile(judge.PROBABILITIES, tiles))
    if judge.sampler_fault(np.hsplit(wide, tiles)):
        return "does not give each cell of a large matrix its own draw, with the right chance"
    return ""


def cd1_fault(draw: Draw) -> str:
    """Judge against all that CD-1 can give on a tiny model. Most faults show in a few calls."""
    mixture = np.random.default_rng(0).random(TINY_WEIGHTS.size)
    for data, times in (TINY_DATA[:, :1], 30), (TINY_DATA, 30), (TINY_DATA, 5000):
        possible, chances = _every_cd1(data)
        seen = draw(times, TINY_WEIGHTS, data).reshape(times, -1)
        keys, seen_keys = np.sort(possible @ mixture), seen @ mixture
        if (keys.searchsorted(seen_keys - 1e-11) == keys.searchsorted(seen_keys + 1e-11)).any():
            return "gives results that CD-1 cannot give, whatever the random numbers"
    # The events are that a weight's result, or the total, lies below a level.
    levels = np.arange(-3, 3, 0.1) + 0.0123
    expected, found = (
        np.column_stack([results, results.sum(axis=1)])[..., None] < levels
        for results in (possible, seen)
    )
    if judge.too_unlikely(found.sum(axis=0), times, np.einsum("i,ijk", chances, expected)).any():
        return "gives some results more often than CD-1 does"
    return ""


def _every_cd1(data: Array) -> tuple[Array, Array]:
    """Return each possible result as a row, and its probability."""
    results, chances = np.zeros((1, TINY_WEIGHTS.size)), np.ones(1)
    n_hidden, n_visible = TINY_WEIGHTS.shape
    paths = np.array([*product((0.0, 1.0), repeat=2 * n_visible + n_hidden)]).T
    V0, H0, V1 = np.split(paths, [n_visible, n_visible + n_hidden])
    H1 = core.visible_state_to_hidden_probabilities(TINY_WEIGHTS, V1)
    gradients = (H0[:, None] * V0 - H1[:, None] * V1).reshape(TINY_WEIGHTS.size, -1).T
    for case in data.T:
        on = [
            np.broadcast_to(case[:, None], V0.shape),
            core.visible_state_to_hidden_probabilities(TINY_WEIGHTS, V0),
            core.hidden_state_to_visible_probabilities(TINY_WEIGHTS, H0),
        ]
        chances = np.outer(chances, np.abs(1 - paths - np.vstack(on)).prod(axis=0)).ravel()
        results = (results[:, None] + gradients / data.shape[1]).reshape(len(chances), -1)
    return results, chances


def are_initial_weights(weights: Array) -> bool:
    """Return whether they could be independent uniforms from -0.1 to 0.1."""
    counts, _ = np.histogram(weights, 20, (-0.1, 0.1))
    repeats = len(np.unique(weights)) < 0.9 * min(weights.size, 10_000)
    uneven = judge.too_unlikely(counts, weights.size, 0.05).any()
    return counts.sum() == weights.size and not (repeats or uneven)
