"""Which kind of unit suits some data, and whether later data is in the same units.

Values come as (features, n), with NaN where unknown. Messages name cells as the caller's user does.
"""

from typing import Any

import numpy as np

from rbm_course.checks import SLACK, Array
from rbm_course.model.units import Binary
from rbm_course.scaling import UNSCALED, Scaling

_GREY_RANGES = Scaling(0.0, 16.0), Scaling(0.0, 255.0)


def binary_range(values: Array) -> Scaling | None:
    """Return the range of probabilities, two-valued data or grey levels, and None for the rest."""
    known = values[~np.isnan(values)]
    least, greatest = float(known.min()), float(known.max())
    if UNSCALED.holds(least, greatest):
        return UNSCALED
    if ((known == least) | (known == greatest)).all():
        return Scaling(least, greatest) if least < greatest else Scaling.covering(least, greatest)
    spans = np.fmax.reduce(values, axis=1) - np.fmin.reduce(values, axis=1)
    for grey in _GREY_RANGES:
        is_full = least == 0 and greatest >= 0.9 * grey.high
        is_bytes = greatest > 127 and len(values) >= 9 and not (known % 1).any()
        # Pixels share one scale, where a table of ages and heights has one for each column.
        is_shared = not (spans > 0).any() or np.median(spans[spans > 0]) >= greatest / 2
        if grey.holds(least, greatest) and (is_full or is_bytes) and is_shared:
            return grey
    return None


def stray_cells(values: Array) -> tuple[Array, Scaling] | None:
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
        if not outside.any() or n_inked < 10 or binary_range(rest) != ends:
            continue
        strays = values[outside]
        is_far = (strays < low - width).any() or (strays > high + width).any()
        n_columns = outside.any(axis=1).sum()
        is_few = strays.size <= n_inked / 50 or n_columns <= (len(values) + 16) // 20
        is_clean = (rest == low).sum() >= n_inked / 10  # a bell curve's tail is no stray
        if (is_few and (is_far or is_clean)) or (is_far and strays.min() == strays.max()):
            return outside, ends
    return None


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
