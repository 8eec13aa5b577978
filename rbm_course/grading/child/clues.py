"""What can be learnt by reading a student's code."""

import dis
import inspect
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from rbm_course.grading.child.probes import is_random
from rbm_course.grading.child.statements import codes_in
from rbm_course.grading.judge import DRAWS, PROBABILITIES, sampler_fault
from rbm_course.grading.rubrics import PACKAGE
from rbm_course.grading.rubrics.task import Function, Task

HOMES = (PACKAGE, Path(inspect.__file__).parent, Path(np.__file__).parents[1])
LIBRARIES = tuple(f"{home}{os.sep}" for home in HOMES)
LIBRARY_LOOPS = {"@", "@=", "sum", "dot", "matmul", "einsum", "tensordot", "vdot", "inner"}


def own_code(value: Any) -> list[CodeType]:
    """Return the code of a student's function, compiled or not, and of those written inside it."""
    plain = inspect.unwrap(value) if callable(value) else None
    code = plain.__code__ if isinstance(plain, FunctionType) else None
    return codes_in(code) if code and not code.co_filename.startswith(LIBRARIES) else []


def reachable(function: Function) -> list[Any]:
    """Return the function and all that it names, at first hand or through the student's helpers."""
    found = {id(function): function}
    for value in (queue := [function]):
        if codes := own_code(value):
            plain, names = inspect.unwrap(value), sorted({n for c in codes for n in c.co_names})
            named = [plain.__globals__.get(name) for name in names]
            named += [vars(m).get(n) for m in named if isinstance(m, ModuleType) for n in names]
            named += [*inspect.getclosurevars(plain).nonlocals.values()]
            named += plain.__defaults__ or ()
            queue += [found.setdefault(id(one), one) for one in named if id(one) not in found]
    return [value for value in found.values() if value is not None]


def all_code(function: Function) -> list[CodeType]:
    return [code for value in reachable(function) for code in own_code(value)]


def loop_fault(function: Function) -> list[str]:
    """Say what a function that is right lacks, to be a compiled loop."""
    steps = [step for code in all_code(function) for step in dis.get_instructions(code)]
    used = {step.argval for step in steps if step.opname in ("LOAD_ATTR", "LOAD_METHOD")}
    used |= {step.argrepr for step in steps if step.opname == "BINARY_OP"}
    if used & LIBRARY_LOOPS or not any(map(has_loop, all_code(function))):
        return ["no-loops"]
    compiled = [one for one in reachable(function) if getattr(one, "nopython_signatures", None)]
    return [] if any(has_loop(c) for one in compiled for c in all_code(one)) else ["not-compiled"]


def has_loop(code: CodeType) -> bool:
    """Whether a jump leads back over a step that picks out, or fills in, part of an array."""
    steps = list(dis.get_instructions(code))
    picks = [step.offset for step in steps if re.search("SUBSCR|UNPACK_SEQ", step.opname)]
    jumps = [step for step in steps if "JUMP_BACKWARD" in step.opname]
    return any(jump.argval < pick < jump.offset for jump in jumps for pick in picks)


def own_sampler_fault(function: Function, task: Task) -> str:
    """Judge each helper that turns probabilities into zeros and ones."""
    for helper in filter(own_code, reachable(function)[1:] if is_random(task) else []):
        with suppress(Exception, SystemExit):
            if np.isin(helper(PROBABILITIES.copy()), (0, 1)).all():
                draws = [np.asarray(helper(PROBABILITIES.copy())) for _ in range(DRAWS)]
                if fault := sampler_fault(draws):
                    return f"Your {helper.__name__} {fault}."
    return ""


def whole_numbers(function: Function) -> Iterator[int]:
    """Yield each whole n that a function or its globals hold, as n or as 1 / n."""
    for value in reachable(function) + [one for c in all_code(function) for one in c.co_consts]:
        several = value if isinstance(value, tuple) else getattr(value, "shape", [value])
        for number in several if isinstance(several, tuple | list) else []:
            if isinstance(number, int | float) and 0 < number < 10**6:
                yield from (int(n) for n in (number, 1 / number) if n % 1 == 0)
