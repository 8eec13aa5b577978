"""What can be learnt by reading a student's code, and by experiments on it."""

import dis
import inspect
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, product
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from rbm_course.grading.child.borrowing import PACKAGE
from rbm_course.grading.child.mending import mended_copies
from rbm_course.grading.child.probes import Probe, are_right, nature_of, trials_of
from rbm_course.grading.child.statements import codes_in, names_in
from rbm_course.grading.judge import DRAWS, PROBABILITIES, sampler_fault
from rbm_course.grading.rubrics.plain_rbm import configuration_goodness_gradient
from rbm_course.grading.rubrics.task import Function, Size, Task

LIBRARIES = (PACKAGE, str(Path(inspect.__file__).parent), str(Path(np.__file__).parents[1]))
WEIGHTS_NAME = re.compile(r"(.*_)?(w|weights?)(_.*)?", re.IGNORECASE)
LIBRARY_LOOPS = {"sum", "dot", "matmul", "einsum", "tensordot", "vdot", "inner"}
FREE_SIZES = [Size(3, 5, 4), Size(4, 2, 3), Size(2, 4, 5)]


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


def loop_fault(function: Function) -> list[str]:
    """Say what a function that is right lacks, to be a compiled loop."""

    def loops_over_cells(value: Any) -> bool:
        return any(has_loop(code) for one in reachable(value) for code in own_code(one))

    values = reachable(function)
    steps = [s for value in values for code in own_code(value) for s in dis.get_instructions(code)]
    attributes = {step.argval for step in steps if step.opname in ("LOAD_ATTR", "LOAD_METHOD")}
    uses_numpy = attributes & LIBRARY_LOOPS or any(step.argrepr in ("@", "@=") for step in steps)
    if uses_numpy or not loops_over_cells(function):
        return ["no-loops"]
    compiled = [value for value in values if getattr(value, "nopython_signatures", None)]
    return [] if any(map(loops_over_cells, compiled)) else ["not-compiled"]


def has_loop(code: CodeType) -> bool:
    """Whether a jump leads back over a step that picks out, or fills in, part of an array."""
    steps = list(dis.get_instructions(code))
    picks = [step.offset for step in steps if re.search("SUBSCR|UNPACK_SEQ", step.opname)]
    jumps = [step for step in steps if "JUMP_BACKWARD" in step.opname]
    return any(jump.argval < pick < jump.offset for jump in jumps for pick in picks)


def own_sampler_fault(function: Function, task: Task) -> str:
    """Judge each helper that turns probabilities into zeros and ones."""
    for helper in filter(own_code, reachable(function)[1:] if nature_of(task).is_random else []):
        with suppress(Exception, SystemExit):
            if np.isin(helper(PROBABILITIES.copy()), (0, 1)).all():
                draws = [np.asarray(helper(PROBABILITIES.copy())) for _ in range(DRAWS)]
                if fault := sampler_fault(draws):
                    return f"Your {helper.__name__} {fault}."
    return ""


def names_from_code(task: Task, function: Function, probes: list[Probe], seed: int) -> list[str]:
    if not own_code(function):
        return []
    plain = inspect.unwrap(function)
    names = {*inspect.signature(plain).parameters, *names_in(plain.__code__, "LOAD_GLOBAL")}
    if task.right is configuration_goodness_gradient and any(map(WEIGHTS_NAME.fullmatch, names)):
        return ["weights-in-gradient"]
    if works_at_a_size_it_names(task, plain, seed):
        return ["hard-coded-size"]
    for mistake, mended in mended_copies(plain):
        if are_right(trials_of(mended, [probe for probe in probes if not probe.is_large])):
            return [mistake]
    return []


def works_at_a_size_it_names(task: Task, function: FunctionType, seed: int) -> bool:
    """Whether the function is right at a size that is written in it, but not at a larger one."""
    largest = 12 if task.sizes else 2000  # a task that names its sizes may be exponential in them
    numbers = sorted({n for n in whole_numbers(function) if 4 < n <= largest})[-3:]

    def works(fixed: dict[str, int]) -> bool:
        sizes = [size._replace(**fixed) for size in FREE_SIZES]
        is_quick = math.prod(sizes[0]) <= (10**4 if nature_of(task).is_random else 10**7)
        trials = (trials_of(function, [Probe(task, seed, size)]) for size in sizes)
        return is_quick and all(map(are_right, trials))

    for axes in (axes for count in (1, 2, 3) for axes in combinations(Size._fields, count)):
        for values in product(numbers, repeat=len(axes)):
            if works(fixed := dict(zip(axes, values, strict=True))):
                return not works({axis: value * 4 // 3 for axis, value in fixed.items()})
    return False


def whole_numbers(function: Function) -> Iterator[int]:
    """Yield each whole n that a function or its globals hold, as n or as 1 / n."""
    values = reachable(function)
    values += [one for value in values for code in own_code(value) for one in code.co_consts]
    for value in values:
        several = value if isinstance(value, tuple) else getattr(value, "shape", [value])
        for number in several if isinstance(several, tuple | list) else []:
            if isinstance(number, int | float) and 0 < number < 10**6:
                yield from (int(n) for n in (number, 1 / number) if n % 1 == 0)
