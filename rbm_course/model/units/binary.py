"""Units that are on or off, for bits and for the pixels of images."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from rbm_course.loops.matrices import softplus_sums
from rbm_course.model.backends import backend_of
from rbm_course.model.table import Table
from rbm_course.model.units.base import Units
from rbm_course.support.checks import Array
from rbm_course.support.scaling import UNSCALED, Scaling


@dataclass(frozen=True, eq=False)
class Binary(Units):
    """The two ends of `range` stand for 0 and 1. A grey value between them is a probability."""

    name: ClassVar[str] = "binary"
    is_on_or_off: ClassVar[bool] = True

    @property
    def n_values(self) -> float:
        return 2

    def mean(self, inputs: Array) -> Array:
        return backend_of(inputs).logistic(inputs)

    def draw(self, means: Array, stream: Any) -> Array:
        return stream.bernoulli(means)

    def log_normaliser(self, inputs: Array) -> Array:
        """Return log(1 + exp(x)), in a form that cannot overflow."""
        return np.maximum(inputs, 0) + np.log1p(np.exp(-abs(inputs)))

    def log_normaliser_sums(self, inputs: Array, shift: Array | None = None) -> Array:
        return softplus_sums(inputs, 1.0, shift)

    def bias_for(self, means: Array) -> Array:
        means = 0.01 + 0.98 * means.clip(0, 1)  # a mean of 0 or 1 would need an infinite bias
        return np.log(means / (1 - means))

    @classmethod
    def for_data(cls, table: Table) -> Self:
        """Use 0..1 if the data lies within it, and otherwise the data's own extremes."""
        if UNSCALED.holds(table.least, table.greatest):
            return cls()
        if table.least == table.greatest:
            return cls(Scaling(min(table.least, 0.0), max(table.least, 0.0)))
        return cls(Scaling(table.least, table.greatest))

    def check(self, table: Table) -> None:
        """Refuse data on another scale. A scaler can leave a few cells a little past the ends."""
        is_too_faint = self._is_too_faint(table.least, table.greatest)
        if self.range.holds(table.least, table.greatest) and not is_too_faint:
            return
        low, high = self.range
        fitted = f"this RBM was fitted on {low:g}..{high:g}"
        advice = "Give it in the units of the training data."

        values = table.values(table.typical_rows())
        n_outside = self.range.excludes(values).sum()
        n_inked = (values > low).sum()
        if is_too_faint or n_outside > max(n_inked / 4, 10):
            found = f"{table.name} runs from {table.least:g} to {table.greatest:g}"
            raise ValueError(f"{found}, but {fitted}. {advice}")

        width = high - low
        cell = table.first_cell(lambda part: (part < low - 2 * width) | (part > high + 8 * width))
        if cell:
            raise ValueError(f"{table.describe(cell)}, but {fitted}. {advice}")

    def _is_too_faint(self, least: float, greatest: float) -> bool:
        """Spot 0..1 after 0..255 or after spins, and 0..16 after 0..255."""
        low, high = self.range
        if least < 0 or greatest <= max(low, 0):
            return 0 <= least < low and greatest <= 1
        if low == -1 and least == 0 and greatest == 1:
            return True
        return any(greatest <= top <= high / 8 for top in (1, 16))

    def check_for_training(self, table: Table) -> None:
        if not table.is_boolean and not self.range.holds(table.least, table.greatest):
            raise ValueError(
                f"X runs from {table.least:g} to {table.greatest:g}, but training began on "
                f"{self.range.low:g}..{self.range.high:g}, so it would be clipped. "
                "Scale every batch into 0..1 yourself."
            )

    def encode(self, values: Array) -> Array:
        if self.range == UNSCALED:
            return values.clip(0, 1)
        return self.range.apply(values)

    def decode(self, states: Array) -> Array:
        return self.range.undo(states)

    def is_encoded(self, table: Table) -> bool:
        if self.range == UNSCALED and table.least >= 0 and table.greatest <= 1:
            return True
        return table.is_boolean

    @property
    def keeps_zeros(self) -> bool:
        return self.range.low == 0

    def has_grey(self, states: Array) -> bool:
        return bool(((states > 0) & (states < 1)).any())


BINARY = Binary()
