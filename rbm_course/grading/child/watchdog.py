"""Collect the results of the process that runs a student's code, and hold it to the limits."""

import json
from collections.abc import Callable
from multiprocessing.connection import Connection
from time import monotonic
from typing import NamedTuple

import psutil

from rbm_course.grading.job import Job
from rbm_course.grading.processes import usage
from rbm_course.grading.report import Verdict

INTERVAL = 0.04  # seconds between measurements
WAITING_FACTOR = 5  # code that sleeps uses no processor time, so the clock has a limit too
SECONDS_TO_COMPILE = 60


class Ending(NamedTuple):
    """Why a child did not finish."""

    step: str  # the task or line of the student's that was running; empty if our own code was
    what_it_did: str  # the rest of a sentence about that step


class Watchdog:
    """Watches one child. Any message from the child restarts the time limit."""

    def __init__(self, child: psutil.Process, pipe: Connection, job: Job) -> None:
        self.child = child
        self.pipe = pipe
        self.job = job
        self.step = ""
        self.step_began = monotonic()
        self.last_heard = monotonic()
        self.seconds_when_heard: float | None = None  # the processor time that it had used then

    def watch(self, heartbeat: Callable[[], None]) -> Ending | None:
        """Return None when the child has finished, or else say what stopped it."""
        next_measurement = monotonic() + INTERVAL
        while True:
            try:
                if self.pipe.poll(max(0, next_measurement - monotonic())):
                    # Messages are JSON, since reading a pickle could run a student's code here.
                    kind, value = json.loads(self.pipe.recv_bytes())
                    if kind == "finished":
                        return None
                    if kind == "fault":
                        return Ending("", value)
                    self.record(kind, value)
            except (EOFError, OSError):
                return Ending(self.step, "ended or crashed the Python process.")

            if monotonic() >= next_measurement:
                heartbeat()
                broken_limit = self.broken_limit()
                if broken_limit:
                    return Ending(self.step, broken_limit)
                next_measurement = monotonic() + INTERVAL

    def record(self, kind: str, value: str | dict) -> None:
        self.last_heard = monotonic()
        self.seconds_when_heard = None
        if kind == "step":
            self.step = str(value)
            self.step_began = monotonic()
        elif kind == "note":
            self.job.notes.append(str(value))
        elif kind == "verdict" and isinstance(value, dict):
            self.job.verdicts[value["task"]] = Verdict(**value)

    def broken_limit(self) -> str:
        rules = self.job.rules
        longest_step = SECONDS_TO_COMPILE + WAITING_FACTOR * rules.time_limit
        if monotonic() - self.step_began > longest_step:
            return f"exceeded the overall time limit of {longest_step:g} s."
        if not self.step:
            return ""

        used = usage(self.child)
        if used.memory > rules.most_memory:
            return f"exceeded the memory limit of {rules.most_memory / 1e6:,.0f} MB."
        if self.seconds_when_heard is None:
            self.seconds_when_heard = used.seconds
        computing = used.seconds - self.seconds_when_heard
        waiting = monotonic() - self.last_heard
        if computing > rules.time_limit or waiting > WAITING_FACTOR * rules.time_limit:
            return f"exceeded the time limit of {rules.time_limit:g} s. Does every loop end?"
        return ""
