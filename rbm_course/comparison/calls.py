"""The calls that both sides make, and the package's own outcome for each."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from time import perf_counter
from typing import Any

import numpy as np

from rbm_course import checks, core
from rbm_course.checks import Array, size_of
from rbm_course.comparison.settings import POST, RbmSettings
from rbm_course.names import R_FUNCTIONS
from rbm_course.streams import RStream, Stream


@dataclass(frozen=True)
class Call:
    """A function's name, its arguments by name, and the seed that is set before it runs."""

    name: str
    arguments: dict[str, Any]
    seed: int

    @classmethod
    def of(cls, name: str, *values: Any, seed: int) -> "Call":
        """Give the values the names that they have in core.py."""
        names = inspect.signature(getattr(core, name)).parameters
        return cls(name, dict(zip(names, values, strict=False)), int(seed))

    def with_updates(self, n_iterations: int) -> "Call":
        """Return the same call of `rbm`, with another number of updates."""
        return replace(self, arguments=self.arguments | {"n_iterations": n_iterations})

    def __str__(self) -> str:
        return ", ".join(
            f"{name} of {size_of(value)}" if np.ndim(value) else f"{name} = {value:g}"
            for name, value in self.arguments.items()
        )


@dataclass(frozen=True)
class Answer:
    """The matrix that a call gave, or why it gave none.

    Of the weights that `rbm` hands to `cd1`, `initial` is the first matrix, and `trail` has the
    sum of the sizes of each.
    """

    value: Array = field(default_factory=lambda: np.full((1, 1), np.nan))
    seconds: float = np.nan
    error: str = ""
    initial: Array = field(default_factory=lambda: np.empty(0))
    trail: Array = field(default_factory=lambda: np.empty(0))

    @property
    def tolerance(self) -> float:
        """The largest difference put down to rounding: 1e-9, unless the values are huge."""
        return max(1e-9, 1e-12 * np.abs(self.value).max())

    def distance(self, other: "Answer") -> float:
        """Return the largest difference of two cells, or NaN if the shapes differ."""
        same_shape = self.value.shape == other.value.shape
        return np.abs(self.value - other.value).max() if same_shape else np.nan

    def matches(self, other: "Answer") -> bool:
        """Return whether the other's result differs by no more than rounding."""
        return bool(self.distance(other) <= self.tolerance)


def seven_calls(data: Array, settings: RbmSettings, seed: int) -> dict[str, Call]:
    """Return a call of each function. The first six get the first batch and the initial weights."""
    data = checks.probabilities(checks.matrix(data, "data"), "data")
    arguments = settings.rbm_arguments(data.clip(0, 1))  # R makes NA of 1 + 2^-52
    num_hidden, data, _, _, batch_size, _ = arguments
    rng = RStream(seed)
    rbm_w = core.rbm(num_hidden, data, 0, 0, batch_size, quiet=True, rng=rng)
    batch = np.asfortranarray(data[:, :batch_size])
    visible_state = core.sample_bernoulli(batch, rng=rng)
    probabilities = core.visible_state_to_hidden_probabilities(rbm_w, visible_state)
    hidden_state = core.sample_bernoulli(probabilities, rng=rng)
    argument_lists = [
        (rbm_w, visible_state),
        (rbm_w, hidden_state),
        (rbm_w, visible_state, hidden_state),
        (visible_state, hidden_state),
        # Exact zeros and ones from the data, and fractions even if the data is binary.
        (np.asfortranarray(np.vstack([batch, probabilities])),),
        (rbm_w, batch),
        arguments,
    ]
    pairs = zip(R_FUNCTIONS, argument_lists, strict=True)
    return {name: Call.of(name, *values, seed=seed) for name, values in pairs}


def probes(name: str, seed: int) -> list[Call]:
    """Return small calls that share no size or setting with the post's, or with each other."""
    rng = np.random.default_rng(0)
    argument_lists = []
    for n_visible, n_cases, spread, settings in [
        (11, 21, 1, RbmSettings(7, 0.23, 13, 7, 0.6)),
        (5, 1, 3, RbmSettings(13, 1.5, 10, 2, 0)),
        (9, 303, 25, RbmSettings(4, 0.04, 11, 101, 0.95)),
        (61, 15, 0.3, RbmSettings(37, 0.5, 12, 15, 0.3)),
    ]:
        rbm_w = rng.uniform(-spread, spread, (settings.num_hidden, n_visible))
        # Some exact zeros and ones, as in images.
        visible, hidden = (rng.uniform(-0.2, 1.2, (n, n_cases)).clip(0, 1) for n in rbm_w.T.shape)
        data = visible if n_cases > 1 else rng.random((n_visible, 6))
        each_function = [
            (rbm_w, visible),
            (rbm_w, hidden.round()),
            (rbm_w, visible.round(), hidden.round()),
            (visible, hidden),
            (visible,),
            (rbm_w.clip(-2, 2), visible),
            settings.rbm_arguments(data),
        ]
        argument_lists.append(each_function[R_FUNCTIONS.index(name)])
    return [Call.of(name, *values, seed=seed) for values in argument_lists]


def calls_with_defaults(seed: int) -> list[Call]:
    """Return calls of `rbm` that leave out its last two settings, and then only the last."""
    arguments = 3, np.random.default_rng(0).random((5, 3 * POST.mini_batch_size)), 0.15, 10
    return [Call.of("rbm", *arguments, *batch_size, seed=seed) for batch_size in ([], [25])]


def call_core(call: Call, rng: Stream, **options: Any) -> Answer:
    """Make the call in core.py."""
    if call.name in R_FUNCTIONS[4:]:
        options["rng"] = rng
    if call.name == "rbm":
        options["quiet"] = True
    start = perf_counter()
    value = getattr(core, call.name)(**call.arguments, **options)
    return Answer(np.atleast_2d(value), perf_counter() - start)


def fastest(run: Callable[[], Answer]) -> Answer:
    """Return the first run's outcome, with the best time of seven, or of all that fit in 0.05 s."""
    runs = [run()]
    while len(runs) < 7 and sum(outcome.seconds for outcome in runs) < 0.05:
        runs.append(run())
    return replace(runs[0], seconds=min(outcome.seconds for outcome in runs))
