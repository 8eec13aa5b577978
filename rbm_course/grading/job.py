"""Turn a .py file, a notebook or functions into a job: code as Python would run it, and rules."""

import ast
import inspect
import json
import linecache
import pickle
import re
import sys
import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from rbm_course.grading.report import Verdict
from rbm_course.grading.rubrics import ASSIGNMENTS, tasks_of
from rbm_course.support import checks
from rbm_course.support.files import PathLike

TIME_LIMIT = 1.0  # seconds of processor time, which a busy machine does not use up
CODE_SUFFIXES = (".py", ".ipynb")
LARGEST_FILE = 50_000_000  # a notebook holds its pictures
LONGEST_CODE = 500_000
UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
CELL_MAGIC = re.compile(r"\s*%%(\w+).*")
WRITEFILE = re.compile(r"\s*%%(?:write)?file +(-a +|--append +)?(?:\./)?([\w-]+\.py) *\n")
LINE_MAGICS = {  # each with the Python that has the same effect on names
    r"(\w+ *= *)?%time +": r"\1\2",
    r"%run +(?:-i +)?(?:\./)?(\w+)(?:\.py)? *$": r"\1from \2 import *",
    r"%pylab\b.*": r"\1import numpy as np; from numpy import *",
    # As in `%timeit f()`, `!ls`, `files = !ls`, `?np.dot`, `np.dot?` and `pip install numba`.
    r"(?:(?:\w+ *= *)?(?:%[a-zA-Z]|!(?!=))|\?|[\w.]+\?+ *$|(?:pip|conda|cd) +\w)"
    r"(.*\\\n)*.*": r"\1pass",
}


class Rules(NamedTuple):
    assignment: str  # a built-in name, or the full path of a lecturer's file
    seed: int
    time_limit: float
    most_memory: int = 10**9
    user: int | None = None  # the Unix user whom root becomes, to run a student's code
    only: str | None = None  # one task, in place of all

    @property
    def task_names(self) -> list[str]:
        return [self.only] if self.only else list(tasks_of(self.assignment))


@dataclass
class Job:
    """Source or pickled functions, and how far earlier children got with them."""

    rules: Rules
    import_folders: list[str]
    cells: dict[str, str] = field(default_factory=dict)
    functions: bytes = b""
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    stopped: dict[str, str] = field(default_factory=dict)  # what befell each fatal step
    notes: list[str] = field(default_factory=list)


def checked_rules(assignment: PathLike, seed: int, time_limit: float) -> Rules:
    path = Path(assignment)
    tasks_of(name := str(path.expanduser().resolve() if path.suffix else assignment))
    seconds = checks.number(time_limit, "The time limit", least=0.1, below=3601)
    return Rules(name, checks.count(seed, "The seed", least=0), seconds)


def job_for_file(path: Path, rules: Rules) -> Job:
    cells = read_cells(path)
    written = set(re.findall(r"\bdef\s+(\w+)", "\n".join(cells.values())))
    for other in [] if written & {*tasks_of(rules.assignment)} else ASSIGNMENTS:
        if len(written & {*tasks_of(other)}) > 1:
            return Job(rules, [], notes=[f"This answers {other}. Is it the right assignment?"])
    return Job(rules, [str(path.absolute().parent)], cells)


def read_cells(path: Path) -> dict[str, str]:
    """Return the text in a file, under the names by which messages refer to its parts."""
    if not path.exists():
        raise FileNotFoundError(f"There is no file {path}. Give a .py file or a notebook.")
    if path.suffix.lower() not in CODE_SUFFIXES or path.is_dir():
        raise ValueError(f"{path.name} is not a .py file or a notebook. Give one of those.")
    if path.stat().st_size > LARGEST_FILE:
        raise ValueError(f"{path.name} is over {LARGEST_FILE // 10**6} MB. Keep only the code.")
    cells = {path.name: (text := path.read_text("utf-8-sig", "replace"))}
    if "\0" in text:
        raise ValueError(f"{path.name} is not UTF-8 text. Save it again as UTF-8.")
    if path.suffix.lower() == ".ipynb":
        try:
            cells = {
                f"cell {number}": "".join(cell["source"]).replace("\r\n", "\n")
                for number, cell in enumerate(json.loads(text)["cells"], 1)
                if cell["cell_type"] == "code"
            }
        except (ValueError, KeyError, TypeError, RecursionError):
            raise ValueError(f"{path.name} is not a valid notebook. Save it again.") from None
    if sum(map(len, cells.values())) > LONGEST_CODE:
        raise ValueError(f"{path.name} has over {LONGEST_CODE:,} characters of code. Shorten it.")
    return cells


def as_python(cell: str) -> str:
    """Return the Python in a cell that can define names, with every line where it was."""
    cell = cell.replace("\N{NO-BREAK SPACE}", " ")
    while magic := CELL_MAGIC.match(cell):
        if magic[1] not in ("time", "capture", "prun"):  # which alone run it as an ordinary cell
            return ""
        cell = "\n" * magic[0].count("\n") + cell[magic.end() :]
    cell = textwrap.dedent(cell)
    try:
        ast.parse(cell)  # in valid Python, a line that starts with % continues a formula
    except UNREADABLE:
        for pattern, python in LINE_MAGICS.items():
            cell = re.sub(rf"^([ \t]*){pattern}", python, cell, flags=re.MULTILINE)
    return cell


def functions_in(cells: Iterable[str]) -> dict[str, str]:
    """Return each function that is begun, without its comments, docstring or spacing."""
    functions = {}
    for cell in cells:
        try:
            for node in ast.parse(as_python(WRITEFILE.sub("", cell))).body:
                if isinstance(node, ast.FunctionDef):
                    node.body = node.body[bool(ast.get_docstring(node)) :]
                    functions[node.name] = ast.unparse(node)
        except UNREADABLE:
            functions |= dict.fromkeys(re.findall(r"\bdef\s+(\w+)", cell), cell)
    return {name: f for name, f in functions.items() if not f.endswith("NotImplementedError")}


def job_for_functions(work: tuple[Any, ...], rules: Rules) -> Job:
    """Take functions that are named after their tasks, or one mapping such as `globals()`."""
    tasks = tasks_of(rules.assignment)
    functions = {getattr(one, "__name__", f"a {type(one).__name__}"): one for one in work}
    if len(work) == 1 and isinstance(work[0], Mapping):
        functions = {name: work[0][name] for name in tasks if name in work[0]}
    elif not functions or functions.keys() - tasks:
        found = ", ".join(functions.keys() - tasks)[:200] or "nothing"
        wanted = f"one file, or globals(), or functions with these names: {', '.join(tasks)}"
        raise ValueError(f"check was given {found}. Give it {wanted}.")
    folders = [str(Path(folder).absolute()) for folder in ["", *sys.path]]
    return Job(rules, folders, functions=pickled(functions))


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
