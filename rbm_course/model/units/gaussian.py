"""Units for measurements: real numbers with Gaussian noise."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from rbm_course.model.backends import backend_of
from rbm_course.model.table import Table
from rbm_course.model.units.base import Units
from rbm_course.support.checks import SLACK, Array
from rbm_course.support.scaling import Scaling

_LEAST_VARIANCE = 0.05  # of a standardised feature; less would let one value take all the density
_HOTTEST_VARIANCE = 4.0  # hot chains must reach modes that lie far outside the data


@dataclass(frozen=True, eq=False, kw_only=True)
class Gaussian(Units):
    """A state is `(value - centre) / spread`, and `variance` is that of its noise, which is learnt.

    Each field has shape (features, 1). The log-normaliser includes the spread, so that densities
    are in the data's own units.
    """

    centre: Array
    spread: Array
    variance: Array

    name: ClassVar[str] = "gaussian"
    fewest_cases: ClassVar[int] = 10

    @property
    def n_values(self) -> float:
        return math.inf

    def mean(self, inputs: Array) -> Array:
        inputs *= self.variance
        return inputs

    def draw(self, means: Array, stream: Any) -> Array:
        return means + self.variance**0.5 * backend_of(means).normal(means, stream)

    def log_normaliser(self, inputs: Array) -> Array:
        return (self.variance * inputs**2 + np.log(2 * np.pi * self.variance * self.spread**2)) / 2

    def log_base(self, states: Array) -> Any:
        return states**2 / (-2 * self.variance)

    def bias_for(self, means: Array) -> Array:
        return means / self.variance[:, 0]

    def alternatives(self, means: Array) -> Iterator[tuple[Array, Any]]:
        step = 1.25 * self.variance**0.5  # a grid so fine sums a bell curve to five digits
        for place in range(-8, 9):
            yield means + place * step, np.log(step * self.spread)

    @classmethod
    def for_data(cls, table: Table) -> Self:
        centre = table.means()[:, None]
        variance = table.means(lambda values: (values - centre) ** 2)[:, None]
        is_constant = variance <= (1e-12 * centre) ** 2
        spread = np.where(is_constant, 1, variance**0.5)
        extremes = Scaling(table.least, table.greatest)
        return cls(extremes, centre=centre, spread=spread, variance=np.ones_like(spread))

    def check(self, table: Table) -> None:
        if _is_far_from_standard(self.encode(table.values(table.typical_rows()))):
            raise ValueError(
                f"{table.name} runs from {table.least:g} to {table.greatest:g}, but its columns "
                "have other sizes and spreads than those this RBM was fitted on. "
                "Give it in the units of the training data."
            )

    def encode(self, values: Array) -> Array:
        return ((values - self.centre) / self.spread).astype(values.dtype, copy=False)

    def decode(self, states: Array) -> Array:
        return states * self.spread + self.centre

    def at(self, beta: Any) -> Self:
        variance = 1 / (beta / self.variance + (1 - beta) / _HOTTEST_VARIANCE)
        return type(self)(self.range, centre=self.centre, spread=self.spread, variance=variance)

    def add_tempered_base(self, goodness: Array, states: Array) -> Array:
        return goodness + (states**2 * (0.5 / _HOTTEST_VARIANCE - 0.5 / self.variance)).sum(0)

    def highest_learning_rate(self, n_hidden: int) -> float:
        return min(0.05, 4 / n_hidden)  # nothing bounds real values, so long steps overshoot

    def learn(self, data: Array, samples: Array, learning_rate: float) -> None:
        """Raise a variance if the data varies more than the model's samples do."""
        gradient = (data**2).mean(1) - (samples**2).mean(1)
        variance = self.variance * (1 + learning_rate * gradient[:, None].clip(-1, 1) / 2)
        self.variance[:] = variance.clip(_LEAST_VARIANCE, 1)

    def converted(self, convert: Callable[[Array], Array]) -> Self:
        return replace(self, variance=convert(self.variance))


def _is_far_from_standard(states: Array) -> bool:
    """Tell whether many features have the wrong size or spread for standardised data.

    Unusual cases pass, because a model is often asked how unusual they are.
    """
    counts = np.isfinite(states).sum(axis=1)
    sizes = np.sort(abs(states))[np.arange(len(states)), counts // 10]  # nine in ten are larger
    states = np.ma.masked_invalid(states)
    spreads = states.std(axis=1).filled(0)
    varies = (counts >= 10) & (spreads > SLACK)
    spread_factors = np.exp(abs(np.log(np.where(varies, spreads, 1))))
    allowed_factors = np.where(sizes > 2, 3, 12)
    is_wrong = (sizes > 30) | (spread_factors > allowed_factors)
    has_one_sign = varies.sum() >= 16 and min(-states.min(), states.max()) < SLACK
    return is_wrong.mean() > 1 / 4 or has_one_sign
