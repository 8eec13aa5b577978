"""Fill in the CSV that Canvas or Moodle exported, and pack the feedback as that site wants it."""

import io
import re
import unicodedata
import zipfile
from pathlib import Path

from rbm_course.grading.gradebook import Entry, Gradebook, Sheet, number_in
from rbm_course.grading.handouts import notebook
from rbm_course.grading.submissions import CANVAS, MOODLE


def plain(cell: str) -> str:
    """Return a name or an id without what a site or a spreadsheet may change in it."""
    return re.sub(r"\W|_", "", unicodedata.normalize("NFKD", cell).casefold()).lstrip("0")


class Export:
    """Canvas's gradebook or Moodle's grading worksheet, and the column that is ours to fill."""

    def __init__(self, path: Path, title: str, column: str | None) -> None:
        self.sheet = Sheet(path)
        header, rows = self.sheet.header, self.sheet.rows
        self.is_canvas = "ID" in header[1:3] and "Section" in header
        self.id_at = header.index("ID") if self.is_canvas else 0
        id_form = r"\d+" if self.is_canvas else r"\D+\d+"
        self.rows = [row for row in rows if re.fullmatch(id_form, row[self.id_at].strip())]
        if not self.rows:
            kinds = "a Canvas gradebook nor a Moodle grading worksheet with students in it"
            cure = "Use Grades > Export in Canvas, or Download grading worksheet in Moodle"
            raise ValueError(f"{path.name} is neither {kinds}. {cure}, and give that unchanged.")
        if self.is_canvas:
            maxima = next((row for row in rows if "Points Possible" in row[0]), [""] * len(header))
            places = [n for n, cell in enumerate(header) if re.search(r"\(\d+\)$", cell)]
        else:  # in any language, the grade comes just before its maximum, the last constant number
            _, *columns = zip(*self.rows, strict=True)
            maxima = [cells[0] * (len({*cells}) == 1) for cells in columns]
            places = [n for n, cell in enumerate(maxima) if number_in(cell)][-1:]
        wanted = re.compile(rf"(?<!\w){re.escape(column or title)}(?!\w)", re.IGNORECASE)
        named = [n for n in places if wanted.search(header[n])]
        if len(found := named if column or named else places) > 1 or (places and not found):
            cure = f"Name it with --column, from: {', '.join(header[n] for n in places)}."
            raise ValueError(f"Which column of {path.name} is for {title}? {cure}")
        if not (found and number_in(maxima[found[0]])):
            cure = "Give the assignment a number of points, and export it again."
            raise ValueError(f"{path.name} gives no maximum to scale the marks to. {cure}")
        self.mark_at, self.column, self.maximum = found[0], header[found[0]], maxima[found[0]]
        self.names_end = header.index("Section") if self.is_canvas else min(self.mark_at, 4)

    def rows_of(self, entry: Entry) -> list[list[str]]:
        """Return a student's row, or a Moodle group's rows."""
        name = plain(entry.name)
        if not entry.uploads:  # a plain file, named after one student's name, login or number
            rows = [row for row in self.rows if name and name in map(plain, row[: self.names_end])]
            return rows if len(rows) == 1 else []
        own = [row for row in self.rows if plain(self.id_in(row)) == plain(entry.id)]
        if self.is_canvas:
            return [] if MOODLE.fullmatch(entry.uploads[0]) else own
        # A group's number looks like a participant's, so the name must fit as well.
        members = [row for row in self.rows if name in map(plain, row[2 : self.mark_at])]
        return members or [r for r in own if plain(r[0]) == name + entry.id or plain(r[1]) in name]

    def id_in(self, row: list[str]) -> str:
        return re.sub(r"\D", "", row[self.id_at])

    def fill(self, book: Gradebook) -> tuple[bytes, bytes]:
        """Return gradebook.csv and feedback.zip, and list in the book everyone who is left out."""
        owned = [(entry, self.rows_of(entry)) for entry in book.entries]
        left_out = [f"{one.label} handed in work, but has no row" for one, own in owned if not own]
        scale, packed = (number_in(self.maximum) or 0) / (book.out_of or 1), io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            for row in self.rows:
                entries = [entry for entry, rows in owned if row in rows]
                who = " ".join(row[: max(2, self.id_at + 1)])
                if len(entries) != 1:
                    left_out += [f"{who} has a row, but {len(entries) or 'no'} submissions"]
                    continue
                if (total := entries[0].total) is None or row[self.mark_at].upper() == "EX":
                    left_out += [f"{who} is {'not marked' if total is None else 'excused'}"]
                else:
                    point = "," if "," in self.maximum else "."
                    row[self.mark_at] = f"{round(total * scale, 2):g}".replace(".", point)
                if file := self.feedback_file(entries[0], row):
                    archive.writestr(*file)
        heading = f"In gradebook.csv, {self.column!r} is filled in out of {self.maximum}"
        book.lists[heading] = left_out or ["Nobody is left out"]
        return self.sheet.to_bytes(), packed.getvalue()

    def feedback_file(self, entry: Entry, row: list[str]) -> tuple[str, str] | None:
        if not self.is_canvas:
            name = f"{entry.feedback.stem.replace('_', ' ')}_{self.id_in(row)}"
            return f"{name}_assignsubmission_file_feedback.txt", entry.feedback_text
        # Canvas shows feedback under the name of the upload that it answers, so it must suit that.
        uploads = [one for one in map(CANVAS.fullmatch, entry.uploads) if one and one["upload"]]
        if not uploads:
            return None
        upload = max(uploads, key=lambda one: (one[0].endswith(".py"), one[0].endswith(".ipynb")))
        name = upload[0][: upload.start("file")] + "feedback"
        comments = "".join(f"# {line}\n" for line in entry.feedback_text.splitlines())
        if upload[0].endswith(".ipynb"):
            return f"{name}.ipynb", notebook([("code", comments)])
        return f"{name}.txt", comments
