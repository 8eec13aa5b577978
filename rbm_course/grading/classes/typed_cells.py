"""Read what the lecturer has typed into marks.csv, so that a rerun keeps it.

The lecturer's own columns are simply carried over. A task's cell is an override if it differs from
the mark that the grader last wrote there, which the journal remembers.
"""

import re
from collections import defaultdict
from itertools import count
from pathlib import Path
from typing import Any, Generic, TypeVar

from rbm_course.grading.classes.entries import (
    ABSENT,
    TYPED_COLUMNS,
    Entry,
    is_adjustment,
    is_written,
    maximum_of,
)
from rbm_course.grading.classes.gradebook import Gradebook
from rbm_course.grading.classes.journal import Journal, file_digest, refuse_if_locked
from rbm_course.grading.classes.spreadsheets import Spreadsheet, number_in
from rbm_course.grading.classes.submissions import Submission
from rbm_course.grading.report import rounded
from rbm_course.support.files import whole_file
from rbm_course.support.formulas import from_text

Cells = dict[str, Any]  # one row, by its headers
Value = TypeVar("Value")
UNSEEN = "<not in marks.csv>"  # in a remembered row, the key of the facts that have no column
NOT_UTF8 = re.compile("[\udc80-\udcff]")  # how `Spreadsheet` keeps bytes that it cannot read


def rows_to_remember(book: Gradebook) -> list[Cells]:
    """Return the grader's own cells, and what is needed to understand later edits to them."""
    rows = []
    for entry, row in zip(book.entries, book.rows, strict=True):
        own = {header: cell for header, cell in row.items() if header not in entry.typed}
        own[UNSEEN] = {
            "automatic": entry.automatic_marks,
            "typed": entry.overrides | entry.written,
            "typed_for": entry.typed_for,
            "work": entry.work,
        }
        rows.append(own)
    return rows


def as_excel_keeps_it(cell: object) -> object:
    """Return the part of a cell that survives Excel, which drops zeros and may spoil accents."""
    text = "" if cell is None else str(cell)
    number = number_in(text)
    if number is not None:
        return number
    return re.sub(r"[^a-zA-Z0-9]", "", text) or text


class ByStudent(Generic[Value]):
    """Finds the value that belongs to a row, even if a spreadsheet has changed its name or id."""

    def __init__(self, rows: list[Cells], values: list[Value]) -> None:
        self.values: dict[tuple, list[Value]] = defaultdict(list)
        for row, value in zip(rows, values, strict=True):
            for key in self.keys(row):
                self.values[key].append(value)

    @staticmethod
    def keys(row: Cells) -> list[tuple]:
        """Return ways to identify a row, the most exact first."""
        name = from_text(row.get("name", ""))
        number = as_excel_keeps_it(row.get("id"))
        keys: list[tuple] = [("exact", name, number), ("loose", as_excel_keeps_it(name), number)]
        if number != "":
            keys.append(("id", number))  # a student's name can change on the site
        return keys

    def find(self, row: Cells) -> Value | None:
        for key in self.keys(row):
            if len(self.values[key]) == 1:
                return self.values[key][0]
        return None


def missing_students(book: Gradebook, journal: Journal) -> list[str]:
    """Return the names of those who had work in the last run, but are not in this one."""
    entries = ByStudent(book.rows, book.entries)
    had_work = [row for row in journal.last_rows if row.get(UNSEEN, {}).get("work")]
    return [row["name"] for row in had_work if not entries.find(row)]


def keep_typed_cells(marks: Path, book: Gradebook, journal: Journal) -> None:
    """Copy the lecturer's cells into the book. If that loses nothing, marks.csv may be replaced."""
    if not marks.is_file():
        return
    refuse_if_locked(marks)
    rows = Spreadsheet(marks).records()
    if rows and "name" in rows[0] and book.tasks.keys() & rows[0].keys():
        lost_edits = TypedCells(marks, book, journal.last_rows).read(rows)
    else:
        lost_edits = ["Its first row does not have the headers of this assignment's marks."]

    if journal.author_of(marks):
        return  # it has not been edited
    if not lost_edits:
        journal.record(
            file_digest(marks), journal.facts.get("last run", {}).get("run", journal.run)
        )
    elif journal.overwrite:
        copy = keep_a_copy(marks)
        journal.record(file_digest(marks), journal.run)
        book.lists[f"marks.csv was replaced. The edited file is now {copy.name}"] = lost_edits
    else:
        raise FileExistsError(
            f"{marks} has an edit that a rerun cannot keep. {lost_edits[0]} Undo the edit, or use "
            "--overwrite (overwrite=True in Python), which keeps a copy of the file."
        )


def keep_a_copy(marks: Path) -> Path:
    names = (marks.with_name(f"marks-replaced-{number}.csv") for number in count(1))
    copy = next(path for path in names if not path.exists())
    with whole_file(copy) as draft:
        draft.write_bytes(marks.read_bytes())
    return copy


class TypedCells:
    """One reading of marks.csv into a gradebook."""

    def __init__(self, marks: Path, book: Gradebook, last_rows: list[Cells]) -> None:
        self.marks = marks
        self.book = book
        self.last_rows = last_rows

    def read(self, rows: list[Cells]) -> list[str]:
        """Fill in the entries, and describe each edit that has no place in them."""
        book = self.book
        book.entries = [entry for entry in book.entries if entry.files]
        entries = ByStudent(book.rows, book.entries)
        remembered = ByStudent(self.last_rows, self.last_rows)
        headers = self.lecturers_headers(rows[0])
        for student in book.entries:
            student.typed = dict.fromkeys(headers, "")

        lost_edits = []
        filled_in = set()
        for row in rows:
            if not row["name"] and not row.get("id"):
                lost_edits.append("One of its rows, such as a row of means, has no student's name.")
                continue
            old = remembered.find(row) or {}
            typed = {header: self.typed_cell(row, header) for header in headers}
            overrides = self.overrides_in(row, old)
            entry = entries.find(row)
            if entry is None and (overrides or any(typed.values())):
                entry = book.add(Submission(from_text(row["name"]), row.get("id", "")))
                entry.problem = ABSENT
                if old.get(UNSEEN, {}).get("work", "unknown"):  # it was not absent last time
                    lost_edits.append(f"{entry.label} has typed cells, but no work in this class.")
            if entry is None:
                continue
            if id(entry) in filled_in:
                lost_edits.append(f"{entry.label} has more than one row.")
                continue
            filled_in.add(id(entry))
            entry.typed = typed
            entry.overrides = overrides
            entry.typed_for = work_that_was_marked(entry, old)
            lost_edits += self.edits_to_our_cells(row, old)
        if not self.last_rows:
            lost_edits.append("The .journal beside it is missing, so new overrides cannot be seen.")
        return lost_edits

    def lecturers_headers(self, row: Cells) -> list[str]:
        """Return the lecturer's columns, with any of the usual three that are missing."""
        ours = set(self.book.rows[0]) - set(self.book.entries[0].typed)
        if self.last_rows:
            ours |= self.last_rows[0].keys()  # which may have a task that has since been dropped
        headers = [header for header in row if header not in ours]
        lower_case = ["written" if is_written(header) else header.lower() for header in headers]
        return headers + [header for header in TYPED_COLUMNS if header not in lower_case]

    def typed_cell(self, row: Cells, header: str) -> str:
        cell = from_text(row.get(header, ""))
        if NOT_UTF8.search(header + cell):
            raise ValueError(
                f"{self.marks} has letters that are not UTF-8 under {header!r}. "
                'Open it, and save it again as "CSV UTF-8".'
            )
        if not cell:
            return cell
        mark = number_in(cell)
        most = maximum_of(header)
        if is_written(header) and (mark is None or (most and mark > most)):
            raise self.refusal(row, header, f"a number up to {most:g}" if most else "a number")
        if is_adjustment(header) and mark is None:
            raise self.refusal(row, header, "a number such as -2 or 1.5")
        return cell

    def refusal(self, row: Cells, header: str, wanted: str) -> ValueError:
        return ValueError(
            f"{self.marks} has {row[header]!r} for {row['name']} under {header!r}. "
            f"Type {wanted} there, or leave it empty."
        )

    def overrides_in(self, row: Cells, old: Cells) -> dict[str, float]:
        automatic = old.get(UNSEEN, {}).get("automatic", old)  # 0.2.0 remembered only the cells
        already_overridden = (old or row).get("overridden", "").split()
        overrides = {}
        for name, task in self.book.tasks.items():
            if not row.get(name):
                continue
            mark = number_in(row[name])
            is_new = bool(self.last_rows) and mark != automatic.get(name)
            is_as_before = name in already_overridden and mark == old.get(name, mark)
            if mark is None or (is_new and not is_as_before and not 0 <= mark <= task.marks):
                raise self.refusal(row, name, f"a number from 0 to {task.marks:g}")
            if is_new or is_as_before:
                overrides[name] = rounded(mark)
        return overrides

    def edits_to_our_cells(self, row: Cells, old: Cells) -> list[str]:
        counted = [h for h in row if h in self.book.tasks or is_written(h) or is_adjustment(h)]
        sum_of_cells = round(sum(number_in(row[header]) or 0 for header in counted), 2)
        edits = []
        for header in (header for header in row if header in old):
            cell = row[header]
            if header in (*self.book.tasks, "name", "id", "out_of", "overridden") or not cell:
                continue
            if as_excel_keeps_it(cell) == as_excel_keeps_it(old[header]):
                continue
            if header != "total":
                edits.append(
                    f"{row['name']} has {cell!r} under {header!r}, which the grader fills."
                )
            elif number_in(cell) != sum_of_cells:
                edits.append(
                    f"{row['name']} has a total of {cell}, which is not the sum of that row. "
                    "To change a total, type over a task's mark, or under adjustment."
                )
        return edits


def work_that_was_marked(entry: Entry, old: Cells) -> dict[str, str]:
    """For each typed mark, return the digest of the student's files when it was typed."""
    unseen = old.get(UNSEEN, {})
    last_work = unseen.get("work", entry.work)
    typed_for = {}
    for header, mark in (entry.overrides | entry.written).items():
        is_unchanged = unseen.get("typed", {}).get(header) == mark
        typed_for[header] = unseen["typed_for"][header] if is_unchanged else last_work
    return typed_for
