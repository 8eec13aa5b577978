"""Chooses the kind of visible unit for `RBM(visible=...)`."""

import math
import warnings
from typing import Any, NamedTuple

import numpy as np

from rbm_course.model.table import Cell, Table
from rbm_course.model.units import KINDS, Binary, Gaussian, Units
from rbm_course.support.checks import Array
from rbm_course.support.scaling import UNSCALED, Scaling

_GREY_RANGES = (Scaling(0.0, 16.0), Scaling(0.0, 255.0))


class Strays(NamedTuple):
    """A few cells without which the data would be binary or grey, with this range."""

    is_stray: Array
    range: Scaling


def units_for(table: Table, visible: Any) -> Units:
    """Return units of the kind that was asked for or, for "auto", that suits the data."""
    names = ["auto", *KINDS]
    if visible not in names:
        raise ValueError(f"visible is {visible!r}, but must be one of {names}.")
    if math.isnan(table.least):
        raise ValueError("Every entry of X is NaN or masked, so there is nothing to learn from.")
    if visible == "auto":
        return _guessed_units(table)
    if visible == Binary.name and (message := _stray_cell_message(table)):
        warnings.warn(message, stacklevel=4)
    return KINDS[visible].for_data(table)


def _guessed_units(table: Table) -> Units:
    if UNSCALED.holds(table.least, table.greatest):
        return Binary()
    binary_range = _binary_range(table.values(table.typical_rows()))
    if binary_range:
        return Binary(binary_range)
    if message := _stray_cell_message(table):
        raise ValueError(message)
    return Gaussian.for_data(table)


def _binary_range(values: Array) -> Scaling | None:
    """Return the range of probabilities, two-valued data or grey levels, and None for the rest."""
    known = values[~np.isnan(values)]
    least = float(known.min())
    greatest = float(known.max())
    if UNSCALED.holds(least, greatest):
        return UNSCALED
    if least == greatest:
        return Scaling(min(least, 0.0), max(least, 0.0))
    if ((known == least) | (known == greatest)).all():
        return Scaling(least, greatest)

    # Pixels share one scale, where a table of ages and heights has one for each column.
    spans = np.fmax.reduce(values, axis=1) - np.fmin.reduce(values, axis=1)
    spans = spans[spans > 0]
    if spans.size and np.median(spans) < greatest / 2:
        return None
    is_bytes = greatest > 127 and len(values) >= 9 and not (known % 1).any()
    for grey in _GREY_RANGES:
        fills_range = least == 0 and greatest >= 0.9 * grey.high
        if grey.holds(least, greatest) and (fills_range or is_bytes):
            return grey
    return None


def _stray_cell_message(table: Table) -> str | None:
    if UNSCALED.holds(table.least, table.greatest):
        return None
    rows = table.typical_rows()
    values = table.values(rows)
    strays = None if _binary_range(values) else _find_strays(values)
    if strays is None:
        return None
    case, column = np.argwhere(strays.is_stray.T)[0]
    cell = Cell(rows[case], column, values[column, case])
    return (
        f"{table.describe(cell)}, but the rest looks like binary or grey data from "
        f"{strays.range.low:g} to {strays.range.high:g}. Correct such cells, make them NaN if "
        "they mean unknown, or drop the column. If they are right, use visible='gaussian'."
    )


def _find_strays(values: Array) -> Strays | None:
    """Look for a few cells, a few columns or one code that spoil binary or grey data."""
    levels, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    two_commonest = Scaling(*np.sort(levels[np.argsort(counts)[-2:]]).tolist())
    for candidate in (UNSCALED, two_commonest, *_GREY_RANGES):
        low, high = candidate
        is_stray = candidate.excludes(values)
        if candidate is two_commonest:
            is_stray |= (low < values) & (values < high)
        rest = np.where(is_stray, np.nan, values)
        n_inked = (rest > low).sum()
        if not is_stray.any() or n_inked < 10 or _binary_range(rest) != candidate:
            continue

        strays = values[is_stray]
        width = high - low
        is_far = (strays < low - width).any() or (strays > high + width).any()
        n_columns = is_stray.any(axis=1).sum()
        is_few = strays.size <= n_inked / 50 or n_columns <= (len(values) + 16) // 20
        has_blank_cells = (rest == low).sum() >= n_inked / 10  # a bell curve's tail is no stray
        is_one_code = strays.min() == strays.max()
        if (is_few and (is_far or has_blank_cells)) or (is_far and is_one_code):
            return Strays(is_stray, candidate)
    return None
