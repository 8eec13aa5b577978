"""Choose the probes for a task, and work out the right answers to them."""

import inspect
import sys
from collections.abc import Iterator
from functools import cache
from types import FrameType
from typing import Any

import numpy as np

from rbm_course.grading.child.probes import Probe, Trial, copied, is_random
from rbm_course.grading.child.seeding import seed_everything
from rbm_course.grading.judge import agree
from rbm_course.grading.rubrics import Size, Task
from rbm_course.grading.rubrics.inputs import RANDOM_SIZES, SIZES, sizes

LARGE = 1000  # weights that are scaled by this make exp overflow
CALLERS_SIZE = Size(4, 3, 2)
SPARE_SIZES = sizes("12x12x6 12x11x6")  # in larger models a chain takes longer to settle
TRIES_AT_EACH_SIZE = 3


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


def probes_for_hidden_effects(task: Task, seed: int, probes: list[Probe]) -> list[Probe]:
    """Return more probes, so that a random function cannot pass if it misuses an argument.

    For example, a small chain forgets its start at once, so one step looks the same as two.
    """
    added: list[Probe] = []
    for place, argument in enumerate(probes[0].arguments):
        # A whole number is probably a count, which can be too small or too great by one.
        changes = [-1, +1] if isinstance(argument, int) else [None]
        for change in changes:
            if any(shows_effect(probe, place, change, seed) for probe in [*probes, *added]):
                continue
            for spare in spare_probes(task, seed):
                if shows_effect(spare, place, change, seed):
                    added.append(spare)
                    break
    return added


def spare_probes(task: Task, seed: int) -> Iterator[Probe]:
    for size in SPARE_SIZES:
        for attempt in range(TRIES_AT_EACH_SIZE):
            arguments = task.arguments(seed + attempt, size)
            yield Probe(task, size, arguments, needs_many_draws=True)


def shows_effect(probe: Probe, place: int, change: int | None, seed: int) -> bool:
    """Whether the probe clearly tells the right function from one that gets another argument.

    `change` is added to the argument at `place`. With None, that argument is made afresh.
    """
    arguments = list(probe.arguments)
    if change is None:
        arguments[place] = probe.task.arguments(seed + 100, probe.size)[place]
    elif arguments[place] + change >= 1:
        arguments[place] += change
    else:
        return False

    right = probe.rights[0]
    changed = Trial(
        probe, lambda *_: probe.task.right(*copied(arguments)), right.can_enumerate, probe.draws
    )
    if changed.result.form != right.result.form:
        return True
    # If the difference shows in half the usual number of draws, chance will hardly ever hide it.
    found = changed.distribution._replace(draws=probe.draws // 2)
    return not agree(found, right.distribution)
