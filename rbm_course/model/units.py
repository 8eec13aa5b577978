"""Kinds of unit. Each supplies its mean, its sample and its log-normaliser.

Given its input x, a unit in state v has probability exp(v x + log_base(v) - log_normaliser(x)).
A kind also knows the way from the data's values (features, n) to states (units, n) and back.
`mean` and `sample` may overwrite their inputs.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from rbm_course.loops.matrices import softplus_sums
from rbm_course.model.arrays import arrays_of
from rbm_course.support.checks import Array
from rbm_course.support.scaling import UNSCALED, Scaling

_LEAST_VARIANCE = 0.05  # of a standardised feature; less would let one value take all the density
_HOTTEST_VARIANCE = 4.0  # hot chains must reach modes that lie far outside the data


@dataclass(frozen=True)
class Binary:
    """Units that are on or off. The ends of `range` stand for 0 and 1."""

    range: Scaling = UNSCALED
    name: ClassVar = "binary"
    width: ClassVar = 1  # units a feature
    n_values: ClassVar[float] = 2

    def mean(self, inputs: Array) -> Array:
        return arrays_of(inputs).logistic(inputs)

    def sample(self, inputs: Array, stream: Any) -> Array:
        return stream.bernoulli(self.mean(inputs))

    def log_normaliser(self, inputs: Array) -> Array:
        return np.maximum(inputs, 0) + np.log1p(np.exp(-abs(inputs)))

    def log_normaliser_sums(self, inputs: Array, shift: Array | None = None) -> Array:
        return softplus_sums(inputs, 1.0, shift)

    def log_base(self, states: Array) -> Any:
        return 0.0

    def bias_for(self, means: Array) -> Array:
        """Return the biases of independent units with about these means, none of them certain."""
        means = 0.01 + 0.98 * means.clip(0, 1)
        return np.log(means / (1 - means))

    def states(self, digits: Array) -> Array:
        """Return the states in which the features take their values of these numbers, from 0."""
        return digits.astype(float)

    def alternatives(self, means: Array) -> Iterator[tuple[Array, Any]]:
        """Yield states that give each feature each of its values, and the log of their weight."""
        digits = np.zeros((len(means) // self.width, 1))
        return ((self.states(digits + digit), 0.0) for digit in range(int(self.n_values)))

    def encode(self, values: Array, clip: bool = False) -> Array:
        states = self.range.apply(values)
        return states.clip(0, 1) if clip else states

    def decode(self, states: Array) -> Array:
        return self.range.undo(states)

    def at(self, beta: Any) -> "Binary":
        """Return the kind at this inverse temperature, which may temper `log_base` too."""
        return self

    def with_base(self, goodness: Array, states: Array) -> Array:
        """Return each case's goodness, plus the part of `log_base` that beta multiplies."""
        return goodness

    def learn(self, data: Array, dream: Array, rate: float) -> None:
        """Take a step in whatever the kind learns besides weights and biases."""

    def converted(self, convert: Callable[[Array], Array]) -> "Binary":
        return self


@dataclass(frozen=True)
class Categorical(Binary):
    """A unit for each whole number in `range`, of which one is on. The rows go level by level."""

    name: ClassVar = "categorical"

    @property
    def width(self) -> int:  # type: ignore[override]
        return int(self.range.high - self.range.low) + 1

    n_values = width

    def _levels(self, array: Array) -> Array:
        return array.T.reshape(array.shape[1], self.width, -1)

    def mean(self, inputs: Array) -> Array:
        lib, levels = arrays_of(inputs).lib, self._levels(inputs)
        odds = lib.exp(levels - lib.amax(levels, 1)[:, None])
        odds /= odds.sum(1)[:, None]
        return odds.reshape(len(odds), -1).T

    def sample(self, inputs: Array, stream: Any) -> Array:
        levels = self._levels(self.mean(inputs))
        left = stream.uniform(levels[:, 0].shape)
        for level in range(self.width - 1):  # the level that uses up the uniform is on
            was_left, left = left >= 0, left - levels[:, level]
            levels[:, level] = was_left & (left < 0)
        levels[:, -1] = left >= 0
        return levels.reshape(len(levels), -1).T

    def log_normaliser(self, inputs: Array) -> Array:
        levels = self._levels(inputs)
        greatest = levels.max(axis=1)
        return (greatest + np.log(np.exp(levels - greatest[:, None]).sum(axis=1))).T

    def log_normaliser_sums(self, inputs: Array, shift: Array | None = None) -> Array:
        return self.log_normaliser(inputs if shift is None else inputs + shift[:, None]).sum(axis=0)

    def bias_for(self, means: Array) -> Array:
        return np.log(0.01 + means)

    def states(self, digits: Array) -> Array:
        return self.encode(digits + float(self.range.low))

    def encode(self, values: Array, clip: bool = False) -> Array:
        cases, levels = values.T[:, None], np.arange(self.width)[:, None] + self.range.low
        states = (cases == levels.astype(values.dtype)) + 0 * cases  # NaN stays NaN
        return states.reshape(len(states), -1).T

    def decode(self, states: Array) -> Array:
        return (np.arange(self.width, dtype=states.dtype) @ self._levels(states)).T + self.range.low


@dataclass(frozen=True, eq=False, kw_only=True)
class Gaussian(Binary):
    """Real values. A state is `(value - centre) / spread`; each field has shape (features, 1).

    The log-normaliser includes the spread, so densities are those of the data's own units.
    """

    centre: Array
    spread: Array
    variance: Array
    name: ClassVar = "gaussian"
    n_values: ClassVar = np.inf

    def mean(self, inputs: Array) -> Array:
        inputs *= self.variance
        return inputs

    def sample(self, inputs: Array, stream: Any) -> Array:
        return self.mean(inputs) + self.variance**0.5 * arrays_of(inputs).normal(inputs, stream)

    def log_normaliser(self, inputs: Array) -> Array:
        return (self.variance * inputs**2 + np.log(2 * np.pi * self.variance * self.spread**2)) / 2

    log_normaliser_sums = Categorical.log_normaliser_sums

    def log_base(self, states: Array) -> Any:
        return states**2 / (-2 * self.variance)

    def bias_for(self, means: Array) -> Array:
        return means / self.variance[:, 0]

    def alternatives(self, means: Array) -> Iterator[tuple[Array, Any]]:
        step = 1.25 * self.variance**0.5  # a grid so fine sums a bell curve to five digits
        return ((means + place * step, np.log(step * self.spread)) for place in range(-8, 9))

    def encode(self, values: Array, clip: bool = False) -> Array:
        return ((values - self.centre) / self.spread).astype(values.dtype, copy=False)

    def decode(self, states: Array) -> Array:
        return states * self.spread + self.centre

    def at(self, beta: Any) -> "Gaussian":
        variance = 1 / (beta / self.variance + (1 - beta) / _HOTTEST_VARIANCE)
        return Gaussian(self.range, centre=self.centre, spread=self.spread, variance=variance)

    def with_base(self, goodness: Array, states: Array) -> Array:
        return goodness + (states**2 * (0.5 / _HOTTEST_VARIANCE - 0.5 / self.variance)).sum(0)

    def learn(self, data: Array, dream: Array, rate: float) -> None:
        gap = (data**2).mean(1) - (dream**2).mean(1)
        grown = self.variance * (1 + rate * gap[:, None].clip(-1, 1) / 2)
        self.variance[:] = grown.clip(_LEAST_VARIANCE, 1)

    def converted(self, convert: Callable[[Array], Array]) -> "Gaussian":
        return replace(self, variance=convert(self.variance))


BINARY = Binary()
KINDS = {kind.name: kind for kind in (Binary, Gaussian, Categorical)}
