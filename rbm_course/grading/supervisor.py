"""Check a solution in the marking process, `child/__main__.py`, and measure or end its children."""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import psutil

from rbm_course.grading.job import TIME_LIMIT, Job, checked_rules, job_for_file, job_for_functions
from rbm_course.grading.report import Report
from rbm_course.grading.rubrics import PACKAGE, tasks_of
from rbm_course.support.files import PathLike

FAULT = "A fault in the grader, not in the submission. No mark is given.\n"
SETTINGS = {"PYTHONHASHSEED": "0", "MPLBACKEND": "Agg", "NUMBA_DISABLE_JIT": "0"}
SETTINGS |= {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "NUMBA")}


def check(
    *work: PathLike | Callable[..., Any] | Mapping[str, Any],
    assignment: PathLike,
    task: str | None = None,
    seed: int = 0,
    time_limit: float = TIME_LIMIT,
) -> Report:
    """Mark a solution to an assignment, running it in a child process.

    Parameters
    ----------
    *work : path, functions or mapping
        A .py file or a notebook; or functions named after their tasks; or `globals()`.
    assignment : {"cd1", "likelihood", "features", "numba", "generate"} or path
        A built-in assignment, or a lecturer's .py file.
    task : str, optional
        Mark only this one.
    seed : int
        It chooses the test inputs.
    time_limit : float
        Seconds of processor time for 20 calls of a function, apart from importing and compiling.

    Returns
    -------
    Report
        It prints as text, and shows as a table in Jupyter.
    """
    rules = checked_rules(assignment, seed, time_limit)._replace(only=task)
    if task and task not in (tasks := tasks_of(rules.assignment)):
        raise ValueError(f"There is no task {task!r}. Choose one of {', '.join(tasks)}.")
    with Supervisor() as supervisor:
        if len(work) == 1 and isinstance(work[0], str | os.PathLike):
            return supervisor.mark(job_for_file(Path(work[0]).expanduser(), rules))
        return supervisor.mark(job_for_functions(work, rules))


class Supervisor(ExitStack):
    """Marks one job at a time, with a process that is started when it is first needed."""

    def __init__(self, cancelled: threading.Event | None = None) -> None:
        super().__init__()
        self.cancelled = cancelled or threading.Event()
        self.errors = self.enter_context(TemporaryFile())  # noqa: SIM115
        self.process: subprocess.Popen | None = None

    def start(self) -> subprocess.Popen:
        # Putting all of site-packages before the standard library could hide parts of it.
        home = "" if PACKAGE.parent.name.endswith("-packages") else str(PACKAGE.parent)
        path = os.pathsep.join(filter(None, [home, os.environ.get("PYTHONPATH")]))
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "rbm_course.grading.child"],
            env=os.environ | SETTINGS | {"PYTHONPATH": path},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,  # closing it stops the process, as the grader's death would
            stderr=self.errors,
            # Ctrl-C must not reach a child, where it would look like the student's crash.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )

    def mark(self, job: Job) -> Report:
        """Mark the job's tasks. `ChildProcessError` says nothing about the student's work."""
        self.process = self.process or self.enter_context(self.start())
        assert self.process.stdin and self.process.stdout
        with suppress(OSError, EOFError):
            if not self.cancelled.is_set():
                pickle.dump(job, self.process.stdin)
                self.process.stdin.flush()
            while not self.cancelled.is_set():
                if report := pickle.load(self.process.stdout):
                    return report
            raise KeyboardInterrupt  # Ctrl-C, passed on to this thread
        self.process.communicate()
        self.process = None
        self.errors.seek(0)
        raise ChildProcessError(FAULT + self.errors.read()[-3000:].decode(errors="replace"))


def family(process: psutil.Process) -> Iterator[psutil.Process]:
    with suppress(psutil.Error):
        yield from [process, *process.children(recursive=True)]


def usage(process: psutil.Process) -> tuple[float, int]:
    """Return the processor seconds that it and its descendants have used, and the bytes held."""
    seconds, memory = 0.0, 0
    for member in family(process):
        with suppress(psutil.Error):
            seconds += sum(member.cpu_times()[:2])
            memory += member.memory_info().rss
    return seconds, memory


def kill(process: psutil.Process) -> None:
    for member in family(process):
        with suppress(psutil.Error):
            member.kill()
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)  # which reaches orphans too
