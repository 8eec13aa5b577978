"""Mark a job in this process, telling of each step before taking it."""

import builtins
import os
import sys
import threading
import time
import traceback
import warnings
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

import rbm_course
from rbm_course.grading.child.attempts import verdicts
from rbm_course.grading.child.borrowing import answers, audit, is_in
from rbm_course.grading.child.loading import Student
from rbm_course.grading.child.probes import Probe, probes_for
from rbm_course.grading.job import Job, Rules
from rbm_course.grading.rubrics import PACKAGE, file_of, tasks_of
from rbm_course.grading.rubrics.plain_rbm import STAND_INS
from rbm_course.grading.rubrics.task import Task

CALLS_AT_A_TIME = 20  # the time limit is for so many calls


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
