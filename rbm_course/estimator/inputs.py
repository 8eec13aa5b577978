"""Checks the estimator's n x p input and hands it on in p x n pieces, never copied whole."""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.utils.validation import assert_all_finite, validate_data

from rbm_course.data import Dataset
from rbm_course.loops.matrices import extremes
from rbm_course.model.arguments import is_too_faint, refuse_other_units
from rbm_course.model.machine import Model
from rbm_course.model.units import BINARY, Binary
from rbm_course.support.checks import Array

FLOATS = np.dtype(np.float64), np.dtype(np.float32)
_PIECE_CELLS = 2**17
_SAMPLE_CELLS = 2**20


def float_dtype(X: Any) -> np.dtype:
    """Return float32 for float32 data, and float64 for anything else."""
    return FLOATS[X.dtype == FLOATS[1]]


class Cases(NamedTuple):
    """An array or CSR matrix X (n, p), the extremes of its known entries, and their kind."""

    X: Any
    least: float
    greatest: float
    has_unknown: bool
    units: Binary = BINARY

    def values(self, rows: Any, dtype: Any = float) -> Array:
        """Return some rows, as dense columns."""
        X = self.X
        if type(rows) is not slice and type(X) is np.ndarray and X.flags.c_contiguous:
            return X.take(rows, axis=0).astype(dtype, copy=False).T  # faster than X[rows]
        X = X[rows]
        return (X.toarray() if sparse.issparse(X) else np.asarray(X)).astype(dtype, copy=False).T

    def states(self, rows: Any, dtype: Any) -> Array:
        """Return the states (units, cases) of some rows."""
        return self.encoded(self.values(rows, dtype))

    def encoded(self, values: Array) -> Array:
        """Turn values from X into states. Booleans are binary states already."""
        if self.X.dtype.kind == "b" and self.units.name == "binary":
            return values
        return self.units.encode(values, not self.units.range.holds(self.least, self.greatest))

    def each(self, model: Model, function: Callable[[Model, Array], Array]) -> Array:
        """Apply a function of states (units, n) to all cases, and return one row a case."""
        X, dtype = self.X, model.weights.dtype
        if type(X) is np.ndarray and X.dtype == dtype and self.units is BINARY:
            return function(model, X.T).T
        parts = (function(model, self.states(rows, dtype)).T for rows in self.pieces(512))
        return np.concatenate([*parts])

    def pieces(self, multiple_of: int = 1, order: Array | None = None) -> Iterator[Any]:
        """Yield the rows, in this order, in pieces that fit the cache."""
        n, p = self.X.shape
        size = multiple_of * max(_PIECE_CELLS // (p * self.units.width * multiple_of), 1)
        for start in range(0, n if order is None else len(order), size):
            yield slice(start, start + size) if order is None else order[start : start + size]

    def evenly_spaced(self, most: int) -> Array:
        """Return the numbers of at most so many rows."""
        n = self.X.shape[0]
        return np.linspace(0, n - 1, min(n, most)).round().astype(int)

    def typical_rows(self) -> Array:
        """Return the numbers of enough rows to judge X by, among them those with its extremes."""
        rows = self.evenly_spaced(max(_SAMPLE_CELLS // self.X.shape[1], 30))
        for extreme in (self.least, self.greatest) if len(rows) < self.X.shape[0] else ():
            rows = np.union1d(rows, self.first(lambda values, x=extreme: values == x)[0])
        return rows

    def first(self, test: Any) -> list[int]:
        """Return the row and column of the first cell that passes a test, if there is one."""
        for rows in self.pieces():
            if (found := test(self.values(rows).T)).any():
                return (np.argwhere(found)[0] + np.array([rows.start, 0])).tolist()
        return []

    def cell(self, row: int, column: int) -> str:
        return f"X has a cell in row {row}, column {column} (counting from 0) that"

    def as_kind(self, units: Binary) -> "Cases":
        """Return these cases for a fitted model, if they are in its units."""
        least, greatest, is_binary = self.least, self.greatest, units.name == "binary"
        if is_binary and units.range == BINARY.range and least >= 0 and greatest <= 1:
            return self
        is_usual = units.range.holds(least, greatest)
        is_usual &= not is_too_faint(units.range, least, greatest)
        if not (is_binary and (is_usual or self.X.dtype == bool)):
            rows = self.typical_rows()
            if units.name == "categorical":
                rows = np.union1d(rows, self.first(lambda values: values % 1 > 0)[:1]).astype(int)
            refuse_other_units(units, self.values(rows), "X", lambda i, j: self.cell(rows[i], j))
        return self._replace(units=units)

    def unclipped(self) -> "Cases":
        """Return these cases for further training, if their range is within the model's."""
        low, high = self.units.range
        is_scaled = self.units.name == "binary" and self.X.dtype != bool
        if is_scaled and not self.units.range.holds(self.least, self.greatest):
            raise ValueError(
                f"X runs from {self.least:g} to {self.greatest:g}, but training began on "
                f"{low:g}..{high:g}, so it would be clipped. Scale every batch into 0..1 yourself."
            )
        return self


def validated(estimator: Any, X: Any, n_features: int | None) -> Cases:
    """Check X as scikit-learn does, but with NaN allowed. `n_features` is None for a new fit."""
    is_plain = type(X) is np.ndarray and X.dtype in FLOATS and X.ndim == 2 and X.size
    # scikit-learn's checks take ten times as long as transforming one case.
    if not is_plain or X.shape[1] != n_features or hasattr(estimator, "feature_names_in_"):
        if isinstance(X, Dataset):
            raise ValueError("X is a Dataset, not a matrix. Pass its .inputs.T: one case a row.")
        if isinstance(X, list | tuple) and any(map(np.ma.isMaskedArray, X)):
            X = np.ma.array(X)
        if isinstance(X, np.ma.MaskedArray):  # converting would drop the mask without a word
            X = np.ma.filled(X.astype(float_dtype(X)), np.nan)
        is_new = n_features is None
        X = validate_data(estimator, X, reset=is_new, accept_sparse="csr", ensure_all_finite=False)
        if X.dtype.kind == "O":  # a list with None for unknown
            X = X.astype(float)
        if not is_new and X.shape[1] != n_features:
            raise ValueError(f"X has {X.shape[1]} features, but components_ has {n_features}.")
    if type(X) is np.ndarray and X.dtype in FLOATS:
        least, greatest = extremes(X)
    else:
        least, greatest = float(X.min()), float(X.max())
    if has_unknown := math.isnan(greatest - least):
        cells = np.append(X.data, [0] * (X.nnz < math.prod(X.shape))) if sparse.issparse(X) else X
        least, greatest = (float(end.reduce(cells, axis=None)) for end in (np.fmin, np.fmax))
    if math.isinf(least) or math.isinf(greatest - least):
        assert_all_finite(np.array([least, greatest]), input_name="X", estimator_name="RBM")
        raise ValueError(f"X runs from {least} to {greatest}, too wide a range. Scale it first.")
    return Cases(X, least, greatest, has_unknown)
