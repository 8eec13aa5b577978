"""A table of data, together with the units that turn its values into states."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from rbm_course.model.machine import Model
from rbm_course.model.table import Rows, Table
from rbm_course.model.units import Units
from rbm_course.support.checks import Array

_CASES_A_PIECE = 512
_MOST_CELLS = 2**21  # in a piece of a very wide table


class Cases(NamedTuple):
    """Data that suits these units. `is_encoded` says that its values are already their states."""

    table: Table
    units: Units
    is_encoded: bool

    def states(self, rows: Rows, dtype: Any) -> Array:
        """Return the states of some cases, of shape (units, cases), with NaN where unknown."""
        if self.is_encoded:
            return self.table.values(rows, dtype)
        # The values may need more digits than their states do.
        values = self.table.values(rows, np.promote_types(self.table.X.dtype, dtype))
        return self.units.encode(values).astype(dtype, copy=False)

    def sparse_states(self, dtype: Any) -> Any:
        """Return a sparse table's states as a sparse matrix (n, p). Its units must keep zeros."""
        states = self.table.X.astype(dtype)
        states.sum_duplicates()
        if not self.is_encoded:
            states.data = self.units.encode(states.data)
        return states

    def mean_states(self, dtype: Any = float) -> Array:
        """Return each unit's mean over the cases in which it is known."""
        return self.table.means(None if self.is_encoded else self.units.encode, dtype)

    def has_grey(self) -> bool:
        """Tell whether any state is the probability of a value, and not a value."""
        pieces = self.table.pieces()
        return any(self.units.has_grey(self.states(rows, np.float32)) for rows in pieces)

    def pieces(self) -> Iterator[Rows]:
        """Yield all the rows, in pieces that are large enough to be worth a call."""
        n_cases = _MOST_CELLS // self.units.n_units(self.table.n_features)
        return self.table.pieces(min(max(n_cases, 1), _CASES_A_PIECE))

    def apply(self, function: Callable[[Model, Array], Array], model: Model) -> Array:
        """Call `function(model, states)` on all the cases, and return one row for each case."""
        X = self.table.X
        dtype = model.weights.dtype
        is_ready = self.is_encoded and type(X) is np.ndarray and X.dtype == dtype
        if is_ready and not self.table.has_unknown:
            return function(model, X.T).T  # nothing needs converting, so nothing is copied
        pieces = self.pieces()
        return np.concatenate([function(model, self.states(rows, dtype)).T for rows in pieces])


def training_cases(table: Table, units: Units) -> Cases:
    """Return the cases of the table for which these units were made."""
    return Cases(table, units, units.is_encoded(table))


def later_cases(table: Table, units: Units) -> Cases:
    """Return new cases for the units of a fitted model. Raise ValueError unless they suit them."""
    is_encoded = units.is_encoded(table)
    if not is_encoded:
        units.check(table)
    return Cases(table, units, is_encoded)
