"""What each side returns from a call, and whether the two answers differ."""

from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from rbm_course import core
from rbm_course.comparison.calls import CD1, SAMPLER, TRAINING_LOOPS, Call
from rbm_course.comparison.languages import Sides
from rbm_course.comparison.scripts import Place
from rbm_course.streams import Stream
from rbm_course.support.checks import Array, size_of

MOST_TIMED_CALLS = 4
SECONDS_FOR_TIMING = 0.05


class Step(NamedTuple):
    """One call that the function under test made to another of the seven."""

    number: int  # counted from 1
    name: str
    arguments: list[Array]  # in the post's order
    result: Array
    place: Place | None = None


class Answer(NamedTuple):
    """The matrix that a call returned, or the error that it raised."""

    value: Array = np.full((1, 1), np.nan)
    seconds: float = np.nan
    error: str = ""
    error_place: Place | None = None
    steps: tuple[Step, ...] = ()  # the first few of the traced calls
    trail: Array = np.empty(0)  # for every traced call, sum(abs(its first argument))


class Pairing(NamedTuple):
    """Both sides' answers to a call."""

    call: Call
    theirs: Answer
    ours: Answer

    @property
    def has_result(self) -> bool:
        """Whether their side returned a matrix of the right shape."""
        return not self.theirs.error and self.theirs.value.shape == self.ours.value.shape

    @property
    def distance(self) -> float:
        if not self.has_result:
            return np.nan
        return np.abs(self.theirs.value - self.ours.value).max()

    @property
    def differs(self) -> bool:
        return bool(self.theirs.error) or not are_equal(self.theirs.value, self.ours.value)

    def mismatch(self, sides: Sides) -> str:
        """Return one sentence on how their answer differs from ours, or "" if it does not."""
        if not self.differs:
            return ""
        if self.theirs.error:
            return f"In {sides.theirs} it fails: {self.theirs.error.rstrip('.')}."
        found = self.theirs.value
        wanted = self.ours.value
        if found.shape != wanted.shape:
            ending = ": it is transposed." if found.shape == wanted.T.shape else "."
            return (
                f"The result is {size_of(found)} in {sides.theirs}, "
                f"and {size_of(wanted)} in {sides.ours}{ending}"
            )
        row, column = worst_cell(found, wanted)
        return (
            f"At row {row + 1}, column {column + 1}, {sides.theirs} gives "
            f"{found[row, column]:.12g} and {sides.ours} {wanted[row, column]:.12g}."
        )


def tolerance(wanted: Array) -> float:
    """Return the largest difference that counts as rounding: 1e-9, unless the values are huge."""
    return max(1e-9, 1e-12 * np.abs(wanted).max(initial=0))


def are_equal(found: Array, wanted: Array) -> bool:
    """Return whether two matrices are equal, apart from rounding errors."""
    if found.shape != wanted.shape:
        return False
    return bool(np.abs(found - wanted).max(initial=0) <= tolerance(wanted))


def worst_cell(found: Array, wanted: Array) -> tuple[int, int]:
    """Return the row and column, counted from 0, at which two matrices differ most."""
    return divmod(int(np.abs(found - wanted).argmax()), wanted.shape[1])


def our_answer(call: Call, rng: Stream, callback: core.Callback | None = None) -> Answer:
    """Make the call in core.py."""
    options: dict[str, Any] = {}
    if call.name in TRAINING_LOOPS:
        function: Any = core.rbm
        options = {"rng": rng, "quiet": True, "callback": callback}
    else:
        function = getattr(core, call.name)
        if call.name in (SAMPLER, CD1):
            options = {"rng": rng}
    start = perf_counter()
    value = function(**call.arguments, **options)
    seconds = perf_counter() - start
    return Answer(np.atleast_2d(value), seconds)


def warm_up(call: Call, rng: Stream) -> None:
    """Compile the loops that our side of a call needs, so that its time leaves that out."""
    if call.name in TRAINING_LOOPS:
        call = call.with_updates(min(call.n_updates, 2))
    our_answer(call, rng)


def needs_more_timing(attempts: list[Pairing]) -> bool:
    """Return whether a call is so short that it should be timed again."""
    spent = sum(attempt.theirs.seconds + attempt.ours.seconds for attempt in attempts)
    return len(attempts) < MOST_TIMED_CALLS and spent < SECONDS_FOR_TIMING


def with_best_times(attempts: list[Pairing]) -> Pairing:
    """Return the first attempt at a call, with each side's shortest time."""
    first = attempts[0]
    their_best = np.fmin.reduce([attempt.theirs.seconds for attempt in attempts])
    our_best = min(attempt.ours.seconds for attempt in attempts)
    theirs = first.theirs._replace(seconds=their_best)
    return Pairing(first.call, theirs, first.ours._replace(seconds=our_best))
