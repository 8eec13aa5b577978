"""Name a mistake when a wrong version gives the same results, or else show a failing case."""

import inspect
import math
import re
from collections.abc import Iterator
from itertools import combinations, product
from typing import Any

import numpy as np

from rbm_course.grading.child.clues import own_code, whole_numbers
from rbm_course.grading.child.loading import Student
from rbm_course.grading.child.mending import mended_copies
from rbm_course.grading.child.probes import (
    Probe,
    Trial,
    are_right,
    is_random,
    probes_for,
    trials_of,
)
from rbm_course.grading.rubrics.task import Function, Size, Task

WEIGHTS_NAME = re.compile(r"(.*_)?(w|weights?)(_.*)?", re.IGNORECASE)
FREE_SIZES = [Size(3, 5, 4), Size(4, 2, 3), Size(2, 4, 5)]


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


def names_from_code(task: Task, function: Function, seed: int) -> list[str]:
    if not own_code(function):
        return []
    plain = inspect.unwrap(function)
    names = {*inspect.signature(plain).parameters, *plain.__code__.co_names}
    if task.name == "configuration_goodness_gradient" and any(map(WEIGHTS_NAME.fullmatch, names)):
        return ["weights-in-gradient"]
    if works_at_a_size_it_names(task, plain, seed):
        return ["hard-coded-size"]
    probes = [probe for probe in probes_for(task, seed) if not probe.is_large]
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
    if len(values) == 1:
        return f"the same numbers at every call, {values[0].round(3).tolist()[:20]}"
    mean = shares @ values
    deviation = np.sqrt(shares @ (values - mean) ** 2)
    means, deviations = (one.round(3).tolist()[:20] for one in (mean, deviation))
    return f"random numbers with means {means} and standard deviations {deviations}"


def spelled(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"({'; '.join(map(spelled, value))})"
    if not isinstance(value, np.ndarray):
        return repr(value)
    if value.size > 60:
        return f"an array of shape {value.shape}"
    shape = f", of shape {value.shape}" if value.ndim else ""
    return f"{np.round(value + 0.0, 6).tolist()}{shape}"
