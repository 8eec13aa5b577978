"""A job is what the marking process is sent: one student's code, and the rules to mark it by."""

import linecache
import pickle
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from rbm_course.grading.report import Verdict
from rbm_course.grading.rubrics import ASSIGNMENTS, tasks_of
from rbm_course.grading.source.cells import read_cells
from rbm_course.grading.source.definitions import repeat_warnings
from rbm_course.grading.source.inspection import own_function, reachable
from rbm_course.grading.source.session import session_warnings
from rbm_course.support import checks
from rbm_course.support.files import PathLike

TIME_LIMIT = 1.0  # seconds of processor time, so a busy computer does not cost a student marks
REPEATED = "{name} is defined more than once ({places}). The last one was marked."


class Rules(NamedTuple):
    assignment: str  # a built-in name, or the full path of a lecturer's file
    seed: int
    time_limit: float
    most_memory: int = 10**9  # bytes
    user: int | None = None  # if the grader is root, the Unix user who runs the student's code
    only: str | None = None  # one task, in place of all
    marks_only: bool = False  # name no mistakes, which is much quicker for wrong code

    @property
    def task_names(self) -> list[str]:
        return [self.only] if self.only else list(tasks_of(self.assignment))


@dataclass
class Job:
    rules: Rules

    # The student's work: either the cells of a file, or pickled functions.
    cells: dict[str, str] = field(default_factory=dict)
    functions: bytes = b""
    file: Path | None = None
    folder: Path | None = None  # where the code expects to find its data files
    import_folders: list[str] = field(default_factory=list)
    warnings: dict[str, str] = field(default_factory=dict)  # by task

    # How far marking has got. If the code hangs or crashes, a new process goes on from here.
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    fatal_steps: dict[str, str] = field(default_factory=dict)  # with what each one did
    notes: list[str] = field(default_factory=list)


def checked_rules(assignment: PathLike, seed: int, time_limit: float) -> Rules:
    name = str(assignment)
    if Path(name).suffix:
        name = str(Path(name).expanduser().resolve())
    tasks_of(name)  # which raises if there is no such assignment
    seed = checks.count(seed, "The seed", least=0)
    time_limit = checks.number(time_limit, "The time limit", least=0.1, below=3601)
    return Rules(name, seed, time_limit)


def job_for_file(path: Path, rules: Rules) -> Job:
    cells = read_cells(path)
    other = other_assignment(cells, rules.assignment)
    if other:
        return Job(rules, notes=[f"This answers {other}. Is it the right assignment?"])
    path = path.absolute()
    warnings = repeat_warnings(cells, tasks_of(rules.assignment), REPEATED)
    return Job(rules, cells, file=path, folder=path.parent, warnings=warnings)


def other_assignment(cells: dict[str, str], assignment: str) -> str | None:
    """If the code has no task of this assignment but several of another, name the other."""
    defined = set(re.findall(r"\bdef\s+(\w+)", "\n".join(cells.values())))
    if defined & tasks_of(assignment).keys():
        return None
    for other in ASSIGNMENTS:
        if len(defined & tasks_of(other).keys()) > 1:
            return other
    return None


def job_for_namespace(namespace: Mapping[str, Any], rules: Rules) -> Job:
    """Take the tasks from a mapping such as `globals()`."""
    tasks = tasks_of(rules.assignment)
    functions = {name: namespace[name] for name in tasks if name in namespace}
    import_folders = [str(Path(folder).absolute()) for folder in sys.path]
    job = Job(rules, functions=pickled(functions), folder=Path.cwd(), import_folders=import_folders)
    history = namespace.get("_ih")  # IPython's `In`, under a name that no student will reuse
    if isinstance(history, list):
        job.warnings = session_warnings(history, tasks, is_final=rules.only is None)
    return job


def job_for_functions(functions: tuple[Any, ...], rules: Rules) -> Job:
    """Take functions that are named after their tasks."""
    tasks = tasks_of(rules.assignment)
    by_name = {getattr(one, "__name__", f"a {type(one).__name__}"): one for one in functions}
    unknown = [name for name in by_name if name not in tasks]
    if unknown or not by_name:
        raise ValueError(
            f"check was given {', '.join(unknown)[:200] or 'nothing'}. Give it one file, or "
            f"globals(), or functions with these names: {', '.join(tasks)}."
        )
    return job_for_namespace(by_name, rules)


def pickled(functions: dict[str, Any]) -> bytes:
    """Pack functions as they are now, with the globals that they use and with their source."""
    import cloudpickle

    sources = []
    for value in (value for function in functions.values() for value in reachable(function)):
        plain = own_function(value)
        if plain:
            file = plain.__code__.co_filename
            sources.append((value, file, linecache.getlines(file)))

    # A module is copied, since importing it in the child would run all its top-level code.
    homes = {plain.__module__ for plain in map(own_function, functions.values()) if plain}
    modules = [sys.modules[name] for name in homes if name in sys.modules]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        return cloudpickle.dumps((functions, sources))
    except (TypeError, pickle.PicklingError) as error:
        raise ValueError(
            f"The functions use something that cannot be sent to another process ({error}). "
            "Remove it from them, or check the saved file."
        ) from None
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)
