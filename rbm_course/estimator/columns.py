"""The columns of a user's table. The model sees each level of a category as a number from 0."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api import types

from rbm_course.model.units import KINDS, Binary, Categorical, Mixed
from rbm_course.model.units.categorical import MOST_LEVELS
from rbm_course.support.checks import Array

_FEW_LEVELS = 10  # a column with at most this many different words is always a category


class Column(NamedTuple):
    """One column of the training data.

    Attributes
    ----------
    name : the column's label in a DataFrame, or its number in an array
    kind : str
        What `visible` asked for, or "auto".
    dtype : str or None
        Its dtype in a DataFrame. It is None for an array.
    levels : list or None
        The values of a category. It is None for a column that the model sees as it is.
    is_ordered : bool
        Whether it was an ordered category of pandas.
    """

    name: Any
    kind: str = "auto"
    dtype: str | None = None
    levels: list[Any] | None = None
    is_ordered: bool = False


def needs_levels(X: Any, visible: Any) -> bool:
    """Tell whether some column of the training data may be a category with its own levels."""
    if isinstance(visible, Mapping):
        return not hasattr(X, "toarray")
    return isinstance(X, pd.DataFrame) and not all(map(_is_number, X.dtypes))


def plain_columns(X: Any, n_features: int, visible: Any) -> list[Column]:
    """Describe training data in which every column is a number."""
    if not isinstance(X, pd.DataFrame):
        kinds = _asked_kinds(visible, range(n_features))
        return [Column(number, kind) for number, kind in enumerate(kinds)]
    kinds = _asked_kinds(visible, list(X.columns))
    return list(map(Column, X.columns, kinds, map(str, X.dtypes)))


def columns_with_levels(frame: pd.DataFrame, visible: Any) -> list[Column]:
    """Describe training data, and find the levels of each category."""
    is_by_name = isinstance(visible, Mapping)
    columns = []
    for number, column in enumerate(plain_columns(frame, frame.shape[1], visible)):
        values = frame.iloc[:, number]
        if not _holds_numbers(values):
            kind = column.kind if is_by_name else "auto"  # one kind for all is for the numbers
            column = _with_levels(column._replace(kind=kind), values)
        elif is_by_name and _has_number_codes(column, values):
            column = _with_levels(column, values)
        columns.append(column)
    return columns


def _asked_kinds(visible: Any, names: Sequence[Any]) -> list[str]:
    """Return the kind that `visible` gives each column."""
    allowed = ["auto", *(kind for kind in KINDS if kind != Mixed.name)]
    if not isinstance(visible, Mapping):
        if visible not in allowed:
            raise ValueError(
                f"visible is {visible!r}, but must be one of {allowed}, or a dictionary that gives "
                "one of them for some columns."
            )
        return [visible] * len(names)
    for name, kind in visible.items():
        if name not in names:
            raise ValueError(f"visible names the column {name!r}, but X has {_listed(names)}.")
        if kind not in allowed:
            raise ValueError(f"visible[{name!r}] is {kind!r}, but must be one of {allowed}.")
    return [visible.get(name, "auto") for name in names]


def _is_number(dtype: Any) -> bool:
    return types.is_numeric_dtype(dtype) and not types.is_bool_dtype(dtype)


def _holds_numbers(values: pd.Series) -> bool:
    if values.dtype != object:
        return _is_number(values.dtype)
    found = types.infer_dtype(values.dropna())
    return found in ("empty", "integer", "floating", "mixed-integer-float", "decimal")


def _has_number_codes(column: Column, values: pd.Series) -> bool:
    """Tell whether the kind that the user gave a column means that its numbers are only labels."""
    if column.kind == Binary.name:
        return values.nunique() == 2 and not values.dropna().between(0, 1).all()
    return column.kind == Categorical.name


def _with_levels(column: Column, values: pd.Series) -> Column:
    """Return the column with its levels, or say why it cannot be a category."""
    about = f"In X, column {column.name!r}"
    if values.dtype.kind in "mMc" or isinstance(values.dtype, pd.PeriodDtype):
        raise ValueError(
            f"{about} holds values of type {values.dtype}. Turn them into numbers, such as days "
            "since the first date, or drop the column."
        )
    category = pd.Categorical(values)
    levels = category.categories.tolist()
    if types.infer_dtype(values.dropna()) == "boolean":
        levels = [False, True]
    if not levels:
        raise ValueError(f"{about} has no known entry. Drop the column.")

    if column.kind == "auto" and len(levels) > _FEW_LEVELS and column.dtype != "category":
        _refuse_free_text(about, values, levels)
    if len(levels) > MOST_LEVELS:
        raise ValueError(
            f"{about} has {len(levels):,} different values, but a category may have at most "
            f"{MOST_LEVELS}. Join the rarer ones into one, or drop the column."
        )
    is_possible = column.kind in ("auto", Categorical.name)
    if not is_possible and not (column.kind == Binary.name and len(levels) == 2):
        raise ValueError(
            f"{about} holds {_listed(levels)}, so it cannot have {column.kind} units. "
            "Use 'categorical', or turn its values into numbers."
        )
    return column._replace(levels=levels, is_ordered=bool(category.ordered))


def _refuse_free_text(about: str, values: pd.Series, levels: list[Any]) -> None:
    text = pd.Series(levels).astype(str)
    is_number = pd.to_numeric(text, errors="coerce").notna()
    looks_like_number = text.str.fullmatch(r"\W*\d[\d.,]*\W*")  # such as 3,5 or 45%
    if (is_number | looks_like_number).mean() > 1 / 2:
        words = [level for level, flag in zip(levels, is_number, strict=True) if not flag]
        cause = f"because of {_listed(words)}" if words else "although all are numbers"
        raise ValueError(
            f"{about} is stored as text, {cause}. Correct it, or make such cells NaN with "
            "pd.to_numeric(column, errors='coerce')."
        )
    if len(levels) > values.count() / 2:
        raise ValueError(
            f"{about} has {len(levels):,} different values in {values.count():,} rows, so it looks "
            "like ids or free text. There is nothing to learn from those, so drop the column."
        )


def as_numbers(frame: pd.DataFrame, columns: Sequence[Column]) -> Array:
    """Return the matrix (n, p) that the model sees, with NaN for unknown."""
    dtypes = {column.dtype for column in columns if column.levels is None}
    matrix = np.empty(frame.shape, np.float32 if dtypes == {"float32"} else np.float64)
    for number, column in enumerate(columns):
        codes, found = pd.factorize(frame.iloc[:, number])  # the code of an unknown cell is -1
        if column.levels is None:
            numbers = pd.to_numeric(np.asarray(found), errors="coerce").astype(float)
            wanted = "that column held numbers"
        else:
            numbers = _level_numbers(found, column.levels)
            wanted = f"that column held {_listed(column.levels)}"
        if np.isnan(numbers).any():
            code = np.isnan(numbers).argmax()
            raise ValueError(
                f"X has a cell in row {(codes == code).argmax()}, column {column.name!r} (counting "
                f"from 0) that is {found.tolist()[code]!r}, but when this RBM was fitted {wanted}. "
                "Correct it, or make it NaN."
            )
        matrix[:, number] = np.append(numbers, np.nan)[codes]
    return matrix


def _level_numbers(values: Any, levels: list[Any]) -> Array:
    """Return each value's place among the levels, or NaN. A saved level may have become text."""
    number_of = {level: number for number, level in enumerate(levels)}
    numbers = [number_of.get(value, number_of.get(str(value), np.nan)) for value in values]
    return np.array(numbers, float)


def as_frame(matrix: Array, columns: Sequence[Column], keep_fractions: bool) -> pd.DataFrame:
    """Return the model's numbers (n, p) as a DataFrame with the training data's names and dtypes.

    With `keep_fractions`, a column of whole numbers is not rounded, and so holds floats.
    """
    series = []
    for values, column in zip(matrix.T, columns, strict=True):
        dtype = column.dtype or "float64"
        if keep_fractions and column.levels is None and types.is_integer_dtype(dtype):
            dtype = "float64"
        series.append(as_series(values, column, dtype))
    frame = pd.concat(series, axis=1)
    frame.columns = pd.Index([column.name for column in columns])
    return frame


def as_series(values: Array, column: Column, dtype: Any) -> pd.Series:
    """Return one column of the model's numbers as levels, or as numbers of this dtype."""
    if column.levels is not None:
        codes = values.round().astype(int)
        category = pd.Categorical.from_codes(codes, column.levels, ordered=column.is_ordered)
        return pd.Series(category).astype(dtype)
    if types.is_integer_dtype(dtype):
        limits = np.iinfo(pd.Series(dtype=dtype).dtype.type)
        values = values.round().clip(limits.min, limits.max)
    return pd.Series(values).astype(dtype)


def _listed(values: Sequence[Any]) -> str:
    shown = ", ".join(map(repr, values[:8]))
    return shown if len(values) <= 8 else f"{shown} and {len(values) - 8:,} more"
