"""Which way the cases run in an array: in rows (the first axis) or in columns (the last)."""

from dataclasses import dataclass
from math import prod

import numpy as np

from rbm_course.data.dataset import describe_cases
from rbm_course.data.refusals import Refusal, option
from rbm_course.data.stacks import LONGEST_SIDE, has_image_proportions
from rbm_course.data.unusual_columns import unnamed_labels
from rbm_course.data.values import is_square
from rbm_course.support.checks import size_of


@dataclass
class Orientation:
    """One way to read an array."""

    direction: str  # "rows" or "columns"
    cases: np.ndarray  # the array, with the cases along its first axis
    suspected_labels: list[int]  # positions within a case that look like labels

    @property
    def sides(self) -> tuple[int, ...]:
        """The shape of one case, without the suspected labels."""
        return *self.cases.shape[1:-1], self.cases.shape[-1] - len(self.suspected_labels)


def orient(
    array: np.ndarray,
    direction: str | None,
    shape: tuple[int, int] | None,
    labels: np.ndarray | None,
) -> Orientation:
    """Return the only orientation that fits the direction, shape and labels, or ask the user."""
    directions = [direction] if direction else ["rows", "columns"]
    candidates = [_orientation(array, one, shape) for one in directions]
    found = " or ".join(
        f"{describe_cases(*one.cases.shape)} in {one.direction}" for one in candidates
    )
    if shape:
        candidates = [one for one in candidates if one.sides in (shape, (prod(shape),))]
        if not candidates:
            wanted = f"a {size_of(shape)} image has {prod(shape)} pixels"
            raise Refusal(f"It holds {found}, but {wanted}. Correct the shape.", shape=None)
    if labels is not None:
        candidates = [one for one in candidates if len(one.cases) == len(labels)]
        if not candidates:
            problem = f"It holds {found}, but {len(labels)} labels. Each case needs one label."
            raise Refusal(problem, cases=None)

    if len(candidates) == 1:
        return candidates[0]
    if array.ndim > 2:
        return _orient_stack(array, *candidates)
    raise _which_way(array, candidates, max(candidates, key=_plausibility))


def _orientation(array: np.ndarray, direction: str, shape: tuple[int, int] | None) -> Orientation:
    cases = array if direction == "rows" else np.moveaxis(array, -1, 0)
    is_all_pixels = cases.ndim > 2 or (shape is not None and prod(shape) == cases.shape[1])
    return Orientation(direction, cases, [] if is_all_pixels else unnamed_labels(cases))


def _orient_stack(stack: np.ndarray, rows: Orientation, columns: Orientation) -> Orientation:
    """NumPy's stacks are n x height x width, but R's and Octave's are height x width x n."""
    is_from_numpy = stack.flags.c_contiguous
    square = [one for one in (rows, columns) if one.sides[0] == one.sides[1]]
    if len(square) == 1:
        likeliest = square[0]
        is_clear = likeliest is rows or not is_from_numpy
    else:
        likeliest = rows if is_from_numpy else columns
        is_clear = is_from_numpy
    if is_clear:
        return likeliest
    # A stack of large or long matrices may hold mini-batches, so no command is suggested for it.
    is_image = has_image_proportions(likeliest.sides) and max(likeliest.sides) <= LONGEST_SIDE
    raise _which_way(stack, [rows, columns], likeliest if is_image else None)


def _which_way(
    array: np.ndarray, candidates: list[Orientation], likeliest: Orientation | None
) -> Refusal:
    message = f"It is {size_of(array)}, and nothing says which way the cases run."
    for one in candidates:
        cases = describe_cases(len(one.cases), *one.sides)
        message += f" For {cases}, give {option('cases', one.direction)}."
    return Refusal(message, cases=likeliest.direction) if likeliest else Refusal(message)


def _plausibility(orientation: Orientation) -> float:
    """Count the signs that an orientation is right. This only chooses the command to suggest."""
    n_cases = len(orientation.cases)
    (n_pixels,) = orientation.sides
    sample = orientation.cases[:1000, :1000].astype(float)

    variance_of_pixels = sample.mean(axis=0).var()
    variance_of_cases = sample.mean(axis=1).var()
    ratio_by_chance = max(1, sample.shape[1] / sample.shape[0])
    change_between_cases = np.abs(sample - np.roll(sample, 1, axis=0)).mean()
    change_between_pixels = np.abs(sample - np.roll(sample, 1, axis=1)).mean()

    strong_signs = [
        is_square(n_pixels),
        n_pixels % 100 != 0,  # it is the number of cases that tends to be round
        variance_of_pixels > 2 * ratio_by_chance * variance_of_cases,
        change_between_pixels < 0.9 * change_between_cases,  # images are smooth
    ]
    weak_signs = [n_cases > n_pixels, len(orientation.suspected_labels) > 0]
    return float(np.count_nonzero(strong_signs) + np.count_nonzero(weak_signs) / 2)
