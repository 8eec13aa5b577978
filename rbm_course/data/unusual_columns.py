"""Finding the columns whose values are unlike pixels, when no name says what they are.

Nothing is left out on this evidence alone. It only decides when the user is asked.
"""

import numpy as np

from rbm_course.data.values import has_few_classes, is_one_hot, is_square, is_whole
from rbm_course.support.checks import SLACK

COMMON_IMAGE_SIZES = (8 * 8, 16 * 16, 20 * 20, 28 * 28, 32 * 32)
FEWEST_CASES_FOR_ONE_HOT = 8  # fewer cases could look one-hot by chance
FEWEST_CASES_FOR_IDS = 61  # in fewer cases, a pixel's grey levels could all differ by chance


def unnamed_labels(cases: np.ndarray) -> list[int]:
    """Return the columns at either edge of n x p cases that look like labels or ids."""
    one_hot = _one_hot_edge(cases)
    if one_hot:
        return one_hot
    # An image's corners are mostly blank, so the edge that varies more is tried first.
    edges = sorted({0, cases.shape[1] - 1})
    edges.sort(key=lambda edge: np.unique_counts(cases[:, edge]).counts.max())
    for edge in edges:
        column = cases[:, edge]
        pixels = cases[:, 1:] if edge == 0 else cases[:, :-1]
        if _looks_like_ids(column, pixels) or _looks_like_classes(column, pixels):
            return [edge]
    return []


def out_of_range(cases: np.ndarray) -> list[int]:
    """Return the few columns of n x p cases that go far beyond the 0..1 or 0..255 of the rest."""
    if cases[:1000].max() <= 1:
        return []
    maxima = cases.max(axis=0).astype(float)
    for usual_maximum in (1, 255):
        is_beyond = maxima > usual_maximum * (1 + SLACK)
        are_few = 0 < is_beyond.sum() <= len(maxima) // 4
        if are_few and maxima[~is_beyond].max() > usual_maximum / 2:
            return np.flatnonzero(is_beyond & (maxima >= 2)).tolist()
    return []


def _looks_like_ids(column: np.ndarray, pixels: np.ndarray) -> bool:
    if not is_square(pixels.shape[1]) or len(column) < FEWEST_CASES_FOR_IDS:
        return False
    return is_whole(column) and len(set(column)) == len(column)


def _looks_like_classes(column: np.ndarray, pixels: np.ndarray) -> bool:
    n_pixels = pixels.shape[1]
    if n_pixels < 2 or not has_few_classes(column):
        return False
    greatest_class = float(column.max())
    greatest_pixel = float(pixels.max())
    if greatest_pixel <= 1 < greatest_class:
        return True
    if n_pixels in COMMON_IMAGE_SIZES:
        return True
    if is_square(n_pixels) and (greatest_class != greatest_pixel or not is_whole(pixels)):
        return True
    # A corner pixel is usually 0, and is as bright as the others when it is not.
    varies = len(set(column)) > 2 and int(np.count_nonzero(column)) > max(len(column) / 2, 5)
    return varies and 4 * greatest_class < greatest_pixel and not is_square(n_pixels + 1)


def _one_hot_edge(cases: np.ndarray) -> list[int]:
    """Return the last or the first columns, if they are one-hot and those beside them are not."""
    width = cases.shape[1]
    n_last = _lone_one_hot_width(cases[:, ::-1])
    if n_last:
        return list(range(width - n_last, width))
    n_first = _lone_one_hot_width(cases)
    # In a table of bits, the other columns may be one-hot groups too, in which some rows are all 0.
    is_binary = np.isin(cases[0], (0, 1)).all()
    if is_square(width - n_first) or not is_binary:
        return list(range(n_first))
    return []


def _lone_one_hot_width(cases: np.ndarray) -> int:
    """Count the leading one-hot columns, unless the table is all categories, group after group."""
    n_columns = _one_hot_width(cases)
    if 0 < n_columns < cases.shape[1] - 2 and not _one_hot_width(cases[:, n_columns:]):
        return n_columns
    return 0


def _one_hot_width(cases: np.ndarray) -> int:
    """Count the leading columns that are one-hot, preferring a count that leaves a square image."""
    if len(cases) < FEWEST_CASES_FOR_ONE_HOT:
        return 0
    running_totals = cases[:200, :1000].cumsum(axis=1)  # a quick test on a part comes first
    widths = []
    for last in np.flatnonzero((running_totals == 1).all(axis=0)).tolist():
        group = cases[:, : last + 1]
        n_classes_used = group.any(axis=0).sum()
        if is_one_hot(group) and n_classes_used > 1:
            widths.append(last + 1)
    return max(widths, key=lambda width: is_square(cases.shape[1] - width), default=0)
