"""One student's marks: the grader's, and those that the lecturer has typed into marks.csv."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from rbm_course.grading.classes.answers import Answers
from rbm_course.grading.classes.spreadsheets import number_in, one_line
from rbm_course.grading.classes.submissions import Submission
from rbm_course.grading.report import FAIL, PASS, USED_REFERENCE, Report, Verdict, rounded
from rbm_course.grading.rubrics import Task
from rbm_course.grading.supervisor import FAULT

STOPPED = "The run was stopped first. Run it again with the same --out to finish."
ABSENT = "There is no work under this name. The row is kept for what was typed in it."
TYPED_COLUMNS = ("written", "adjustment", "comment")  # a new marks.csv has these, empty


def is_written(header: str) -> bool:
    return header.lower().startswith("written")


def is_adjustment(header: str) -> bool:
    return header.lower() == "adjustment"


def is_comment(header: str) -> bool:
    return header.lower() == "comment"


def maximum_of(header: str) -> float | None:
    """Read the most that can be earned from a header such as `written/5` or `Written (of 5)`."""
    match = re.search(r"(/|\(|of|max) *([\d.,]+)\)?$", header)
    return number_in(match[2]) if match else None


@dataclass
class Entry(Submission):
    """One student. There is either a report, or a problem that says why not."""

    tasks: dict[str, Task] = field(default_factory=dict)
    feedback: Path = Path()
    draft: bool = False

    # From the student's files.
    work: str = ""  # a digest of them
    report: Report | None = None
    problem: str = STOPPED
    code: dict[str, str] = field(default_factory=dict)  # the tasks, and the helpers that they use
    answers: Answers | None = None

    # From marks.csv.
    typed: dict[str, str] = field(default_factory=lambda: dict.fromkeys(TYPED_COLUMNS, ""))
    overrides: dict[str, float] = field(default_factory=dict)  # by task
    typed_for: dict[str, str] = field(default_factory=dict)  # by column, the work that was marked

    @property
    def label(self) -> str:
        return one_line(f"{self.name} ({self.id})" if self.id else self.name)

    @property
    def automatic_marks(self) -> dict[str, float]:
        verdicts = self.report.verdicts if self.report else {}
        return {name: verdict.score for name, verdict in verdicts.items()}

    @property
    def task_marks(self) -> dict[str, float]:
        return self.automatic_marks | self.overrides

    @property
    def typed_numbers(self) -> dict[str, float]:
        """The written marks and the adjustment, by their headers."""
        numbers = {}
        for header, cell in self.typed.items():
            number = number_in(cell)
            if number is not None and (is_written(header) or is_adjustment(header)):
                numbers[header] = rounded(number)
        return numbers

    @property
    def written(self) -> dict[str, float]:
        return {header: mark for header, mark in self.typed_numbers.items() if is_written(header)}

    @property
    def adjustment(self) -> float:
        return sum(mark for header, mark in self.typed_numbers.items() if is_adjustment(header))

    @property
    def comment(self) -> str:
        return "\n".join(cell for header, cell in self.typed.items() if is_comment(header) and cell)

    @property
    def total(self) -> float | None:
        """None until every task has a mark, from the grader or from the lecturer."""
        if self.task_marks.keys() < self.tasks.keys():
            return None
        return rounded(max(0, sum(self.task_marks.values()) + sum(self.typed_numbers.values())))

    @property
    def mistakes(self) -> list[str]:
        verdicts = self.report.verdicts.values() if self.report else []
        return list(dict.fromkeys(tag for verdict in verdicts for tag in verdict.tags))

    @property
    def status(self) -> str:
        if self.report:
            return "flagged" if USED_REFERENCE in self.mistakes else "marked"
        if self.total is not None:
            return "marked by hand"
        return "grader fault" if self.problem.startswith(FAULT) else "not marked"

    @property
    def lateness(self) -> str:
        flags = {"late": self.late, "draft": self.draft}
        return " ".join(word for word, is_so in flags.items() if is_so)

    @property
    def marked_before_new_work(self) -> list[str]:
        """The columns in which a mark was typed for files that have changed since."""
        return [column for column, work in self.typed_for.items() if self.work not in ("", work)]

    @property
    def remarks(self) -> str:
        """What the lecturer should know."""
        remarks = []
        if self.marked_before_new_work:
            columns = ", ".join(self.marked_before_new_work)
            remarks.append(
                f"New work has arrived since you typed {columns}. Your marks still count."
            )
        if self.report:
            verdicts = self.report.verdicts.values()
            flagged = [verdict.task for verdict in verdicts if USED_REFERENCE in verdict.tags]
            if flagged:
                remarks.append(f"Calls rbm_course's own functions in {', '.join(flagged)}.")
            remarks += dict.fromkeys(one.warning for one in verdicts if one.status != PASS)
            remarks += self.report.notes
        elif self.total is None:
            remarks.append(self.problem)
            if self.overrides or self.typed_numbers:
                remarks.append("There is no total until you type a mark for every task.")
        return one_line(" ".join(remark for remark in remarks if remark))

    @property
    def feedback_text(self) -> str:
        """What the student is told."""
        lines = [self.text_on_code()]
        if self.total is not None and self.typed_numbers:
            if self.written:
                lines.append(f"Written answers: {sum(self.written.values()):g}")
            if self.adjustment:
                lines.append(f"Adjustment: {self.adjustment:+g}")
            lines.append(f"Final mark: {self.total:g}")
        if self.comment:
            lines += ["", f"Your lecturer's comment: {self.comment}"]
        return "\n".join(lines) + "\n"

    def text_on_code(self) -> str:
        if self.total is None:
            return f"Not marked. {self.problem}"
        unmarked = {name: Verdict(name, task.marks, FAIL) for name, task in self.tasks.items()}
        report = self.report or Report(unmarked, [])
        verdicts = {
            name: replace(verdict, override=self.overrides.get(name))
            for name, verdict in report.verdicts.items()
        }
        return str(Report(verdicts, report.notes))
