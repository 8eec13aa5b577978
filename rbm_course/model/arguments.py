"""Turns the public functions' arguments into a `Model` and its states, or says what is wrong."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rbm_course.model.fitted import Fitted
from rbm_course.model.machine import Model
from rbm_course.model.units import BINARY, Binary
from rbm_course.support import checks
from rbm_course.support.checks import SLACK, Array
from rbm_course.support.scaling import Scaling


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


def refuse_other_units(units: Binary, values: Array, name: str, cell: Any = None) -> None:
    """Raise unless the values are on the training data's scale. `cell(case, feature)` names one."""
    least, greatest = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
    low, high = units.range
    fitted, width = f"this RBM was fitted on {low:g}..{high:g}", high - low
    cure = "Give it in the units of the training data."
    if units.name == "gaussian":
        fitted = "its columns have other sizes and spreads than those this RBM was fitted on"
        is_other, bad = _is_far_from_standard(units.encode(values)), np.isinf(values)
    elif units.name == "categorical":
        is_other, bad = False, (values < low) | (values > high) | (values % 1 > 0)
        cure = "Categorical units take the whole numbers in that range, and NaN for unknown."
    else:
        # A scaler fitted on other cases leaves a few cells over the ends, which count as the ends.
        is_other = units.range.leaves_out(values).sum() > max((values > low).sum() / 4, 10)
        is_other |= is_too_faint(units.range, least, greatest)
        bad = (values < low - 2 * width) | (values > high + 8 * width)
    if is_other:
        raise ValueError(f"{name} runs from {least:g} to {greatest:g}, but {fitted}. {cure}")
    if bad.any():
        feature, case = np.argwhere(bad)[0]
        place = cell(case, feature) if cell else f"{name}[{feature}, {case}]"
        raise ValueError(f"{place} is {values[feature, case]:g}, but {fitted}. {cure}")


def is_too_faint(fitted: Scaling, least: float, greatest: float) -> bool:
    """Spot 0..1 after 0..255 or after spins, and 0..16 after 0..255."""
    low, high = fitted
    if least < 0 or greatest <= max(low, 0):
        return 0 <= least < low and greatest <= 1
    is_bits_for_spins = (low, least, greatest) == (-1, 0, 1)
    return is_bits_for_spins or any(greatest <= top <= high / 8 for top in (1, 16))


def _is_far_from_standard(states: Array) -> bool:
    """Other units change the spread. Odd cases pass: a model is often asked how odd they are."""
    counts = np.isfinite(states).sum(axis=1)
    shifts = np.sort(abs(states))[np.arange(len(states)), counts // 10]  # nine in ten are further
    states = np.ma.masked_invalid(states)
    spreads = states.std(axis=1).filled(0)
    varies = (counts >= 10) & (spreads > SLACK)
    factors = np.exp(abs(np.log(np.where(varies, spreads, 1))))
    is_off = (shifts > 30) | (factors > np.where(shifts > 2, 3, 12))
    is_one_sided = varies.sum() >= 16 and min(-states.min(), states.max()) < SLACK
    return is_off.mean() > 1 / 4 or is_one_sided
