"""What a student may take from this package while being marked, and how the rest is noticed.

No list of answers is kept. Any of the package's code counts as borrowed, by whatever route it is
reached, unless it runs on behalf of something that the task gives.
"""

import builtins
import sys
import threading
import traceback
from pathlib import Path
from types import FrameType
from typing import Any

import rbm_course
from rbm_course import checks
from rbm_course.grading import sampling
from rbm_course.grading.rubrics import likelihood, plain_rbm
from rbm_course.grading.rubrics.task import Function, Task
from rbm_course.names import R_FUNCTIONS

PACKAGE = str(Path(rbm_course.__file__).parent / "_").removesuffix("_")
# These hold no answers, and nor does anything that they call.
HARMLESS = ("importlib", *(f"rbm_course.{name}" for name in ("streams", "draws", "data", "plots")))
# These hold none either, but may wrap a function that does.
NEUTRAL = ("rbm_course.checks", "rbm_course.checked", "rbm_course.loops.compiling", __name__)


class Borrowed(BaseException):
    """Not an Exception, so that it passes through a student's `except Exception`."""


def stand_in(plain: Function) -> Function:
    """Make a plain function take vectors, as the package's does, and leave biases to that."""

    def function(*arguments: Any, **keywords: Any) -> Any:
        if keywords or len(arguments) != plain.__code__.co_argcount:
            return real(plain.__name__)(*arguments, **keywords)
        return plain(*(checks.matrix(argument, "An argument") for argument in arguments))

    return function


def real(name: str) -> Function:
    function = vars(rbm_course)["__getattr__"](name)
    install_stand_ins()
    return function


def set_seed(seed: int | None) -> None:
    real("set_seed")(seed)
    sampling.restart(seed and abs(int(seed)))


# The functions that students use most, without the second that loading Numba would take.
STAND_INS = {name: stand_in(getattr(plain_rbm, name)) for name in R_FUNCTIONS[:4]} | {
    "free_energy": stand_in(likelihood.free_energy),
    "sample_bernoulli": sampling.sample_bernoulli,
    "logistic": plain_rbm.logistic,
    "set_seed": set_seed,
}


def install_stand_ins() -> None:
    vars(rbm_course).update(STAND_INS)
    vars(builtins)["display"] = lambda *_, **__: None  # which IPython supplies


def lend(helper: Function, *arguments: Any, **keywords: Any) -> Any:
    """Call the right answer to another task, on the grader's own account."""
    return helper(*arguments, **keywords)


def guarded(function: Function, task: Task, assignment: str) -> Function:
    """Return the function, made to raise `Borrowed` if it reaches our code or the lecturer's."""
    ours = (PACKAGE, assignment) if Path(assignment).is_absolute() else PACKAGE
    used_by_right = set(task.right.__code__.co_names) & set(dir(rbm_course))
    given = {*task.given, *used_by_right, "lend", "set_seed"} - {task.name}
    caught = []

    def excuses(frame: FrameType) -> bool:
        is_given = frame.f_code.co_name in given and frame.f_code.co_filename.startswith(PACKAGE)
        return is_given or str(frame.f_globals.get("__name__")).startswith(HARMLESS)

    def watch(frame: FrameType, *_: Any) -> None:
        code = frame.f_code
        if code.co_name == "compile":  # a compiled loop has no frame, but Numba's loader has
            code = getattr(frame.f_locals.get("self"), "__code__", code)
        if not code.co_filename.startswith(ours) or frame.f_globals.get("__name__") in NEUTRAL:
            return
        if not any(excuses(outer) for outer, _ in traceback.walk_stack(frame)):
            caught.append(code)
            raise Borrowed

    def call(*arguments: Any) -> Any:
        threading.settrace(watch)
        sys.settrace(watch)
        try:
            return function(*arguments)
        finally:
            sys.settrace(None)
            threading.settrace(None)
            if caught:
                raise Borrowed

    return call
