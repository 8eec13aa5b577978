"""Turns the public functions' arguments into a `Model` and its states, or says what is wrong."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rbm_course import checks
from rbm_course.checks import Array, Fitted
from rbm_course.model.machine import Model
from rbm_course.model.ranges import refuse_other_units
from rbm_course.model.units import BINARY


def checked_model(
    rbm_w: Any, visible_bias: ArrayLike | None = None, hidden_bias: ArrayLike | None = None
) -> Model:
    """Return the float64 `Model` for bare weights and optional biases, or for a fitted `RBM`."""
    model = None
    if isinstance(rbm_w, Fitted):
        if visible_bias is not None or hidden_bias is not None:
            raise ValueError("A fitted RBM has its own biases: leave out the bias arguments.")
        model = rbm_w.model_.astype(np.float64)
        rbm_w, visible_bias, hidden_bias = model.parameters
    elif hasattr(rbm_w, "fit"):
        raise ValueError(f"rbm_w is a {type(rbm_w).__name__}. Pass it through RBM.from_weights.")
    weights = checks.finite(checks.matrix(rbm_w, "rbm_w"), "rbm_w")
    visible_bias = _checked_bias(visible_bias, "visible_bias", weights, axis=1)
    hidden_bias = _checked_bias(hidden_bias, "hidden_bias", weights, axis=0)
    return model or Model(weights, visible_bias, hidden_bias)


def _checked_bias(values: ArrayLike | None, name: str, weights: Array, axis: int) -> Array:
    n_units = weights.shape[axis]
    bias = np.zeros(n_units) if values is None else checks.numbers(values, name)
    if bias.size != n_units or bias.squeeze().ndim > 1:
        raise ValueError(
            f"{name} has shape {bias.shape}, but the weights are {checks.size_of(weights)} "
            f"(hidden x visible), so it needs a vector of {n_units} values."
        )
    return checks.finite(bias.ravel(), name)


def checked_states(data: Any, name: str, model: Model, probabilities: bool = True) -> Array:
    """Return the states (units, n) for data (features, n), with NaN where it is unknown."""
    values = checks.layer(data, name, model.weights[:, : model.n_features], axis=1)
    known = checks.finite(np.where(np.isnan(values), 0, values), name)
    if model.visible is BINARY:  # bare weights, which have no range of their own
        if probabilities:
            checks.probabilities(known, name)
        return values
    if model.visible.name == "binary" and getattr(data, "dtype", None) == np.bool_:
        return values
    refuse_other_units(model.visible, values, name)
    return model.visible.encode(values, clip=True)
