"""Gives the model's numbers back in the form of the user's data: an array, or a DataFrame."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from rbm_course.estimator.columns import Column, as_frame, as_series
from rbm_course.model.machine import Model
from rbm_course.support.checks import Array


def like_training_data(matrix: Array, columns: Sequence[Column], is_mean: bool = False) -> Any:
    """Return cases (n, p) as a DataFrame if the model was fitted on one, and otherwise as an array.

    `is_mean` says that the values are means, which are not rounded to whole numbers.
    """
    if columns and columns[0].dtype is not None:
        return as_frame(matrix, columns, keep_fractions=is_mean)
    return _as_array(matrix, columns)


def with_given_numbers(samples: Any, given: Array, columns: Sequence[Column]) -> Any:
    """Put back each given number (n, p) that a column's dtype changed, such as an age of 20.5."""
    if not isinstance(samples, pd.DataFrame):
        return samples
    for number, column in enumerate(columns):
        if column.levels is None and types.is_integer_dtype(column.dtype):
            drawn = samples.iloc[:, number].to_numpy(float)
            wanted = np.where(np.isnan(given[:, number]), drawn, given[:, number])
            if (wanted != drawn).any():
                samples.isetitem(number, wanted)
    return samples


def with_row_labels(samples: Any, origin: Any) -> Any:
    """Label each sample as the row that it came from, if both are DataFrames."""
    if isinstance(samples, pd.DataFrame) and isinstance(origin, pd.DataFrame):
        samples.index = origin.index.repeat(len(samples) // len(origin))
    return samples


def with_gaps_filled(X: Any, matrix: Array, columns: Sequence[Column]) -> Any:
    """Return a copy of X (n, p) in which each unknown entry is taken from `matrix`."""
    has_words = any(isinstance(column.levels[0], str) for column in columns if column.levels)
    if not isinstance(X, pd.DataFrame):
        return like_training_data(matrix, columns) if has_words else _as_array(matrix, columns)

    filled = X.copy()
    for number in np.flatnonzero(X.isna().any()).tolist():
        given = X.iloc[:, number]
        column = columns[number] if columns else Column(number)
        if column.levels is None:
            dtype = given.dtype if types.is_numeric_dtype(given.dtype) else "float64"
        else:
            dtype = column.dtype or "float64"
        filled.isetitem(number, as_series(matrix[:, number], column, dtype).array)
    return filled


def _as_array(matrix: Array, columns: Sequence[Column]) -> Array:
    if not any(column.levels for column in columns):
        return matrix
    return as_frame(matrix, columns, keep_fractions=True).to_numpy(float)


def column_names(model: Model, columns: Sequence[Column]) -> list[Any]:
    """Return the names of the training data's columns. Those of an array are their numbers."""
    return [column.name for column in columns] or list(range(model.n_features))


def feature_with_levels(model: Model, columns: Sequence[Column], name: Any) -> int:
    """Return the number of the column that has this name, if it is not a measurement."""
    names = column_names(model, columns)
    if name not in names:
        raise ValueError(f"column is {name!r}, but the training data had no such column.")
    feature = names.index(name)
    if not np.isfinite(model.visible_units.of_feature(feature).n_values):
        raise ValueError(f"Column {name!r} is a measurement, so it has no levels. Use fill_in.")
    return feature


def level_table(
    means: Array, model: Model, columns: Sequence[Column], feature: int, index: Any
) -> pd.DataFrame:
    """Return the probabilities (n, levels) of one feature, from its own units' means (units, n)."""
    levels, probabilities = model.visible_units.of_feature(feature).level_probabilities(means)
    if columns and columns[feature].levels:
        levels = columns[feature].levels
    index = index if isinstance(index, pd.Index) else None
    return pd.DataFrame(probabilities.T, index=index, columns=levels)


def unit_names(model: Model, columns: Sequence[Column]) -> list[str]:
    """Return a name for each visible unit, such as "age" or "species = Gentoo"."""
    features = model.visible_units.feature_of_each_unit(len(model.visible_bias))
    n_units_of = np.bincount(features)
    n_named = np.zeros_like(n_units_of)
    names = []
    for feature in features:
        column = columns[feature] if columns else Column(feature)
        units = model.visible_units.of_feature(feature)
        level = None
        if n_units_of[feature] > 1:
            number = n_named[feature]
            level = column.levels[number] if column.levels else units.range.low + number
        elif column.levels and column.levels[-1] is not True:  # the unit is on for the last level
            level = column.levels[-1]
        elif units.is_on_or_off and units.range == (1, 2):
            level = 2
        if isinstance(level, float):
            level = f"{level:g}"
        names.append(str(column.name) if level is None else f"{column.name} = {level}")
        n_named[feature] += 1
    return names
