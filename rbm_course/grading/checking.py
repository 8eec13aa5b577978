"""Check one solution, given as a file or as functions."""

import inspect
import linecache
import os
import pickle
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from rbm_course.files import PathLike
from rbm_course.grading.job import TIME_LIMIT, Job, checked_rules, job_for_file
from rbm_course.grading.report import Report
from rbm_course.grading.rubrics import tasks_of
from rbm_course.grading.supervisor import Supervisor


def check(
    *work: PathLike | Callable[..., Any] | Mapping[str, Any],
    assignment: PathLike,
    task: str | None = None,
    seed: int = 0,
    time_limit: float = TIME_LIMIT,
) -> Report:
    """Mark a solution to an assignment, running it in a child process.

    Parameters
    ----------
    *work : path, functions or mapping
        A .py file or a notebook; or functions named after their tasks; or `globals()`.
    assignment : {"cd1", "likelihood", "features", "numba", "generate"} or path
        A built-in assignment, or a lecturer's .py file.
    task : str, optional
        Mark only this one.
    seed : int
        It chooses the test inputs.
    time_limit : float
        Seconds of processor time for 20 calls of a function, apart from importing and compiling.

    Returns
    -------
    Report
        It prints as text, and shows as a table in Jupyter.
    """
    rules = checked_rules(assignment, seed, time_limit)._replace(only=task)
    tasks = tasks_of(rules.assignment)
    if task and task not in tasks:
        raise ValueError(f"There is no task {task!r}. Choose one of {', '.join(tasks)}.")
    if len(work) == 1 and isinstance(work[0], str | os.PathLike):
        job = job_for_file(Path(work[0]).expanduser(), rules)
    else:
        folders = [str(Path(folder).absolute()) for folder in ["", *sys.path]]
        job = Job(rules, folders, functions=pickled(by_name(work, tasks)))
    with Supervisor() as supervisor:
        return supervisor.mark(job)


def by_name(work: tuple[Any, ...], tasks: Mapping[str, Any]) -> dict[str, Any]:
    if len(work) == 1 and isinstance(work[0], Mapping):
        return {name: work[0][name] for name in tasks if name in work[0]}
    functions = {getattr(function, "__name__", repr(function)): function for function in work}
    if not functions or functions.keys() - tasks:
        found = ", ".join(functions.keys() - tasks)[:200] or "nothing"
        wanted = f"one file, or globals(), or functions with these names: {', '.join(tasks)}"
        raise ValueError(f"check was given {found}. Give it {wanted}.")
    return functions


def pickled(functions: dict[str, Any]) -> bytes:
    """Pack functions as they are now, with the globals that they use and with their source."""
    import cloudpickle

    sources, modules = {}, set()
    for name, function in functions.items():
        plain = inspect.unwrap(function)
        if inspect.isfunction(plain) and not str(plain.__module__).startswith("rbm_course."):
            file = plain.__code__.co_filename
            sources[name] = file, linecache.getlines(file)
            modules |= {sys.modules[one] for one in sys.modules.keys() & {plain.__module__}}
    for module in modules:  # or the child would import it, and run all its top-level code
        cloudpickle.register_pickle_by_value(module)
    try:
        return cloudpickle.dumps((functions, sources))
    except (TypeError, pickle.PicklingError) as error:
        found = f"The functions use something that cannot be sent to another process ({error})"
        raise ValueError(f"{found}. Remove it from them, or check the saved file.") from None
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)
