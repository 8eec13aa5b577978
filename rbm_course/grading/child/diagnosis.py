"""Name a mistake from a function's results, from its code, or by undoing it. Or show a case."""

import ast
import dis
import inspect
import math
import os
import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from itertools import combinations, product
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from rbm_course.grading.child.loading import Student
from rbm_course.grading.child.probes import Probe, Trial, are_right, is_random, trials_of
from rbm_course.grading.child.statements import codes_in
from rbm_course.grading.judge import DRAWS, PROBABILITIES, sampler_fault
from rbm_course.grading.rubrics import PACKAGE, Function, Size, Task

HOMES = (PACKAGE, Path(inspect.__file__).parent, Path(np.__file__).parents[1])
LIBRARIES = tuple(f"{home}{os.sep}" for home in HOMES)
LIBRARY_LOOPS = {"@", "@=", "sum", "dot", "matmul", "einsum", "tensordot", "vdot", "inner"}
WEIGHTS_NAME = re.compile(r"(.*_)?(w|weights?)(_.*)?", re.IGNORECASE)
FREE_SIZES = [Size(3, 5, 4), Size(4, 2, 3), Size(2, 4, 5)]
MOST_PLACES, MOST_EDITS = 10, 3  # if so few edits of one kind make a function right, that was it
BRACKETS = reduce(lambda inner, _: rf"[(\[](?:[^()\[\]]|{inner})*[)\]]", range(4), "(?!)")
ARGUMENT = rf"((?:[^,()\[\]]|{BRACKETS})+)"
DOT = rf"(dot|matmul)\({ARGUMENT}, {ARGUMENT}\)"
AXES = (r"(shape\[|axis=)", r"((?:sum|mean)\((?:.*?, )?)")
CURES = {  # each a pattern in the source, as `ast.unparse` spaces it, and what to put there
    "elementwise-product": [(r" \* ", " @ "), (r"\bmultiply\b", "matmul")],
    "wrong-axis": [
        *((rf"{start}{axis}(?=[,)\]])", rf"\g<1>{1 - axis}") for start in AXES for axis in (0, 1)),
        (rf"\blen\({ARGUMENT}\)", r"len((\1).T)"),
        (r"(\w+), (\w+)(?=\)? = .*\.shape\n)", r"\2, \1"),
    ],
    "transposed": [
        ("return (.+)", r"return (\1).T"),
        (rf"(?<= - )(?:[\w.]| [@*/] |{BRACKETS})+", r"(\g<0>).T"),
        (" @ ", ".T @ "),
        (rf"(?<= @ )(?:[\w.]|{BRACKETS})+", r"(\g<0>).T"),
        *((DOT, rf"\1({pair})") for pair in (r"(\2).T, \3", r"\2, (\3).T", r"\3, \2")),
    ],
    "wrong-sign": [(r"-(?![\d>])", "+"), (r" \+", " -"), ("argmax", "argmin")],
}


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


def wrong_versions(task: Task, size: Size) -> Iterator[tuple[str, Function]]:
    """Yield the task's own wrong versions, and then those that any task can have."""
    yield from ((names, one) for names, versions in task.mistakes.items() for one in versions)
    right, (hidden, visible, cases) = task.right, size
    yield "transposed", lambda *given: np.transpose(right(*given))
    yield "transposed", lambda first, *rest: right(first.T, *rest)
    yield "transposed", lambda first, second, *rest: right(first, second.T, *rest)
    yield "wrong-sign", lambda *given: np.negative(right(*given))
    yield "wrong-sign", lambda *given: np.subtract(1, right(*given))
    yield "wrong-sign", lambda first, *rest: right(-first, *rest)
    yield "sum-not-mean", lambda *given: np.multiply(right(*given), cases)
    yield "transposed sum-not-mean", lambda *given: np.transpose(right(*given)) * cases
    for count, times in product((hidden, visible, hidden * visible), (cases, 1)):
        yield "wrong-axis", lambda *given, by=times / count: np.multiply(right(*given), by)


def known_mistakes(task: Task, trials: list[Trial]) -> list[str]:
    if all(trial.result.form == "NoneType" for trial in trials):
        return ["returns-nothing"]
    if all(t.probe.is_large and overflowed(t) for t in trials if t.is_wrong()):
        return ["overflow"]
    if not any(trial.result.parts for trial in trials):
        return []  # raising errors is no likeness

    first = next(filter(Trial.is_wrong, trials))
    ordinary = [trial for trial in trials if not trial.probe.is_large]
    ordinary.sort(key=lambda trial: (not trial.probe.size.is_tiny, trial is not first))  # cheapest
    can_enumerate = trials[0].probe.rights[0].can_enumerate
    for versions in zip(*(wrong_versions(task, t.probe.size) for t in ordinary), strict=True):
        pairs = zip(ordinary, versions, strict=True)
        if all(t.is_like(Trial(t.probe, one, can_enumerate, t.draws)) for t, (_, one) in pairs):
            return versions[0][0].split()
    return []


def overflowed(trial: Trial) -> bool:
    raised = isinstance(trial.result.error, OverflowError | ValueError | ZeroDivisionError)
    return raised or not np.isfinite(trial.result.numbers).all()


def names_from_code(function: Function, probes: list[Probe], seed: int) -> list[str]:
    if not own_code(function):
        return []
    task, plain = probes[0].task, inspect.unwrap(function)
    names = {*inspect.signature(plain).parameters, *plain.__code__.co_names}
    if task.name == "configuration_goodness_gradient" and any(map(WEIGHTS_NAME.fullmatch, names)):
        return ["weights-in-gradient"]
    if works_at_a_size_it_names(task, plain, seed):
        return ["hard-coded-size"]
    probes = [probe for probe in probes if not probe.is_large]
    cures = (name for name, mended in mended_copies(plain) if are_right(trials_of(mended, probes)))
    return next(cures, "").split()


def works_at_a_size_it_names(task: Task, function: Function, seed: int) -> bool:
    """Whether the function is right at a size that is written in it, but not at a larger one."""
    largest = 12 if task.sizes else 2000  # a task that names its sizes may be exponential in them
    numbers = sorted({n for n in whole_numbers(function) if 4 < n <= largest})[-3:]

    def works(fixed: dict[str, int]) -> bool:
        sizes = [size._replace(**fixed) for size in FREE_SIZES]
        is_quick = math.prod(sizes[0]) <= (10**4 if is_random(task) else 10**7)
        trials = (trials_of(function, [Probe(task, seed, size)]) for size in sizes)
        return is_quick and all(map(are_right, trials))

    for axes in (axes for count in (1, 2, 3) for axes in combinations(Size._fields, count)):
        for values in product(numbers, repeat=len(axes)):
            if works(fixed := dict(zip(axes, values, strict=True))):
                return not works({axis: value * 4 // 3 for axis, value in fixed.items()})
    return False


def failing_case(trials: list[Trial], student: Student) -> str:
    misses = (t for t in trials if not any(map(t.is_like, t.probe.rights)))
    trial = next(misses, None) or next(filter(Trial.is_wrong, trials))
    probe, result, right = trial.probe, trial.result, trial.probe.rights[0]
    names = inspect.signature(probe.task.right).parameters
    lines = [f"{name} = {spelled(one)}" for name, one in zip(names, probe.arguments, strict=True)]
    expected, got = (" and ".join(map(spelled, one.result.parts)) for one in (right, trial))
    if result.error is not None:
        got = student.describe(result.error)
    elif not result.parts:
        got = f"a {result.form}, which does not hold plain numbers"
    elif is_random(probe.task) and result.form == right.result.form:
        expected, got = spread(right), spread(trial)
    lines += [f"Expected {expected}", f"Got {got}"]
    return "\n  ".join(["The smallest case that fails:", *lines])


def spread(trial: Trial) -> str:
    values, shares, _ = trial.distribution
    mean = shares @ values
    deviation = np.sqrt(shares @ (values - mean) ** 2)
    means, deviations = (one.round(3).tolist()[:20] for one in (mean, deviation))
    kind = "random numbers" if len(values) > 1 else "the same numbers at every call,"
    return f"{kind} with means {means} and standard deviations {deviations}"


def spelled(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"({'; '.join(map(spelled, value))})"
    if not isinstance(value, np.ndarray):
        return repr(value)
    if value.size > 60:
        return f"an array of shape {value.shape}"
    shape = f", of shape {value.shape}" if value.ndim else ""
    return f"{np.round(value + 0.0, 6).tolist()}{shape}"


def edited(source: str, mistake: str) -> list[str]:
    return [
        (source[: match.start()] + match.expand(cure) + source[match.end() :]).replace(".T.T", "")
        for pattern, cure in CURES[mistake]
        for match in re.finditer(pattern, source)
    ][:MOST_PLACES]


def mended_copies(function: FunctionType) -> Iterator[tuple[str, FunctionType]]:
    """Yield edited copies of the function, each with the mistake that its edits would undo."""
    with suppress(OSError, SyntaxError, IndexError):  # the source is lost, or is no whole function
        source = ast.unparse(ast.parse(textwrap.dedent(inspect.getsource(function))))
        latest = [(mistake, re.sub(r'(?s)""".*?"""', "''", source)) for mistake in CURES]
        for _ in range(MOST_EDITS):
            latest = [*{(name, new): 0 for name, old in latest for new in edited(old, name)}]
            for mistake, text in latest:
                constants = compile(text, "mended", "exec").co_consts
                code = [value for value in constants if isinstance(value, CodeType)][-1]
                yield mistake, FunctionType(code, function.__globals__, None, function.__defaults__)
