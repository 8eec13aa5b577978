"""The calls that both sides make on the user's data."""

from dataclasses import asdict, dataclass
from inspect import getfullargspec, unwrap
from typing import Any, NamedTuple

import numpy as np

from rbm_course import core
from rbm_course.streams import RStream
from rbm_course.support import checks
from rbm_course.support.checks import Array, size_of
from rbm_course.support.names import R_FUNCTIONS

# The seven functions' names, as strings. UP gives the hidden probabilities, DOWN gives the
# visible ones, and TRAIN is the training loop "rbm".
UP, DOWN, GOODNESS, GRADIENT, SAMPLER, CD1, TRAIN = R_FUNCTIONS
OPTIMIZE = "optimize"  # the Octave course's `rbm`, which fixes the batch size and the momentum
TRAINING_LOOPS = (TRAIN, OPTIMIZE)


def _parameters_of(name: str) -> list[str]:
    formula = unwrap(getattr(core, name))
    return [parameter for parameter in getfullargspec(formula).args if parameter != "quiet"]


PARAMETERS = {name: _parameters_of(name) for name in R_FUNCTIONS}
PARAMETERS[OPTIMIZE] = ["num_hidden", "training_data", "learning_rate", "n_iterations"]


@dataclass(frozen=True)
class RbmSettings:
    """The arguments of `rbm`, apart from the data. The defaults are the blog post's."""

    num_hidden: int = 30
    learning_rate: float = 0.09
    n_iterations: int = 5000
    mini_batch_size: int = 100
    momentum: float = 0.9

    def rbm_arguments(self, data: Array) -> dict[str, Any]:
        """Return the arguments of `rbm`, after checking them with a single update."""
        checks.count(self.n_iterations, "n_iterations", least=0)
        arguments: dict[str, Any] = asdict(self) | {"training_data": data}
        one_update: dict[str, Any] = arguments | {"n_iterations": 1}
        core.rbm(**one_update, quiet=True, rng=0)
        return {name: arguments[name] for name in PARAMETERS[TRAIN]}


BLOG_DEFAULTS = RbmSettings()  # the settings that the blog post trains with


class Call(NamedTuple):
    """A function's name, its arguments by name, and the seed that is set before it runs."""

    name: str
    arguments: dict[str, Any]
    seed: int = 0

    @classmethod
    def of(cls, name: str, *values: Any, seed: int = 0) -> "Call":
        """Make a call from arguments in the post's order."""
        return cls(name, dict(zip(PARAMETERS[name], values, strict=False)), seed)

    @property
    def n_updates(self) -> int:
        return int(self.arguments["n_iterations"])

    def with_updates(self, n_iterations: int) -> "Call":
        return self._replace(arguments=self.arguments | {"n_iterations": n_iterations})

    def __str__(self) -> str:
        return ", ".join(
            f"{name} of {size_of(value)}" if np.ndim(value) else f"{name} = {value:g}"
            for name, value in self.arguments.items()
        )


def seven_calls(data: Array, settings: RbmSettings, seed: int) -> dict[str, Call]:
    """Return a call of each function. The first six get the first batch and the initial weights."""
    data = checks.probabilities(data, "data").clip(0, 1)  # R refuses even 1 + 2^-52
    rng = RStream(seed)
    training = Call(TRAIN, settings.rbm_arguments(data), int(seed))
    rbm_w = core.rbm(**training.with_updates(0).arguments, quiet=True, rng=rng)
    batch = np.asfortranarray(data[:, : int(settings.mini_batch_size)])
    visible = core.sample_bernoulli(batch, rng=rng)
    probabilities = core.visible_state_to_hidden_probabilities(rbm_w, visible)
    hidden = core.sample_bernoulli(probabilities, rng=rng)
    return six_calls(rbm_w, visible, hidden, batch, int(seed)) | {TRAIN: training}


def six_calls(
    rbm_w: Array, visible: Array, hidden: Array, batch: Array, seed: int
) -> dict[str, Call]:
    """Return a call of each function but `rbm`."""
    # R draws no random number for a probability of exactly 1, so with large weights the last bit
    # of the logistic function would shift the stream.
    mild_w = rbm_w.clip(-2, 2)
    # The sampler must meet fractions, even if the data is binary.
    fractions = core.visible_state_to_hidden_probabilities(mild_w, visible)
    calls = [
        Call.of(UP, rbm_w, visible, seed=seed),
        Call.of(DOWN, rbm_w, hidden.round(), seed=seed),
        Call.of(GOODNESS, rbm_w, visible.round(), hidden.round(), seed=seed),
        Call.of(GRADIENT, visible, hidden, seed=seed),
        Call.of(SAMPLER, np.asfortranarray(np.vstack([batch, fractions])), seed=seed),
        Call.of(CD1, mild_w, batch, seed=seed),
    ]
    return {call.name: call for call in calls}


def optimize_call(training: Call) -> Call:
    """Return the call of `optimize` that is nearest to a call of `rbm`: whole batches of 100."""
    arguments = {name: training.arguments[name] for name in PARAMETERS[OPTIMIZE]}
    data = arguments["training_data"]
    n_batches = max(1, data.shape[1] // BLOG_DEFAULTS.mini_batch_size)
    cases = np.arange(n_batches * BLOG_DEFAULTS.mini_batch_size) % data.shape[1]
    return Call(OPTIMIZE, arguments | {"training_data": data[:, cases]}, training.seed)
