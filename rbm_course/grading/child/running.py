"""Mark a job in this process, telling of each step first. A task pays only for its own errors."""

import builtins
import inspect
import os
import sys
import threading
import time
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

import rbm_course
from rbm_course.grading.child import diagnosis
from rbm_course.grading.child.borrowing import Borrowed, answers, audit, is_in, lend, watching
from rbm_course.grading.child.loading import Student
from rbm_course.grading.child.probes import Probe, Trial, are_right, differ, probes_for, trials_of
from rbm_course.grading.job import Job, Rules
from rbm_course.grading.report import BORROWED, FAIL, NOT_STARTED, PARTLY, PASS, Verdict
from rbm_course.grading.rubrics import PACKAGE, Task, file_of, tasks_of
from rbm_course.grading.rubrics.plain_rbm import STAND_INS, seed_everything

CALLS_AT_A_TIME = 20  # the time limit is for so many calls
NO_WORK = (NotImplementedError, RecursionError, Borrowed)


def prepare(rules: Rules) -> dict[str, Task]:
    """Do all that needs no student's code. Doing it again costs nothing."""
    warnings.simplefilter("ignore")
    np.seterr(all="ignore")
    vars(rbm_course).update(STAND_INS)
    vars(builtins)["display"] = lambda *_, **__: None  # which IPython supplies
    tasks = tasks_of(rules.assignment)
    for name in rules.task_names:
        probes_for(tasks[name], rules.seed)
    return tasks


def run(job: Job, folder: str, pipe: Any) -> None:
    nowhere = Path(os.devnull).open("r+", encoding="utf-8", errors="replace")  # noqa: SIM115
    sys.stdin = sys.stdout = sys.stderr = nowhere
    for descriptor in (0, 1, 2):
        os.dup2(nowhere.fileno(), descriptor)
    student = Student(vars(sys.modules.setdefault("submission", ModuleType("submission"))), pipe)
    try:
        tasks = prepare(job.rules)
        names = [name for name in job.rules.task_names if name not in job.verdicts]
        answers.update([PACKAGE, file_of("cd1").parent, file_of(job.rules.assignment)])
        sys.addaudithook(audit)
        move_into(folder, job.rules.user)
        if any(task.must_be_compiled for task in tasks.values()):
            # Quick to compile, safe to run, and kept out of the real cache.
            os.environ.update(NUMBA_OPT="0", NUMBA_BOUNDSCHECK="1", NUMBA_CACHE_DIR=folder)
        sys.path += (folders := [folder, *job.import_folders])
        threading.Thread(target=watch_progress, args=(student, folders[:2]), daemon=True).start()
        student.load(job, tasks)
        for name in names:
            for verdict in verdicts(tasks[name], tasks, student, job.rules.seed):
                student.send("verdict", vars(verdict))
        student.send("end", "")
    except Exception:  # what the student's code raises is caught where it is called
        student.send("end", f"failed.\n{traceback.format_exc()}")


def move_into(folder: str, user: int | None) -> None:
    os.chdir(folder)
    sys.dont_write_bytecode = True
    if sys.platform != "win32":
        os.setsid()
        if user is not None:
            os.environ["HOME"] = folder
            os.chown(folder, user, user)
            os.setgroups([])
            os.setgid(user)
            os.setuid(user)


def watch_progress(student: Student, own_folders: list[str]) -> None:
    """Keep restarting the clock while calls return, Python imports or Numba compiles."""
    calls = Probe.calls
    while True:
        time.sleep(0.05)
        innermost = sys._current_frames()[threading.main_thread().ident or 0]
        for frame, _ in traceback.walk_stack(innermost):
            if Probe.calls >= calls + CALLS_AT_A_TIME or is_in(frame, "importlib.", "numba."):
                calls = Probe.calls
                student.send("waiting", "")
                break
            if str(Path(frame.f_code.co_filename).parent) in own_folders:
                break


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
                detail = diagnosis.failing_case(trials, student) if lent is earlier else ""
                return verdict(FAIL, tags + flag, detail), trials
        tags = tags or (diagnosis.loop_fault(function) if task.must_be_compiled else [])
        return verdict(PARTLY if tags == ["not-compiled"] else FAIL if tags else PASS, tags), []

    earlier = list(tasks)[: list(tasks).index(task.name)]
    first, trials = attempt(earlier)
    yield first
    if not trials:
        return

    # Right helpers forgive errors made elsewhere. Their own may have a quirk that this one undoes.
    # Later tasks are lent only to real work, or two could pass by calling each other.
    reached = diagnosis.reachable(function)[1:]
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
        fault = diagnosis.own_sampler_fault(function, task)
        mistakes = ["wrong-sampler"] if fault else diagnosis.known_mistakes(task, trials)
        if mistakes := mistakes or diagnosis.names_from_code(function, probes, seed):
            yield verdict(FAIL, mistakes + first.tags, fault)
