"""Checks the arguments of `deepnet.py`, whose matrices have one case a row."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rbm_course.support import checks
from rbm_course.support.checks import Array


def training_data(x: ArrayLike) -> Array:
    """Return a finite matrix in which each case is contiguous, so that a batch is quick to take."""
    if np.ndim(x) == 1:
        raise ValueError("x is a vector, but must be a matrix with one case a row.")
    return np.ascontiguousarray(checks.finite(checks.matrix(x, "x"), "x"))


def binary_units(visible_type: str, hidden_type: str) -> None:
    """Raise unless both layers are of deepnet's default type."""
    if visible_type != "bin" or hidden_type != "bin":
        raise ValueError(
            f"visible_type is {visible_type!r} and hidden_type is {hidden_type!r}, but both must "
            'be "bin". For other kinds of unit, use rbm_course.RBM.'
        )


def rows(values: ArrayLike, name: str, n_units: int) -> Array:
    """Return states of shape (n, n_units). A plain vector is one case."""
    states = checks.matrix(np.atleast_2d(checks.numbers(values, name)), name)
    if states.shape[1] != n_units:
        hint = f" Cases go in rows: did you mean {name}.T?" if len(states) == n_units else ""
        raise ValueError(
            f"{name} is {checks.size_of(states)}, but needs {n_units} columns, "
            f"one for each unit.{hint}"
        )
    return states


def is_model(value: Any) -> bool:
    """Return whether it has deepnet's W, B and C: as attributes, or as keys, from reticulate."""
    if isinstance(value, Mapping):
        return all(name in value for name in "WBC")
    return isinstance(value, tuple) and all(hasattr(value, name) for name in "WBC")


def model(rbm: Any) -> tuple[Array, Array, Array]:
    """Return the weights (h, p), the visible biases (p,) and the hidden biases (h,)."""
    if not is_model(rbm):
        raise ValueError(
            f"rbm is a {type(rbm).__name__}, which has no W, B and C. Pass what rbm_train returned."
        )
    parts = rbm if isinstance(rbm, Mapping) else rbm._asdict()
    weights = checks.matrix(parts["W"], "W")
    visible_bias = checks.numbers(parts["B"], "B").ravel()
    hidden_bias = checks.numbers(parts["C"], "C").ravel()
    if weights.shape != (len(hidden_bias), len(visible_bias)):
        raise ValueError(
            f"W is {checks.size_of(weights)}, B has {len(visible_bias)} numbers and C has "
            f"{len(hidden_bias)}. B needs one for each column of W, and C one for each row."
        )
    return weights, visible_bias, hidden_bias
