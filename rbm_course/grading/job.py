"""What the supervisor asks of a child process."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from rbm_course import checks
from rbm_course.files import PathLike
from rbm_course.grading.report import Verdict
from rbm_course.grading.rubrics import ASSIGNMENTS, tasks_of

TIME_LIMIT = 1.0  # seconds of processor time, which a busy machine does not use up
JOB_FILE, EVENTS_FILE = "job.pickle", "events.jsonl"
READING = "Reading the code"


class Rules(NamedTuple):
    assignment: str  # a built-in name, or the full path of a lecturer's file
    seed: int
    time_limit: float
    most_memory: int = 10**9
    user: int | None = None  # the Unix user whom root becomes, to run a student's code

    @property
    def title(self) -> str:
        return Path(self.assignment).stem


@dataclass
class Job:
    """What to mark, as source or as pickled functions, and how far earlier children got."""

    rules: Rules
    cells: dict[str, str] = field(default_factory=dict)
    functions: bytes = b""
    import_folders: list[str] = field(default_factory=list)
    only: str | None = None  # one task, in place of all
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    stopped: dict[str, str] = field(default_factory=dict)  # what befell each fatal step
    notes: list[str] = field(default_factory=list)

    @property
    def task_names(self) -> list[str]:
        return [self.only] if self.only else list(tasks_of(self.rules.assignment))


def checked_rules(assignment: PathLike, seed: int, time_limit: float) -> Rules:
    name = os.fspath(assignment)
    if name not in ASSIGNMENTS and name.lower().endswith(".py"):
        name = str(Path(name).expanduser().resolve())
    tasks_of(name)
    seconds = checks.number(time_limit, "The time limit", least=0.1, below=3601)
    return Rules(name, checks.count(seed, "The seed", least=0), seconds)
