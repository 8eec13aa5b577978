"""Decide the verdict on one task.

The student's function is called on the task's probes, and its results are compared with those of
the reference solution. The other tasks that it calls are its *helpers*. It runs with the student's
own helpers, so full marks mean that the functions work together. But if a helper has failed, the
grader *substitutes* our solution for that helper, so that one mistake costs marks only once.

For example, a student writes:

    def hidden_probabilities(model, visible_state):
        return logistic(model[0] @ visible_state)  # wrong: there is no bias

    def gibbs_step(model, chains):
        hidden = sample_bernoulli(hidden_probabilities(model, chains))
        ...

`hidden_probabilities` is marked first, and fails. `gibbs_step` is then tried with
`substituted = {"hidden_probabilities"}`, so it calls our version of that, and passes.
"""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from rbm_course.grading.child import diagnosis
from rbm_course.grading.child.choosing import probes_for
from rbm_course.grading.child.explaining import failing_case
from rbm_course.grading.child.guarding import UsedReference, call_substitute, watching
from rbm_course.grading.child.loading import Student
from rbm_course.grading.child.looping import loop_mistake
from rbm_course.grading.child.probes import Trial, are_right, differ, trials_of
from rbm_course.grading.child.seeding import seed_everything
from rbm_course.grading.job import Job
from rbm_course.grading.report import FAIL, NOT_STARTED, PARTLY, PASS, USED_REFERENCE, Verdict
from rbm_course.grading.rubrics import Function, Task
from rbm_course.grading.source.inspection import reachable


class Attempt(NamedTuple):
    """One try of the student's function, with our solutions in place of some other tasks."""

    verdict: Verdict
    substituted: set[str]  # the names of those tasks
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

        # 1. Try it with the student's own helpers, but with ours in place of those that failed.
        first = self.first_attempt()
        yield first.verdict
        if not first.wrong_trials:
            return
        uncompiled = getattr(self.function, "py_func", None)
        if self.task.must_be_compiled and uncompiled:
            in_python = self.attempt(uncompiled, first.substituted)
            if in_python.verdict.score:
                yield self.verdict(PARTLY, ["does-not-compile"], first.verdict.detail)
                return
            if in_python.wrong_trials:  # Python's errors are shorter than Numba's, and have a line
                first = in_python
                yield first.verdict

        # 2. It may be right only with a helper that failed: for example, the helper returns a
        # transposed matrix, and this function transposes it back. So try those helpers too.
        failures = [first]
        for substituted in self.ways_to_restore_helpers(first.substituted):
            retry = self.attempt(self.function, substituted)
            if retry.verdict.score:
                yield retry.verdict
                return
            failures.append(retry)

        # 3. It has failed. Explain the attempt that came nearest to working.
        if not self.job.rules.marks_only:
            nearest = max(failures, key=lambda attempt: attempt.n_right_shapes)
            finding = self.find_mistake(nearest, needs_own_helpers=nearest is not first)
            if finding:
                detail = f"{finding.detail}\n{nearest.verdict.detail}".strip()
                yield self.verdict(FAIL, finding.mistakes + nearest.verdict.tags, detail)

    def first_attempt(self) -> Attempt:
        """Try the function with the student's helpers that passed, and with ours for the rest.

        Helpers that are right can still be too slow together. The watchdog then ends this process,
        and the next process finds `step` among the fatal steps, and substitutes every helper.
        """
        not_passed = self.replaceable() - self.passed()
        if not self.passed().intersection(self.helpers):
            return self.attempt(self.function, not_passed)
        step = f"{self.task.name}, with the student's own helpers"
        if step in self.job.fatal_steps:
            return self.attempt(self.function, self.replaceable())
        # If even the smallest input hangs, slow helpers are not the cause.
        with self.substituting(not_passed):
            self.probes[0].call(self.function, watching(self.task))
        return self.attempt(self.function, not_passed, step)

    def find_mistake(self, failure: Attempt, needs_own_helpers: bool) -> diagnosis.Finding | None:
        """Name the mistake, which is in the function or in how it fits the student's helpers."""
        not_substituted = self.replaceable() - failure.substituted
        own_helpers = [name for name in self.helpers if name in not_substituted]
        with_our_helpers = failure
        if own_helpers and not needs_own_helpers:
            with_our_helpers = self.attempt(self.function, self.replaceable())

        trials = with_our_helpers.wrong_trials
        if trials:  # it is still wrong, so the mistake is in the function itself
            with self.substituting(with_our_helpers.substituted):
                return diagnosis.diagnose(self.function, trials, self.job.rules.seed)
        if with_our_helpers.verdict.score:  # it is wrong only with the student's helpers
            with self.substituting(failure.substituted):
                return diagnosis.why_not_together(self.function, self.probes, own_helpers)
        return None

    def attempt(self, function: Function, substituted: set[str], step: str = "") -> Attempt:
        with self.substituting(substituted, step):
            # Call it once on each probe under watch, which is too slow for the many calls below.
            results = [probe.call(function, watching(self.task)) for probe in self.probes]
            if any(isinstance(result.error, UsedReference) for result in results):
                return Attempt(self.verdict(FAIL, [USED_REFERENCE]), substituted)
            if all(isinstance(result.error, NotImplementedError) for result in results):
                return Attempt(self.verdict(NOT_STARTED, [], "Not done yet."), substituted)
            before = [probe.arguments for probe in self.probes]
            after = [result.arguments for result in results]
            mistakes = ["mutates-input"] if differ(before, after) else []

            seed_everything(self.job.rules.seed)  # again, in case the function imported PyTorch
            trials = trials_of(function, self.probes)
            if not are_right(trials):
                if self.student.has_read_answers:
                    mistakes.append(USED_REFERENCE)
                detail = failing_case(trials, self.student)
                our_helpers = [name for name in self.helpers if name in substituted]
                if our_helpers:
                    detail += f"\nIt was checked with our {', '.join(our_helpers)}."
                right_shapes = [
                    result.form == probe.rights[0].result.form
                    for result, probe in zip(results, self.probes, strict=True)
                    if not probe.is_large
                ]
                return Attempt(
                    self.verdict(FAIL, mistakes, detail), substituted, trials, sum(right_shapes)
                )
        return Attempt(self.verdict_on_right_results(function, mistakes), substituted)

    def verdict_on_right_results(self, function: Function, mistakes: list[str]) -> Verdict:
        if mistakes:
            return self.verdict(FAIL, mistakes)
        mistake = loop_mistake(function) if self.task.must_be_compiled else None
        if mistake:
            return self.verdict(PARTLY if mistake == "not-compiled" else FAIL, [mistake])
        return self.verdict(PASS, [])

    def verdict(self, status: str, mistakes: list[str], detail: str = "") -> Verdict:
        return Verdict(self.task.name, self.task.marks, status, mistakes, detail)

    def missing(self) -> Verdict:
        problem = self.student.problems.get(self.task.name)
        detail = problem or f"There is no function called {self.task.name}."
        if self.student.has_read_answers:
            return self.verdict(FAIL, [USED_REFERENCE], detail)
        return self.verdict(FAIL if problem else NOT_STARTED, [], detail)

    def passed(self) -> set[str]:
        """Return the tasks whose results have been found right."""
        return {
            name for name, verdict in self.job.verdicts.items() if verdict.status in (PASS, PARTLY)
        }

    def replaceable(self) -> set[str]:
        """Return the tasks for which our solution may be substituted while this one is marked."""
        return self.earlier | {name for name in self.helpers if self.may_replace(name)}

    def may_replace(self, helper: str) -> bool:
        """Whether our solution may be substituted for a helper that comes later on the sheet.

        The student must have tried to write that helper. Otherwise they could leave `cd1` empty,
        call it from `cd1_sampled`, and earn marks for our work.
        """
        verdict = self.job.verdicts.get(helper)
        if verdict is None or verdict.status == NOT_STARTED or USED_REFERENCE in verdict.tags:
            return False
        calls_this_task = self.task.name in helpers_of(helper, self.tasks, self.student)
        return not calls_this_task  # two functions that only call each other do no work either

    def ways_to_restore_helpers(self, substituted: set[str]) -> list[set[str]]:
        """Return what stays substituted if we put back all the failed helpers, or just one."""
        failed_helpers = [name for name in self.helpers if name in substituted]
        choices = []
        if failed_helpers:
            choices.append(substituted - set(failed_helpers))
        if len(failed_helpers) > 1:
            choices += [substituted - {name} for name in failed_helpers]
        return choices

    @contextmanager
    def substituting(self, substituted: set[str], step: str = "") -> Iterator[None]:
        """Inside this block, the student's code calls our solutions of the tasks that are named."""
        names = getattr(inspect.unwrap(self.function), "__globals__", self.student.namespace)
        ours = {name: partial(call_substitute, self.tasks[name].right) for name in substituted}
        for name in substituted & names.keys():
            # The student may have other names for the same function.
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
