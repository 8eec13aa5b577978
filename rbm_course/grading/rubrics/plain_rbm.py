"""Stand-ins for the functions that students use most, without the second that Numba takes."""

from importlib import import_module
from typing import Any

import numpy as np

from rbm_course import checks
from rbm_course.grading import sampling
from rbm_course.grading.rubrics.task import Function


def stand_in(name: str, plain: Function, home: str = "core") -> Function:
    """Make a formula take vectors, as the package's function does, and leave biases to that."""

    def function(*arguments: Any, **keywords: Any) -> Any:
        if keywords or len(arguments) != plain.__code__.co_argcount:
            return getattr(import_module(f"rbm_course.{home}"), name)(*arguments, **keywords)
        return plain(*(checks.matrix(argument, "An argument") for argument in arguments))

    function.__code__ = function.__code__.replace(co_name=name)  # by which a sheet gives it
    return function


def logistic(x: Any) -> np.ndarray:
    return 1 / (1 + np.exp(np.negative(x)))


def set_seed(seed: int | None) -> None:
    import_module("rbm_course.streams").set_seed(seed)
    sampling.restart(seed and abs(int(seed)))


FORMULAS: list[tuple] = [
    ("visible_state_to_hidden_probabilities", lambda w, v: logistic(w @ v)),
    ("hidden_state_to_visible_probabilities", lambda w, h: logistic(w.T @ h)),
    ("configuration_goodness", lambda w, v, h: np.sum(h * (w @ v)) / v.shape[1]),
    ("configuration_goodness_gradient", lambda v, h: h @ v.T / v.shape[1]),
    ("free_energy", lambda w, v: -np.logaddexp(0, w @ v).sum(axis=0), "likelihood"),
]
STAND_INS = {formula[0]: stand_in(*formula) for formula in FORMULAS}
STAND_INS.update(sample_bernoulli=sampling.sample_bernoulli, logistic=logistic, set_seed=set_seed)
globals().update(STAND_INS)
