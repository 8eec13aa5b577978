"""A class's marks, as a summary and as CSV files that are read and written back unharmed."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rbm_course.grading.report import BORROWED, NOT_STARTED, PASS, Report, rounded
from rbm_course.grading.rubrics import Task
from rbm_course.grading.submissions import Submission
from rbm_course.grading.supervisor import FAULT

BOM = "\ufeff"
STOPPED = "The run was stopped first. Run it again with the same --out to finish."
FORMULA_STARTS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")  # and their full-width forms


def number_in(cell: str) -> float | None:
    """Read a number with a decimal point or a decimal comma."""
    is_number = re.fullmatch(r"-?(\d+[.,]?\d*|[.,]\d+)", cell.strip())
    return float(cell.replace(",", ".")) if is_number else None


class Sheet:
    def __init__(self, path: Path) -> None:
        text = path.read_bytes().decode("utf-8", "surrogateescape")  # so any byte can be put back
        if "\0" in text:
            raise ValueError(f"{path.name} is not a CSV file. Export or save it as CSV UTF-8.")
        self.start, self.line_end = BOM * text.startswith(BOM), "\r" * ("\r\n" in text) + "\n"
        self.separator = max(",;\t", key=text.lstrip().partition("\n")[0].count)
        csv.field_size_limit(max(len(text), csv.field_size_limit()))  # Moodle puts essays in cells
        lines = io.StringIO(text.removeprefix(BOM), newline="")
        self.lines = list(csv.reader(lines, delimiter=self.separator))
        self.header, *self.rows = [row for row in self.lines if "".join(row).strip()] or [[]]
        width = max(map(len, [[], *self.lines]))
        for row in [self.header, *self.rows]:
            row += [""] * (width - len(row))

    def records(self) -> list[dict[str, str]]:
        names = [cell.strip() or f"column {n}" for n, cell in enumerate(self.header, 1)]
        used = [n for n, name in enumerate(self.header) if name or any(row[n] for row in self.rows)]
        return [{names[n]: row[n].strip() for n in used} for row in self.rows]

    def to_bytes(self) -> bytes:
        text = io.StringIO()
        writer = csv.writer(text, delimiter=self.separator, lineterminator=self.line_end)
        writer.writerows(self.lines)
        return (self.start + text.getvalue()).encode("utf-8", "surrogateescape")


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

    @property
    def mistakes(self) -> list[tuple[str, str]]:
        """Each mistake's name, with the task that has it."""
        verdicts = self.report.verdicts.values() if self.report else ()
        return [(tag, verdict.task) for verdict in verdicts for tag in verdict.tags]

    @property
    def status(self) -> str:
        if self.report is None:
            return "grader fault" if self.problem.startswith(FAULT) else "not marked"
        return "flagged" if BORROWED in dict(self.mistakes) else "marked"

    @property
    def feedback_text(self) -> str:
        text = f"{self.report or f'Not marked. {self.problem}'}\n"
        if self.written and self.total is not None:
            text += f"Written answers: {sum(self.written.values()):g}\nWith those: {self.total:g}\n"
        return text

    @property
    def remarks(self) -> str:
        """What the lecturer should know."""
        borrowed = ", ".join(task for tag, task in self.mistakes if tag == BORROWED)
        flag = borrowed and f"Calls rbm_course's own functions in {borrowed}."
        return one_line(" ".join([flag, *self.report.notes]) if self.report else self.problem)


def blank_entries(students: list[Submission], folder: Path) -> list[Entry]:
    """Give each student a feedback file whose name is safe, and distinct in any letter case."""
    entries, taken = [], set()
    for student in students:
        stem = re.sub(r"[^\w-]+", "_", f"{student.name[:50]} {student.id[:20]}").strip("_-") or "_"
        while stem.casefold() in taken:
            stem += "_"
        taken.add(stem.casefold())
        entries.append(Entry(**vars(student), feedback=folder / f"{stem}.txt"))
    return entries


@dataclass(repr=False)
class Gradebook:
    """An `Entry` for each student. It prints as the summary."""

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
        rows, out_of = [], self.out_of
        for one in self.entries:
            row = {"name": one_line(one.name), "id": one.id, "total": one.total, "out_of": out_of}
            row |= {t: one.report.verdicts[t].score if one.report else None for t in self.tasks}
            row |= {**one.typed, **one.written, "status": one.status, "late": "late" * one.late}
            rows.append(row | {"mistakes": " ".join(dict(one.mistakes)), "remarks": one.remarks})
        return rows

    def to_csv(self) -> bytes:
        rows, writer = self.rows, csv.writer(text := io.StringIO(), quoting=csv.QUOTE_NONNUMERIC)
        writer.writerows([rows[0], *(map(as_text, row.values()) for row in rows)])
        return text.getvalue().encode("utf-8-sig", "replace")  # the BOM is for Excel

    def __repr__(self) -> str:
        reports = [entry.report for entry in self.entries if entry.report]
        lines = [f"{self.title}, seed {self.seed}: {len(reports)} of {len(self.entries)} marked"]
        if reports:
            mean = sum(report.score for report in reports) / len(reports)
            lines += [f"Mean mark for the code: {mean:.1f} of {reports[0].max_score}", ""]
            lines += [f"{'Task':38} pass  fail  not started"]
            for task in self.tasks:
                n = Counter(report.verdicts[task].status for report in reports)
                passed, unstarted = n.pop(PASS, 0), n.pop(NOT_STARTED, 0)
                lines += [f"{task:38} {passed:4}  {n.total():4}  {unstarted:11}"]
        makers = Counter(tag for entry in self.entries for tag in dict(entry.mistakes))
        commonest = [f"{tag}: {count}" for tag, count in makers.most_common()]
        has_written = any(entry.written for entry in self.entries)
        unwritten = [entry.label for entry in self.entries if has_written and not entry.written]
        by_urgency = sorted(self.entries, key=lambda entry: entry.status == "marked")
        remarks = [f"{one.status}: {one.label}: {one.remarks}" for one in by_urgency if one.remarks]
        sections = {
            "Commonest mistakes, with the number of students": commonest,
            "For you to look at": remarks,
            "No written mark yet, so the total is for the code alone": unwritten,
        }
        for title, items in (sections | self.lists).items():
            lines += ["", title, *(f"  {one_line(item)}" for item in items)] if items else []
        return "\n".join(lines)
