"""The map from a data set's own range onto 0..1, and back."""

from typing import Any, NamedTuple

import numpy as np

from rbm_course.support.checks import SLACK, Array


class Scaling(NamedTuple):
    """One range for all features, so that pixels keep their relative brightness."""

    low: float = 0.0
    high: float = 1.0

    def excludes(self, values: Any) -> Any:
        """Tell whether each value lies outside the range by more than a rounding error."""
        slack = SLACK * (self.high - self.low)
        return (values < self.low - slack) | (values > self.high + slack)

    def holds(self, least: float, greatest: float) -> bool:
        """Tell whether values with these extremes all lie in the range."""
        return not (self.excludes(least) or self.excludes(greatest))

    def apply(self, data: Array) -> Array:
        """Map float data onto 0..1. Values past a scaled range count as its ends."""
        if self == UNSCALED:
            return data
        scaled = data - self.low
        scaled /= self.high - self.low
        return np.clip(scaled, 0, 1, out=scaled)

    def undo(self, data: Array) -> Array:
        """Map values in 0..1 back to the data's own units."""
        return data if self == UNSCALED else data * (self.high - self.low) + self.low


UNSCALED = Scaling()
