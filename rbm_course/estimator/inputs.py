"""Checks the estimator's input X, of shape (n, p), as scikit-learn does but with NaN allowed."""

import math
from typing import Any

import numpy as np
from sklearn.utils.validation import assert_all_finite, validate_data

from rbm_course.data import Dataset
from rbm_course.model.table import Table, table_of

FLOAT64 = np.dtype(np.float64)
FLOAT32 = np.dtype(np.float32)


def float_dtype(X: Any) -> np.dtype:
    """Return float32 for float32 data, and float64 for anything else."""
    return FLOAT32 if X.dtype == FLOAT32 else FLOAT64


def training_table(estimator: Any, X: Any) -> Table:
    """Return X as a table, and record the number and names of its features in the estimator."""
    return _finite_table(_validated(estimator, X, reset=True))


def later_table(estimator: Any, X: Any, n_features: int) -> Table:
    """Return X as a table, if it has the features that the estimator was fitted on."""
    # scikit-learn's checks take ten times as long as transforming one case, so skip them if we can.
    is_plain = type(X) is np.ndarray and X.dtype in (FLOAT64, FLOAT32) and X.ndim == 2 and X.size
    if not is_plain or X.shape[1] != n_features or hasattr(estimator, "feature_names_in_"):
        X = _validated(estimator, X, reset=False)
        if X.shape[1] != n_features:
            raise ValueError(f"X has {X.shape[1]} features, but components_ has {n_features}.")
    return _finite_table(X)


def _validated(estimator: Any, X: Any, reset: bool) -> Any:
    if isinstance(X, Dataset):
        raise ValueError("X is a Dataset, not a matrix. Pass its .inputs.T: one case a row.")
    if isinstance(X, list | tuple) and any(map(np.ma.isMaskedArray, X)):
        X = np.ma.array(X)
    if isinstance(X, np.ma.MaskedArray):  # scikit-learn would silently drop the mask
        X = np.ma.filled(X.astype(float_dtype(X)), np.nan)
    X = validate_data(estimator, X, reset=reset, accept_sparse="csr", ensure_all_finite=False)
    if X.dtype.kind == "O":  # a list with None for unknown
        X = X.astype(float)
    return X


def _finite_table(X: Any) -> Table:
    table = table_of(X)
    if math.isinf(table.least) or math.isinf(table.greatest - table.least):
        extremes = np.array([table.least, table.greatest])
        assert_all_finite(extremes, input_name="X", estimator_name="RBM")
        raise ValueError(
            f"X runs from {table.least} to {table.greatest}, too wide a range. Scale it first."
        )
    return table
