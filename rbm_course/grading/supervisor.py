"""Start the marking process, `child/__main__.py`, send it jobs and receive its reports."""

import os
import pickle
import subprocess
import sys
import threading
from contextlib import ExitStack
from tempfile import TemporaryFile

from rbm_course.grading.job import Job
from rbm_course.grading.report import Report
from rbm_course.grading.rubrics.catalogue import PACKAGE

FAULT = "A fault in the grader, not in the submission. No mark is given.\n"
SETTINGS = {
    "PYTHONHASHSEED": "0",
    "MPLBACKEND": "Agg",
    "NUMBA_DISABLE_JIT": "0",
    "NUMBA_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
}


def python_path() -> str:
    """Return a PYTHONPATH on which another process finds this same copy of the package."""
    folders = [os.environ.get("PYTHONPATH", "")]
    # site-packages is found anyway. Putting it first could hide parts of the standard library.
    if not PACKAGE.parent.name.endswith("-packages"):
        folders.insert(0, str(PACKAGE.parent))
    return os.pathsep.join(folder for folder in folders if folder)


class Supervisor(ExitStack):
    """Marks one job at a time, with a process that is started when it is first needed."""

    def __init__(self, cancelled: threading.Event | None = None) -> None:
        super().__init__()
        self.cancelled = cancelled or threading.Event()
        self.errors = self.enter_context(TemporaryFile())  # noqa: SIM115
        self.process: subprocess.Popen | None = None

    def start(self) -> subprocess.Popen:
        """Return the marking process. Start it if it is not running."""
        if self.process is None:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "rbm_course.grading.child"],
                env=os.environ | SETTINGS | {"PYTHONPATH": python_path()},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,  # when this closes, the process stops
                stderr=self.errors,
                # Ctrl-C must not reach it, or the student's code would seem to have crashed.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
            self.enter_context(self.process)
        return self.process

    def mark(self, job: Job) -> Report:
        """Mark the job's tasks. A `ChildProcessError` is our fault, and never the student's."""
        self.stop_if_cancelled()
        process = self.start()
        assert process.stdin and process.stdout
        try:
            pickle.dump(job, process.stdin)
            process.stdin.flush()
            report = None
            while report is None:  # the process sends None many times a second while it works
                self.stop_if_cancelled()
                report = pickle.load(process.stdout)
            return report
        except (OSError, EOFError):
            process.communicate()
            self.process = None
            self.errors.seek(0)
            last_words = self.errors.read()[-3000:].decode(errors="replace")
            raise ChildProcessError(FAULT + last_words) from None

    def stop_if_cancelled(self) -> None:
        """Only the main thread gets Ctrl-C. This passes it on to the others."""
        if self.cancelled.is_set():
            raise KeyboardInterrupt
