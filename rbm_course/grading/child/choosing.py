"""Choose the probes for a task, and work out the right answers to them."""

import inspect
import sys
from collections.abc import Iterator
from functools import cache
from types import FrameType
from typing import Any, NamedTuple

import numpy as np

from rbm_course.grading.child.probes import MANY_DRAWS, Probe, Trial, copied, is_random
from rbm_course.grading.child.seeding import seed_everything
from rbm_course.grading.judge import agree
from rbm_course.grading.rubrics import Function, Size, Task
from rbm_course.grading.rubrics.inputs import RANDOM_SIZES, SIZES, sizes

LARGE = 1000  # weights that are scaled by this make exp overflow
CALLERS_SIZE = Size(4, 3, 2)
SPARE_SIZES = sizes("12x12x6 12x11x6")  # in larger models a chain takes longer to settle
TRIES_AT_EACH_SIZE = 2


@cache
def probes_for(task: Task, seed: int, all_tasks: tuple[Task, ...] = ()) -> list[Probe]:
    """Return a task's probes, smallest first. `all_tasks` is the assignment that it is in."""
    seed_everything(seed + 1)  # the student's code gets `seed`, and its draws must differ from ours
    probes = usual_probes(task, seed)
    probes += probes_from_callers(task, seed, all_tasks, probes)
    if is_random(task) and not task.sizes:
        probes += probes_for_hidden_effects(task, seed, probes)

    # Find the right answers now, so that all the children of this process share them.
    for right in (right for probe in probes for right in probe.rights):
        _ = right.distribution if is_random(task) else right.result
    return probes


def usual_probes(task: Task, seed: int) -> list[Probe]:
    default_sizes = RANDOM_SIZES if is_random(task) else SIZES
    chosen = [Size(*size) for size in task.sizes or default_sizes]
    probes = [Probe(task, size, task.arguments(seed, size)) for size in chosen]
    if task.must_not_overflow:
        for size in chosen:
            first, *others = task.arguments(seed, size)
            probes.append(Probe(task, size, [first * LARGE, *others], is_large=True))
    return probes


# What other tasks pass to this one


def probes_from_callers(
    task: Task, seed: int, all_tasks: tuple[Task, ...], probes: list[Probe]
) -> list[Probe]:
    """Return a probe for each new kind of arguments that the other tasks' solutions give this one.

    For example, `cd1` gives probabilities to a gradient that is otherwise tried on zeros and ones.
    """
    known_kinds = [kind_of(probe.arguments) for probe in probes]
    found = []
    for caller in all_tasks:
        if caller is task:
            continue
        size = CALLERS_SIZE
        if caller.sizes and size not in caller.sizes:
            size = Size(*caller.sizes[-1])
        for arguments in calls_to(task, caller, caller.arguments(seed, size)):
            if kind_of(arguments) not in known_kinds:
                known_kinds.append(kind_of(arguments))
                found.append(Probe(task, size, arguments, caller=caller.name))
    return found


def calls_to(task: Task, caller: Task, callers_arguments: list[Any]) -> list[list[Any]]:
    """Run the caller's solution, and return the arguments of each call that it makes to `task`."""
    code = inspect.unwrap(task.right).__code__
    calls = []

    def record(frame: FrameType, event: str, value: Any) -> None:
        if event == "call" and frame.f_code is code:
            calls.append([copied(frame.f_locals[name]) for name in task.parameters])

    sys.setprofile(record)
    try:
        caller.right(*callers_arguments)
    finally:
        sys.setprofile(None)
    return calls


def kind_of(value: Any) -> Any:
    """Describe a value by its type and range, but not by its size."""
    if isinstance(value, list | tuple):
        return [kind_of(item) for item in value]
    if not isinstance(value, np.ndarray):
        return type(value)
    is_binary = bool(np.isin(value, (0, 1)).all())
    return value.ndim, value.dtype.kind, is_binary


# Arguments whose effect the usual probes do not show


class Misuse(NamedTuple):
    """A way to misuse one argument."""

    place: int  # among the arguments
    change: int | None  # what is added to it, or None if another value is used in its place


def probes_for_hidden_effects(task: Task, seed: int, probes: list[Probe]) -> list[Probe]:
    """Return more probes, so that a random function cannot pass if it misuses an argument.

    For example, a small chain forgets its start at once, so one step looks the same as two.
    """
    added: list[Probe] = []
    for misuse in misuses_of(probes[0].arguments):
        if any(shows(misuse, probe, seed) for probe in [*probes, *added]):
            continue
        for spare in spare_probes(task, misuse, seed):
            if shows(misuse, spare, seed):
                added.append(spare)
                break
    return added


def misuses_of(arguments: list[Any]) -> Iterator[Misuse]:
    for place, argument in enumerate(arguments):
        if isinstance(argument, int):  # probably a count, which can be wrong by one
            yield Misuse(place, -1)
            yield Misuse(place, +1)
        else:
            yield Misuse(place, None)


def misusing(misuse: Misuse, probe: Probe, seed: int) -> Function:
    """Return the right function, made to misuse one of this probe's arguments."""
    arguments = list(probe.arguments)
    if misuse.change is None:
        arguments[misuse.place] = probe.task.arguments(seed + 100, probe.size)[misuse.place]
    elif arguments[misuse.place] + misuse.change >= 1:
        arguments[misuse.place] += misuse.change
    return lambda *ignored: probe.task.right(*copied(arguments))


def shows(misuse: Misuse, probe: Probe, seed: int) -> bool:
    """Whether the probe clearly tells the right function from one with this misuse."""
    right = probe.rights[0]
    wrong = Trial(probe, misusing(misuse, probe, seed), right.can_enumerate, probe.draws)
    if wrong.result.form != right.result.form:
        return True
    # If the difference shows in half the usual number of draws, chance will hardly ever hide it.
    found = wrong.distribution._replace(draws=probe.draws // 2)
    return not agree(found, right.distribution)


def spare_probes(task: Task, misuse: Misuse, seed: int) -> Iterator[Probe]:
    """Yield large probes. Each has a weighted sum of the result that the misuse changes most."""
    for size in SPARE_SIZES:
        for attempt in range(TRIES_AT_EACH_SIZE):
            arguments = task.arguments(seed + attempt, size)
            if misuse.change == +1 and task.parameters[misuse.place] not in task.inputs:
                arguments[misuse.place] = 1  # it is a step count; one more shows most after one
            probe = Probe(task, size, arguments)
            wrong = misusing(misuse, probe, seed)
            rights = np.array([probe.call(task.right).numbers for _ in range(MANY_DRAWS)])
            wrongs = np.array([probe.call(wrong).numbers for _ in range(MANY_DRAWS)])
            if rights.shape == wrongs.shape:
                # This is Fisher's discriminant, for numbers that are taken to be independent.
                variances = rights.var(axis=0) + wrongs.var(axis=0)
                difference = wrongs.mean(axis=0) - rights.mean(axis=0)
                weights = difference / (variances + 0.1 * variances.mean() + 1e-12)
                probe.contrast = weights / max(np.abs(weights).sum(), 1e-12)
                yield probe
