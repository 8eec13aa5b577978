"""Fill in the CSV that Canvas or Moodle exported, and pack the feedback as that site wants it."""

import io
import re
import zipfile
from collections import defaultdict
from pathlib import Path

from rbm_course.grading.gradebook import Entry, Gradebook
from rbm_course.grading.handouts import notebook
from rbm_course.grading.sheets import Sheet, number_in, plain
from rbm_course.grading.submissions import CANVAS, MOODLE, is_work


class Export:
    """Canvas's gradebook or Moodle's grading worksheet, and the column that is ours to fill."""

    def __init__(self, path: Path, title: str, column: str | None) -> None:
        self.sheet = Sheet.read(path)
        header, *rows = [row for row in self.sheet.rows if any(row)] or [[]]
        self.header = [cell.strip() for cell in header]
        self.is_canvas = "ID" in self.header[1:3] and "Section" in self.header
        if self.is_canvas:
            self.id_at = self.header.index("ID")
            self.rows = [row for row in rows if "".join(row[self.id_at : self.id_at + 1]).isdigit()]
            choices = [cell for cell in self.header if re.search(r"\(\d+\)$", cell)]
            named = [c for c in choices if re.search(rf"\b{re.escape(title)}\b", c, re.IGNORECASE)]
        else:
            self.id_at, self.rows = 0, rows
            # In any language, the grade comes before its maximum, which is the same for everyone.
            columns = enumerate(map(set, zip(*rows, strict=False)))
            same = [n for n, cells in columns if len(cells) == 1 and number_in(min(cells))]
            choices = (
                ["Grade"] if "Grade" in self.header else [self.header[n - 1] for n in same[-1:]]
            )
            named = []
        if not self.rows or not (
            self.is_canvas or all(re.fullmatch(r"\D+\d+", r[0]) for r in rows)
        ):
            raise ValueError(
                f"{path.name} is neither a Canvas gradebook nor a Moodle grading worksheet with "
                "students in it. Use Grades > Export in Canvas, or Download grading worksheet in "
                "the Moodle assignment."
            )
        if column:
            named = [
                c
                for c in self.header
                if column.lower() in (c.lower(), c.lower().rpartition(" (")[0])
            ]
        if len(found := named if column else named or choices) != 1:
            raise ValueError(
                f"Which column of {path.name} is for {title}? Name it with --column. "
                f"The assignments there are: {', '.join(choices) or 'none'}."
            )
        self.mark_at = self.header.index(found[0])
        for row in self.rows:
            row += [""] * (len(header) - len(row))
        limits = [row[self.mark_at :] for row in rows if "Points Possible" in row[0]]
        limit = "".join(
            (limits or [[]])[0][:1] if self.is_canvas else rows[0][self.mark_at + 1 :][:1]
        )
        self.maximum, self.point = number_in(limit) or 0, "," if "," in limit else "."
        if not self.maximum:
            raise ValueError(
                f"{path.name} gives no maximum for {found[0]!r}. Give the assignment a number of "
                "points, not a scale, and export it again."
            )

    def rows_of(self, entry: Entry) -> list[list[str]]:
        """Return a student's row, or a Moodle group's rows."""
        name, id = plain(entry.name), plain(entry.id)
        if not entry.uploads:  # a plain file, named after one student's name, login or number
            rows = [row for row in self.rows if name and name in map(plain, row[:4])]
            return rows if len(rows) == 1 else []
        if self.is_canvas:
            is_canvas = CANVAS.fullmatch(entry.uploads[0]) and not MOODLE.fullmatch(
                entry.uploads[0]
            )
            return [row for row in self.rows if is_canvas and plain(row[self.id_at]) == id]
        # A group's number looks like a participant's, so the name must fit as well.
        members = [row for row in self.rows if name in map(plain, row[2 : self.mark_at])]
        own = [row for row in self.rows if participant(row) == id]
        return members or [r for r in own if plain(r[0]) == name + id or plain(r[1]) in name]

    def fill(self, book: Gradebook) -> tuple[bytes, bytes, list[str]]:
        """Return gradebook.csv, feedback.zip, and a line about each person left out."""
        owners, left_out = defaultdict(list), []
        for entry in book.entries:
            for row in (rows := self.rows_of(entry)):
                owners[id(row)].append(entry)
            left_out += [] if rows else [f"{entry.label} handed in work, but has no row"]
        packed, out_of = io.BytesIO(), book.out_of
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            for row in self.rows:
                entries, who = owners[id(row)], " ".join(row[: max(2, self.id_at + 1)])
                if len(entries) != 1:
                    left_out += [f"{who} has a row, but {len(entries) or 'no'} submissions"]
                    continue
                (entry,) = entries
                if entry.total is None or row[self.mark_at].strip().upper() == "EX":
                    left_out += [f"{who} is {'not marked' if entry.total is None else 'excused'}"]
                else:
                    mark = f"{round(entry.total / out_of * self.maximum, 2):g}"
                    row[self.mark_at] = mark.replace(".", self.point)
                if not self.is_canvas:
                    name = f"{entry.feedback.stem.replace('_', ' ')}_{participant(row)}"
                    archive.writestr(
                        f"{name}_assignsubmission_file_feedback.txt", entry.feedback_text
                    )
                elif file := canvas_feedback(entry):
                    archive.writestr(*file)
        return self.sheet.to_bytes(), packed.getvalue(), left_out


def participant(row: list[str]) -> str:
    return re.sub(r"\D", "", row[0])


def canvas_feedback(entry: Entry) -> tuple[str, str] | None:
    """Canvas shows feedback under the name of the upload that it answers, so it must suit that."""
    matches = filter(None, map(CANVAS.fullmatch, entry.uploads))
    uploads = [match for match in matches if not re.search(r"(text|link)\.html$", match[0])]
    if not uploads:
        return None
    upload = min(uploads, key=lambda match: (not match[0].endswith(".py"), not is_work(match[0])))
    name = upload[0][: upload.start("file")] + "feedback"
    comments = "".join(f"# {line}\n" for line in entry.feedback_text.splitlines())
    if upload[0].endswith(".ipynb"):
        return f"{name}.ipynb", notebook([("code", comments)])
    return f"{name}.txt", comments
