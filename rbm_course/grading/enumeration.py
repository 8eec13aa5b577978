"""List every result of a random function, with its exact probability.

The function must draw with the package's `sample_bernoulli`. It is called once for each *path*,
which is one way for all its draws to come out.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np

from rbm_course.streams import stream
from rbm_course.support import checks
from rbm_course.support.checks import Array

CERTAIN = 1e-14  # a probability this near to 0 or 1 has only one outcome
Outcome = TypeVar("Outcome")


class CannotEnumerate(BaseException):
    """The function makes too many draws, or sets the seed.

    This is not an Exception, so that a student's `except Exception` does not catch it.
    """


@contextmanager
def default_stream_with(**methods: Callable[..., Any]) -> Iterator[None]:
    """Replace some methods of the stream from which `sample_bernoulli` draws, for a while."""
    attributes = vars(stream(None))
    attributes.update(methods)
    try:
        yield
    finally:
        for name in methods:
            del attributes[name]


class Paths:
    """A sampler that follows one path at a time, and notes the other paths that it passes."""

    def __init__(self, most_draws: int) -> None:
        self.most_draws = most_draws
        self.waiting: list[list[bool]] = [[]]  # how each path that is still to follow begins
        self.path: list[bool] = []
        self.chances: list[float] = []  # of each draw so far on this path

    def start_next(self) -> None:
        self.path = self.waiting.pop()
        self.chances = []

    def bernoulli(self, probabilities: Array) -> Array:
        states = []
        for probability in probabilities.ravel().tolist():
            if not 0 <= probability <= 1:
                checks.probabilities(probabilities, "mat")  # which allows for rounding, or raises
            states.append(self.draw(probability))
        return np.array(states, float).reshape(probabilities.shape)

    def draw(self, probability: float) -> bool:
        if not CERTAIN < probability < 1 - CERTAIN:
            return probability > 0.5
        place = len(self.chances)
        if place == self.most_draws:
            raise CannotEnumerate
        if place == len(self.path):  # a new draw: take 0 now, and come back for 1
            self.waiting.append([*self.path, True])
            self.path.append(False)
        is_on = self.path[place]
        self.chances.append(probability if is_on else 1 - probability)
        return is_on


def _refuse_seed(seed: int | None) -> None:
    raise CannotEnumerate


def every_path(call: Callable[[], Outcome], most_draws: int) -> list[tuple[Outcome, float]]:
    """Return what `call` gives on each path, with the probability of that path.

    Raises `CannotEnumerate` if a path has more than `most_draws` uncertain draws.
    """
    paths = Paths(most_draws)
    found = []
    with default_stream_with(bernoulli=paths.bernoulli, seed=_refuse_seed):
        while paths.waiting:
            paths.start_next()
            outcome = call()
            found.append((outcome, math.prod(paths.chances)))
    return found
