"""The seven calls that both languages make, and Python's outcome for each."""

from dataclasses import dataclass, field
from time import perf_counter
from typing import Any

import numpy as np

from rbm_course import checks, core
from rbm_course.checks import Array
from rbm_course.comparison.settings import RbmSettings
from rbm_course.streams import RStream

FUNCTIONS = (
    "visible_state_to_hidden_probabilities",
    "hidden_state_to_visible_probabilities",
    "configuration_goodness",
    "configuration_goodness_gradient",
    "sample_bernoulli",
    "cd1",
    "rbm",
)
RANDOM_FUNCTIONS = FUNCTIONS[4:]
WARM_UP_UPDATES = 2


@dataclass(frozen=True)
class Call:
    """A function's name, its arguments, and the seed that is set before it runs."""

    name: str
    arguments: tuple
    seed: int

    @property
    def repeats(self) -> int:
        """How often it is timed. The best time counts, which leaves out any compiling."""
        return 1 if self.name == "rbm" else 7

    def with_updates(self, n_iterations: int) -> "Call":
        """Return the same call of `rbm`, with another number of updates."""
        return Call("rbm", (*self.arguments[:3], n_iterations, *self.arguments[4:]), self.seed)


@dataclass(frozen=True)
class Outcome:
    """The matrix that a call gave, or why it gave none. `trail` is explained in `mismatch`."""

    value: Array = field(default_factory=lambda: np.full((1, 1), np.nan))
    seconds: float = np.nan
    error: str = ""
    trail: Array = field(default_factory=lambda: np.empty(0))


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
    # Exact zeros and ones from the data, and fractions even if the data is binary.
    to_sample = np.asfortranarray(np.vstack([batch, probabilities]))
    argument_lists = [
        (rbm_w, visible_state),
        (rbm_w, hidden_state),
        (rbm_w, visible_state, hidden_state),
        (visible_state, hidden_state),
        (to_sample,),
        (rbm_w, batch),
        arguments,
    ]
    return {
        name: Call(name, arguments, int(seed))
        for name, arguments in zip(FUNCTIONS, argument_lists, strict=True)
    }


def call_in_python(call: Call, **options: Any) -> Outcome:
    """Make the call once, on a stream of its own."""
    if call.name in RANDOM_FUNCTIONS:
        options["rng"] = RStream(call.seed)
    if call.name == "rbm":
        options["quiet"] = True
    start = perf_counter()
    value = getattr(core, call.name)(*call.arguments, **options)
    seconds = perf_counter() - start
    return Outcome(np.atleast_2d(value), seconds)


def time_in_python(call: Call) -> Outcome:
    """Make the call as the R driver does: warmed up, and the best of its repeats."""
    if call.name == "rbm":
        call_in_python(call.with_updates(min(call.arguments[3], WARM_UP_UPDATES)))
    return min((call_in_python(call) for _ in range(call.repeats)), key=lambda run: run.seconds)
