"""Find and read assignments. Each is a Python file of solutions that lists its `TASKS`."""

import builtins
import runpy
from dataclasses import replace
from functools import cache
from importlib import metadata
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from rbm_course import checks
from rbm_course.grading.rubrics.plain_rbm import STAND_INS
from rbm_course.grading.rubrics.task import Size, Task

ASSIGNMENTS = ("cd1", "likelihood", "features", "numba", "generate")
PACKAGE = Path(__file__).resolve().parents[2]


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
