"""Stand-ins for the functions that students use most, without the second that Numba takes."""

from importlib import import_module
from typing import Any

import numpy as np

from rbm_course.checks import Array, matrix
from rbm_course.grading.rubrics.task import PARTS, Function
from rbm_course.grading.sampling import restart, sample_bernoulli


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


def stand_in(name: str, plain: Function) -> Function:
    """Make a formula take vectors, as the package's function does, and leave biases to that."""

    def function(*arguments: Any, **keywords: Any) -> Any:
        if keywords or len(arguments) != plain.__code__.co_argcount:
            home = import_module("rbm_course.core" if name in PARTS else "rbm_course.likelihood")
            return getattr(home, name)(*arguments, **keywords)
        return plain(*[matrix(argument, "An argument") for argument in arguments])

    function.__code__ = function.__code__.replace(co_name=name)  # by which a sheet gives it
    return function


STAND_INS = {name: stand_in(name, globals()[name]) for name in [*PARTS[:4], "free_energy"]}
STAND_INS.update(sample_bernoulli=sample_bernoulli, logistic=logistic, set_seed=set_seed)
