"""Chooses the kind of visible unit for `RBM(visible=...)`."""

import math
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from rbm_course.estimator.inputs import Cases
from rbm_course.model.units import KINDS, Binary, Categorical, Gaussian
from rbm_course.support.checks import Array
from rbm_course.support.scaling import UNSCALED, Scaling

MOST_LEVELS = 64
_GREY_RANGES = Scaling(0.0, 16.0), Scaling(0.0, 255.0)


def with_units(cases: Cases, visible: Any) -> Cases:
    """Return the training cases with units of the kind that was asked for, or that suits them."""
    if visible not in (names := ["auto", *KINDS]):
        raise ValueError(f"visible is {visible!r}, but must be one of {names}.")
    if math.isnan(cases.least):
        raise ValueError("Every entry of X is NaN or masked, so there is nothing to learn from.")
    span = Scaling(cases.least, cases.greatest)
    if visible == "categorical":
        return _categorical(cases, span)
    if visible != "gaussian":
        found = UNSCALED if UNSCALED.holds(*span) else _range_without_strays(cases, visible)
        if visible == "binary" and found != UNSCALED and span.low < span.high:
            found = span
        if found:
            return cases._replace(units=Binary(found))
    centre = known_means(cases, cases.values)[0][:, None]
    variance = known_means(cases, lambda rows: (cases.values(rows) - centre) ** 2)[0][:, None]
    spread = np.where(variance > (1e-12 * centre) ** 2, variance**0.5, 1)  # or it is constant
    units = Gaussian(span, centre=centre, spread=spread, variance=np.ones_like(spread))
    return cases._replace(units=units)


def known_means(cases: Cases, columns: Callable[[Any], Array]) -> tuple[Array, float]:
    """Return the means over all cases of `columns(rows)`, NaN apart, and the known share."""
    total: Any = 0
    count: Any = 0
    for part in map(columns, cases.pieces()):
        known = ~np.isnan(part) if cases.has_unknown else True
        total = total + part.sum(axis=1, where=known).astype(float)
        count = count + (np.sum(known, axis=1) if cases.has_unknown else part.shape[1])
    return total / np.maximum(count, 1), float(np.mean(count)) / cases.X.shape[0]


def _range_without_strays(cases: Cases, visible: str) -> Scaling | None:
    rows = cases.typical_rows()
    values = cases.values(rows)
    found = _binary_range(values)
    if not found and (strays := _stray_cells(values)):
        outside, (low, high) = strays
        case, column = np.argwhere(outside.T)[0]
        message = (
            f"{cases.cell(rows[case], column)} is {values[column, case]:g}, but the rest looks "
            f"like binary or grey data from {low:g} to {high:g}. Mend such cells, make them NaN if "
            "they mean unknown, or drop the column. If they are right, use visible='gaussian'."
        )
        if visible == "auto":
            raise ValueError(message)
        warnings.warn(message, stacklevel=4)
    return found


def _categorical(cases: Cases, span: Scaling) -> Cases:
    if sparse.issparse(cases.X):
        raise ValueError(
            "X is sparse, so its empty cells could mean 0 or unknown. For categorical units pass "
            "a dense array, with NaN for unknown."
        )
    if place := cases.first(lambda values: values % 1 > 0):
        raise ValueError(
            f"{cases.cell(*place)} is {cases.X[*place]:g}, but categorical units take whole "
            "numbers. Double ratings that have half stars, or use visible='gaussian'."
        )
    if span.high - span.low >= MOST_LEVELS:
        raise ValueError(
            f"X runs from {span.low:g} to {span.high:g}, but categorical units take at most "
            f"{MOST_LEVELS} levels. Number them 0, 1, 2, ..., or use visible='gaussian'."
        )
    return cases._replace(units=Categorical(span))


def _binary_range(values: Array) -> Scaling | None:
    """Return the range of probabilities, two-valued data or grey levels, and None for the rest."""
    known = values[~np.isnan(values)]
    least, greatest = float(known.min()), float(known.max())
    if UNSCALED.holds(least, greatest):
        return UNSCALED
    if ((known == least) | (known == greatest)).all():
        return Scaling(least, greatest) if least < greatest else Scaling(*sorted([0.0, least]))
    spans = np.fmax.reduce(values, axis=1) - np.fmin.reduce(values, axis=1)
    for grey in _GREY_RANGES:
        is_full = least == 0 and greatest >= 0.9 * grey.high
        is_bytes = greatest > 127 and len(values) >= 9 and not (known % 1).any()
        # Pixels share one scale, where a table of ages and heights has one for each column.
        is_shared = not (spans > 0).any() or np.median(spans[spans > 0]) >= greatest / 2
        if grey.holds(least, greatest) and (is_full or is_bytes) and is_shared:
            return grey
    return None


def _stray_cells(values: Array) -> tuple[Array, Scaling] | None:
    """Find a few cells, columns or one code without which the values would be binary or grey."""
    levels, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    commonest = Scaling(*np.sort(levels[np.argsort(counts)[-2:]]).tolist())
    for ends in UNSCALED, commonest, *_GREY_RANGES:
        (low, high), width = ends, ends.high - ends.low
        outside = ends.leaves_out(values)
        if ends is commonest:
            outside |= (low < values) & (values < high)
        rest = np.where(outside, np.nan, values)
        n_inked = (rest > low).sum()
        if not outside.any() or n_inked < 10 or _binary_range(rest) != ends:
            continue
        strays = values[outside]
        is_far = (strays < low - width).any() or (strays > high + width).any()
        n_columns = outside.any(axis=1).sum()
        is_few = strays.size <= n_inked / 50 or n_columns <= (len(values) + 16) // 20
        is_clean = (rest == low).sum() >= n_inked / 10  # a bell curve's tail is no stray
        if (is_few and (is_far or is_clean)) or (is_far and strays.min() == strays.max()):
            return outside, ends
    return None
