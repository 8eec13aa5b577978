"""Call a function on test inputs, and compare what comes of it with the right answer."""

from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from rbm_course.grading import sampling
from rbm_course.grading.judge import Distribution, agree
from rbm_course.grading.rubrics.task import RANDOM_SIZES, SIZES, Array, Function, Size, Task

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
        return np.concatenate(self.parts, axis=None) if self.parts else np.zeros(0)

    def matches(self, other: "Result") -> bool:
        return self.form == other.form and np.allclose(
            self.numbers, other.numbers, rtol=1e-5, atol=1e-6, equal_nan=True
        )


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
        self.draws = (
            700 * max(size) if self.size.is_tiny else 300 if self.size.cases > 50 else FEW_DRAWS
        )

    def call(self, function: Function) -> Result:
        Probe.calls += 1
        copies = deepcopy(self.arguments)
        try:
            result = function(*copies)
            is_several = isinstance(self.example, tuple) and isinstance(result, tuple | list)
            parts = [np.asarray(part) for part in (result if is_several else [result])]
            if any(part.dtype.kind not in "biuf" for part in parts):
                return Result(type(result).__name__, [], copies)
            tidy = np.squeeze if np.isscalar(self.example) else self.task.tidy
            parts = [tidy(part.astype(float)) for part in parts]
            return Result([part.shape for part in parts], parts, copies)
        except sampling.TooManyPaths:
            raise
        except BaseException as error:
            return Result(None, [], copies, error)

    @cached_property
    def rights(self) -> list["Trial"]:
        versions, nature = [self.task.right, *self.task.also_right], nature_of(self.task)
        return [Trial(self, right, nature.can_enumerate, 3 * self.draws) for right in versions]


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
        with suppress(sampling.TooManyPaths):
            paths = sampling.every_path(call, MOST_COINS) if self.can_enumerate else []
        results = paths or [(call(), 1 / self.draws) for _ in range(self.draws)]
        unlike = np.full_like(self.result.numbers, np.nan)
        rows = [one.numbers if one.form == self.result.form else unlike for one, _ in results]
        values, places = np.unique(rows, axis=0, return_inverse=True)
        shares = np.bincount(places.ravel(), [chance for _, chance in results])
        return Distribution(values, shares, 0 if paths else self.draws)

    def is_like(self, other: "Trial") -> bool:
        are_numbers = self.result.parts and self.result.form == other.result.form
        if are_numbers and nature_of(self.probe.task).is_random:
            return agree(self.distribution, other.distribution)
        return self.result.matches(other.result)


class Nature(NamedTuple):
    is_random: bool
    can_enumerate: bool


@cache
def nature_of(task: Task) -> Nature:
    probe = Probe(task, 0, (task.sizes or RANDOM_SIZES)[-1])
    first = probe.call(task.right)
    is_random = not all(probe.call(task.right).matches(first) for _ in range(20))
    return Nature(is_random, is_random and draws_only_with_ours(task.right, probe))


def draws_only_with_ours(function: Function, probe: Probe) -> bool:
    """Whether seeding our sampler alone makes the function repeat itself, on a large probe."""
    results, generator = [], sampling.generator
    for _ in range(4):
        sampling.restart(0)
        results.append(probe.call(function))
    sampling.generator = generator
    return all(map(results[0].matches, results))


@cache
def probes_for(task: Task, seed: int) -> list[Probe]:
    """Return a task's probes, smallest first, with the right answers worked out."""
    is_random = nature_of(task).is_random
    sampling.seed_everything(seed + 1)  # not the student's seed, so that the draws are independent
    sizes = task.sizes or (RANDOM_SIZES if is_random else SIZES)
    scales = [False, True] if task.must_not_overflow else [False]
    probes = [Probe(task, seed, size, is_large) for is_large in scales for size in sizes]
    for right in (right for probe in probes for right in probe.rights):
        _ = right.distribution if is_random else right.result
    return probes


def trials_of(function: Function, probes: list[Probe]) -> list[Trial]:
    """Try a student's function: on the tiny probes exactly if it can be, or else many times."""
    is_led = nature_of(probes[0].task).can_enumerate and draws_only_with_ours(function, probes[-1])
    return [
        Trial(p, function, is_led, p.draws)
        if p.size.is_tiny
        else Trial(p, function, False, FEW_DRAWS if is_led else p.draws)
        for p in probes
    ]


def are_right(trials: list[Trial]) -> bool:
    """Whether all are like one right version. Those that take the fewest calls go first."""
    trials = sorted(trials, key=lambda trial: 0 if trial.can_enumerate else trial.draws)
    versions = range(len(trials[0].probe.rights))
    return any(all(trial.is_like(trial.probe.rights[n]) for trial in trials) for n in versions)
