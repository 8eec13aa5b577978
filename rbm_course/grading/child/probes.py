"""Call a function on test inputs, and compare what comes of it with the right answer."""

from contextlib import AbstractContextManager, nullcontext, suppress
from copy import deepcopy
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from rbm_course.grading.judge import Distribution, agree
from rbm_course.grading.rubrics import RANDOM_SIZES, SIZES, Array, Function, Size, Task, plain_rbm

LARGE = 1000  # weights scaled by this overflow a bare exp
FEW_DRAWS = 60
MOST_COINS = 10  # uncertain draws on one path, if all the paths are to be followed


class Result(NamedTuple):
    """Arrays of numbers, or else an error, or else some other thing that was returned."""

    form: Any  # the arrays' shapes, or the name of the other thing's type, or None
    parts: list[Array]
    arguments: list[Any]  # as the function left them
    error: BaseException | None = None

    @property
    def numbers(self) -> Array:
        return np.concatenate(self.parts or [np.zeros(0)], axis=None)

    def matches(self, other: "Result") -> bool:
        is_close = partial(np.allclose, rtol=1e-5, atol=1e-6, equal_nan=True)
        return self.form == other.form and is_close(self.numbers, other.numbers)


def differ(old: Any, new: Any) -> bool:
    """Whether a call has changed its arguments."""
    if isinstance(old, list | tuple):
        return len(old) != len(new) or any(map(differ, old, new))
    return isinstance(old, np.ndarray) and not np.array_equal(old, new, equal_nan=True)


class Probe:
    """One set of inputs to a task."""

    calls = 0  # of any function on any probe, which shows that marking is getting on

    def __init__(self, task: Task, seed: int, size: Size, is_large: bool = False) -> None:
        self.task, self.size, self.is_large = task, Size(*size), is_large
        self.arguments = task.arguments(seed, size)
        if is_large:
            self.arguments[0] = self.arguments[0] * LARGE
        self.example = task.right(*deepcopy(self.arguments))  # in no `try`: a failure is ours
        # Random numbers that are shared show in tiny batches, and in the spread of large ones.
        self.draws = 700 * max(size) if self.size.is_tiny else 300 if size[2] > 50 else FEW_DRAWS

    def call(self, function: Function, guard: AbstractContextManager | None = None) -> Result:
        Probe.calls += 1
        copies = [a.copy() if type(a) is Array else deepcopy(a) for a in self.arguments]
        try:
            with guard or nullcontext():
                result = function(*copies)
            is_several = isinstance(self.example, tuple) and isinstance(result, tuple | list)
            parts = [np.asarray(part) for part in (result if is_several else [result])]
            if any(part.dtype.kind not in "biuf" for part in parts):
                return Result(type(result).__name__, [], copies)
            tidy = np.squeeze if np.isscalar(self.example) else self.task.tidy
            parts = [tidy(part.astype(float)) for part in parts]
            return Result([part.shape for part in parts], parts, copies)
        except plain_rbm.TooManyPaths:
            raise
        except BaseException as error:
            return Result(None, [], copies, error)

    @cached_property
    def rights(self) -> list["Trial"]:
        versions = [self.task.right, *self.task.also_right]
        can_enumerate = is_random(self.task) and draws_only_with_ours(self.task.right, self.task)
        return [Trial(self, right, can_enumerate, 3 * self.draws) for right in versions]


@dataclass(eq=False)
class Trial:
    """What one function does on one probe. Nothing is worked out until it is needed."""

    probe: Probe
    function: Function
    can_enumerate: bool
    draws: int

    @cached_property
    def result(self) -> Result:
        return self.probe.call(self.function)

    @cached_property
    def distribution(self) -> Distribution:
        call, paths = partial(self.probe.call, self.function), []
        with suppress(plain_rbm.TooManyPaths):
            paths = plain_rbm.every_path(call, MOST_COINS) if self.can_enumerate else []
        results = paths or [(call(), 1 / self.draws) for _ in range(self.draws)]
        unlike = np.full_like(self.result.numbers, np.nan)
        rows = [one.numbers if one.form == self.result.form else unlike for one, _ in results]
        values, places = np.unique(rows, axis=0, return_inverse=True)
        shares = np.bincount(places.ravel(), [chance for _, chance in results])
        return Distribution(values, shares, 0 if paths else self.draws)

    def is_wrong(self) -> bool:
        return not self.is_like(self.probe.rights[0])

    def is_like(self, other: "Trial") -> bool:
        are_numbers = self.result.parts and self.result.form == other.result.form
        if are_numbers and is_random(self.probe.task):
            return agree(self.distribution, other.distribution)
        return self.result.matches(other.result)


@cache
def large_probe(task: Task) -> Probe:
    return Probe(task, 0, (task.sizes or RANDOM_SIZES)[-1])


@cache
def is_random(task: Task) -> bool:
    first, *others = (large_probe(task).call(task.right) for _ in range(20))
    return not all(map(first.matches, others))


def draws_only_with_ours(function: Function, task: Task) -> bool:
    """Whether seeding our sampler alone makes the function repeat itself."""
    results, generator = [], plain_rbm.generator
    for _ in range(4):
        plain_rbm.restart(0)
        results.append(large_probe(task).call(function))
    plain_rbm.generator = generator
    return all(map(results[0].matches, results))


@cache
def probes_for(task: Task, seed: int) -> list[Probe]:
    """Return a task's probes, smallest first, with the right answers worked out."""
    sizes = task.sizes or (RANDOM_SIZES if is_random(task) else SIZES)
    plain_rbm.seed_everything(seed + 1)  # not the student's seed, so that the draws are independent
    scales = [False, True] if task.must_not_overflow else [False]
    probes = [Probe(task, seed, size, is_large) for is_large in scales for size in sizes]
    for right in (right for probe in probes for right in probe.rights):
        _ = right.distribution if is_random(task) else right.result
    return probes


def trials_of(function: Function, probes: list[Probe]) -> list[Trial]:
    """Try a student's function: on the tiny probes exactly if it can be, or else many times."""
    is_led = probes[0].rights[0].can_enumerate and draws_only_with_ours(function, probes[0].task)
    draws = {p: FEW_DRAWS if is_led and not p.size.is_tiny else p.draws for p in probes}
    return [Trial(p, function, is_led and p.size.is_tiny, draws[p]) for p in probes]


def are_right(trials: list[Trial]) -> bool:
    """Whether all are like one right version. Those that take the fewest calls go first."""
    trials = sorted(trials, key=lambda trial: 0 if trial.can_enumerate else trial.draws)
    versions = zip(*(trial.probe.rights for trial in trials), strict=True)
    return any(all(map(Trial.is_like, trials, rights)) for rights in versions)
