"""Units for measurements: real numbers, each with its own Gaussian noise."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from rbm_course.model.backends import backend_of
from rbm_course.model.table import Table
from rbm_course.model.units.base import Change, Units
from rbm_course.support.checks import Array
from rbm_course.support.scaling import Scaling

_LEAST_VARIANCE = 0.05  # of a standardised feature; less would let one value take all the density
_HOTTEST_VARIANCE = 4.0  # hot chains must reach modes that lie far outside the data


@dataclass(frozen=True, eq=False, kw_only=True)
class Gaussian(Units):
    """A state is `(value - centre) / spread`, and `variance` is that of its noise, which is learnt.

    `decode` keeps values between `floor` and `ceiling`, so that a feature that was never negative
    stays so, and a constant one stays constant. Each field has shape (features, 1). The
    log-normaliser includes the spread, so that densities are in the data's own units.
    """

    centre: Array
    spread: Array
    variance: Array
    floor: Array | float = -math.inf
    ceiling: Array | float = math.inf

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

    def changes(self, states: Array, inputs: Array) -> Iterator[Change]:
        return grid_of_changes(inputs, states / self.variance, 1 / self.variance, self.spread)

    @classmethod
    def for_data(cls, table: Table) -> Self:
        centre = table.means()[:, None]
        variance = table.means(lambda values: (values - centre) ** 2)[:, None]
        is_empty = table.empty_columns()
        if is_empty.any():  # such a column is taken to be like the others
            centre[is_empty] = centre[~is_empty].mean()
            variance[is_empty] = variance[~is_empty].mean()
        is_constant = variance <= (1e-12 * centre) ** 2
        spread = np.where(is_constant, 1, variance**0.5)

        least, greatest = table.column_extremes()
        floor = np.where(np.nan_to_num(least, nan=table.least) < 0, -np.inf, 0)
        ceiling = np.full_like(floor, np.inf)
        n_known = table.means(np.isfinite) * table.n_cases
        stays_constant = (least == greatest) & (n_known.round() >= cls.fewest_cases)
        floor[stays_constant] = ceiling[stays_constant] = least[stays_constant]
        return cls(
            Scaling(table.least, table.greatest),
            centre=centre,
            spread=spread,
            variance=np.ones_like(spread),
            floor=floor[:, None],
            ceiling=ceiling[:, None],
        )

    def check(self, table: Table) -> None:
        """Accept any value, since a model is often asked how unusual one is."""

    def encode(self, values: Array) -> Array:
        return ((values - self.centre) / self.spread).astype(values.dtype, copy=False)

    def decode(self, states: Array) -> Array:
        return np.clip(states * self.spread + self.centre, self.floor, self.ceiling)

    def at(self, beta: Any) -> Self:
        variance = 1 / (beta / self.variance + (1 - beta) / _HOTTEST_VARIANCE)
        return type(self)(**vars(self) | {"variance": variance})  # quicker than `replace`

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


def grid_of_changes(
    inputs: Array, pull: Array, precisions: Array, spread: Array
) -> Iterator[Change]:
    """Yield a grid of changes around each unit's likeliest state, to stand for an integral.

    `pull` (units, n) is minus the slope of `log_base`, and `precisions` is minus its curvature.
    """
    precisions = precisions.reshape(-1, 1)
    to_likeliest = (inputs - pull) / precisions
    step = 1.25 / precisions**0.5  # a grid so fine sums a bell curve to five digits
    for place in range(-8, 9):
        change = to_likeliest + place * step
        base_gain = -change * (pull + precisions * change / 2)
        yield Change(change, base_gain + np.log(step * spread))
