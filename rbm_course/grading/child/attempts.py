"""Mark one task, charging it only for its own errors."""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from rbm_course.grading.child.borrowing import Borrowed, guarded, lend
from rbm_course.grading.child.channel import Channel
from rbm_course.grading.child.clues import loop_fault, names_from_code, own_sampler_fault, reachable
from rbm_course.grading.child.diagnosis import failing_case, known_mistakes, mutated
from rbm_course.grading.child.loading import Student
from rbm_course.grading.child.probes import Trial, are_right, probes_for, trials_of
from rbm_course.grading.job import Rules
from rbm_course.grading.report import FAIL, NOT_STARTED, PARTLY, PASS, Verdict
from rbm_course.grading.rubrics.hints import BORROWED
from rbm_course.grading.rubrics.task import Function, Task
from rbm_course.grading.sampling import seed_everything

NO_WORK = (NotImplementedError, RecursionError, Borrowed)


def verdicts(
    task: Task, tasks: dict[str, Task], student: Student, rules: Rules, channel: Channel
) -> Iterator[Verdict]:
    """Yield ever better verdicts. The last one stands, even if a later try hangs or crashes."""
    verdict = partial(Verdict, task.name, task.marks)
    function = student.namespace.get(task.name)
    if not callable(function):
        problem = student.problems.get(task.name)
        detail = problem or f"There is no function called {task.name}."
        yield verdict(FAIL if problem else NOT_STARTED, [], detail)
        return
    probes = probes_for(task, rules.seed)

    @contextmanager
    def running(lent: list[str]) -> Iterator[None]:
        helpers: dict[str, Function] = {name: partial(lend, tasks[name].right) for name in lent}
        with replaced(student, function, helpers), channel.step(task.name):
            seed_everything(rules.seed)
            yield

    def attempt(lent: list[str]) -> tuple[Verdict, list[Trial]]:
        with running(lent):
            results = [probe.call(guarded(function, task, rules.assignment)) for probe in probes]
            errors.extend(result.error for result in results)
            if any(isinstance(result.error, Borrowed) for result in results):
                return verdict(FAIL, [BORROWED]), []
            if all(isinstance(result.error, NotImplementedError) for result in results):
                return verdict(NOT_STARTED, [], "Not done yet."), []
            tags = ["mutates-input"] if any(map(mutated, probes, results)) else []
            if not are_right(trials := trials_of(function, probes)):
                return verdict(FAIL, tags), trials
        if task.must_be_compiled and not tags:
            tags = loop_fault(function)
        return verdict(PARTLY if tags == ["not-compiled"] else FAIL if tags else PASS, tags), []

    errors: list[BaseException | None] = []
    earlier = list(tasks)[: list(tasks).index(task.name)]
    first, trials = attempt(earlier)
    if trials:
        with running(earlier):
            first = replace(first, detail=failing_case(trials, student))
    yield first
    if not trials:
        return

    # Right helpers forgive errors made elsewhere. Their own may have a quirk that this one undoes.
    # Later tasks are lent only to real work, or two could pass by calling each other.
    reached = reachable(function)[1:]
    used = [name for name in tasks if any(one is student.namespace.get(name) for one in reached)]
    has_work = not any(isinstance(error, NO_WORK) for error in errors)
    helpers = [name for name in used if name in earlier or has_work]
    tried = {tuple(name for name in used if name in earlier)}
    for lent in [[], helpers, *([name for name in helpers if name != own] for own in helpers)]:
        if tuple(lent) not in tried:
            tried.add(tuple(lent))
            if (other := attempt(lent)[0]).score:
                yield other
                return

    with running(earlier):
        fault = own_sampler_fault(function, task)
        names = ["wrong-sampler"] if fault else known_mistakes(task, trials)
        names = names or names_from_code(task, function, probes, rules.seed)
    if names:
        yield verdict(FAIL, names + first.tags, fault)


@contextmanager
def replaced(student: Student, function: Function, helpers: dict[str, Function]) -> Iterator[None]:
    """Swap in these helpers, under whatever names the student's code knows them."""
    namespace = getattr(inspect.unwrap(function), "__globals__", student.namespace)
    theirs = {id(namespace[name]): new for name, new in helpers.items() if name in namespace}
    swaps = helpers | {key: theirs[id(old)] for key, old in namespace.items() if id(old) in theirs}
    before = {name: namespace[name] for name in swaps if name in namespace}
    namespace.update(swaps)
    yield
    for name in swaps:
        del namespace[name]
    namespace.update(before)
