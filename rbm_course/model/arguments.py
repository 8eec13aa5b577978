"""Turns the public functions' arguments into a `Model` and its states, or says what is wrong."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rbm_course.model.cases import Cases, later_cases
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


def checked_cases(data: Any, name: str, model: Model, any_values: bool = False) -> Cases:
    """Return the cases of data (features, n), with NaN where it is unknown.

    Data for bare weights must lie in 0..1, unless `any_values` is True.
    """
    if isinstance(data, Cases):  # the estimator has checked them already
        return data
    if model.has_levels:
        raise ValueError(
            "This RBM has categories with their own levels, which a matrix cannot hold. "
            "Call the RBM's method of the same name, with one case in each row."
        )
    table = table_of(_one_case_a_row(data, name, model), name, was_transposed=True)
    if math.isinf(table.least) or math.isinf(table.greatest):
        cell = table.first_cell(np.isinf)
        if cell:
            raise ValueError(f"{table.describe(cell)}, but must be a finite number.")
    if model.visible_units is not BINARY:
        return later_cases(table, model.visible_units)

    # Bare weights have no training data to compare with.
    if not any_values and (table.least < -checks.SLACK or table.greatest > 1 + checks.SLACK):
        checks.probabilities(np.nan_to_num(checks.matrix(data, name)), name)  # this says why
    return Cases(table, BINARY, is_encoded=True)


def _one_case_a_row(data: Any, name: str, model: Model) -> Any:
    """Return the data transposed. An array or sparse matrix of the right shape is not converted."""
    is_sparse = hasattr(data, "tocsr")
    if (is_sparse or type(data) is np.ndarray) and data.ndim == 2 and data.dtype.kind in "biuf":
        n_features, n_cases = data.shape
        if n_features == model.n_features and n_cases > 0:
            return data.T.tocsr() if is_sparse else data.T
    values = checks.layer(data, name, model.weights[:, : model.n_features], axis=1).T
    return values.astype(bool) if getattr(data, "dtype", None) == np.bool_ else values
