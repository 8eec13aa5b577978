"""One function that students write, with everything that is needed to mark it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from inspect import signature
from typing import Any

import numpy as np

from rbm_course.grading.rubrics.inputs import INPUTS, InputMaker, Size
from rbm_course.support import checks
from rbm_course.support.checks import Array

Function = Callable[..., Any]
Mistakes = Mapping[str, Sequence[Function]]  # a key may hold several names, with spaces between

# The functions of the package from which cd1 is built. Most later tasks may call them.
PARTS = (
    "visible_state_to_hidden_probabilities",
    "hidden_state_to_visible_probabilities",
    "configuration_goodness",
    "configuration_goodness_gradient",
    "sample_bernoulli",
    "logistic",
)


@dataclass(frozen=True, eq=False)
class Task:
    """One function for students to write.

    Parameters
    ----------
    right : function
        The reference solution, which gives the task its name and arguments. It returns an array,
        a number or a tuple of them, and may be random.
    marks : float
    inputs : mapping
        For each argument that is not in `INPUTS`, a function of a NumPy generator and a `Size`.
    given : names
        The functions of `rbm_course` that students may call, besides those that `right` calls.
    mistakes : mapping
        Wrong versions of `right`, in lists, each under the name of its mistake.
    also_right : functions
        Other solutions whose results count as right.
    sizes : list of Size
        The sizes to try, smallest first, if not the usual ones.
    tidy : function
        Applied to each result before comparing, to remove differences that do not matter.
    must_not_overflow : bool
        Also try the first argument 1,000 times larger.
    must_be_compiled : bool
        Ask for loops, and for Numba to compile them.
    simpler_inputs : mapping
        Under the name of a mistake, a function that takes the task's arguments and returns simpler
        ones, on which that mistake does no harm. Wrong code that is right on them has that mistake.
    """

    right: Function
    marks: float
    inputs: Mapping[str, InputMaker] = field(default_factory=dict)
    given: Sequence[str] = ("sample_bernoulli", "logistic")
    mistakes: Mistakes = field(default_factory=dict)
    also_right: Sequence[Function] = ()
    sizes: Sequence[Size] = ()
    tidy: Callable[[Array], Array] = np.asarray
    must_not_overflow: bool = False
    must_be_compiled: bool = False
    simpler_inputs: Mapping[str, Function] = field(default_factory=dict)

    def __post_init__(self) -> None:
        checks.number(self.marks, f"marks for {self.name}", least=0)
        for name in self.parameters:
            if name not in INPUTS and name not in self.inputs:
                raise ValueError(
                    f"{self.name} needs inputs={{{name!r}: lambda rng, size: ...}}. "
                    f"Only these arguments are made for you: {', '.join(INPUTS)}."
                )

    @property
    def name(self) -> str:
        return self.right.__name__

    @property
    def parameters(self) -> list[str]:
        return list(signature(self.right).parameters)

    def arguments(self, seed: int, size: Size) -> list[Any]:
        """Make one set of inputs. The same seed and size always give the same set."""
        rng = np.random.default_rng([seed, *size, *self.name.encode()])
        makers = {**INPUTS, **self.inputs}
        return [makers[name](rng, Size(*size)) for name in self.parameters]
