"""Get a student's functions, running only those statements of the file that they depend on.

Real files train, plot, print and exit at the top level. None of that is run.
"""

import inspect
import json
import linecache
import pickle
import sys
import threading
import traceback
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection
from pathlib import Path
from types import ModuleType

from rbm_course import sample_bernoulli
from rbm_course.grading.child.guarding import UsedReference, watching
from rbm_course.grading.child.seeding import seed_everything
from rbm_course.grading.child.statements import Statement, needed, statements
from rbm_course.grading.job import Job
from rbm_course.grading.source.cells import WRITEFILE, as_python
from rbm_course.grading.source.inspection import own_function
from rbm_course.grading.source.parsing import is_stub

READING = "Reading the code"
LONGEST_MESSAGE = 600


class Student:
    """A student's code in this process, and the pipe on which the watchdog is told about it."""

    def __init__(self, pipe: Connection, scratch: Path) -> None:
        self.pipe = pipe
        self.pipe_lock = threading.Lock()
        self.scratch = scratch
        self.namespace = vars(sys.modules.setdefault("submission", ModuleType("submission")))
        self.problems: dict[str, str] = {}  # why a name is missing from the namespace
        self.labels: dict[str, str] = {}  # what messages call each file
        self.has_read_answers = False

    def send(self, kind: str, value: str | dict = "") -> None:
        with self.pipe_lock:
            self.pipe.send_bytes(json.dumps([kind, value]).encode())

    @contextmanager
    def step(self, name: str) -> Iterator[None]:
        """Tell the watchdog which step to blame if this process hangs or ends inside the block."""
        self.send("step", name)
        yield
        self.send("step", "")

    def load(self, job: Job, tasks: Collection[str]) -> None:
        """Fill the namespace. For each name that cannot be defined, record the problem."""
        seed_everything(job.rules.seed)
        if READING in job.fatal_steps:
            self.problems = dict.fromkeys(tasks, f"{READING} {job.fatal_steps[READING]}")
            return

        found = []
        with self.step(READING):
            if job.functions:
                self.unpickle(job.functions)
            else:
                self.namespace.update(__file__=str(job.file), sample_bernoulli=sample_bernoulli)
            for label, cell in job.cells.items():
                found += self.read(label, cell)

        for statement in needed(found, tasks):
            if statement.place in job.fatal_steps:
                problem = f"{statement.place} {job.fatal_steps[statement.place]}"
            else:
                with self.step(statement.place):
                    problem = self.run(statement)
            if problem:
                self.problems.update(dict.fromkeys(statement.sets, problem))
                self.send("note", problem)

        if job.cells and not any(name in self.namespace or name in self.problems for name in tasks):
            self.send("note", "No task was found. Is this the right file, for this assignment?")

    def unpickle(self, packed: bytes) -> None:
        self.namespace, sources = pickle.loads(packed)
        for function, file, lines in sources:  # cloudpickle forgets where code came from
            plain = inspect.unwrap(function)
            plain.__code__ = plain.__code__.replace(co_filename=file)
            plain.__globals__.setdefault("sample_bernoulli", sample_bernoulli)
            linecache.cache[file] = (0, None, lines, file)
            self.labels[file] = "its cell or file"

    def read(self, label: str, cell: str) -> list[Statement]:
        if "\N{NO-BREAK SPACE}" in cell:
            line = cell.count("\n", 0, cell.index("\N{NO-BREAK SPACE}")) + 1
            self.send("note", f"No-break spaces, first in {label}, line {line}, read as spaces.")
        magic = WRITEFILE.match(cell)
        if magic:
            mode = "a" if magic["append"] else "w"
            with (self.scratch / magic["file"]).open(mode, encoding="utf-8") as file:
                file.write(cell[magic.end() :] + "\n")

        # Numba's cache=True, and reading a function's source, need the code to be in a real file.
        python = as_python(cell)
        path = self.scratch / "cells" / label
        path.parent.mkdir(exist_ok=True)
        path.write_text(python, "utf-8", "replace")
        self.labels[str(path)] = label
        return statements(python, label, str(path))

    def run(self, statement: Statement) -> str:
        """Run a statement, and return any problem. It is not allowed to destroy a function."""
        if statement.code is None:
            return statement.problem
        before = {name: self.namespace.get(name) for name in statement.sets}
        if is_stub(statement.node) and any(map(own_function, before.values())):
            return ""  # the student wrote this function above the starter's empty one

        try:
            with watching():
                exec(statement.code, self.namespace)
        except BaseException as error:
            self.has_read_answers |= isinstance(error, UsedReference)
            return self.describe(error)

        for name, old in before.items():
            if inspect.isfunction(old) and not callable(self.namespace.get(name)):
                self.namespace[name] = old
                return (
                    f"{statement.place} replaces the function {name} with something else, "
                    "which marking ignores. Use another name there."
                )
        return ""

    def describe(self, error: BaseException) -> str:
        """Say briefly what the student's code raised, and on which line."""
        if isinstance(error, NameError) and error.name in self.problems:
            return f"{error.name} is missing. {self.problems[error.name]}"
        description = type(error).__name__
        places = [
            f" in {self.labels[frame.f_code.co_filename]}, line {line}"
            for frame, line in traceback.walk_tb(error.__traceback__)
            if frame.f_code.co_filename in self.labels
        ]
        if places:
            description += places[-1]
        message = "".join(traceback.format_exception_only(error)).strip().partition(": ")[2]
        if isinstance(error, SystemExit):
            message = "exit() ends the program, where a result should be returned"
        if message:
            description += f": {message}"
        return description[:LONGEST_MESSAGE]
