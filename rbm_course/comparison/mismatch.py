"""Says how two outcomes differ, and where two runs of `rbm` part."""

from collections.abc import Callable

import numpy as np

from rbm_course.checks import Array, size_of
from rbm_course.comparison.calls import Answer


def mismatch(theirs: Answer, ours: Answer, sides: tuple[str, str]) -> str:
    """Return one sentence on how their outcome departs from ours, or "" if it does not."""
    (they, we), found, wanted = sides, theirs.value, ours.value
    if ours.matches(theirs):
        return ""
    if theirs.error:
        return f"In {they} it fails: {theirs.error.rstrip('.')}."
    if found.shape != wanted.shape:
        sizes = f"The result is {size_of(found)} in {they}, and {size_of(wanted)} in {we}"
        return sizes + (": it is transposed." if found.shape == wanted.T.shape else ".")
    cell = np.unravel_index(np.abs(found - wanted).argmax(), wanted.shape)
    place = (
        f"At row {cell[0] + 1}, column {cell[1] + 1}," if wanted.size > 1 else "For its one number,"
    )
    return f"{place} {they} gives {found[cell]:.12g} and {we} {wanted[cell]:.12g}."


def first_update_by_trail(theirs: Array, ours: list[float]) -> int:
    """Compare two trails. Each has an entry for the weights that every update starts from."""
    parted = ~np.isclose(theirs, ours, rtol=1e-11, atol=0)
    return max(int(parted.argmax()), 1) if parted.any() else len(ours)


def first_update_by_search(n_iterations: int, differs_after: Callable[[int], bool]) -> int:
    """Try shorter runs: of 1, 2, 4, ... updates, and then between the last two."""
    same, different = 0, n_iterations
    while different - same > 1:
        updates = min(max(2 * same, 1), (same + different) // 2)
        same, different = (same, updates) if differs_after(updates) else (updates, different)
    return different
