"""The `sample_bernoulli` of marking. It can be led down every path in turn, to enumerate them."""

import os
import random
import sys
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from rbm_course import checks

Returned = TypeVar("Returned")
CERTAIN = 1e-14  # a chance this near 0 or 1 leads to no second path

generator = np.random.default_rng()
choose: Callable[[float], bool] | None = None  # while enumerating, it makes each draw


def sample_bernoulli(mat: Any, *, rng: Any = None) -> np.ndarray:
    """Behave as the package's function does, without loading Numba."""
    chances = checks.probabilities(checks.matrix(mat, "mat"), "mat")
    if choose and rng is None:
        states = np.array([choose(chance) for chance in chances.ravel().tolist()], float)
    else:
        source = np.random.default_rng(rng) if isinstance(rng, int) else rng or generator
        draw = source.random if hasattr(source, "random") else source.uniform  # or a Stream
        states = (draw(chances.shape) < chances).astype(float)
    return states.reshape(np.shape(mat))


def restart(seed: int | None) -> None:
    """Seed `sample_bernoulli`, which then makes its own draws even on a path."""
    global generator, choose
    generator, choose = np.random.default_rng(seed), None


def seed_everything(seed: int) -> None:
    """Make any code repeat itself, even if it asks the system for a fresh seed."""
    random.seed(seed)
    # Where NumPy and Numba ask for theirs.
    vars(random)["_urandom"] = vars(os)["urandom"] = random.Random(random.random()).randbytes
    np.random.seed(random.getrandbits(32))
    restart(random.getrandbits(64))
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(random.getrandbits(32))


class TooManyPaths(BaseException):
    """Not an Exception, so that it passes through a student's `except Exception`."""


def every_path(call: Callable[[], Returned], most_draws: int) -> list[tuple[Returned, float]]:
    """Return what `call` gives, and with what chance, for each way that its draws can fall."""
    global choose
    path: list[bool] = []
    place, path_chance = 0, 1.0

    def follow(chance: float) -> bool:
        nonlocal place, path_chance
        if not CERTAIN < chance < 1 - CERTAIN:
            return chance > 0.5
        if place == most_draws:
            raise TooManyPaths
        if place == len(path):
            path.append(False)
        place += 1
        path_chance *= chance if path[place - 1] else 1 - chance
        return path[place - 1]

    found = []
    try:
        while True:  # count through the paths, as one counts in binary
            choose, place, path_chance = follow, 0, 1.0
            found.append((call(), path_chance))
            while path and path[-1]:
                path.pop()
            if not path:
                return found
            path[-1] = True
    finally:
        choose = None
