"""Turns what users pass into arrays that the loops can trust, or says what is wrong with it.

It needs only NumPy, so every layer can use it.
"""

import math
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

Array = np.ndarray
DOUBLE = np.dtype(np.float64)
SLACK = 1e-6  # how far outside 0..1 a scaler's rounding can push a value, even in float32
R_INTEGER_NA = -(2**31)
MOST_WEIGHTS = 250_000_000  # 2 GB a copy


def size_of(array: Array | tuple[int, ...]) -> str:
    """Spell a shape, or that of an array, as in '256 x 1000'."""
    return " x ".join(map(str, array if isinstance(array, tuple) else array.shape))


def numbers(values: ArrayLike, name: str) -> Array:
    """Return real numbers as a float64 array of their own shape, copying only if need be."""
    array = _as_doubles(values, name)
    if not (isinstance(values, Array) and (values.dtype.kind == "f" or values.itemsize < 4)):
        refuse_integer_na(array, name)
    return array


def refuse_integer_na(array: Array, name: str) -> None:
    """Raise if the array holds the number that reticulate passes in place of R's integer NA."""
    is_na = array == R_INTEGER_NA
    if is_na.any():
        index = [int(place) for place in np.unravel_index(is_na.argmax(), array.shape)]
        raise ValueError(
            f"{name}{index or ''} is {R_INTEGER_NA}, which is R's integer NA in Python. "
            f"In R, pass {name} * 1.0, so that NA stays a missing value."
        )


def _as_doubles(values: ArrayLike, name: str) -> Array:
    if isinstance(values, np.ma.MaskedArray):  # converting would silently drop the mask
        values = np.ma.filled(values.astype(DOUBLE), np.nan)
    try:
        array = np.asarray(values.toarray() if hasattr(values, "toarray") else values)
        if array.dtype.kind in "biufO" and values is not None:
            return array.astype(DOUBLE, copy=False)
        found = "None" if values is None else f"values of type {array.dtype}"
    except (TypeError, ValueError, OverflowError) as error:
        if hasattr(values, "inputs"):
            kind = type(values).__name__
            raise ValueError(f"{name} is a {kind}, not a matrix. Pass its .inputs.") from None
        found = f"a {type(values).__name__} that will not convert ({error})"
    raise ValueError(f"{name} must hold real numbers, but is {found}. Pass a numeric array.")


def matrix(values: Any, name: str) -> Array:
    """Return a float64 matrix that is not empty. A plain vector becomes one column, as in R."""
    if type(values) is Array and values.dtype is DOUBLE and values.ndim == 2 and values.size:
        return values
    array = numbers(values, name)
    if array.ndim not in (1, 2) or not array.size:
        raise ValueError(
            f"{name} has shape {array.shape}, but must be a matrix that is not empty. "
            "A stack of n images becomes one with images.reshape(n, -1).T."
        )
    return array if array.ndim == 2 else array[:, None]


def layer(values: Any, name: str, rbm_w: Array, axis: int) -> Array:
    """Return the state of the hidden (axis 0) or visible (axis 1) layer of `rbm_w`."""
    state = matrix(values, name)
    n_units = rbm_w.shape[axis]
    if len(state) != n_units:
        if state.shape[1] == n_units:
            advice = f"Cases go in columns: did you mean {name}.T?"
        elif len(state) == rbm_w.shape[1 - axis]:
            advice = "Weights are hidden x visible: did you mean rbm_w.T?"
        else:
            advice = "Use weights and states that belong to the same model."
        raise ValueError(
            f"{name} is {size_of(state)}, but rbm_w is {size_of(rbm_w)}, so {name} needs "
            f"{n_units} rows, one for each {('hidden', 'visible')[axis]} unit. {advice}"
        )
    return state


def same_cases(visible_state: Array, hidden_state: Array) -> None:
    """Raise unless the two states have the same number of cases."""
    if hidden_state.shape[1] != visible_state.shape[1]:
        raise ValueError(
            f"visible_state is {size_of(visible_state)} and hidden_state is "
            f"{size_of(hidden_state)}, but they need the same number of columns, one for each case."
        )


def probabilities(array: Array, name: str) -> Array:
    """Return the matrix if it lies in 0..1, rounding errors apart; otherwise name a bad cell."""
    least = float(array.min())
    greatest = float(array.max())
    if least >= -SLACK and greatest <= 1 + SLACK:
        return array
    bad = (array < -SLACK) | (array > 1 + SLACK)
    if math.isnan(least):
        bad = np.isnan(array)
        advice = "Fill in the missing values, or drop those cases."
    elif math.isinf(least) or math.isinf(greatest):
        advice = "Replace the infinite values, or drop those cases."
    else:
        formula = f"({name} - {name}.min()) / ({name}.max() - {name}.min())"
        if least >= 0 and 128 <= greatest <= 255:
            formula = f"{name} / 255"
        elif least >= -1 and least < -0.5 < 0 < greatest <= 1:
            formula = f"({name} + 1) / 2"
        advice = f"The values run from {least:.7g} to {greatest:.7g}: scale them with {formula}."
    raise ValueError(f"{_first_cell(array, name, bad)}, but must lie in 0..1. {advice}")


def finite(array: Array, name: str) -> Array:
    """Return the array if it holds no infinity and no NaN; otherwise name the first."""
    is_finite = np.isfinite(array)
    if not is_finite.all():
        raise ValueError(f"{_first_cell(array, name, ~is_finite)}, but must be a finite number.")
    return array


def _first_cell(array: Array, name: str, chosen: Array) -> str:
    index = np.unravel_index(chosen.argmax(), array.shape)
    return f"{name}{[*map(int, index)]} is {array[index]:.7g}"


def count(value: Any, name: str, least: int = 1, most: float = math.inf) -> int:
    """Return a whole number from `least` to `most`. As in R, 30.0 counts as 30."""
    is_whole = isinstance(value, Real) and not isinstance(value, bool) and not value % 1
    if not (is_whole and least <= value <= most):
        span = f"{least} to {most}" if most < math.inf else f"{least} or more"
        raise ValueError(f"{name} is {value!r}, but must be a whole number, {span}.")
    return math.floor(value)


def number(value: Any, name: str, least: float = -math.inf, below: float = math.inf) -> float:
    """Return a finite number from `least` up to, but not including, `below`."""
    if not (isinstance(value, Real) and math.isfinite(value) and least <= float(value) < below):
        lower = f", {least:g} or more" if least > -math.inf else ""
        upper = f", below {below:g}" if below < math.inf else ""
        raise ValueError(f"{name} is {value!r}, but must be a finite number{lower}{upper}.")
    return float(value)


def model_size(n_hidden: Any, name: str, n_visible: int) -> int:
    """Return the number of hidden units, if a model with this many is within the limit."""
    n_hidden = count(n_hidden, name)
    if n_hidden * n_visible > MOST_WEIGHTS:
        raise ValueError(
            f"{name} is {n_hidden}, which with {n_visible} visible units makes "
            f"{n_hidden * n_visible:,} weights. The limit is {MOST_WEIGHTS:,}: use fewer units."
        )
    return n_hidden


def batch_size(value: Any, training_data: Array) -> int:
    """Return the size of a mini-batch, which must divide the number of cases."""
    size = count(value, "mini_batch_size")
    p, n = training_data.shape
    if n % size:
        fitting = next(divisor for divisor in range(min(size, n), 0, -1) if n % divisor == 0)
        advice = f"Choose one that does, such as {fitting}, or drop some cases."
        if p % size == 0:
            advice = f"Cases go in columns: did you mean training_data.T? If not: {advice.lower()}"
        raise ValueError(
            f"training_data is {p} x {n}, so it has {n} cases, "
            f"which a mini-batch of {size} does not divide. {advice}"
        )
    return size


def diverged(update: int) -> FloatingPointError:
    """Return the error for weights that have overflowed."""
    return FloatingPointError(
        f"The weights stopped being finite at update {update}. "
        "Lower the learning rate, and keep the momentum below 1."
    )
