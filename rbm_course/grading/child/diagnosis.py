"""Name a mistake when a wrong version gives the same results, or else show a failing case."""

from collections.abc import Iterator
from functools import partial
from inspect import signature
from typing import Any

import numpy as np

from rbm_course.grading.child.loading import Student
from rbm_course.grading.child.probes import Probe, Result, Trial, nature_of
from rbm_course.grading.rubrics.task import Function, Size, Task, then


def mutated(probe: Probe, result: Result) -> bool:
    def differ(old: Any, new: Any) -> bool:
        if isinstance(old, list | tuple):
            return len(old) != len(new) or any(map(differ, old, new))
        return isinstance(old, np.ndarray) and not np.array_equal(old, new, equal_nan=True)

    return differ(probe.arguments, result.arguments)


def wrong_versions(task: Task, size: Size) -> Iterator[tuple[str, Function]]:
    """Yield the task's own wrong versions, and then those that any task can have."""
    yield from ((names, one) for names, versions in task.mistakes.items() for one in versions)

    def with_argument(place: int, change: Function, *arguments: Any) -> Any:
        return task.right(*(change(a) if n == place else a for n, a in enumerate(arguments)))

    def scaled(factor: float) -> Function:
        return then(task.right, partial(np.multiply, factor))

    hidden, visible, cases = size
    yield "transposed", then(task.right, np.transpose)
    yield from (("transposed", partial(with_argument, n, np.transpose)) for n in (0, 1))
    yield "wrong-sign", scaled(-1)
    yield "wrong-sign", then(task.right, partial(np.subtract, 1))
    yield "wrong-sign", partial(with_argument, 0, np.negative)
    yield "sum-not-mean", scaled(cases)
    yield "transposed sum-not-mean", then(scaled(cases), np.transpose)
    for count in (hidden, visible, hidden * visible):
        yield from (("wrong-axis", scaled(times / count)) for times in (cases, 1))


def known_mistakes(task: Task, trials: list[Trial]) -> list[str]:
    if all(trial.result.form == "NoneType" for trial in trials):
        return ["returns-nothing"]
    wrong = [trial for trial in trials if not trial.is_like(trial.probe.rights[0])]
    if all(trial.probe.is_large and overflowed(trial.result) for trial in wrong):
        return ["overflow"]
    if not any(trial.result.parts for trial in trials):
        return []  # raising errors is no likeness

    ordinary = [t for t in trials if not t.probe.is_large]
    ordinary.sort(key=lambda trial: (not trial.probe.size.is_tiny, trial not in wrong))  # cheapest
    can_enumerate = nature_of(task).can_enumerate
    for versions in zip(*(wrong_versions(task, t.probe.size) for t in ordinary), strict=True):
        ours = [
            Trial(t.probe, one, can_enumerate, t.draws)
            for t, (_, one) in zip(ordinary, versions, strict=True)
        ]
        if all(map(Trial.is_like, ordinary, ours)):
            return versions[0][0].split()
    return []


def overflowed(result: Result) -> bool:
    raised = isinstance(result.error, OverflowError | ValueError | ZeroDivisionError)
    return raised or not np.isfinite(result.numbers).all()


def failing_case(trials: list[Trial], student: Student) -> str:
    misses = [t for t in trials if not t.is_like(t.probe.rights[0])]
    trial = next((t for t in misses if not any(map(t.is_like, t.probe.rights))), misses[0])
    probe, result, right = trial.probe, trial.result, trial.probe.rights[0]
    names = signature(probe.task.right).parameters
    lines = [f"{name} = {spelled(one)}" for name, one in zip(names, probe.arguments, strict=True)]
    expected, got = (" and ".join(map(spelled, one.result.parts)) for one in (right, trial))
    if result.error is not None:
        got = student.describe(result.error)
    elif not result.parts:
        got = f"a {result.form}, which does not hold plain numbers"
    elif nature_of(probe.task).is_random and result.form == right.result.form:
        expected, got = spread(right), spread(trial)
    return "\n  ".join(
        ["The smallest case that fails:", *lines, f"Expected {expected}", f"Got {got}"]
    )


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
