"""What each side gives for a call, and how the two differ."""

from collections.abc import Callable
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from rbm_course import core
from rbm_course.checks import Array, size_of
from rbm_course.comparison.calls import Call
from rbm_course.names import R_FUNCTIONS
from rbm_course.streams import Stream


class Answer(NamedTuple):
    """The matrix that a call gave, or why it gave none."""

    value: Array = np.full((1, 1), np.nan)
    seconds: float = np.nan
    initial: Array = np.empty(0)  # the first weights that `rbm` handed to `cd1`
    trail: Array = np.empty(0)  # the total size of the weights, each time that it did so
    error: str = ""


def our_answer(call: Call, rng: Stream, **options: Any) -> Answer:
    """Make the call in core.py."""
    options |= {"rng": rng} if call.name in R_FUNCTIONS[4:] else {}
    options |= {"quiet": True} if call.name == "rbm" else {}
    start = perf_counter()
    value = getattr(core, call.name)(**call.arguments, **options)
    return Answer(np.atleast_2d(value), perf_counter() - start)


class Pairing(NamedTuple):
    """Both sides' answers to a call."""

    call: Call
    theirs: Answer
    ours: Answer

    @property
    def has_result(self) -> bool:
        return not self.theirs.error and self.theirs.value.shape == self.ours.value.shape

    @property
    def distance(self) -> float:
        return np.abs(self.theirs.value - self.ours.value).max() if self.has_result else np.nan

    @property
    def tolerance(self) -> float:
        """The largest difference put down to rounding: 1e-9, unless the values are huge."""
        return max(1e-9, 1e-12 * np.abs(self.ours.value).max())

    @property
    def differs(self) -> bool:
        return not self.distance <= self.tolerance

    def mismatch(self, they: str, we: str) -> str:
        """Return one sentence on how their answer departs from ours, or "" if it does not."""
        found, wanted = self.theirs.value, self.ours.value
        if self.theirs.error:
            return f"In {they} it fails: {self.theirs.error.rstrip('.')}."
        if found.shape != wanted.shape:
            sizes = f"The result is {size_of(found)} in {they}, and {size_of(wanted)} in {we}"
            return sizes + (": it is transposed." if found.shape == wanted.T.shape else ".")
        cell = np.unravel_index(np.abs(found - wanted).argmax(), wanted.shape)
        values = f"{they} gives {found[cell]:.12g} and {we} {wanted[cell]:.12g}"
        return f"At row {cell[0] + 1}, column {cell[1] + 1}, {values}." if self.differs else ""


def timed(attempt: Callable[[], Pairing]) -> Pairing:
    """Return the first attempt, with each side's best time of seven, or of those within 0.05 s."""
    call, theirs, ours = attempt()
    seconds = [(theirs.seconds, ours.seconds)]
    while len(seconds) < 7 and np.sum(seconds) < 0.05:
        again = attempt()
        seconds.append((again.theirs.seconds, again.ours.seconds))
    best = np.fmin.reduce(seconds)
    return Pairing(call, theirs._replace(seconds=best[0]), ours._replace(seconds=best[1]))
