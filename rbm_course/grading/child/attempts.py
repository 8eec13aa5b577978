"""Mark one task, charging it only for its own errors."""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from rbm_course.grading.child.borrowing import Borrowed, lend, watching
from rbm_course.grading.child.clues import loop_fault, own_sampler_fault, reachable
from rbm_course.grading.child.diagnosis import failing_case, known_mistakes, names_from_code
from rbm_course.grading.child.loading import Student
from rbm_course.grading.child.probes import Trial, are_right, differ, probes_for, trials_of
from rbm_course.grading.report import BORROWED, FAIL, NOT_STARTED, PARTLY, PASS, Verdict
from rbm_course.grading.rubrics.task import Task
from rbm_course.grading.sampling import seed_everything

NO_WORK = (NotImplementedError, RecursionError, Borrowed)


def verdicts(task: Task, tasks: dict[str, Task], student: Student, seed: int) -> Iterator[Verdict]:
    """Yield ever better verdicts. The last one stands, even if a later try hangs or crashes."""
    verdict, flag = partial(Verdict, task.name, task.marks), [BORROWED] * student.has_read_ours
    function, problem = student.namespace.get(task.name), student.problems.get(task.name)
    if not callable(function):
        detail = problem or f"There is no function called {task.name}."
        yield verdict(FAIL if problem or flag else NOT_STARTED, flag, detail)
        return
    names = getattr(inspect.unwrap(function), "__globals__", student.namespace)
    probes, errors = probes_for(task, seed), list[BaseException | None]()

    @contextmanager
    def running(lent: list[str]) -> Iterator[None]:
        """Swap in the right versions of these tasks, under every name that the student's have."""
        swaps = {name: partial(lend, tasks[name].right) for name in lent}
        theirs = {id(names[name]): new for name, new in swaps.items() if name in names}
        swaps |= {key: theirs[id(old)] for key, old in names.items() if id(old) in theirs}
        before = {name: names[name] for name in swaps if name in names}
        names.update(swaps)
        with student.step(task.name):
            seed_everything(seed)
            yield
        for name in swaps:
            del names[name]
        names.update(before)

    def attempt(lent: list[str]) -> tuple[Verdict, list[Trial]]:
        with running(lent):
            results = [probe.call(function, watching(task)) for probe in probes]
            errors.extend(result.error for result in results)
            if any(isinstance(result.error, Borrowed) for result in results):
                return verdict(FAIL, [BORROWED]), []
            if all(isinstance(result.error, NotImplementedError) for result in results):
                return verdict(NOT_STARTED, [], "Not done yet."), []
            mutates = differ([p.arguments for p in probes], [r.arguments for r in results])
            tags = ["mutates-input"] * mutates
            seed_everything(seed)  # again, for a library that the function imported
            if not are_right(trials := trials_of(function, probes)):
                detail = failing_case(trials, student) if lent is earlier else ""
                return verdict(FAIL, tags + flag, detail), trials
        tags = tags or (loop_fault(function) if task.must_be_compiled else [])
        return verdict(PARTLY if tags == ["not-compiled"] else FAIL if tags else PASS, tags), []

    earlier = list(tasks)[: list(tasks).index(task.name)]
    first, trials = attempt(earlier)
    yield first
    if not trials:
        return

    # Right helpers forgive errors made elsewhere. Their own may have a quirk that this one undoes.
    # Later tasks are lent only to real work, or two could pass by calling each other.
    reached = reachable(function)[1:]
    used = [name for name in tasks if any(one is student.namespace.get(name) for one in reached)]
    has_work = not any(isinstance(error, NO_WORK) for error in errors)
    helpers = [name for name in used if name in earlier or has_work]
    tried = [[name for name in used if name in earlier]]
    for lent in [[], helpers, *([name for name in helpers if name != own] for own in helpers)]:
        if lent not in tried and (other := attempt(lent)[0]).score:
            yield other
            return
        tried.append(lent)

    with running(earlier):
        fault = own_sampler_fault(function, task)
        mistakes = ["wrong-sampler"] if fault else known_mistakes(task, trials)
        if mistakes := mistakes or names_from_code(task, function, seed):
            yield verdict(FAIL, mistakes + first.tags, fault)
