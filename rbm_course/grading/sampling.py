"""The `sample_bernoulli` of marking. It can be led down every path in turn, to enumerate them."""

import math
import os
import random
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from rbm_course import checks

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


def every_path(call: Callable[[], Any], most_draws: int) -> list[tuple[Any, float]]:
    """Return what `call` gives, and with what chance, for each way that its draws can fall."""
    global choose
    found, waiting = [], [list[bool]()]

    def follow(chance: float) -> bool:
        if not CERTAIN < chance < 1 - CERTAIN:
            return chance > 0.5
        if (place := len(chances)) == most_draws:
            raise TooManyPaths
        if place == len(path):
            waiting.append([*path, True])
            path.append(False)
        chances.append(chance if path[place] else 1 - chance)
        return path[place]

    try:
        while waiting:
            choose, path, chances = follow, waiting.pop(), list[float]()
            found.append((call(), math.prod(chances)))
    finally:
        choose = None
    return found
