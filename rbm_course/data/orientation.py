"""What the values alone show: which way the cases run, and which columns look like labels."""

from math import prod
from typing import Any

import numpy as np

from rbm_course.data.dataset import describe_cases
from rbm_course.data.refusals import Refusal, option
from rbm_course.data.table import is_one_hot, is_square, is_whole
from rbm_course.support.checks import SLACK, size_of


def cases_direction(array: np.ndarray, cases: Any, shape: Any, labels: Any) -> tuple:
    """Return "rows" (the first axis) or "columns" (the last), and which values look like labels."""
    readings = {"rows": array, "columns": np.moveaxis(array, -1, 0)}
    readings = {cases: readings[cases]} if cases else readings
    found = " or ".join(f"{describe_cases(*one.shape)} in {way}" for way, one in readings.items())
    edges, sizes = {}, {}
    for way, one in readings.items():
        is_clear = one.ndim > 2 or (shape and prod(shape) == one.shape[1])
        edges[way] = range(0) if is_clear else _unnamed_labels(one)
        size = *one.shape[:-1], one.shape[-1] - len(edges[way])
        if not shape or size[1:] in (shape, (prod(shape),)):
            sizes[way] = size
    if shape and not sizes:
        wanted = f"a {size_of(shape)} image has {prod(shape)} pixels"
        raise Refusal(f"It holds {found}, but {wanted}. Correct the shape.", shape=None)
    if not (sizes := {way: n for way, n in sizes.items() if labels is None or len(labels) == n[0]}):
        found = f"It holds {found}, but {len(labels)} labels. Each case needs one label."
        raise Refusal(found, cases=None)
    if array.ndim > 2:
        usual = "rows" if array.flags.c_contiguous else "columns"  # R's and Octave's end in n
        square = [way for way, size in sizes.items() if size[1] == size[2]]
        way = min(sizes, key=lambda way: (way not in square, way != usual))
        is_plain = way == usual == "rows" or (square == [way] and way in (usual, "rows"))
    else:
        way, is_plain = max(sizes, key=lambda way: _likeliness(readings[way], *sizes[way])), False
    if len(sizes) > 1 and not is_plain:
        each = (f"For {describe_cases(*n)}, give {option('cases', w)}." for w, n in sizes.items())
        found = f"It is {size_of(array)}, and nothing says which way the cases run."
        is_image = max(sizes[way][1:]) <= min(3 * min(sizes[way][1:]), 128) or array.ndim == 2
        raise Refusal(" ".join([found, *each]), **{"cases": way} if is_image else {})  # not batches
    return way, edges[way]


def _likeliness(cases: np.ndarray, n_cases: int, n_pixels: int) -> float:
    """Score a reading. Images are smooth and often square; cases are many, labelled or round."""
    some = cases[:1000, :1000].astype(float)
    # On average, pixels differ from each other more than cases do, and more than by chance.
    differ = some.mean(0).var() > 2 * some.mean(1).var() * max(1, len(some.T) / len(some))
    down, across = (abs(some - np.roll(some, 1, axis)).mean() for axis in (0, 1))
    signs = [is_square(n_pixels), n_pixels % 100 > 0, differ, across < 0.9 * down]
    return np.sum(signs) + np.sum([n_cases > n_pixels, n_pixels < len(cases.T)]) / 2


def _unnamed_labels(cases: np.ndarray) -> range:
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
        if width > 2 and has_few_classes(column):
            top, greatest = float(column.max()), float(pixels.max())
            varies = len(set(column)) > 2 and np.count_nonzero(column) > max(len(column) / 2, 5)
            is_dim = varies and 4 * top < greatest and not is_square(width)
            differs = width in (65, 257, 401, 785, 1025) or top != greatest or not is_whole(pixels)
            if greatest <= 1 < top or is_dim or (is_square(width - 1) and differs):
                return range(edge, edge + 1)
    return range(0)


def odd_columns(cases: np.ndarray, labels: range) -> list[int]:
    """Return the few columns of n x p cases that break a range which others fill, and `labels`."""
    for usual in (1, 255) if cases[:1000].max() > 1 else ():
        beyond = (tops := cases.max(axis=0)) > usual * (1 + SLACK)
        if 0 < beyond.sum() <= len(tops) // 4 and 2 * float(tops[~beyond].max()) > usual:
            far = np.flatnonzero(beyond & (tops >= 2)).tolist()
            return far if far and is_square(len(tops) - len(far)) else sorted({*far, *labels})
    return [*labels]


def has_few_classes(column: np.ndarray) -> bool:
    """Say whether a column is text or small whole numbers."""
    is_small = is_whole(column) and column.min() >= -1 and 0 < column.max() < 100
    return column.dtype.kind == "U" or bool(is_small)


def _one_hot_width(cases: np.ndarray) -> int:
    """Count the leading columns that are one-hot. Fewer than 8 cases could be so by chance."""
    totals = cases[:200, :1000].cumsum(axis=1)
    ends = np.flatnonzero((totals == 1).all(axis=0) & (len(cases) >= 8)) + 1
    one_hot = (int(n) for n in ends if is_one_hot(cases[:, :n]))
    sizes = [n for n in one_hot if cases[:, :n].any(axis=0).sum() > 1]
    return max(sizes, key=lambda n: is_square(len(cases.T) - n), default=0)
