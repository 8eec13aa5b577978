"""Decide the verdict on one task.

The student's function is called on the task's probes, and its results are compared with those of
the reference solution. It calls the student's own versions of the other tasks, so full marks mean
that the functions work together. Where one of those has failed, ours is *lent* in its place, so
that a mistake costs marks only once.
"""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from rbm_course.grading.child import diagnosis
from rbm_course.grading.child.borrowing import Borrowed, lend, watching
from rbm_course.grading.child.choosing import probes_for
from rbm_course.grading.child.explaining import failing_case
from rbm_course.grading.child.loading import Student
from rbm_course.grading.child.looping import loop_mistake
from rbm_course.grading.child.probes import Trial, are_right, differ, trials_of
from rbm_course.grading.child.seeding import seed_everything
from rbm_course.grading.job import Job
from rbm_course.grading.report import BORROWED, FAIL, NOT_STARTED, PARTLY, PASS, Verdict
from rbm_course.grading.rubrics import Function, Task
from rbm_course.grading.source.inspection import reachable


class Attempt(NamedTuple):
    """One try of the student's function, with some of our functions lent to it."""

    verdict: Verdict
    lent: set[str]
    wrong_trials: list[Trial] | None = None  # every trial, if the results were wrong
    n_right_shapes: int = 0  # of those trials' results


def helpers_of(name: str, tasks: dict[str, Task], student: Student) -> list[str]:
    """Return the other tasks that the student's version of this one calls, directly or not."""
    function = student.namespace.get(name)
    if not callable(function):
        return []
    reached = {id(value) for value in reachable(function)}
    return [
        other for other in tasks if other != name and id(student.namespace.get(other)) in reached
    ]


def in_marking_order(names: list[str], tasks: dict[str, Task], student: Student) -> list[Task]:
    """Return the named tasks and their helpers, with each helper before the tasks that call it."""
    helpers = {name: helpers_of(name, tasks, student) for name in tasks}
    wanted = {*names, *(helper for name in names for helper in helpers[name])}
    # A task has all its helpers' helpers as well, so it has more than any of them.
    in_order = sorted(tasks, key=lambda name: len(helpers[name]))
    return [tasks[name] for name in in_order if name in wanted]


class TaskMarker:
    """Marks one task of one student."""

    def __init__(self, task: Task, tasks: dict[str, Task], student: Student, job: Job) -> None:
        self.task = task
        self.tasks = tasks
        self.student = student
        self.job = job
        self.function: Function = student.namespace.get(task.name)  # type: ignore[assignment]
        self.probes = probes_for(task, job.rules.seed, tuple(tasks.values()))
        self.helpers = helpers_of(task.name, tasks, student)
        names = list(tasks)
        self.earlier = set(names[: names.index(task.name)])

    def verdicts(self) -> Iterator[Verdict]:
        """Yield a verdict, and then any better one. The last stands, even if a later try hangs."""
        if not callable(self.function):
            yield self.missing()
            return

        # 1. Try it with the student's own functions, and with ours in place of those that failed.
        first = self.first_attempt()
        yield first.verdict
        if not first.wrong_trials:
            return
        if self.task.must_be_compiled and self.has_right_loops(first.lent):
            yield self.verdict(PARTLY, ["does-not-compile"], first.verdict.detail)
            return

        # 2. It may undo the mistake of a helper that failed, for example by transposing it back.
        failures = [first]
        for fewer in self.with_fewer_lent(first.lent):
            other = self.attempt(self.function, fewer)
            if other.verdict.score:
                yield other.verdict
                return
            failures.append(other)

        # 3. It has failed. Explain the attempt that came nearest to working.
        if not self.job.rules.marks_only:
            nearest = max(failures, key=lambda attempt: attempt.n_right_shapes)
            finding = self.find_mistake(nearest, needs_own_helpers=nearest is not first)
            if finding:
                detail = f"{finding.detail}\n{nearest.verdict.detail}".strip()
                yield self.verdict(FAIL, finding.mistakes + nearest.verdict.tags, detail)

    def first_attempt(self) -> Attempt:
        """Helpers that are right can still be too slow together. If so, ours are lent after all."""
        lent = self.lendable() - self.passed()
        if not self.passed().intersection(self.helpers):
            return self.attempt(self.function, lent)
        step = f"{self.task.name}, with the student's own helpers"
        if step in self.job.fatal_steps:
            return self.attempt(self.function, self.lendable())
        with self.lending(lent):  # if even the smallest input hangs, slow helpers are not the cause
            self.probes[0].call(self.function, watching(self.task))
        return self.attempt(self.function, lent, step)

    def find_mistake(self, failure: Attempt, needs_own_helpers: bool) -> diagnosis.Finding | None:
        """Try it with our version of every helper, to see if the mistake is in the task itself."""
        not_yet_lent = [name for name in self.helpers if name in self.lendable() - failure.lent]
        alone = failure
        if not_yet_lent and not needs_own_helpers:
            alone = self.attempt(self.function, self.lendable())
        if alone.wrong_trials:
            with self.lending(alone.lent):
                return diagnosis.diagnose(self.function, alone.wrong_trials, self.job.rules.seed)
        if alone.verdict.score:
            with self.lending(failure.lent):
                return diagnosis.why_not_together(self.function, self.probes, not_yet_lent)
        return None

    def attempt(self, function: Function, lent: set[str], step: str = "") -> Attempt:
        with self.lending(lent, step):
            # Call it once on each probe under watch, which is too slow for the many calls below.
            results = [probe.call(function, watching(self.task)) for probe in self.probes]
            if any(isinstance(result.error, Borrowed) for result in results):
                return Attempt(self.verdict(FAIL, [BORROWED]), lent)
            if all(isinstance(result.error, NotImplementedError) for result in results):
                return Attempt(self.verdict(NOT_STARTED, [], "Not done yet."), lent)
            before = [probe.arguments for probe in self.probes]
            after = [result.arguments for result in results]
            mistakes = ["mutates-input"] if differ(before, after) else []

            seed_everything(self.job.rules.seed)  # again, in case the function imported PyTorch
            trials = trials_of(function, self.probes)
            if not are_right(trials):
                if self.student.has_read_answers:
                    mistakes.append(BORROWED)
                detail = failing_case(trials, self.student)
                lent_helpers = [name for name in self.helpers if name in lent]
                if lent_helpers:
                    detail += f"\nIt was checked with our {', '.join(lent_helpers)}."
                right_shapes = [
                    result.form == probe.rights[0].result.form
                    for result, probe in zip(results, self.probes, strict=True)
                    if not probe.is_large
                ]
                return Attempt(
                    self.verdict(FAIL, mistakes, detail), lent, trials, sum(right_shapes)
                )
        return Attempt(self.verdict_on_right_results(function, mistakes), lent)

    def verdict_on_right_results(self, function: Function, mistakes: list[str]) -> Verdict:
        if mistakes:
            return self.verdict(FAIL, mistakes)
        mistake = loop_mistake(function) if self.task.must_be_compiled else None
        if mistake:
            return self.verdict(PARTLY if mistake == "not-compiled" else FAIL, [mistake])
        return self.verdict(PASS, [])

    def has_right_loops(self, lent: set[str]) -> bool:
        """Whether a function that fails under @njit is right in plain Python."""
        plain = getattr(self.function, "py_func", None)
        return plain is not None and self.attempt(plain, lent).verdict.score > 0

    def verdict(self, status: str, mistakes: list[str], detail: str = "") -> Verdict:
        return Verdict(self.task.name, self.task.marks, status, mistakes, detail)

    def missing(self) -> Verdict:
        problem = self.student.problems.get(self.task.name)
        detail = problem or f"There is no function called {self.task.name}."
        if self.student.has_read_answers:
            return self.verdict(FAIL, [BORROWED], detail)
        return self.verdict(FAIL if problem else NOT_STARTED, [], detail)

    def passed(self) -> set[str]:
        """Return the tasks whose results have been found right."""
        return {
            name for name, verdict in self.job.verdicts.items() if verdict.status in (PASS, PARTLY)
        }

    def lendable(self) -> set[str]:
        """Return the tasks of which this one may be given our version."""
        return self.earlier | {name for name in self.helpers if self.may_be_lent(name)}

    def may_be_lent(self, name: str) -> bool:
        """A later task is lent only if the student has worked on it. If not, it is a gift."""
        verdict = self.job.verdicts.get(name)
        if verdict is None or verdict.status == NOT_STARTED or BORROWED in verdict.tags:
            return False
        return self.task.name not in helpers_of(name, self.tasks, self.student)

    def with_fewer_lent(self, lent: set[str]) -> list[set[str]]:
        """Return ways to give the student's failed helpers back: all at once, and each alone."""
        failed_helpers = [name for name in self.helpers if name in lent]
        choices = []
        if failed_helpers:
            choices.append(lent - set(failed_helpers))
        if len(failed_helpers) > 1:
            choices += [lent - {name} for name in failed_helpers]
        return choices

    @contextmanager
    def lending(self, lent: set[str], step: str = "") -> Iterator[None]:
        """Run the student's code in this block, with our versions of these tasks in place."""
        names = getattr(inspect.unwrap(self.function), "__globals__", self.student.namespace)
        ours = {name: partial(lend, self.tasks[name].right) for name in lent}
        for name in lent & names.keys():  # the student may have other names for the same function
            aliases = [alias for alias, value in names.items() if value is names[name]]
            ours.update(dict.fromkeys(aliases, ours[name]))

        theirs = {name: names[name] for name in ours if name in names}
        names.update(ours)
        with self.student.step(step or self.task.name):
            seed_everything(self.job.rules.seed)
            yield
        for name in ours:
            del names[name]
        names.update(theirs)
