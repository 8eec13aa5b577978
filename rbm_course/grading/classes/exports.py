"""What Canvas's gradebook and Moodle's worksheet have in common: rows that get our marks."""

import re
import unicodedata
from abc import ABC, abstractmethod
from collections import defaultdict
from typing import NamedTuple

from rbm_course.grading.classes.entries import Entry
from rbm_course.grading.classes.gradebook import Gradebook
from rbm_course.grading.classes.spreadsheets import Row, Spreadsheet, number_in
from rbm_course.grading.classes.summary import without_written_marks

EXPORT_AFRESH = (
    "Before any later upload, export the gradebook again and run this with the new file. "
    "An old export does not show the marks that have been entered on the site since."
)


class Pair(NamedTuple):
    """A row of the export, with the one submission that belongs to it."""

    row: Row
    entry: Entry


def plain(cell: str) -> str:
    """Return a name or an id without what a site or a spreadsheet may change in it."""
    return re.sub(r"\W|_", "", unicodedata.normalize("NFKD", cell).casefold()).lstrip("0")


def rows_by_cell(rows: list[Row], columns: range) -> dict[str, list[Row]]:
    """Return the rows that have each plain text in any of these columns."""
    found = defaultdict(list)
    for row in rows:
        for text in {plain(row[column]) for column in columns} - {""}:
            found[text].append(row)
    return found


class Export(ABC):
    """A file that a site exported, and the column in it that is ours to fill."""

    sheet: Spreadsheet
    rows: list[Row]  # those of students
    mark_at: int
    maximum: str
    name_columns: range  # those that say who a row is

    @abstractmethod
    def rows_of_upload(self, entry: Entry) -> list[Row]:
        """Return the row of a student whose work came from a site, or a group's rows."""

    @abstractmethod
    def who(self, row: Row) -> str:
        """Return what the summary calls a row."""

    @abstractmethod
    def files(
        self, pairs: list[Pair], marks: list[str | None], notes: list[str]
    ) -> dict[str, bytes]:
        """Return the files to upload, by name. Add to `notes` what the lecturer should know."""

    def flag_late_work(self, entries: list[Entry]) -> None:  # noqa: B027
        """Mark entries as late or draft, if this site says so in its export."""

    def choose_column(
        self, file: str, maxima: dict[int, str], title: str, column: str | None
    ) -> None:
        """Choose among the columns of marks, which are given by place with their maxima."""
        header = self.sheet.header
        wanted = re.compile(rf"(?<!\w){re.escape(column or title)}(?!\w)", re.IGNORECASE)
        found = [place for place in maxima if wanted.search(header[place])]
        if not found and not column:
            found = list(maxima)
        if maxima and len(found) != 1:
            raise ValueError(
                f"Which column of {file} is for {title}? Name it with --column, "
                f"from: {', '.join(header[place] for place in maxima)}."
            )
        if not found or not number_in(maxima[found[0]]):
            raise ValueError(
                f"{file} gives no maximum to scale the marks to. "
                "Give the assignment a number of points, and export it again."
            )
        self.mark_at = found[0]
        self.maximum = maxima[self.mark_at]

    def pair_up(self, entries: list[Entry], left_out: list[str]) -> list[Pair]:
        by_name = rows_by_cell(self.rows, self.name_columns)
        owners = defaultdict(list)
        for entry in entries:
            if entry.uploads:
                rows = self.rows_of_upload(entry)
            elif entry.files or entry.total is not None:
                # A plain file, or a row that was typed in, has a name, a login or a number.
                rows = by_name.get(plain(entry.id or entry.name), [])
                rows = rows if len(rows) == 1 else []
            else:
                continue
            if not rows:
                left_out.append(f"{entry.label} handed in work, but has no row")
            for row in rows:
                owners[id(row)].append(entry)

        pairs = []
        for row in self.rows:
            found = owners[id(row)]
            if len(found) == 1:
                pairs.append(Pair(row, found[0]))
            else:
                left_out.append(f"{self.who(row)} has a row, but {len(found) or 'no'} submissions")
        return pairs

    def scaled(self, total: float, out_of: float) -> float:
        return round(total * (number_in(self.maximum) or 0) / out_of, 2)

    def fill(self, book: Gradebook) -> dict[str, bytes]:
        """Return the files to upload. Tell the book who is left out, and what would be replaced."""
        left_out: list[str] = []
        replaced = []
        pairs = self.pair_up(book.entries, left_out)
        marks: list[str | None] = []
        for row, entry in pairs:
            old = row[self.mark_at].strip()
            if entry.total is None:
                left_out.append(f"{self.who(row)} is not marked")
                marks.append(None)
            elif old.upper() == "EX":
                left_out.append(f"{self.who(row)} is excused")
                marks.append(None)
            else:
                mark = self.scaled(entry.total, book.out_of or 1)
                if old not in ("", "-") and number_in(old) != mark:
                    replaced.append(f"{self.who(row)}: {old} becomes {mark:g}")
                marks.append(f"{mark:g}".replace(".", "," if "," in self.maximum else "."))

        notes: list[str] = []
        unread = without_written_marks(book.entries)
        if unread:
            notes.append(f"These have no written mark, which counts as 0: {', '.join(unread)}.")
        files = self.files(pairs, marks, notes)
        column = self.sheet.header[self.mark_at]
        heading = f"In gradebook.csv, {column!r} is filled in out of {self.maximum}"
        book.lists[heading] = left_out or ["Nobody is left out"]
        book.lists["Marks on the site that gradebook.csv would replace"] = replaced
        book.lists["Before you upload"] = [*notes, EXPORT_AFRESH]
        return files
