"""The marking process. It reads jobs from standard input, and writes a report for each.

It runs no student's code itself: each job gets a child process, and another whenever one hangs or
crashes. On Linux the children are forked, so the right answers are worked out once for a class.
"""

import gc
import multiprocessing
import os
import pickle
import sys
from dataclasses import replace
from tempfile import TemporaryDirectory
from typing import Any

import psutil

from rbm_course.grading.child.running import prepare, run
from rbm_course.grading.child.watchdog import Ending, Watchdog
from rbm_course.grading.job import Job
from rbm_course.grading.processes import kill
from rbm_course.grading.report import FAIL, Report, Verdict

MOST_NOTES = 10
PROCESSES: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")


def answer(report: Report | None = None) -> None:
    """Write to the grader. If it has gone, this raises, and so the child is ended too."""
    with os.fdopen(1, "wb", closefd=False) as output:
        pickle.dump(report, output)


def run_in_child(job: Job) -> Ending | None:
    """Add a child's results to the job. Return what stopped the child, if it did not finish."""
    pipe, childs_end = PROCESSES.Pipe(duplex=False)
    with pipe, TemporaryDirectory(prefix="rbm-course-", ignore_cleanup_errors=True) as folder:
        with childs_end:
            process = PROCESSES.Process(target=run, args=(job, folder, childs_end))
            process.start()
        child = psutil.Process(process.pid)
        try:
            return Watchdog(child, pipe, job).watch(heartbeat=answer)
        finally:
            kill(child)
            process.join()


def mark(job: Job) -> Report:
    tasks = prepare(job.rules)
    gc.freeze()  # or each child's garbage collector would go through all of Numba's objects
    while ending := run_in_child(job):
        if not ending.step:
            sys.exit(f"The grader's own code {ending.what_it_did}")
        job.fatal_steps[ending.step] = ending.what_it_did
        if ending.step in tasks and ending.step not in job.verdicts:
            task = tasks[ending.step]
            detail = f"It {ending.what_it_did}"
            job.verdicts[task.name] = Verdict(task.name, task.marks, FAIL, detail=detail)

    verdicts = {}
    for name in job.rules.task_names:
        verdicts[name] = replace(job.verdicts[name], warning=job.warnings.get(name, ""))
    different_notes = list(dict.fromkeys(job.notes))
    return Report(verdicts, different_notes[:MOST_NOTES])


sys.stdout = sys.stderr  # a lecturer's file may print
with os.fdopen(0, "rb", closefd=False) as jobs:
    while jobs.peek():
        answer(mark(pickle.load(jobs)))
os._exit(0)  # at once, since the grader is waiting and Numba takes long to shut down
