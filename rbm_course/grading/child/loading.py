"""Get a student's functions, running only those statements of the file that they depend on.

Real files train, plot, print and exit at the top level. None of that is run.
"""

import ast
import inspect
import io
import linecache
import pickle
import sys
import traceback
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any

from rbm_course.grading.child.borrowing import STAND_INS
from rbm_course.grading.child.channel import Channel
from rbm_course.grading.child.statements import Statement, names_in, statements
from rbm_course.grading.code_files import WRITEFILE, as_python
from rbm_course.grading.job import READING, Job
from rbm_course.grading.rubrics import ASSIGNMENTS, tasks_of

NO_BREAK_SPACE = "\N{NO-BREAK SPACE}"


@dataclass
class Student:
    namespace: dict[str, Any]
    problems: dict[str, str] = field(default_factory=dict)  # why a name is missing
    labels: dict[str, str] = field(default_factory=dict)  # what to call each file of theirs

    def run(self, statement: Statement) -> str:
        """Run a statement, and return any problem. One that loses a function is undone."""
        before = {name: self.namespace.get(name) for name in statement.sets}
        try:
            exec(statement.code or "", self.namespace)
        except BaseException as error:
            return self.describe(error)
        for name, old in before.items():
            if inspect.isfunction(old) and not callable(self.namespace.get(name)):
                self.namespace[name] = old
                return (
                    f"{statement.place} replaces the function {name} with something else, which "
                    "marking ignores. Use another name there."
                )
        return ""

    def describe(self, error: BaseException) -> str:
        """Say briefly what the student's code raised, and on which line."""
        if isinstance(error, NameError) and error.name in self.problems:
            return f"{error.name} is missing. {self.problems[error.name]}"
        places = [
            f" in {self.labels[frame.f_code.co_filename]}, line {line}"
            for frame, line in traceback.walk_tb(error.__traceback__)
            if frame.f_code.co_filename in self.labels
        ]
        name, _, text = "".join(traceback.format_exception_only(error)).strip().partition(": ")
        if isinstance(error, SystemExit):
            text = "exit() ends the program, where a result should be returned"
        elif isinstance(error, EOFError):
            text += " (there is no keyboard for input() during marking)"
        return f"{name}{''.join(places[-1:])}: {text}".removesuffix(": ")[:600]


def load(job: Job, tasks: Collection[str], channel: Channel) -> Student:
    if READING in job.stopped:
        return Student({}, dict.fromkeys(tasks, f"{READING} {job.stopped[READING]}"))
    if job.functions:
        with channel.step(READING):
            return unpickled(job.functions)

    module = sys.modules["submission"] = ModuleType("submission")
    student = Student(vars(module))
    student.namespace["sample_bernoulli"] = STAND_INS["sample_bernoulli"]
    found = []
    Path("code").mkdir()
    for label, text in job.cells.items():
        if NO_BREAK_SPACE in text:
            line = text.count("\n", 0, text.index(NO_BREAK_SPACE)) + 1
            channel.send("note", f"No-break spaces, first in {label}, line {line}, read as spaces.")
        if magic := WRITEFILE.match(text):
            with Path(magic[2]).open("a" if magic[1] else "w", encoding="utf-8") as file:
                file.write(text[magic.end() :] + "\n")
        path = Path("code", label).absolute()  # Numba's cache=True and `inspect` need a real file
        module.__file__ = str(path)
        student.labels[str(path)] = label
        with channel.step(READING):
            path.write_text(python := as_python(text), "utf-8", "replace")
            found += statements(python, label, str(path))

    written = {s.node.name for s in found if isinstance(s.node, ast.FunctionDef)}
    if not written & {*tasks}:
        for other in ASSIGNMENTS:
            if len(written & tasks_of(other).keys()) > 1:
                channel.send("note", f"This answers {other}. Is it the right assignment?")
                return Student({})
    for statement in needed(found, tasks):
        problem = statement.problem
        if statement.place in job.stopped:
            problem = f"{statement.place} {job.stopped[statement.place]}"
        elif statement.code:
            with channel.step(statement.place):
                problem = student.run(statement)
        if problem:
            student.problems.update(dict.fromkeys(statement.sets, problem))
            channel.send("note", problem)
    if not {*tasks} & {*student.namespace, *student.problems}:
        channel.send("note", "No task was found. Is this the right file, and the right assignment?")
    return student


class Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        is_ours = module.startswith("rbm_course.") and name in STAND_INS
        return STAND_INS[name] if is_ours else super().find_class(module, name)


def unpickled(packed: bytes) -> Student:
    functions, sources = Unpickler(io.BytesIO(packed)).load()
    student = Student(functions)
    for name, (filename, lines) in sources.items():  # cloudpickle forgets where code came from
        plain = inspect.unwrap(functions[name])
        plain.__code__ = plain.__code__.replace(co_filename=filename)
        plain.__globals__.setdefault("sample_bernoulli", STAND_INS["sample_bernoulli"])
        linecache.cache[filename] = (0, None, lines, filename)
        student.labels[filename] = "its cell or file"
    return student


def needed(found: list[Statement], tasks: Collection[str]) -> list[Statement]:
    """Return, in order, the broken statements and those that the tasks' functions depend on."""
    kept: list[Statement] = []
    imported: set[str] = set()
    written: set[str] = set()
    globals_set_by: dict[str, set[str]] = {}
    for statement in found:
        node = statement.node
        if isinstance(node, ast.FunctionDef) and statement.code:
            written |= {node.name} & {*tasks}
            globals_set_by[node.name] = names_in(statement.code, "STORE_GLOBAL")
        elif isinstance(node, ast.Import | ast.ImportFrom):
            if statement.sets & written:  # ours, imported afterwards to compare with theirs
                continue
            imported |= statement.sets
        else:
            statement.changes -= imported
            statement.changes.update(*(globals_set_by.get(name, ()) for name in statement.uses))
        kept.append(statement)

    names = set(tasks)
    while True:
        chosen = [
            statement
            for statement in kept
            if names & (statement.sets | statement.changes)
            or statement.problem
            or (isinstance(statement.node, ast.ImportFrom) and not statement.sets)  # import *
        ]
        uses = set().union(*(statement.uses for statement in chosen))
        if uses <= names:
            return chosen
        names |= uses
