"""Finding the labels among a table's columns, with or without the help of names."""

import re
from typing import Any

import numpy as np

from rbm_course.data.refusals import Refusal, option
from rbm_course.data.table import LABEL_NAME, MISSING, Table, is_label_name, is_square, is_whole

ONE_HOT_NAME = re.compile(rf"(?:{LABEL_NAME})(?:[ _.=]+|(?=\d))(.+)", re.IGNORECASE)


def label_columns(table: Table, given: Any) -> list[int]:
    """Return the positions that were given, or that the header names as labels."""
    names, width = [name.lower() for name in table.names], table.values.shape[1]
    fix = "Give a name or a position. Positions count from 0, and -1 is the last."
    if isinstance(given, str):
        if given.lower() not in names:
            raise Refusal(f"It has no column called {given!r}. {fix}", label_column=None)
        return [table.names.index(given) if given in table.names else names.index(given.lower())]
    if given is not None:
        if not all(-width <= one < width for one in np.ravel(given)):
            raise Refusal(f"It has {width} columns, so none at {given}. {fix}", label_column=None)
        first, *others = (np.ravel(given) % width).tolist()
        if not others and 0 < first < width - 1 and not _has_few_classes(table.column(first)):
            raise Refusal(
                f"{given} is {table.describe(first)}, not labels. {fix}", label_column=None
            )
        return [first, *others]
    ignored = "y" if "x" in names[1:] or names[:1] == ["x"] else None  # then y is a coordinate
    named = [n for n, name in enumerate(names) if is_label_name(name) and name != ignored]
    if len(named) > 1:
        fix = f"Choose one, such as {option('label_column', name := table.names[named[0]])}."
        table.doubt(f"The {table.describe(*named)} look like labels. {fix}", label_column=name)
    group = [position for position, name in enumerate(names) if ONE_HOT_NAME.fullmatch(name)]
    return named[:1] or (group if len(group) < width and is_one_hot(table.values[:, group]) else [])


def read_labels(table: Table, positions: list[int]) -> np.ndarray:
    """Return the labels in one column, or in several one-hot columns."""
    table.notes.append(f"Took the labels from {table.describe(*positions)}.")
    if len(positions) == 1:
        for row in missing_labels(column := table.column(positions[0])):
            raise table.bad_cell(row, positions[0])
        return column
    if not is_one_hot(block := table.numbers(positions)):
        raise Refusal(f"Each row needs exactly one 1 in {table.describe(*positions)}. Check them.")
    found = [ONE_HOT_NAME.fullmatch(table.names[one]) for one in positions if table.names]
    classes = np.array([one[1] for one in found if one])
    if len(classes) < len(positions):
        return block.argmax(axis=1)
    return (classes.astype(int) if np.char.isdecimal(classes).all() else classes)[block.argmax(1)]


def is_one_hot(rows: np.ndarray) -> bool:
    """Say whether each row of a matrix has one 1 among 0s."""
    return len(rows.T) > 1 and bool(((rows.sum(1) == 1) & ((rows != 0).sum(1) == 1)).all())


def missing_labels(labels: np.ndarray) -> np.ndarray:
    """Return the indices of the labels that are empty or NA."""
    return np.flatnonzero([bool(MISSING.fullmatch(str(one))) for one in labels.tolist()])


def unnamed_labels(cases: np.ndarray) -> range:
    """Return the columns at either edge of an n x p matrix that look like labels among pixels."""
    width = cases.shape[1]
    for step in (-1, 1):
        n = _one_hot_width(inwards := cases[:, ::step])
        # A table of categories is all one-hot groups, though gaps can spoil some.
        is_odd = n and (is_square(width - n) or step == -1 or not np.isin(cases[0], (0, 1)).all())
        if is_odd and n < width - 2 and not _one_hot_width(inwards[:, n:]):
            return range(n) if step == 1 else range(width - n, width)
    # An image's corners are mostly blank, so the column that changes more is tried first.
    for edge in sorted({0, width - 1}, key=lambda n: np.unique_counts(cases[:, n]).counts.max()):
        column, pixels = cases[:, edge], cases[:, :-1] if edge else cases[:, 1:]
        if is_square(width - 1) and len(set(column)) == len(column) > 60 and is_whole(column):
            return range(edge, edge + 1)  # ids
        if width > 2 and _has_few_classes(column):
            top, greatest = float(column.max()), float(pixels.max())
            varies = len(set(column)) > 2 and np.count_nonzero(column) > max(len(column) / 2, 5)
            is_dim = varies and 4 * top < greatest and not is_square(width)
            differs = width in (65, 257, 401, 785, 1025) or top != greatest or not is_whole(pixels)
            if greatest <= 1 < top or is_dim or (is_square(width - 1) and differs):
                return range(edge, edge + 1)
    return range(0)


def _has_few_classes(column: np.ndarray) -> bool:
    is_small = is_whole(column) and column.min() >= -1 and 0 < column.max() < 100
    return column.dtype.kind == "U" or bool(is_small)


def _one_hot_width(cases: np.ndarray) -> int:
    """Count the leading columns that are one-hot. Fewer than 8 cases could be so by chance."""
    totals = cases[:200, :1000].cumsum(axis=1)
    ends = np.flatnonzero((totals == 1).all(axis=0) & (len(cases) >= 8)) + 1
    sizes = [
        int(n) for n in ends if is_one_hot(cases[:, :n]) and cases[:, :n].any(axis=0).sum() > 1
    ]
    return max(sizes, key=lambda n: is_square(len(cases.T) - n), default=0)
