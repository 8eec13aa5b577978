"""Settling which way the cases run: from evidence, or else as a guess for the user to confirm."""

from math import prod
from typing import Any

import numpy as np

from rbm_course.checks import size_of
from rbm_course.data.dataset import describe_cases
from rbm_course.data.labels import unnamed_labels
from rbm_course.data.refusals import Refusal, option
from rbm_course.data.table import Table, is_square


def cases_direction(array: np.ndarray, cases: Any, shape: Any, labels: Any, table: Table) -> tuple:
    """Return "rows" (the first axis) or "columns" (the last), and which values look like labels."""
    readings = {"rows": array, "columns": np.moveaxis(array, -1, 0)}
    readings = {cases: readings[cases]} if cases else readings
    found = " or ".join(f"{describe_cases(*one.shape)} in {way}" for way, one in readings.items())
    edges, sizes = {}, {}
    for way, one in readings.items():
        is_clear = one.ndim > 2 or (shape and prod(shape) == one.shape[1])
        edges[way] = range(0) if is_clear else unnamed_labels(one)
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
        table.doubt(" ".join([found, *each]), **{"cases": way} if is_image else {})  # not batches
    return way, edges[way]


def _likeliness(cases: np.ndarray, n_cases: int, n_pixels: int) -> float:
    """Score a reading. Images are smooth and often square; cases are many, labelled or round."""
    some = cases[:1000, :1000].astype(float)
    # On average, pixels differ from each other more than cases do, and more than by chance.
    differ = some.mean(0).var() > 2 * some.mean(1).var() * max(1, len(some.T) / len(some))
    down, across = (abs(some - np.roll(some, 1, axis)).mean() for axis in (0, 1))
    signs = [is_square(n_pixels), n_pixels % 100 > 0, differ, across < 0.9 * down]
    return np.sum(signs) + np.sum([n_cases > n_pixels, n_pixels < len(cases.T)]) / 2
