"""A user's numbers, one case a row, read a piece at a time so that they are never copied whole."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from rbm_course.loops.matrices import extremes
from rbm_course.support import checks
from rbm_course.support.checks import Array

Rows = slice | Array
_PIECE_CELLS = 2**17  # a piece of this size fits the CPU's cache
_TYPICAL_CELLS = 2**16


class Cell(NamedTuple):
    """One entry of a table. Rows and columns count from 0."""

    row: int
    column: int
    value: float


class Table(NamedTuple):
    """An array or CSR matrix X of shape (n, p), in which NaN means unknown.

    `least` and `greatest` are the extremes of the known entries. The other fields are for error
    messages. `was_transposed` says that the user passed the data with one case in each column.
    """

    X: Any
    least: float
    greatest: float
    has_unknown: bool
    name: str = "X"
    was_transposed: bool = False
    column_names: Sequence[Any] | None = None

    @property
    def n_cases(self) -> int:
        return self.X.shape[0]

    @property
    def n_features(self) -> int:
        return self.X.shape[1]

    @property
    def is_sparse(self) -> bool:
        return not isinstance(self.X, np.ndarray)

    @property
    def is_boolean(self) -> bool:
        return self.X.dtype.kind == "b"

    def values(self, rows: Rows, dtype: Any = float) -> Array:
        """Return some cases as a dense matrix (p, cases), with one case in each column."""
        X = self.X
        if not isinstance(X, np.ndarray):
            part = X[rows].toarray()
        elif type(rows) is not slice and X.flags.c_contiguous:
            part = X.take(rows, axis=0)  # faster than X[rows]
        else:
            part = X[rows]
        return np.asarray(part, dtype).T

    def pieces(self, multiple_of: int = 1, order: Array | None = None) -> Iterator[Rows]:
        """Yield all rows, or those in `order`, in pieces whose size is a multiple of a number."""
        size = multiple_of * max(_PIECE_CELLS // (self.n_features * multiple_of), 1)
        if order is None:
            for start in range(0, self.n_cases, size):
                yield slice(start, start + size)
        else:
            for start in range(0, len(order), size):
                yield order[start : start + size]

    def evenly_spaced_rows(self, most: int) -> Array:
        """Return the numbers of at most this many rows, from the first to the last."""
        return np.linspace(0, self.n_cases - 1, min(self.n_cases, most)).round().astype(int)

    def typical_rows(self) -> Array:
        """Return the numbers of enough rows to judge X by, including those with its extremes."""
        rows = self.evenly_spaced_rows(max(_TYPICAL_CELLS // self.n_features, 100))
        if len(rows) == self.n_cases:
            return rows
        lowest = self.first_cell(lambda values: values == self.least)
        highest = self.first_cell(lambda values: values == self.greatest)
        return np.union1d(rows, [cell.row for cell in (lowest, highest) if cell]).astype(int)

    def first_cell(self, test: Callable[[Array], Array]) -> Cell | None:
        """Return the first cell that `test` marks. It maps values (p, cases) to booleans."""
        first_row = 0
        for rows in self.pieces():
            values = self.values(rows)
            is_marked = test(values)
            if is_marked.any():
                case, column = np.argwhere(is_marked.T)[0]
                return Cell(first_row + int(case), int(column), float(values[column, case]))
            first_row += values.shape[1]
        return None

    def describe(self, cell: Cell) -> str:
        """Return the start of an error message about a cell."""
        if self.was_transposed:
            return f"{self.name}[{cell.column}, {cell.row}] is {cell.value:g}"
        place = f"row {cell.row}, {self.column_label(cell.column)} (counting from 0)"
        return f"{self.name} has a cell in {place} that is {cell.value:g}"

    def column_label(self, column: int) -> str:
        """Return the words for a column in an error message."""
        name = column if self.column_names is None else self.column_names[column]
        return f"column {name!r}" if isinstance(name, str) else f"column {name}"

    def of_columns(self, columns: Array) -> "Table":
        """Return the table with only these columns, which must be in order."""
        if len(columns) == self.n_features:
            return self
        names = range(self.n_features) if self.column_names is None else self.column_names
        table = table_of(self.X[:, columns], self.name)
        return table._replace(column_names=[names[column] for column in columns])

    def column_extremes(self) -> tuple[Array, Array]:
        """Return each column's least and greatest known value, or NaN if it has none."""
        least = np.full(self.n_features, np.nan)
        greatest = np.full(self.n_features, np.nan)
        for rows in self.pieces():
            values = self.values(rows)
            least = np.fmin(least, np.fmin.reduce(values, axis=1))
            greatest = np.fmax(greatest, np.fmax.reduce(values, axis=1))
        return least, greatest

    def empty_columns(self) -> Array:
        """Mark the columns that have no known entry."""
        if not self.has_unknown:
            return np.zeros(self.n_features, bool)
        return self.means(np.isfinite) == 0

    def means(self, function: Callable[[Array], Array] | None = None, dtype: Any = float) -> Array:
        """Return the mean over cases of the values, or of `function(values)`, leaving out NaN.

        A column with no known entry has a mean of 0.
        """
        total: Any = 0
        count: Any = 0
        for rows in self.pieces():
            part = self.values(rows, dtype)
            if function is not None:
                part = function(part)
            if self.has_unknown:
                is_known = ~np.isnan(part)
                total += part.sum(axis=1, where=is_known).astype(float)
                count += is_known.sum(axis=1)
            else:
                total += part.sum(axis=1).astype(float)
                count += part.shape[1]
        return total / np.maximum(count, 1)

    def known_share(self) -> float:
        """Return the fraction of the entries that are known."""
        if not self.has_unknown:
            return 1.0
        return float(self.means(np.isfinite).mean())


def table_of(X: Any, name: str = "X", was_transposed: bool = False) -> Table:
    """Return the table for an array or CSR matrix of shape (n, p) that is not empty."""
    if type(X) is np.ndarray and X.dtype.char in "fd" and X.dtype.isnative:
        least, greatest = extremes(X)
    else:
        least = float(X.min())
        greatest = float(X.max())
    has_unknown = math.isnan(least) or math.isnan(greatest)
    if has_unknown:
        least, greatest = _known_extremes(X)
    if least == checks.R_INTEGER_NA and isinstance(X, np.ndarray):
        checks.refuse_integer_na(X.T if was_transposed else X, name)
    return Table(X, least, greatest, has_unknown, name, was_transposed)


def _known_extremes(X: Any) -> tuple[float, float]:
    if isinstance(X, np.ndarray):
        cells = X
    elif X.nnz < math.prod(X.shape):
        cells = np.append(X.data, 0)  # a sparse matrix does not store its zeros
    else:
        cells = X.data
    return float(np.fmin.reduce(cells, axis=None)), float(np.fmax.reduce(cells, axis=None))
