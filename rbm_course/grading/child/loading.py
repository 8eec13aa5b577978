"""Get a student's functions, running only those statements of the file that they depend on.

Real files train, plot, print and exit at the top level. None of that is run.
"""

import inspect
import io
import json
import linecache
import pickle
import threading
import traceback
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rbm_course.grading.child.borrowing import Borrowed, watching
from rbm_course.grading.child.statements import Statement, needed, statements
from rbm_course.grading.job import WRITEFILE, Job, as_python
from rbm_course.grading.rubrics.plain_rbm import STAND_INS, sample_bernoulli, seed_everything

READING = "Reading the code"


class Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        is_ours = module.startswith("rbm_course.") and name in STAND_INS
        return STAND_INS[name] if is_ours else super().find_class(module, name)


@dataclass
class Student:
    """A student's code, and the pipe on which to say what becomes of it."""

    namespace: dict[str, Any]
    pipe: Any = None
    problems: dict[str, str] = field(default_factory=dict)  # why a name is missing
    labels: dict[str, str] = field(default_factory=dict)  # what to call each file of theirs
    has_read_ours = False
    lock = threading.Lock()

    def send(self, kind: str, value: Any) -> None:
        with self.lock:
            self.pipe.send_bytes(json.dumps([kind, value]).encode())

    @contextmanager
    def step(self, name: str) -> Iterator[None]:
        """Run their code, which takes the blame if this process ends or hangs meanwhile."""
        self.send("step", name)
        yield
        self.send("step", "")

    def load(self, job: Job, tasks: Collection[str]) -> None:
        seed_everything(job.rules.seed)
        if READING in job.stopped:
            self.problems = dict.fromkeys(tasks, f"{READING} {job.stopped[READING]}")
            return
        with self.step(READING):
            if job.functions:
                self.unpickle(job.functions)
            found = [one for cell in job.cells.items() for one in self.read(*cell)]
        for statement in needed(found, tasks):
            fate = job.stopped.get(statement.place)
            with self.step(statement.place):
                problem = f"{statement.place} {fate}" if fate else self.run(statement)
            if problem:
                self.problems.update(dict.fromkeys(statement.sets, problem))
                self.send("note", problem)
        if job.cells and not {*tasks} & {*self.namespace, *self.problems}:
            self.send("note", "No task was found. Is this the right file, for this assignment?")

    def unpickle(self, packed: bytes) -> None:
        self.namespace, sources = Unpickler(io.BytesIO(packed)).load()
        for name, (filename, lines) in sources.items():  # cloudpickle forgets where code came from
            plain = inspect.unwrap(self.namespace[name])
            plain.__code__ = plain.__code__.replace(co_filename=filename)
            plain.__globals__.setdefault("sample_bernoulli", sample_bernoulli)
            linecache.cache[filename] = (0, None, lines, filename)
            self.labels[filename] = "its cell or file"

    def read(self, label: str, text: str) -> list[Statement]:
        if "\xa0" in text:
            line = text.count("\n", 0, text.index("\xa0")) + 1
            self.send("note", f"No-break spaces, first in {label}, line {line}, read as spaces.")
        if magic := WRITEFILE.match(text):
            with Path(magic[2]).open("a" if magic[1] else "w", encoding="utf-8") as file:
                file.write(text[magic.end() :] + "\n")
        path = Path("code", label).absolute()  # Numba's cache=True and `inspect` need a real file
        path.parent.mkdir(exist_ok=True)
        path.write_text(python := as_python(text), "utf-8", "replace")
        self.namespace.update(__file__=str(path), sample_bernoulli=sample_bernoulli)
        self.labels[str(path)] = label
        return statements(python, label, str(path))

    def run(self, statement: Statement) -> str:
        """Run a statement, and return any problem. One that loses a function is undone."""
        before = {name: self.namespace.get(name) for name in statement.sets}
        try:
            with watching():
                exec(statement.code or "", self.namespace)
        except BaseException as error:
            self.has_read_ours |= isinstance(error, Borrowed)
            return self.describe(error)
        for name, old in before.items():
            if inspect.isfunction(old) and not callable(self.namespace.get(name)):
                self.namespace[name] = old
                found = f"{statement.place} replaces the function {name} with something else"
                return f"{found}, which marking ignores. Use another name there."
        return statement.problem

    def describe(self, error: BaseException) -> str:
        """Say briefly what the student's code raised, and on which line."""
        if isinstance(error, NameError) and error.name in self.problems:
            return f"{error.name} is missing. {self.problems[error.name]}"
        place = ""
        for frame, line in traceback.walk_tb(error.__traceback__):
            if label := self.labels.get(frame.f_code.co_filename):
                place = f" in {label}, line {line}"
        text = "".join(traceback.format_exception_only(error)).strip().partition(": ")[2]
        if isinstance(error, SystemExit):
            text = "exit() ends the program, where a result should be returned"
        return f"{type(error).__name__}{place}: {text}".removesuffix(": ")[:600]
