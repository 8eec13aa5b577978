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
from rbm_course.grading.rubrics import PACKAGE, Function, Task

# These hold no answers, and nor does anything that they call.
HARMLESS = ("importlib", *(f"rbm_course.{name}" for name in ("streams", "data", "plots")))
# These hold none either, but may wrap a function that does.
NEUTRAL = {
    PACKAGE / p
    for p in ("support/checks.py", "core_checks.py", "loops/compiling.py", "grading/child")
}
answers: set[Path] = set()  # the files and folders to guard
caught: list[bool] = []  # while watching, whether anything was borrowed


class Borrowed(BaseException):
    """Not an Exception, so that it passes through a student's `except Exception`."""


def lend(helper: Function, *arguments: Any, **keywords: Any) -> Any:
    """Call the right answer to another task, on the grader's own account."""
    return helper(*arguments, **keywords)


def is_in(frame: FrameType, *modules: str) -> bool:
    return str(frame.f_globals.get("__name__")).startswith(modules)


@cache
def is_ours(file: str) -> bool:
    within = {path := Path(file).resolve(), *path.parents}
    return path.suffix == ".py" and bool(answers & within) and not NEUTRAL & within


def refuse_unless(excuses: Function) -> None:
    if not any(excuses(frame) for frame, _ in walk_stack(sys._getframe())):
        caught.append(True)
        raise Borrowed


def audit(event: str, details: tuple) -> None:
    """Our files may be opened only to import them, compile them or show an error."""
    if event == "open" and caught and is_ours(str(details[0])):
        refuse_unless(lambda f: f.f_code.co_name == "get_code" or is_in(f, "numba.", "traceback"))


@contextmanager
def watching(task: Task | None = None) -> Iterator[None]:
    """Raise `Borrowed` if our files are read, or if a task runs more of them than it is given."""
    used = {*task.right.__code__.co_names} & {*dir(rbm_course)} if task else ()
    given = {*task.given, *used, "lend", "set_seed"} - {task.name} if task else ()

    def excuses(frame: FrameType) -> bool:
        is_given = frame.f_code.co_name in given and is_in(frame, "rbm_course.")
        return is_given or is_in(frame, *HARMLESS)

    def trace(frame: FrameType, *_: Any) -> None:
        code = frame.f_code
        if code.co_name == "compile":  # a compiled loop has no frame, but Numba's loader has
            code = getattr(frame.f_locals.get("self"), "__code__", code)
        if is_ours(code.co_filename):
            refuse_unless(excuses)

    caught[:] = [False]
    threading.settrace(trace if task else None)
    sys.settrace(trace if task else None)
    try:
        yield
    finally:
        sys.settrace(None)
        threading.settrace(None)
        has_borrowed, caught[:] = any(caught), []
        if has_borrowed:
            raise Borrowed("this reads or runs the answers in rbm_course")
