"""Finds things in a table of numbers that are almost certainly not what they seem."""

import math
import re

import numpy as np

from rbm_course.estimator.pixels import MANY_PIXELS, find_pixels
from rbm_course.model.table import Table, table_of
from rbm_course.support.checks import Array

_FEWEST_CASES = 20  # fewer can look like ids, codes or ratings by chance
_NAME_OF_AN_ID = re.compile(r"(?i:(^|[\W_])id$|^unnamed: 0$)|[a-z]I[dD]$")
MOST_STARS = 10
_USUAL_RANGES = ((0, 1), (1, 2), (-1, 1), (0, 16), (0, 255))


def code_for_unknown(table: Table) -> str | None:
    """Describe one value, such as -9 or 999, without which the table would be bits or pixels."""
    values = table.values(table.typical_rows())
    for code in (table.greatest, table.least):
        rest = table_of(np.where(values == code, np.nan, values).T)
        if math.isnan(rest.least) or (rest.least < rest.X).sum() < _FEWEST_CASES / 2:
            continue
        pixels = find_pixels(rest)
        if pixels is None or not pixels.is_pixel.all():
            continue
        low, high = pixels.range
        if (low, high) not in _USUAL_RANGES:
            continue
        has_code = (values == code).any(axis=1)
        is_own_column = not (rest.X[:, has_code] > low).any()  # such as a dose of 0 or 50
        if is_own_column and table.n_features < MANY_PIXELS:
            continue
        is_far = code > high + (high - low) or code < low - (high - low)
        is_odd_negative = code < 0 <= low and float(code).is_integer()
        cell = table.first_cell(lambda part, code=code: part == code)  # type: ignore[misc]
        if cell and (is_far or is_odd_negative):
            return (
                f"{table.describe(cell)}, but the rest looks like binary or grey data from "
                f"{low:g} to {high:g}. Correct such cells, or make them NaN if they mean unknown."
            )
    return None


def column_of_ids(table: Table, least: Array, greatest: Array) -> str | None:
    """Describe a column of different whole numbers that count the rows, or that is named as ids."""
    is_dense = greatest - least < 2 * table.n_cases
    is_wide_enough = greatest - least >= table.n_cases - 1
    for column in np.flatnonzero(is_wide_enough).tolist():
        label = table.column_label(column)
        is_named_id = table.column_names and _NAME_OF_AN_ID.search(str(table.column_names[column]))
        if is_named_id or (is_dense[column] and table.n_cases >= _FEWEST_CASES):
            values = table.of_columns(np.array([column])).values(slice(None))
            if (values % 1 == 0).all() and len(np.unique(values)) == table.n_cases:
                return (
                    f"In X, {label} has a different whole number in every row, as ids do. "
                    "There is nothing to learn from ids, so drop the column."
                )
    return None


def zero_for_unrated(table: Table) -> str | None:
    """Describe a table of ratings that is mostly 0. Among counts, unlike stars, 1 is common."""
    if table.least != 0 or not 3 <= table.greatest <= MOST_STARS or table.n_features < 5:
        return None
    values = table.values(table.typical_rows())
    stars = values[values > 0]
    is_mostly_zero = (values == 0).sum() > stars.size >= _FEWEST_CASES
    if not is_mostly_zero or (stars % 0.5).any() or (stars <= 1).mean() > 1 / 3:
        return None
    return (
        f"X looks like ratings up to {table.greatest:g}, with 0 for those that were not given. "
        "They would be learnt as the lowest rating, so make them NaN: np.where(X == 0, np.nan, X)."
    )


def column_that_widens_the_range(table: Table) -> str | None:
    """Describe a column or a code that would set the range of binary units, and hide the pixels."""
    pixels = find_pixels(table)
    if pixels is None or pixels.is_pixel.all():
        return None if pixels else code_for_unknown(table)
    label = table.column_label(int(pixels.is_pixel.argmin()))
    return (
        f"In X, {label} lies outside {pixels.range.low:g}..{pixels.range.high:g}, the range of "
        "the pixels. Binary units share one range, so correct or drop the column."
    )
