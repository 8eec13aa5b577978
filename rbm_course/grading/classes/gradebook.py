"""A class's marks, and marks.csv."""

import csv
import io
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rbm_course.grading.classes.entries import Entry, is_written, maximum_of
from rbm_course.grading.classes.spreadsheets import one_line
from rbm_course.grading.classes.submissions import Submission
from rbm_course.grading.classes.summary import summary
from rbm_course.grading.report import rounded
from rbm_course.grading.rubrics import Task
from rbm_course.support.formulas import as_text


@dataclass(repr=False)
class Gradebook:
    """An `Entry` for each student. It prints as the summary."""

    title: str
    tasks: dict[str, Task]
    seed: int
    feedback_folder: Path
    entries: list[Entry] = field(default_factory=list)
    lists: dict[str, list[str]] = field(default_factory=dict)  # for the summary, by heading
    files: list[str] = field(default_factory=list)  # the names of those that this run wrote

    def add(self, student: Submission) -> Entry:
        """Add an entry. Its feedback file gets a safe name, distinct in any letter case."""
        stem = re.sub(r"[^\w-]+", "_", f"{student.name[:50]} {student.id[:20]}").strip("_-") or "_"
        taken = {entry.feedback.stem.casefold() for entry in self.entries}
        while stem.casefold() in taken:
            stem += "_"
        feedback = self.feedback_folder / f"{stem}.txt"
        entry = Entry(**vars(student), tasks=self.tasks, feedback=feedback)
        self.entries.append(entry)
        return entry

    @property
    def out_of(self) -> float | None:
        """The most that can be earned, or None if some written marks have no maximum."""
        out_of = sum(task.marks for task in self.tasks.values())
        for header in filter(is_written, self.entries[0].typed):
            maximum = maximum_of(header)
            if maximum:
                out_of += maximum
            elif any(header in entry.written for entry in self.entries):
                return None
        return rounded(out_of)

    @property
    def rows(self) -> list[dict[str, Any]]:
        """The rows of marks.csv, ready for `pandas.DataFrame`. A missing mark is None."""
        out_of = self.out_of
        return [
            {
                "name": one_line(entry.name),
                "id": entry.id,
                "total": entry.total,
                "out_of": out_of,
                **dict.fromkeys(self.tasks),
                **entry.task_marks,
                **entry.typed,
                **entry.typed_numbers,
                "status": entry.status,
                "late": entry.lateness,
                "overridden": " ".join(entry.overrides),
                "mistakes": " ".join(entry.mistakes),
                "remarks": entry.remarks,
            }
            for entry in self.entries
        ]

    def to_csv(self) -> bytes:
        rows = self.rows
        text = io.StringIO()
        writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(rows[0])
        writer.writerows(map(as_text, row.values()) for row in rows)
        return text.getvalue().encode("utf-8-sig", "replace")  # Excel needs the byte order mark

    def __repr__(self) -> str:
        return summary(f"{self.title}, seed {self.seed}", self.entries, self.lists)
