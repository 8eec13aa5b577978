"""The launcher: for each folder named on its input, it starts a child to mark the job there.

It runs no student's code. So it always sees its input close, even when the grader is killed, and
then ends the child. On Linux it forks, so NumPy and the right answers are loaded once for a class.
"""

import os
import subprocess
import sys
import warnings

import psutil

from rbm_course.grading.processes import kill

RUN = "import sys; from rbm_course.grading.child.running import run; run(sys.argv[1])"


def start(folder: str) -> psutil.Process:
    if sys.platform != "linux":
        command = [sys.executable, "-P", "-c", RUN, folder]
        return psutil.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True)
    from rbm_course.grading.child.running import prepare, run

    prepare(folder)
    if pid := os.fork():
        return psutil.Process(pid)
    os.setsid()
    run(folder)


def main() -> None:
    warnings.simplefilter("ignore")
    answers = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)  # a lecturer's file may print
    child = None
    try:
        for line in sys.stdin.buffer:
            if child:
                child.wait()
            child = start(os.fsdecode(line.rstrip(b"\n")))
            answers.write(b"%d\n" % child.pid)
    finally:
        if child:
            kill(child)
            child.wait()


if __name__ == "__main__":
    main()
