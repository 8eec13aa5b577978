"""Run a student's code in a child process, and start a new one whenever it hangs or crashes."""

import json
import os
import pickle
import subprocess
import sys
import threading
import time
from concurrent.futures import CancelledError
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import BinaryIO, Self

import psutil

from rbm_course.grading.job import EVENTS_FILE, JOB_FILE, Job
from rbm_course.grading.processes import family, kill, usage
from rbm_course.grading.report import FAIL, Report, Verdict
from rbm_course.grading.rubrics import tasks_of

MOST_NOTES = 10
WAITING_FACTOR = 5  # code that sleeps uses no processor time, so the clock has a limit too


class GraderFault(ChildProcessError):
    """The grader failed, which says nothing about the student's work."""

    def __init__(self, cause: str) -> None:
        super().__init__(
            f"A fault in the grader, not in the submission. No mark is given.\n{cause}"
        )


class Supervisor:
    """Marks one job at a time. Its launcher, `child/__main__.py`, starts a child for each."""

    def __init__(self, cancelled: threading.Event | None = None) -> None:
        self.cancelled = cancelled or threading.Event()
        self.errors = TemporaryFile()  # noqa: SIM115
        self.launcher: subprocess.Popen | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self.launcher:
            self.launcher.communicate()
        self.errors.close()

    def mark(self, job: Job) -> Report:
        """Mark the job's tasks, or raise `GraderFault`."""
        tasks = tasks_of(job.rules.assignment)
        while fatal := self.run_child(job):
            step, fate = fatal
            job.stopped[step] = fate
            if step in tasks:
                verdict = Verdict(step, tasks[step].marks, FAIL, [], f"It {fate}")
                job.verdicts.setdefault(step, verdict)
        notes = list(dict.fromkeys(job.notes))[:MOST_NOTES]
        return Report({name: job.verdicts[name] for name in job.task_names}, notes)

    def run_child(self, job: Job) -> tuple[str, str] | None:
        """Return the step that stopped the child and how, or None if the child finished."""
        if self.cancelled.is_set():
            raise CancelledError
        with TemporaryDirectory(prefix="rbm-course-", ignore_cleanup_errors=True) as folder:
            Path(folder, JOB_FILE).write_bytes(pickle.dumps(job))
            Path(folder, EVENTS_FILE).touch()
            with Path(folder, EVENTS_FILE).open("rb") as log:
                child = self.launch(folder)
                try:
                    step, fate = self.watch(child, log, job)
                finally:
                    kill(child)
        if fate and not step:
            raise self.fault(fate)
        return (step, fate) if step else None

    def launch(self, folder: str) -> psutil.Process:
        if not self.launcher or self.launcher.poll() is not None:
            self.launcher = subprocess.Popen(
                [sys.executable, "-P", "-m", "rbm_course.grading.child"],
                env=environment(),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self.errors,
                bufsize=0,
                # Ctrl-C must not reach a child, where it would look like the student's crash.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        assert self.launcher.stdin and self.launcher.stdout
        with suppress(OSError, ValueError, psutil.Error):
            self.launcher.stdin.write(os.fsencode(folder) + b"\n")
            return psutil.Process(int(self.launcher.stdout.readline()))
        raise self.fault("could not start.")

    def fault(self, fate: str) -> GraderFault:
        self.errors.seek(0)
        return GraderFault(f"Its own code {fate}\n{self.errors.read().decode(errors='replace')}")

    def watch(self, child: psutil.Process, log: BinaryIO, job: Job) -> tuple[str | None, str]:
        """Record the child's results until it finishes, ends or passes a limit."""
        time_limit, most_memory = job.rules.time_limit, job.rules.most_memory
        longest_step = 60 + WAITING_FACTOR * time_limit  # imports and compiling count towards this
        step, unread, used_when_heard = None, b"", None
        step_began = heard_at = measured_at = time.monotonic()
        processes, used, memory = [child], 0.0, 0
        while not self.cancelled.wait(0.005):
            if is_measured := (now := time.monotonic()) > measured_at + 0.03:
                processes, measured_at = family(child), now
                used, memory = usage(processes)
            *lines, unread = (unread + log.read()).split(b"\n")
            for kind, value in map(json.loads, lines):
                heard_at, used_when_heard = now, None
                if kind == "step":
                    step, step_began = value, now
                elif kind == "verdict":
                    job.verdicts[value["task"]] = Verdict(**value)
                elif kind == "note":
                    job.notes.append(value)
                elif kind == "fault":
                    raise GraderFault(value)
                elif kind == "finished":
                    return None, ""
            if not processes:
                return step, "ended or crashed the Python process."
            if now - step_began > longest_step:
                return step, f"exceeded the overall time limit of {longest_step:g} s."
            if step and is_measured:
                used_when_heard = used if used_when_heard is None else used_when_heard
                if memory > most_memory:
                    return step, f"exceeded the memory limit of {most_memory / 1e6:,.0f} MB."
                if max(used - used_when_heard, (now - heard_at) / WAITING_FACTOR) > time_limit:
                    return (
                        step,
                        f"exceeded the time limit of {time_limit:g} s. Does every loop end?",
                    )
        raise CancelledError


def environment() -> dict[str, str]:
    inherited = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    package_home = Path(__file__).parents[2]
    # Putting all of site-packages before the standard library could hide parts of it.
    home = [] if package_home.name.endswith("-packages") else [str(package_home)]
    variables = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "NUMBA")}
    variables |= {"PYTHONHASHSEED": "0", "MPLBACKEND": "Agg", "NUMBA_DISABLE_JIT": "0"}
    variables["PYTHONPATH"] = os.pathsep.join([*home, *filter(None, inherited)])
    return {**os.environ, **variables}
