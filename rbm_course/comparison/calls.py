"""The calls that both sides make, and what each side answers."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from inspect import getfullargspec, unwrap
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from rbm_course import core
from rbm_course.streams import RStream, Stream
from rbm_course.support import checks
from rbm_course.support.checks import Array, size_of
from rbm_course.support.names import R_FUNCTIONS

PARAMETERS = {name: getfullargspec(unwrap(getattr(core, name))).args[:6] for name in R_FUNCTIONS}


@dataclass(frozen=True)
class RbmSettings:
    """The arguments of `rbm`, apart from the data. The defaults are the R post's."""

    num_hidden: int = 30
    learning_rate: float = 0.09
    n_iterations: int = 5000
    mini_batch_size: int = 100
    momentum: float = 0.9

    def rbm_arguments(self, data: Array) -> dict[str, Any]:
        """Return the arguments of `rbm`, once a single update has checked them and compiled it."""
        arguments: dict[str, Any] = asdict(self) | {"training_data": data}
        checks.count(self.n_iterations, "n_iterations", least=0)
        core.rbm(**Call("rbm", arguments).with_updates(1).arguments, quiet=True, rng=0)
        return arguments


POST = RbmSettings()


class Call(NamedTuple):
    """A function's name, its arguments by name, and the seed that is set before it runs."""

    name: str
    arguments: dict[str, Any]
    seed: int = 0

    @classmethod
    def of(cls, name: str, *values: Any, seed: int = 0) -> "Call":
        return cls(name, dict(zip(PARAMETERS[name], values, strict=False)), seed)

    def with_updates(self, n_iterations: int) -> "Call":
        return self._replace(arguments=self.arguments | {"n_iterations": n_iterations})

    def __str__(self) -> str:
        return ", ".join(
            f"{name} of {size_of(value)}" if np.ndim(value) else f"{name} = {value:g}"
            for name, value in self.arguments.items()
        )


def seven_calls(data: Array, settings: RbmSettings, seed: int) -> dict[str, Call]:
    """Return a call of each function. The first six get the first batch and the initial weights."""
    data, rng = checks.probabilities(data, "data").clip(0, 1), RStream(seed)  # R refuses 1 + 2^-52
    training = Call("rbm", settings.rbm_arguments(data), int(seed))
    rbm_w = core.rbm(**training.with_updates(0).arguments, quiet=True, rng=rng)
    batch = np.asfortranarray(data[:, : int(settings.mini_batch_size)])
    visible = core.sample_bernoulli(batch, rng=rng)
    chances = core.visible_state_to_hidden_probabilities(rbm_w, visible)
    steps = _steps(rbm_w, visible, core.sample_bernoulli(chances, rng=rng), batch, int(seed))
    return steps | {"rbm": training}


def probes(name: str) -> list[Call]:
    """Return small calls that share no size, setting or seed with the post's, or each other."""
    calls = []
    for n_visible, n_cases, spread, settings in [
        (11, 21, 1, (7, 0.23, 13, 7, 0.6)),
        (5, 1, 3, (13, 1.5, 10, 2, 0)),
        (9, 1111, 25, (4, 0.04, 13, 101, 0.95)),
        (61, 15, 0.3, (37, 0.5, 12, 15, 0.3)),
    ]:
        rng = np.random.default_rng(seed := 1009 * n_visible)
        rbm_w = rng.uniform(-spread, spread, (settings[0], n_visible))
        # Some exact zeros and ones, as in images.
        visible, hidden = (rng.uniform(-0.2, 1.2, (n, n_cases)).clip(0, 1) for n in rbm_w.T.shape)
        data = visible if n_cases > 1 else rng.random((n_visible, 6))  # the post's rbm needs two
        training = Call.of("rbm", settings[0], data, *settings[1:], seed=seed)
        calls.append(_steps(rbm_w, visible, hidden, visible, seed).get(name, training))
    return calls


def _steps(rbm_w: Array, visible: Array, hidden: Array, batch: Array, seed: int) -> dict[str, Call]:
    mild = rbm_w.clip(-2, 2)  # where a probability rounds to 1, its last bit shifts R's stream
    chances = core.visible_state_to_hidden_probabilities(mild, visible)
    argument_lists = [
        (rbm_w, visible),
        (rbm_w, hidden.round()),
        (rbm_w, visible.round(), hidden.round()),
        (visible, hidden),
        (np.asfortranarray(np.vstack([batch, chances])),),  # fractions, even if the data is binary
        (mild, batch),
    ]
    pairs = zip(R_FUNCTIONS, argument_lists, strict=False)
    return {name: Call.of(name, *values, seed=seed) for name, values in pairs}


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
