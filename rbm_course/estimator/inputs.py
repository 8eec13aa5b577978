"""Checks the estimator's n x p input and hands it on in p x n pieces, never copied whole."""

import math
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse
from sklearn.utils.validation import assert_all_finite, validate_data

from rbm_course.arithmetic import extremes, logistic
from rbm_course.checks import Array
from rbm_course.data import Dataset
from rbm_course.model import Model
from rbm_course.scaling import UNSCALED, Scaling

_FLOATS = np.dtype(np.float64), np.dtype(np.float32)
_PIECE_CELLS = 2**17
_CASES = 512  # enough at a time for the threads to share


def validated(estimator: Any, X: Any, n_visible: int | None) -> tuple[Any, float, float]:
    """Return X as an array or CSR matrix, with its extremes. `n_visible` is None for a new fit."""
    is_plain = type(X) is np.ndarray and X.dtype in _FLOATS and X.ndim == 2 and X.size
    # scikit-learn's checks take ten times as long as transforming one case.
    if not is_plain or X.shape[1] != n_visible or hasattr(estimator, "feature_names_in_"):
        if isinstance(X, Dataset):
            raise ValueError("X is a Dataset, not a matrix. Pass its .inputs.T: one case a row.")
        is_new = n_visible is None
        X = validate_data(estimator, X, reset=is_new, accept_sparse="csr", ensure_all_finite=False)
        if not is_new and X.shape[1] != n_visible:
            raise ValueError(f"X has {X.shape[1]} features, but components_ has {n_visible}.")
    if type(X) is np.ndarray and X.dtype in _FLOATS:
        least, greatest = extremes(X)
    else:
        least, greatest = float(X.min()), float(X.max())
    if not math.isfinite(greatest - least):
        assert_all_finite(np.array([least, greatest]), input_name="X", estimator_name="RBM")
        raise ValueError(f"X runs from {least} to {greatest}, too wide a range. Scale it first.")
    return X, least, greatest


def warn_if_far_outside(scaling: Scaling, least: float, greatest: float) -> None:
    """Catch data in other units than those of `fit`, such as 0..255 after 0..1."""
    low, high = scaling
    if least < 2 * low - high or greatest > 2 * high - low:
        warnings.warn(
            f"X runs from {least:g} to {greatest:g}, but this RBM was fitted on {low:g}..{high:g}. "
            "Give X in the same units as the training data.",
            stacklevel=4,
        )


def float_dtype(X: Any) -> np.dtype:
    """Return float32 for float32 data, and float64 for anything else."""
    return _FLOATS[X.dtype == _FLOATS[1]]


def as_states(rows: Any, scaling: Scaling, dtype: DTypeLike) -> Array:
    """Return these rows as dense, scaled columns. Booleans are states already."""
    if type(rows) is not np.ndarray:
        rows = rows.toarray() if sparse.issparse(rows) else np.asarray(rows)
    states = rows.astype(dtype, copy=False).T
    return states if rows.dtype.kind == "b" else scaling.apply(states)


def checked(estimator: Any, X: Any) -> tuple[Any, Model, Scaling]:
    """Return X for a fitted estimator, its model in a dtype as wide as X's, and X's scaling."""
    model, scaling = estimator._model(), estimator._scaling
    X, least, greatest = validated(estimator, X, model.weights.shape[1])
    if float_dtype(X).itemsize > model.weights.itemsize:
        model = model.astype(np.float64)
    if X.dtype.kind == "b":
        return X, model, UNSCALED
    warn_if_far_outside(scaling, least, greatest)
    return X, model, scaling


def for_each_case(
    X: Any, model: Model, scaling: Scaling, function: Callable[[Model, Array], Array]
) -> Array:
    """Apply a function of states (p, n) to the rows of X, and return one row a case."""
    dtype = model.weights.dtype
    if type(X) is np.ndarray and X.dtype == dtype and scaling == UNSCALED:
        return function(model, X.T).T
    results = [function(model, as_states(rows, scaling, dtype)).T for rows in pieces(X, _CASES)]
    return np.concatenate(results)


def sparse_hidden_probabilities(X: Any, model: Model, scaling: Scaling) -> Array:
    """Transform a sparse X without visiting its zeros, which the scaling must leave at zero."""
    X = X.astype(model.weights.dtype)
    X.sum_duplicates()
    X.data = scaling.apply(X.data)
    return logistic((X @ model.weights.T + model.hidden_bias).T).T


def pieces(X: Any, multiple_of: int, order: Array | None = None) -> Iterator[Any]:
    """Yield the rows of X, in this order, in pieces that fit the cache."""
    n, p = X.shape
    size = multiple_of * max(_PIECE_CELLS // (p * multiple_of), 1)
    for start in range(0, n, size):
        if order is None:
            yield X[start : start + size]
        elif type(X) is np.ndarray and X.flags.c_contiguous:  # otherwise `take` copies all of X
            yield X.take(order[start : start + size], axis=0)
        else:
            yield X[order[start : start + size]]
