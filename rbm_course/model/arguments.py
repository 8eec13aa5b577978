"""Turns the public functions' arguments into a `Model` and its states, or says what is wrong."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rbm_course.model.cases import later_cases
from rbm_course.model.fitted import Fitted
from rbm_course.model.machine import Model
from rbm_course.model.table import table_of
from rbm_course.model.units import BINARY
from rbm_course.support import checks
from rbm_course.support.checks import Array


def checked_model(
    rbm_w: Any, visible_bias: ArrayLike | None = None, hidden_bias: ArrayLike | None = None
) -> Model:
    """Return the float64 `Model` for bare weights and optional biases, or for a fitted `RBM`."""
    if isinstance(rbm_w, Fitted):
        if visible_bias is not None or hidden_bias is not None:
            raise ValueError("A fitted RBM has its own biases: leave out the bias arguments.")
        model = rbm_w.model_.astype(np.float64)
        checks.finite(model.weights, "rbm_w")
        checks.finite(model.visible_bias, "visible_bias")
        checks.finite(model.hidden_bias, "hidden_bias")
        return model
    if hasattr(rbm_w, "fit"):
        raise ValueError(f"rbm_w is a {type(rbm_w).__name__}. Pass it through RBM.from_weights.")
    weights = checks.finite(checks.matrix(rbm_w, "rbm_w"), "rbm_w")
    visible_bias = _checked_bias(visible_bias, "visible_bias", weights, axis=1)
    hidden_bias = _checked_bias(hidden_bias, "hidden_bias", weights, axis=0)
    return Model(weights, visible_bias, hidden_bias)


def _checked_bias(values: ArrayLike | None, name: str, weights: Array, axis: int) -> Array:
    n_units = weights.shape[axis]
    if values is None:
        return np.zeros(n_units)
    bias = checks.numbers(values, name)
    if bias.size != n_units or bias.squeeze().ndim > 1:
        raise ValueError(
            f"{name} has shape {bias.shape}, but the weights are {checks.size_of(weights)} "
            f"(hidden x visible), so it needs a vector of {n_units} values."
        )
    return checks.finite(bias.ravel(), name)


def checked_states(data: Any, name: str, model: Model, any_values: bool = False) -> Array:
    """Return the states (units, n) for data (features, n), with NaN where it is unknown.

    Data for bare weights must lie in 0..1, unless `any_values` is True.
    """
    values = checks.layer(data, name, model.weights[:, : model.n_features], axis=1)
    known_values = checks.finite(np.where(np.isnan(values), 0, values), name)
    if model.visible_units is BINARY:  # bare weights have no training data to compare with
        if not any_values:
            checks.probabilities(known_values, name)
        return values
    if getattr(data, "dtype", None) == np.bool_:
        values = values.astype(bool)
    table = table_of(values.T, name, was_transposed=True)
    return later_cases(table, model.visible_units).states(slice(None), float)
