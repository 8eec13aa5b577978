"""Checks the arguments of `core.py`, so that each function there is only its formula.

Each decorator is named after the arguments that it checks. It converts them to float64 matrices,
which the compiled loops need, and raises ValueError if they do not fit together.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np

from rbm_course.loops.matrices import reuse_freed_memory
from rbm_course.streams import stream
from rbm_course.support import checks
from rbm_course.support.threads import MANY_CELLS

Formula = TypeVar("Formula", bound=Callable[..., Any])
_MOST_UPDATES = 10**12


def weights_and_visible_state(formula: Formula) -> Formula:
    """Check that `visible_state` has a row for each column of `rbm_w`."""

    @wraps(formula)
    def checked(rbm_w: Any, visible_state: Any) -> Any:
        rbm_w = checks.matrix(rbm_w, "rbm_w")
        visible_state = checks.layer(visible_state, "visible_state", rbm_w, axis=1)
        return formula(rbm_w, visible_state)

    return cast(Formula, checked)


def weights_and_hidden_state(formula: Formula) -> Formula:
    """Check that `hidden_state` has a row for each row of `rbm_w`."""

    @wraps(formula)
    def checked(rbm_w: Any, hidden_state: Any) -> Any:
        rbm_w = checks.matrix(rbm_w, "rbm_w")
        hidden_state = checks.layer(hidden_state, "hidden_state", rbm_w, axis=0)
        return formula(rbm_w, hidden_state)

    return cast(Formula, checked)


def weights_and_both_states(formula: Formula) -> Formula:
    """Check that both states fit `rbm_w`, and have the same number of cases."""

    @wraps(formula)
    def checked(rbm_w: Any, visible_state: Any, hidden_state: Any) -> Any:
        rbm_w = checks.matrix(rbm_w, "rbm_w")
        visible_state = checks.layer(visible_state, "visible_state", rbm_w, axis=1)
        hidden_state = checks.layer(hidden_state, "hidden_state", rbm_w, axis=0)
        checks.same_cases(visible_state, hidden_state)
        return formula(rbm_w, visible_state, hidden_state)

    return cast(Formula, checked)


def both_states(formula: Formula) -> Formula:
    """Check that the two states have the same number of cases."""

    @wraps(formula)
    def checked(visible_state: Any, hidden_state: Any) -> Any:
        visible_state = checks.matrix(visible_state, "visible_state")
        hidden_state = checks.matrix(hidden_state, "hidden_state")
        checks.same_cases(visible_state, hidden_state)
        return formula(visible_state, hidden_state)

    return cast(Formula, checked)


def matrix_or_vector(formula: Formula) -> Formula:
    """Sample a vector as one column, and return the result as a vector again.

    The stream itself checks that the values are probabilities, while it samples them.
    """

    @wraps(formula)
    def checked(mat: Any, *, rng: Any = None) -> Any:
        matrix = checks.matrix(mat, "mat")
        sample = formula(matrix, rng=rng)
        if matrix is not mat and np.ndim(mat) == 1:
            return sample[:, 0]
        return sample

    return cast(Formula, checked)


def weights_and_data(formula: Formula) -> Formula:
    """Check that `visible_data` fits `rbm_w`, and turn a seed into one stream for all the draws."""

    @wraps(formula)
    def checked(rbm_w: Any, visible_data: Any, *, rng: Any = None) -> Any:
        rbm_w = checks.matrix(rbm_w, "rbm_w")
        visible_data = checks.layer(visible_data, "visible_data", rbm_w, axis=1)
        try:
            return formula(rbm_w, visible_data, rng=stream(rng))
        except ValueError as error:
            sampling_error = error
        # Sampling met a value that is not a probability. Find the argument that it came from.
        checks.probabilities(visible_data, "visible_data")
        checks.finite(rbm_w, "rbm_w")
        raise sampling_error

    return cast(Formula, checked)


def data_and_settings(formula: Formula) -> Formula:
    """Check that the training data lies in 0..1, and that each setting of `rbm` is valid."""

    @wraps(formula)
    def checked(
        num_hidden: Any,
        training_data: Any,
        learning_rate: Any,
        n_iterations: Any,
        mini_batch_size: Any = 100,
        momentum: Any = 0.9,
        quiet: bool = False,
        *,
        rng: Any = None,
        callback: Any = None,
    ) -> Any:
        training_data = checks.matrix(training_data, "training_data")
        checks.probabilities(training_data, "training_data")
        n_visible = len(training_data)
        num_hidden = checks.model_size(num_hidden, "num_hidden", n_visible)
        learning_rate = checks.number(learning_rate, "learning_rate")
        n_iterations = checks.count(n_iterations, "n_iterations", least=0, most=_MOST_UPDATES)
        mini_batch_size = checks.batch_size(mini_batch_size, training_data)
        momentum = checks.number(momentum, "momentum")

        if training_data.size < MANY_CELLS:  # a small copy makes each mini-batch quick to read
            training_data = np.asfortranarray(training_data)
        n_cells = num_hidden * n_visible + mini_batch_size * (num_hidden + n_visible)
        reuse_freed_memory(2 * n_cells)
        return formula(
            num_hidden,
            training_data,
            learning_rate,
            n_iterations,
            mini_batch_size,
            momentum,
            quiet,
            rng=stream(rng),
            callback=callback,
        )

    return cast(Formula, checked)
