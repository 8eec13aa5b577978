"""Notice a student's code reaching our answers, by running them or by reading their files.

No list of answers is kept. Any code of the package or the lecturer counts as borrowed, unless it
runs on behalf of something that the task gives.
"""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from traceback import walk_stack
from types import FrameType
from typing import Any

import rbm_course
from rbm_course.grading.rubrics import PACKAGE, file_of
from rbm_course.grading.rubrics.task import Function, Task

# These hold no answers, and nor does anything that they call.
HARMLESS = ("importlib", *(f"rbm_course.{name}" for name in ("streams", "draws", "data", "plots")))
# These hold none either, but may wrap a function that does.
NEUTRAL = {PACKAGE / p for p in ("checks.py", "checked.py", "loops/compiling.py", "grading/child")}
READERS = ("numba.", "traceback")


class Borrowed(BaseException):
    """Not an Exception, so that it passes through a student's `except Exception`."""


def lend(helper: Function, *arguments: Any, **keywords: Any) -> Any:
    """Call the right answer to another task, on the grader's own account."""
    return helper(*arguments, **keywords)


class Guard:
    def __init__(self, assignment: str) -> None:
        self.places = {PACKAGE, file_of("cd1").parent, file_of(assignment)}
        self.is_ours = cache(self.holds_answers)
        self.is_on = self.has_caught = False
        sys.addaudithook(self.audit)

    def holds_answers(self, file: str) -> bool:
        within = {path := Path(file).resolve(), *path.parents}
        return path.suffix == ".py" and bool(self.places & within) and not NEUTRAL & within

    def catch(self) -> None:
        self.has_caught = True
        raise Borrowed

    def audit(self, event: str, details: tuple) -> None:
        """Our files may be opened only to import them, compile them or show an error."""
        if self.is_on and event == "open" and self.is_ours(str(details[0])):
            stack = [frame for frame, _ in walk_stack(sys._getframe())]
            if not any(f.f_code.co_name == "get_code" or is_in(f, READERS) for f in stack):
                self.catch()

    @contextmanager
    def watching(self, task: Task | None = None) -> Iterator[None]:
        """Raise `Borrowed` if our files are read, or if a task runs more than it is given."""
        used = {*task.right.__code__.co_names} & {*dir(rbm_course)} if task else set()
        given = {*task.given, *used, "lend", "set_seed"} - {task.name} if task else set()

        def excuses(frame: FrameType) -> bool:
            is_given = frame.f_code.co_name in given and is_in(frame, "rbm_course.")
            return is_given or is_in(frame, HARMLESS)

        def trace(frame: FrameType, *_: Any) -> None:
            code = frame.f_code
            if code.co_name == "compile":  # a compiled loop has no frame, but Numba's loader has
                code = getattr(frame.f_locals.get("self"), "__code__", code)
            if self.is_ours(code.co_filename) and not any(excuses(f) for f, _ in walk_stack(frame)):
                self.catch()

        self.is_on, self.has_caught = True, False
        threading.settrace(trace if task else None)
        sys.settrace(trace if task else None)
        try:
            yield
        finally:
            sys.settrace(None)
            threading.settrace(None)
            self.is_on = False
            if self.has_caught:
                raise Borrowed


def is_in(frame: FrameType, modules: str | tuple[str, ...]) -> bool:
    return str(frame.f_globals.get("__name__")).startswith(modules)
