"""What a child process is asked to mark, and by which rules."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from rbm_course import checks
from rbm_course.files import PathLike
from rbm_course.grading.code_files import read_cells
from rbm_course.grading.report import Verdict
from rbm_course.grading.rubrics import ASSIGNMENTS, tasks_of

TIME_LIMIT = 1.0  # seconds of processor time, which a busy machine does not use up


class Rules(NamedTuple):
    assignment: str  # a built-in name, or the full path of a lecturer's file
    seed: int
    time_limit: float
    most_memory: int = 10**9
    user: int | None = None  # the Unix user whom root becomes, to run a student's code
    only: str | None = None  # one task, in place of all

    @property
    def task_names(self) -> list[str]:
        return [self.only] if self.only else list(tasks_of(self.assignment))


@dataclass
class Job:
    """Source or pickled functions, and how far earlier children got with them."""

    rules: Rules
    import_folders: list[str]
    cells: dict[str, str] = field(default_factory=dict)
    functions: bytes = b""
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    stopped: dict[str, str] = field(default_factory=dict)  # what befell each fatal step
    notes: list[str] = field(default_factory=list)


def checked_rules(assignment: PathLike, seed: int, time_limit: float) -> Rules:
    name = os.fspath(assignment)
    tasks_of(name := str(Path(name).expanduser().resolve()) if Path(name).suffix else name)
    seconds = checks.number(time_limit, "The time limit", least=0.1, below=3601)
    return Rules(name, checks.count(seed, "The seed", least=0), seconds)


def job_for_file(path: Path, rules: Rules) -> Job:
    cells = read_cells(path)
    written = set(re.findall(r"\bdef\s+(\w+)", "\n".join(cells.values())))
    for other in [] if written & {*tasks_of(rules.assignment)} else ASSIGNMENTS:
        if len(written & {*tasks_of(other)}) > 1:
            return Job(rules, [], notes=[f"This answers {other}. Is it the right assignment?"])
    return Job(rules, [str(path.absolute().parent)], cells)
