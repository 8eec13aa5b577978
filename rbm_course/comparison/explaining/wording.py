"""Phrases that the explanations share."""

from dataclasses import dataclass, field

import numpy as np

from rbm_course.comparison.languages import Sides
from rbm_course.support.checks import Array, size_of

SHOWN_CELLS = 3


@dataclass
class Explanation:
    lines: list[str]
    mistakes: list[str] = field(default_factory=list)  # the names of those that it shows


def sketch(matrix: Array) -> str:
    """Return the size of a matrix, the top of its first column, and its mean."""
    if not matrix.size:
        return "an empty matrix"
    cells = [f"{cell:.4g}" for cell in matrix.ravel("F")[:SHOWN_CELLS]]
    if matrix.size > SHOWN_CELLS:
        cells.append("...")
    return f"{size_of(matrix)} [{' '.join(cells)}] with mean {matrix.mean():.6g}"


def on_each_side(sides: Sides, theirs: str, ours: str) -> list[str]:
    """Return two aligned lines, which say what each side did."""
    width = max(map(len, sides)) + 1
    return [
        f"    {sides.theirs + ':':<{width}} {theirs}",
        f"    {sides.ours + ':':<{width}} {ours}",
    ]


def as_sum(matrix: Array, terms: dict[str, Array]) -> str:
    """Write a matrix as a weighted sum of named matrices, or return "" if it is not one."""
    usable = {name: term for name, term in terms.items() if term.shape == matrix.shape}
    if not usable or not all(np.isfinite(part).all() for part in [matrix, *usable.values()]):
        return ""
    columns = np.column_stack([term.ravel() for term in usable.values()])
    factors = np.linalg.lstsq(columns, matrix.ravel())[0]
    if not np.allclose(columns @ factors, matrix.ravel(), rtol=0, atol=1e-9):
        return ""
    return weighted_sum(dict(zip(usable, factors, strict=True)))


def weighted_sum(factors: dict[str, float]) -> str:
    """Return a formula such as '0.09 x gradient + 0.9 x previous step'."""
    parts = [f"{factor:.6g} x {name}" for name, factor in factors.items() if abs(factor) > 1e-9]
    return " + ".join(parts).replace("+ -", "- ") or "0"
