"""Decorators that check the arguments of `core.py`, so that each body there is only its formula.

A body gets float64 matrices whose shapes agree.
"""

from collections.abc import Callable
from functools import wraps
from inspect import signature
from typing import Any, TypeVar, cast

import numpy as np

from rbm_course import checks
from rbm_course.arithmetic import reuse_freed_memory
from rbm_course.checks import layer, matrix, same_cases
from rbm_course.streams import stream
from rbm_course.threads import MANY_CELLS

Formula = TypeVar("Formula", bound=Callable[..., Any])


def _in_place_of(formula: Formula, function: Callable[..., Any]) -> Formula:
    return cast(Formula, wraps(formula)(function))


def weights_and_visible(formula: Formula) -> Formula:
    def function(rbm_w: Any, visible_state: Any) -> Any:
        rbm_w = matrix(rbm_w, "rbm_w")
        return formula(rbm_w, layer(visible_state, "visible_state", rbm_w, 1))

    return _in_place_of(formula, function)


def weights_and_hidden(formula: Formula) -> Formula:
    def function(rbm_w: Any, hidden_state: Any) -> Any:
        rbm_w = matrix(rbm_w, "rbm_w")
        return formula(rbm_w, layer(hidden_state, "hidden_state", rbm_w, 0))

    return _in_place_of(formula, function)


def weights_and_states(formula: Formula) -> Formula:
    def function(rbm_w: Any, visible_state: Any, hidden_state: Any) -> Any:
        rbm_w = matrix(rbm_w, "rbm_w")
        visible_state = layer(visible_state, "visible_state", rbm_w, 1)
        hidden_state = layer(hidden_state, "hidden_state", rbm_w, 0)
        same_cases(visible_state, hidden_state)
        return formula(rbm_w, visible_state, hidden_state)

    return _in_place_of(formula, function)


def states(formula: Formula) -> Formula:
    def function(visible_state: Any, hidden_state: Any) -> Any:
        visible_state = matrix(visible_state, "visible_state")
        hidden_state = matrix(hidden_state, "hidden_state")
        same_cases(visible_state, hidden_state)
        return formula(visible_state, hidden_state)

    return _in_place_of(formula, function)


def probabilities(formula: Formula) -> Formula:
    def function(mat: Any, *, rng: Any = None) -> Any:
        as_matrix = matrix(mat, "mat")  # the stream checks the values as it draws
        sample = formula(as_matrix, rng=rng)
        return sample if as_matrix is mat or np.ndim(mat) == 2 else sample[:, 0]

    return _in_place_of(formula, function)


def weights_and_data(formula: Formula) -> Formula:
    def function(rbm_w: Any, visible_data: Any, *, rng: Any = None) -> Any:
        rbm_w = matrix(rbm_w, "rbm_w")
        visible_data = layer(visible_data, "visible_data", rbm_w, 1)
        try:
            return formula(rbm_w, visible_data, rng=stream(rng))
        except ValueError as error:
            failure = error
        checks.probabilities(visible_data, "visible_data")  # name the cause, not the symptom
        checks.finite(rbm_w, "rbm_w")
        raise failure

    return _in_place_of(formula, function)


def training(formula: Formula) -> Formula:
    def function(*args: Any, **kwargs: Any) -> Any:
        call = signature(formula).bind(*args, **kwargs)
        call.apply_defaults()
        given = call.arguments
        data = matrix(given["training_data"], "training_data")
        checks.probabilities(data, "training_data")
        given.update(
            num_hidden=checks.model_size(given["num_hidden"], "num_hidden", len(data)),
            # A copy of small data makes each mini-batch quick to read.
            training_data=np.asfortranarray(data) if data.size < MANY_CELLS else data,
            learning_rate=checks.number(given["learning_rate"], "learning_rate"),
            n_iterations=checks.count(given["n_iterations"], "n_iterations", least=0),
            mini_batch_size=checks.batch_size(given["mini_batch_size"], data),
            momentum=checks.number(given["momentum"], "momentum"),
            rng=stream(given["rng"]),
        )
        n_hidden, n_cases = given["num_hidden"], given["mini_batch_size"]
        reuse_freed_memory(2 * (n_hidden * len(data) + n_cases * (n_hidden + len(data))))
        return formula(**given)

    return _in_place_of(formula, function)
