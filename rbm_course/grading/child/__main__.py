"""Mark each job on the input in a child, and start a new child whenever one hangs or crashes.

This process runs no student's code, and keeps writing to the grader. So it notices when the grader
has gone, and ends the child. On Linux it forks, so the right answers are worked out once a class.
"""

import json
import multiprocessing
import os
import pickle
import sys
from tempfile import TemporaryDirectory
from time import monotonic
from typing import Any

import psutil

from rbm_course.grading.child.running import prepare, run
from rbm_course.grading.job import Job
from rbm_course.grading.report import FAIL, Report, Verdict
from rbm_course.grading.supervisor import kill, usage

MOST_NOTES = 10
WAITING_FACTOR = 5  # code that sleeps uses no processor time, so the clock has a limit too
STARTER: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")


def answer(report: Report | None) -> None:
    with os.fdopen(1, "wb", closefd=False) as output:
        pickle.dump(report, output)


def mark(job: Job) -> Report:
    tasks = prepare(job.rules)
    while True:
        pipe, far_end = STARTER.Pipe(duplex=False)
        with pipe, TemporaryDirectory(prefix="rbm-course-", ignore_cleanup_errors=True) as folder:
            with far_end:
                (started := STARTER.Process(target=run, args=(job, folder, far_end))).start()
            try:
                step, fate = watch(child := psutil.Process(started.pid), pipe, job)
            finally:
                kill(child)
                started.join()
        if not fate:
            notes = list(dict.fromkeys(job.notes))[:MOST_NOTES]
            return Report({name: job.verdicts[name] for name in job.rules.task_names}, notes)
        if not step:
            sys.exit(f"Its own code {fate}")
        job.stopped[step] = fate
        if step in tasks:
            job.verdicts.setdefault(step, Verdict(step, tasks[step].marks, FAIL, [], f"It {fate}"))


def watch(child: psutil.Process, pipe: Any, job: Job) -> tuple[str, str]:
    """Record the child's results. Return any step that stopped it, and how."""
    seconds, most_memory = job.rules.time_limit, job.rules.most_memory
    longest_step = 60 + WAITING_FACTOR * seconds  # imports and compiling count towards this
    step, used_when_heard = "", None
    step_began = heard_at = monotonic()
    while True:
        measure_at = monotonic() + 0.04
        try:
            while (wait := measure_at - monotonic()) > 0 and pipe.poll(wait):
                kind, value = json.loads(pipe.recv_bytes())  # never a pickle, which could run code
                heard_at, used_when_heard = monotonic(), None
                if kind == "step":
                    step, step_began = value, heard_at
                elif kind == "verdict":
                    job.verdicts[value["task"]] = Verdict(**value)
                elif kind == "note":
                    job.notes.append(value)
                elif kind == "end":
                    return "", value
        except (EOFError, OSError):
            return step, "ended or crashed the Python process."
        answer(None)
        used, memory = usage(child)
        used_when_heard = used if used_when_heard is None else used_when_heard
        taken = max(used - used_when_heard, (monotonic() - heard_at) / WAITING_FACTOR)
        if monotonic() - step_began > longest_step:
            return step, f"exceeded the overall time limit of {longest_step:g} s."
        if step and memory > most_memory:
            return step, f"exceeded the memory limit of {most_memory / 1e6:,.0f} MB."
        if step and taken > seconds:
            return step, f"exceeded the time limit of {seconds:g} s. Does every loop end?"


sys.stdout = sys.stderr  # a lecturer's file may print
with os.fdopen(0, "rb", closefd=False) as jobs:
    while jobs.peek():
        answer(mark(pickle.load(jobs)))
