"""Scaling the values of the cases to 0..1."""

from math import ceil, floor

import numpy as np

from rbm_course.data.refusals import Refusal, option
from rbm_course.data.values import is_whole
from rbm_course.support.checks import SLACK


def usual_range(cases: np.ndarray) -> tuple[int, int]:
    """Return 0..255 for whole numbers that reach 255, which are grey levels, and otherwise 0..1."""
    are_grey_levels = cases.max() == 255 and cases.min() >= 0 and is_whole(cases)
    return (0, 255) if are_grey_levels else (0, 1)


def scale(cases: np.ndarray, value_range: tuple[float, float], notes: list[str]) -> np.ndarray:
    """Return n x p cases as a new float64 array in 0..1, and add to `notes` what was done.

    `value_range` holds the values that become 0 and 1. Cases outside it are refused.
    """
    least = float(cases.min())
    greatest = float(cases.max())
    low, high = value_range
    slack = SLACK * abs(high - low)
    if least < min(low, high) - slack or greatest > max(low, high) + slack:
        guess = _likely_range(least, greatest)
        found = f"The values run from {least:.7g} to {greatest:.7g}, outside {low:g}..{high:g}."
        fix = f"Say which values should become 0 and 1, such as {option('value_range', guess)}."
        raise Refusal(f"{found} {fix}", value_range=guess)

    scaled = np.array(cases, np.float64, order="C")
    if value_range != (0, 1):
        scaled -= low
        scaled /= high - low
        notes.append(f"Scaled the values from {low:g}..{high:g} to 0..1.")
    scaled.clip(0, 1, out=scaled)
    if low < high and _is_ink_on_white(scaled):
        fix = f"To swap 0 and 1, give {option('value_range', (high, low))}."
        notes.append(f"Most values are high, which often trains badly. {fix}")
    return scaled


def _likely_range(least: float, greatest: float) -> tuple[int, int]:
    if least >= 0 and 100 < greatest <= 255:
        return 0, 255
    return min(floor(least + SLACK), 0), max(ceil(greatest - SLACK), 1)


def _is_ink_on_white(cases: np.ndarray) -> bool:
    may_be_images = cases.shape[1] >= 8 * 8
    return may_be_images and bool(np.median(cases[:200]) > 0.75)
