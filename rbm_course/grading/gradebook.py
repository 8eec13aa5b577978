"""A class's marks, as a spreadsheet, a summary and a table in Jupyter."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rbm_course.grading.report import FAIL, NOT_STARTED, PARTLY, PASS, Report, html_table, rounded
from rbm_course.grading.rubrics.hints import BORROWED, HINTS
from rbm_course.grading.rubrics.task import Task
from rbm_course.grading.sheets import number_in
from rbm_course.grading.submissions import Submission
from rbm_course.grading.supervisor import FAULT

STOPPED = "The run was stopped first. Run it again with the same --out to finish."
FORMULA_STARTS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")  # and their full-width forms


def one_line(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text).strip()


def as_text(cell: Any) -> Any:
    """Put an apostrophe before a formula. Other text stays exact, to match a class list."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell


def is_written(header: str) -> bool:
    return header.lower().startswith("written")


def maximum_of(header: str) -> float | None:
    """Read the most that can be earned from a header such as `written/5` or `Written (of 5)`."""
    match = re.search(r"(/|\(|of|max) *([\d.,]+)\)?$", header)
    return number_in(match[2]) if match else None


@dataclass
class Entry(Submission):
    """One student. There is either a report, or a problem that says why not."""

    feedback: Path = Path()
    report: Report | None = None
    problem: str = STOPPED
    functions: dict[str, str] = field(default_factory=dict)
    typed: dict[str, str] = field(default_factory=lambda: {"written": ""})  # in marks.csv

    @property
    def written(self) -> dict[str, float]:
        marks = {head: number_in(cell) for head, cell in self.typed.items() if is_written(head)}
        return {header: rounded(mark) for header, mark in marks.items() if mark is not None}

    @property
    def total(self) -> float | None:
        if self.report or (self.written and not self.problem.startswith((FAULT, STOPPED))):
            return rounded(sum(self.written.values()) + (self.report.score if self.report else 0))
        return None

    @property
    def label(self) -> str:
        return one_line(f"{self.name} ({self.id})" if self.id else self.name)

    def tasks_with(self, tag: str) -> list[str]:
        verdicts = self.report.verdicts if self.report else {}
        return [name for name, verdict in verdicts.items() if tag in verdict.tags]

    @property
    def status(self) -> str:
        if self.report is None:
            return "grader fault" if self.problem.startswith(FAULT) else "not marked"
        return "flagged" if self.tasks_with(BORROWED) else "marked"

    @property
    def feedback_text(self) -> str:
        text = f"{self.report or f'Not marked. {self.problem}'}\n"
        if self.written and self.total is not None:
            text += f"Written answers: {sum(self.written.values()):g}\nWith those: {self.total:g}\n"
        return text

    @property
    def remarks(self) -> str:
        """What the lecturer should know."""
        if self.report is None:
            return one_line(self.problem)
        borrowed = ", ".join(self.tasks_with(BORROWED))
        flag = [f"Calls rbm_course's own functions in {borrowed}."] if borrowed else []
        return one_line(" ".join([*flag, *self.report.notes]))


@dataclass(repr=False)
class Gradebook:
    """An `Entry` for each student. It prints as the summary, and shows as a table in Jupyter."""

    title: str
    tasks: dict[str, Task]
    seed: int
    entries: list[Entry]
    lists: dict[str, list[str]]  # for the summary, under their headings

    @property
    def out_of(self) -> float | None:
        """The most that can be earned, or None if some written marks are given no maximum."""
        maxima = {head: maximum_of(head) for head in self.entries[0].typed if is_written(head)}
        if not all(maxima[header] for entry in self.entries for header in entry.written):
            return None
        code = sum(task.marks for task in self.tasks.values())
        return rounded(code + sum(filter(None, maxima.values())))

    @property
    def rows(self) -> list[dict[str, Any]]:
        """The rows of marks.csv, ready for `pandas.DataFrame`. A missing mark is None."""
        out_of = self.out_of
        return [self.row_of(entry, out_of) for entry in self.entries]

    def row_of(self, entry: Entry, out_of: float | None) -> dict[str, Any]:
        verdicts = entry.report.verdicts if entry.report else {}
        tags = dict.fromkeys(tag for verdict in verdicts.values() for tag in verdict.tags)
        row = {"name": one_line(entry.name), "id": entry.id, "total": entry.total, "out_of": out_of}
        row |= {name: verdicts[name].score if verdicts else None for name in self.tasks}
        row |= {**entry.typed, **entry.written, "status": entry.status, "late": "late" * entry.late}
        return row | {"mistakes": " ".join(tags), "remarks": entry.remarks}

    def to_csv(self) -> bytes:
        rows = self.rows
        text = io.StringIO()
        writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerows([rows[0], *(map(as_text, row.values()) for row in rows)])
        return text.getvalue().encode("utf-8-sig", "replace")  # the BOM is for Excel

    def commonest_mistakes(self) -> Iterator[str]:
        """Give each mistake, how many students made it, and in which tasks."""
        makers = {t: [*filter(None, (one.tasks_with(t) for one in self.entries))] for t in HINTS}
        for tag in sorted(filter(makers.get, makers), key=lambda tag: -len(makers[tag])):
            counts = Counter(task for tasks in makers[tag] for task in tasks).most_common()
            yield f"{tag}: {len(makers[tag])} ({', '.join(f'{task} {n}' for task, n in counts)})"

    def __repr__(self) -> str:
        reports = [entry.report for entry in self.entries if entry.report]
        lines = [f"{self.title}, seed {self.seed}: {len(reports)} of {len(self.entries)} marked"]
        if reports:
            mean = sum(report.score for report in reports) / len(reports)
            lines += [f"Mean mark for the code: {mean:.1f} of {reports[0].max_score}", ""]
            lines += [f"{'Task':38} {PASS:>4}  {FAIL:>4}  {NOT_STARTED}"]
            for task in self.tasks:
                n = Counter(report.verdicts[task].status for report in reports)
                lines += [f"{task:38} {n[PASS]:4}  {n[FAIL] + n[PARTLY]:4}  {n[NOT_STARTED]:11}"]
        has_written = any(entry.written for entry in self.entries)
        sections = {
            "Commonest mistakes, with the number of students": [*self.commonest_mistakes()],
            "For you to look at": [
                f"{entry.status}: {entry.label}: {entry.remarks}"
                for entry in sorted(self.entries, key=lambda entry: entry.status == "marked")
                if entry.remarks
            ],
            "No written mark yet, so the total is for the code alone": [
                entry.label for entry in self.entries if has_written and not entry.written
            ],
        }
        for title, items in (sections | self.lists).items():
            lines += ["", title, *(f"  {one_line(item)}" for item in items)] if items else []
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        cells = [["" if cell is None else cell for cell in row.values()] for row in self.rows]
        return html_table(cells, list(self.rows[0]))
