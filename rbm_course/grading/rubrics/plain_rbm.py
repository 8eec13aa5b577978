"""Stand-ins for the functions that students use most, without the second that Numba takes.

This `sample_bernoulli` can be led down every path in turn, to enumerate them.
"""

import math
import os
import random
import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

from rbm_course.support.checks import Array, matrix, probabilities
from rbm_course.support.names import R_FUNCTIONS

CERTAIN = 1e-14  # a chance this near 0 or 1 leads to no second path

generator = np.random.default_rng()
choose: Callable[[float], bool] | None = None  # while enumerating, it makes each draw


def sample_bernoulli(mat: Any, *, rng: Any = None) -> np.ndarray:
    """Behave as the package's function does, without loading Numba."""
    chances = probabilities(matrix(mat, "mat"), "mat")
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


def logistic(x: Any) -> Array:
    return 1 / (1 + np.exp(np.negative(x)))


def visible_state_to_hidden_probabilities(rbm_w: Array, visible_state: Array) -> Array:
    return logistic(rbm_w @ visible_state)


def hidden_state_to_visible_probabilities(rbm_w: Array, hidden_state: Array) -> Array:
    return logistic(rbm_w.T @ hidden_state)


def configuration_goodness(rbm_w: Array, visible_state: Array, hidden_state: Array) -> float:
    return np.sum(hidden_state * (rbm_w @ visible_state)) / visible_state.shape[1]


def configuration_goodness_gradient(visible_state: Array, hidden_state: Array) -> Array:
    return hidden_state @ visible_state.T / visible_state.shape[1]


def free_energy(rbm_w: Array, visible_state: Array) -> Array:
    return -np.logaddexp(0, rbm_w @ visible_state).sum(axis=0)


def set_seed(seed: int | None) -> None:
    import_module("rbm_course.streams").set_seed(seed)
    restart(seed and abs(int(seed)))


def stand_in(name: str, plain: Callable[..., Any]) -> Callable[..., Any]:
    """Make a formula take vectors, as the package's function does, and leave biases to that."""

    def function(*arguments: Any, **keywords: Any) -> Any:
        if keywords or len(arguments) != plain.__code__.co_argcount:
            home = "rbm_course.core" if name in R_FUNCTIONS else "rbm_course.likelihood"
            return getattr(import_module(home), name)(*arguments, **keywords)
        return plain(*[matrix(argument, "An argument") for argument in arguments])

    function.__code__ = function.__code__.replace(co_name=name)  # by which a sheet gives it
    return function


STAND_INS = {name: stand_in(name, globals()[name]) for name in [*R_FUNCTIONS[:4], "free_energy"]}
STAND_INS.update(sample_bernoulli=sample_bernoulli, logistic=logistic, set_seed=set_seed)
