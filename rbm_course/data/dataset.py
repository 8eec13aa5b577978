"""What every source of data returns."""

from dataclasses import dataclass, replace

import numpy as np

from rbm_course.support import checks


@dataclass(frozen=True, eq=False)
class Dataset:
    """Cases ready to train on.

    Attributes
    ----------
    inputs : ndarray, shape (p, n)
        One case a column, as float64 in 0..1. An image's pixels run row by row.
    labels : ndarray of shape (n,), or None
        Each case's class, as numbers or text.
    shape : (height, width), or None
        The size of one image.
    notes : tuple of str
        A sentence for each thing that was done to the data, such as dividing by 255.
    value_range : (low, high)
        The values in the file that became 0 and 1.
    """

    inputs: np.ndarray
    labels: np.ndarray | None = None
    shape: tuple[int, int] | None = None
    notes: tuple[str, ...] = ()
    value_range: tuple[float, float] = (0, 1)

    def first(self, n_cases: int) -> "Dataset":
        """Return the first `n_cases` cases, with their labels."""
        return self.take(slice(checks.count(n_cases, "n_cases", least=0)))

    def take(self, cases: slice | np.ndarray) -> "Dataset":
        """Return the cases at these positions, with their labels."""
        labels = None if self.labels is None else self.labels[cases]
        return replace(self, inputs=self.inputs[:, cases], labels=labels)

    def __str__(self) -> str:
        return "\n".join([describe_cases(*self.inputs.T.shape), *self.notes])


def describe_cases(n_cases: int, *sides: int) -> str:
    """Return, for example, "1000 cases of 256 pixels" or "6 images of 20 x 16 pixels"."""
    cases = "image" if len(sides) > 1 else "case"
    if n_cases != 1:
        cases += "s"
    pixels = "pixel" if sides == (1,) else "pixels"
    return f"{n_cases} {cases} of {checks.size_of(sides)} {pixels}"
