"""Write marks for Canvas's "Grades > Import", and feedback for its "Re-Upload Submissions"."""

import re
from pathlib import PurePath

from rbm_course.grading.archives import zipped
from rbm_course.grading.classes.entries import Entry
from rbm_course.grading.classes.exports import Export, Pair, plain, rows_by_cell
from rbm_course.grading.classes.spreadsheets import Row, Spreadsheet
from rbm_course.grading.handouts.notebooks import Cell, notebook

# Canvas shows feedback under the name of the upload that it answers, so it must be that kind of
# file. These are the kinds that can be made, the best first.
FEEDBACK_KINDS = (".py", ".ipynb", ".txt", ".md", ".zip")


class CanvasGradebook(Export):
    @staticmethod
    def students_in(sheet: Spreadsheet) -> list[Row]:
        """Return the students' rows, or none if this is not Canvas's file."""
        if "ID" not in sheet.header[1:3] or "Section" not in sheet.header:
            return []
        return [row for row in sheet.rows if row[sheet.header.index("ID")].strip().isdigit()]

    def __init__(self, sheet: Spreadsheet, file: str, title: str, column: str | None) -> None:
        self.sheet = sheet
        self.rows = self.students_in(sheet)
        self.id_at = sheet.header.index("ID")
        self.section_at = sheet.header.index("Section")
        self.name_columns = range(self.section_at)
        self.by_id = rows_by_cell(self.rows, range(self.id_at, self.id_at + 1))

        points = [row for row in sheet.rows if "Points Possible" in row[0]]
        maxima = {}
        for place, header in enumerate(sheet.header):
            if re.search(r"\(\d+\)$", header):  # an assignment's header ends with its number
                maxima[place] = points[0][place] if points else ""
        self.choose_column(file, maxima, title, column)

    def rows_of_upload(self, entry: Entry) -> list[Row]:
        return self.by_id.get(plain(entry.id), []) if entry.uploads[0].site == "canvas" else []

    def who(self, row: Row) -> str:
        return " ".join(row[: self.id_at + 1])

    def files(
        self, pairs: list[Pair], marks: list[str | None], notes: list[str]
    ) -> dict[str, bytes]:
        # Canvas takes any other column, and even an empty cell, as a change. So none is sent.
        n_student_columns = self.section_at + 1
        header = self.sheet.header
        table = [[*header[:n_student_columns], header[self.mark_at]]]
        feedback = {}
        for (row, entry), mark in zip(pairs, marks, strict=True):
            if mark is not None:
                table.append([*row[:n_student_columns], mark])
            file = feedback_file(entry)
            if file:
                feedback.update(file)
            else:
                notes.append(
                    f"{entry.label} has no upload that feedback.zip can answer. "
                    f"Send them feedback/{entry.feedback.name} yourself."
                )
        return {"gradebook.csv": self.sheet.in_same_format(table), "feedback.zip": zipped(feedback)}


def feedback_file(entry: Entry) -> dict[str, str | bytes]:
    """Return the name and content of a student's feedback, if Canvas can be sent any."""
    prefixes = {
        PurePath(one.file).suffix.lower(): one.prefix for one in entry.uploads if one.is_attachment
    }
    kinds = [kind for kind in FEEDBACK_KINDS if kind in prefixes]
    if not kinds:
        return {}
    name = f"{prefixes[kinds[0]]}feedback"
    if kinds[0] == ".zip":
        return {f"{name}.zip": zipped({"feedback.txt": entry.feedback_text})}
    comments = "".join(f"# {line}\n" for line in entry.feedback_text.splitlines())
    if kinds[0] == ".ipynb":
        return {f"{name}.ipynb": notebook([Cell("code", comments)])}
    return {f"{name}.txt": comments}
