"""Choosing the range of a file's values that becomes 0..1."""

from math import ceil, floor

import numpy as np

from rbm_course.checks import SLACK
from rbm_course.data.refusals import option
from rbm_course.data.table import Table, is_whole
from rbm_course.scaling import Scaling

MOSTLY_WHITE = "Most values are high, which often trains badly. To swap 0 and 1,"


def scaled(cases: np.ndarray, given: tuple[float, float] | None, table: Table) -> np.ndarray:
    """Return the table's n x p cases as float64 in 0..1, and give it a note or a doubt."""
    least, greatest = float(cases.min()), float(cases.max())
    are_levels = least >= 0 and 100 < greatest <= 255
    low, high = given or (0, 255 if are_levels and greatest == 255 and is_whole(cases) else 1)
    if max(min(low, high) - least, greatest - max(low, high)) > SLACK * abs(high - low):
        guess = min(floor(least + SLACK), 0), 255 if are_levels else max(ceil(greatest - SLACK), 1)
        found = f"The values run from {least:.7g} to {greatest:.7g}, outside {low:g}..{high:g}."
        fix = f"Say which values should become 0 and 1, such as {option('value_range', guess)}."
        table.doubt(f"{found} {fix}", value_range=guess)
    elif low != 0:
        table.notes.append(f"Scaled the values from {low:g}..{high:g} to 0..1.")
    elif high != 1:
        table.notes.append(f"Divided the values by {high:g} to bring them into 0..1.")
    if low < high and len(cases.T) >= 64 and np.median(cases[:200]) > low + 0.75 * (high - low):
        table.notes.append(f"{MOSTLY_WHITE} give {option('value_range', (high, low))}.")
    # Cases that lie in order in the table's own memory move up within it.
    is_spare = table.values.flags.writeable and cases.dtype == float and cases.strides[1] == 8
    room = table.values.ravel("K") if is_spare else np.empty(cases.size)
    result, step = room[: cases.size].reshape(cases.shape), 2**16 // cases.shape[1] + 1
    for start in range(0, len(cases), step):
        block = Scaling(low, high).apply(cases[start : start + step].astype(float))
        block.clip(0, 1, out=result[start : start + step])
    return result
