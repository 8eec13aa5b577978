"""What the user says about a file. `read_data` describes each option."""

from dataclasses import dataclass, replace

import numpy as np

from rbm_course.support import checks


@dataclass(frozen=True)
class Options:
    """The options of `read_data`, in the order in which a suggested command gives them."""

    variable: str | None = None
    header: bool | None = None
    label_column: str | int | range | None = None
    cases: str | None = None
    shape: tuple[int, int] | None = None
    value_range: tuple[float, float] | None = None
    pixel_order: str | None = None
    # Users cannot set this. It holds the columns that a refusal has told them to delete, so that
    # the reader can go on and report the file's other problems too.
    deleted_columns: tuple[int, ...] | None = None

    def checked(self) -> "Options":
        """Return these options with each pair as a tuple, or raise if one makes no sense."""
        self._require("cases", self.cases in ("rows", "columns"), '"rows" or "columns"')
        self._require("pixel_order", self.pixel_order in ("rows", "columns"), '"rows" or "columns"')
        self._require("header", self.header in (True, False), "True or False")
        is_column = np.asarray(self.label_column).dtype.kind in "iuU"
        self._require("label_column", is_column, "a name or a position")
        return replace(self, shape=self._checked_shape(), value_range=self._checked_range())

    def _checked_shape(self) -> tuple[int, int] | None:
        if self.shape is None:
            return None
        is_pair = np.shape(self.shape) == (2,)
        self._require("shape", is_pair, "a height and a width, such as (28, 28)")
        height, width = (checks.count(side, "A number in shape") for side in self.shape)
        return height, width

    def _checked_range(self) -> tuple[float, float] | None:
        if self.value_range is None:
            return None
        self._require("value_range", np.shape(self.value_range) == (2,), "two different values")
        low, high = (checks.number(end, "A number in value_range") for end in self.value_range)
        self._require("value_range", low != high, "two different values")
        return low, high

    def _require(self, name: str, is_right: bool, wanted: str) -> None:
        value = getattr(self, name)
        if value is not None and not is_right:
            raise ValueError(f"{name} is {value!r}. Give {wanted}.")
