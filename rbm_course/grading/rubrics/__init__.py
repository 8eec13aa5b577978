"""The built-in assignments, and what a lecturer needs to write another.

An assignment is a Python file that lists its `TASKS`. Those here are plain NumPy, as loading Numba
would be most of the time that marking takes. The tests hold them equal to the package's functions.
"""

import runpy
from dataclasses import replace
from functools import cache
from importlib import import_module
from pathlib import Path

from rbm_course import checks
from rbm_course.grading.rubrics.task import Size, Task

__all__ = ["ASSIGNMENTS", "Size", "Task", "tasks_of", "with_marks"]
ASSIGNMENTS = ("cd1", "likelihood", "features", "numba", "generate")


def tasks_of(assignment: str) -> dict[str, Task]:
    """Return the tasks of a built-in assignment or of a .py file, by name and in order."""
    if assignment in ASSIGNMENTS:
        return {task.name: task for task in import_module(f"{__name__}.{assignment}").TASKS}
    if not (assignment.lower().endswith(".py") and Path(assignment).is_file()):
        raise ValueError(
            f"There is no assignment {assignment!r}. Choose one of {', '.join(ASSIGNMENTS)}, "
            "or give a .py file that lists TASKS."
        )
    return _tasks_in(assignment, Path(assignment).read_bytes())


@cache
def _tasks_in(path: str, _content: bytes) -> dict[str, Task]:
    """Run a lecturer's file, once for each state that it is saved in."""
    try:
        tasks = list(runpy.run_path(path).get("TASKS", []))
        if not (tasks and all(isinstance(task, Task) for task in tasks)):
            raise ValueError("it must set TASKS to a list of Task(function, marks)")
        for task in tasks:
            result = task.right(*task.arguments(0, (task.sizes or [Size(2, 3, 4)])[0]))
            for part in result if isinstance(result, tuple) else [result]:
                checks.numbers(part, f"The result of {task.name}")
    except Exception as error:
        raise ValueError(f"{path} is no assignment yet. {type(error).__name__}: {error}") from error
    return {task.name: task for task in tasks}


def with_marks(assignment: str, /, **marks: float) -> list[Task]:
    """Return an assignment's tasks with other marks. A task that is given 0 is dropped."""
    tasks = tasks_of(assignment)
    if unknown := marks.keys() - tasks.keys():
        raise ValueError(f"{assignment} has no task {min(unknown)}. It has {', '.join(tasks)}.")
    marks = {name: task.marks for name, task in tasks.items()} | marks
    return [replace(task, marks=marks[name]) for name, task in tasks.items() if marks[name]]
