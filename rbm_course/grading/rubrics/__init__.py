"""Tasks, their random inputs, and assignments: Python files of solutions that list `TASKS`."""

import builtins
import runpy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from importlib import metadata
from inspect import signature
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from rbm_course.grading.rubrics.plain_rbm import STAND_INS
from rbm_course.support import checks
from rbm_course.support.checks import Array
from rbm_course.support.names import R_FUNCTIONS

Function = Callable[..., Any]
PARTS = [*R_FUNCTIONS[:5], "logistic"]  # all that comes before cd1, to give in later tasks
ASSIGNMENTS = ("cd1", "likelihood", "features", "numba", "generate")
PACKAGE = Path(__file__).resolve().parents[2]


class Size(NamedTuple):
    """The numbers of hidden units, visible units and cases in one set of inputs."""

    hidden: int
    visible: int
    cases: int

    @property
    def is_tiny(self) -> bool:
        """Whether a random function has so few results that each one can be counted."""
        return self.hidden * self.visible * self.cases <= 3


def sizes(text: str) -> list[Size]:
    return [Size(*map(int, size.split("x"))) for size in text.split()]


# Smallest first. One unit, square shapes and three different sizes each expose other mistakes.
SMALL_SIZES = sizes("1x1x1 2x2x1 1x3x2 2x3x1 2x2x2 3x1x4 2x3x4 4x3x2 4x4x4 4x4x7 3x5x12")
SIZES = SMALL_SIZES + sizes("6x6x6 101x3x2 2x3x101 3x257x2")
RANDOM_SIZES = sizes("1x1x1 1x2x1 1x1x2 3x1x1 2x2x1 1x2x2 2x1x2 4x3x2 3x5x64")


def weights(rng: Generator, size: Size) -> Array:
    """With one hidden unit they are strong, so that each step of a chain hangs on the last."""
    rbm_w = rng.uniform(-1.5, 1.5, (size.hidden, size.visible))
    if size.hidden == 1 or size.is_tiny:
        rbm_w = rbm_w / 5 - 4 * (size.hidden == 1) * (-1) ** np.arange(size.visible)
    return rbm_w.round(2)


def binary(rng: Generator, n_units: int, size: Size) -> Array:
    states = rng.random((n_units, size.cases)) < 0.6
    if size.hidden == 1 or size.visible * size.cases == 1:
        states[:, 0], states[0, 1:] = True, False
    return states.astype(float)


def grey_visible(rng: Generator, size: Size) -> Array:
    """Odd hundredths, so never 0, 0.5 or 1; and middling in a tiny batch, to be worth sampling."""
    span = (17, 33) if size.visible * size.cases <= 2 else (0, 50)
    return (2 * rng.integers(*span, size=(size.visible, size.cases)) + 1) / 100


INPUTS: dict[str, Callable[[Generator, Size], Any]] = {
    "rbm_w": weights,
    "visible_bias": lambda rng, size: rng.uniform(-1, 1, size.visible).round(2),
    "hidden_bias": lambda rng, size: rng.uniform(-1, 1, size.hidden).round(2),
    "hidden_state": lambda rng, size: binary(rng, size.hidden, size),
    **dict.fromkeys(["visible_state", "data"], lambda rng, size: binary(rng, size.visible, size)),
    **dict.fromkeys(["visible_data", "images"], grey_visible),
    **dict.fromkeys(["k", "n_steps"], lambda _, size: 1 + size.visible % 2 + (size.hidden > 3)),
}


@dataclass(frozen=True, eq=False)
class Task:
    """One function for students to write. docs/teaching.md describes the fields.

    It takes its name and arguments from `right`, the reference solution, which returns an array,
    a number or a tuple of them, and may be random.
    """

    right: Function
    marks: float
    inputs: Mapping[str, Callable[[Generator, Size], Any]] = field(default_factory=dict)
    given: Sequence[str] = ("sample_bernoulli", "logistic")
    mistakes: Mapping[str, Sequence[Function]] = field(default_factory=dict)
    also_right: Sequence[Function] = ()
    sizes: Sequence[Size] = ()
    tidy: Callable[[Array], Array] = np.asarray
    must_not_overflow: bool = False
    must_be_compiled: bool = False

    def __post_init__(self) -> None:
        checks.number(self.marks, f"marks for {self.name}", least=0)
        if unknown := set(signature(self.right).parameters) - {*INPUTS, *self.inputs}:
            cure = f"{self.name} needs inputs={{{min(unknown)!r}: lambda rng, size: ...}}"
            raise ValueError(f"{cure}. Only these arguments are made for you: {', '.join(INPUTS)}.")

    @property
    def name(self) -> str:
        return self.right.__name__

    def arguments(self, seed: int, size: Size) -> list[Any]:
        rng = np.random.default_rng([seed, *size, *self.name.encode()])
        makers = {**INPUTS, **self.inputs}
        return [makers[name](rng, Size(*size)) for name in signature(self.right).parameters]


@cache
def shared_folder() -> Path:
    """Return a clone's `assignments/`, or else the copy that was installed."""
    if (beside := PACKAGE.parent / "assignments" / "lecturer").is_dir():
        return beside.parent
    for file in metadata.files("rbm_course") or []:
        if file.name == "cd1_solution.py":
            return Path(str(file.locate())).resolve().parents[1]
    raise FileNotFoundError("assignments/lecturer is missing. Install from a whole clone.")


def file_of(assignment: str) -> Path:
    if assignment in ASSIGNMENTS:
        return shared_folder() / "lecturer" / f"{assignment}_solution.py"
    if not (assignment.lower().endswith(".py") and Path(assignment).is_file()):
        cure = f"Choose one of {', '.join(ASSIGNMENTS)}, or give a .py file that lists TASKS."
        raise ValueError(f"There is no assignment {assignment!r}. {cure}")
    return Path(assignment)


def tasks_of(assignment: str) -> dict[str, Task]:
    """Return the tasks of a built-in assignment or of a .py file, by name and in order."""
    return _tasks_in(assignment, file_of(assignment).read_bytes())


@cache
def _tasks_in(assignment: str, _content: bytes) -> dict[str, Task]:
    """Run a file, once for each state that it is saved in."""
    quick = {"rbm_course": STAND_INS, "numba": {"njit": lambda function: function}}

    def without_numba(name: str, *rest: Any) -> Any:
        if rest[2:] and rest[2] and {*rest[2]} <= quick.get(name, {}).keys():
            return SimpleNamespace(**quick[name])
        return __import__(name, *rest)

    start = {"__builtins__": vars(builtins) | {"__import__": without_numba}}
    try:
        names = runpy.run_path(str(file_of(assignment)), start if assignment in ASSIGNMENTS else {})
        if not ((tasks := [*names.get("TASKS", [])]) and all(isinstance(t, Task) for t in tasks)):
            raise ValueError("it must set TASKS to a list of Task(function, marks)")
        for task in tasks:
            result = task.right(*task.arguments(0, (task.sizes or [Size(2, 3, 4)])[0]))
            for part in result if isinstance(result, tuple) else [result]:
                checks.numbers(part, f"The result of {task.name}")
    except Exception as error:
        raise ValueError(f"{assignment} is no assignment yet: {error!r}") from error
    return {task.name: task for task in tasks}


def with_marks(assignment: str, /, **marks: float) -> list[Task]:
    """Return an assignment's tasks with other marks. A task that is given 0 is dropped."""
    tasks = tasks_of(assignment)
    if unknown := marks.keys() - tasks.keys():
        raise ValueError(f"{assignment} has no task {min(unknown)}. It has {', '.join(tasks)}.")
    marks = {name: task.marks for name, task in tasks.items()} | marks
    return [replace(task, marks=marks[name]) for name, task in tasks.items() if marks[name]]
