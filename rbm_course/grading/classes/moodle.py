"""Fill in Moodle's grading worksheet, and pack its feedback files.

The headers are in the lecturer's own language, so most columns are found by their places.
"""

import html
import re

from rbm_course.grading.archives import zipped
from rbm_course.grading.classes.entries import Entry
from rbm_course.grading.classes.exports import Export, Pair, plain, rows_by_cell
from rbm_course.grading.classes.spreadsheets import Row, Spreadsheet, number_in

DATE_OR_DASH = re.compile(r"-|[^\n]{0,40}\d{4}[^\n]{0,20}\d[:.h]\d\d[^\n]{0,10}")
# Our text in the comments column is marked, so that a later upload replaces it and nothing else.
OUR_COMMENT = re.compile(r"(<pre>)?\[rbm-course\].*\[end\]\s*(</pre>)?", re.DOTALL)


class MoodleWorksheet(Export):
    @staticmethod
    def students_in(sheet: Spreadsheet) -> list[Row]:
        """Return the rows that start as "Participant 11" does."""
        return [row for row in sheet.rows if re.fullmatch(r"\D+\d+", row[0].strip())]

    def __init__(self, sheet: Spreadsheet, file: str, title: str, column: str | None) -> None:
        self.sheet = sheet
        self.rows = self.students_in(sheet)

        # The grade comes just before its maximum: the last number that is the same in every row.
        maxima = {}
        for place in range(1, len(sheet.header)):
            cells = {row[place] for row in self.rows}
            if len(cells) == 1 and number_in(self.rows[0][place]):
                maxima = {place - 1: self.rows[0][place]}
        self.choose_column(file, maxima, title, column)

        self.name_columns = range(min(self.mark_at, 4))
        self.by_number = {plain(number_of(row)): row for row in self.rows}
        self.by_group = rows_by_cell(self.rows, range(2, self.mark_at))
        self.comments_at = self.find_comments()

    def find_comments(self) -> int | None:
        """The last column is the date of the grade, unless "Feedback comments" follows that."""
        header = self.sheet.header
        if "Feedback comments" in header:
            return header.index("Feedback comments")
        last = len(header) - 1
        if self.holds_dates(last - 1) and not self.holds_dates(last):
            return last
        return None

    def holds_dates(self, place: int) -> bool:
        return all(DATE_OR_DASH.fullmatch(row[place].strip()) for row in self.rows)

    def own_row(self, entry: Entry) -> Row | None:
        """Return the row of one person. A group's number can be the same, so the name must fit."""
        row = self.by_number.get(plain(entry.id))
        if row is None:
            return None
        is_anonymous = plain(row[0]) == plain(entry.name) + entry.id
        return row if is_anonymous or plain(row[1]) == plain(entry.name) else None

    def rows_of_upload(self, entry: Entry) -> list[Row]:
        own = self.own_row(entry)
        if own:
            return [own]
        members = self.by_group.get(plain(entry.name))
        if members:
            return members
        # Older versions name a group's work after the group and one member, with that one's number.
        row = self.by_number.get(plain(entry.id))
        if row and plain(row[1]) and plain(entry.name).endswith(plain(row[1])):
            return [row]
        return []

    def who(self, row: Row) -> str:
        return " ".join(row[:2])

    def scaled(self, total: float, out_of: float) -> float:
        return super().scaled(min(total, out_of), out_of)  # Moodle skips a grade over the maximum

    def flag_late_work(self, entries: list[Entry]) -> None:
        if "Status" not in self.sheet.header:
            return
        status_at = self.sheet.header.index("Status")
        for row, entry in self.pair_up(entries, left_out=[]):
            entry.late |= bool(re.search(r"\blate\b", row[status_at], re.IGNORECASE))
            entry.draft |= bool(re.match(r"Draft|Reopened", row[status_at]))

    def files(
        self, pairs: list[Pair], marks: list[str | None], notes: list[str]
    ) -> dict[str, bytes]:
        is_for_groups = any(entry.uploads and not self.own_row(entry) for _, entry in pairs)
        table = [self.sheet.header]
        for (row, entry), mark in zip(pairs, marks, strict=True):
            changed = list(row)
            if mark is not None:
                changed[self.mark_at] = mark
            if self.comments_at is not None:
                text = entry.feedback_text if is_for_groups else entry.comment
                changed[self.comments_at] = with_comment(row[self.comments_at], text)
            if mark is not None or changed != row:
                table.append(changed)

        files = {"gradebook.csv": self.sheet.in_same_format(table)}
        if not is_for_groups:
            files["feedback.zip"] = zipped(
                {feedback_name(pair): pair.entry.feedback_text for pair in pairs}
            )
        elif self.comments_at is not None:
            # Some versions read the number in a feedback file's name as a group's, and some as a
            # participant's. So whichever we wrote, the file could reach the wrong students.
            notes.append(
                "This is group work, so the feedback is in gradebook.csv and not in a zip."
            )
        else:
            notes.append(
                "This is group work, whose feedback can go back only in the worksheet. Switch on "
                'the feedback type "Feedback comments", download it again and run this again.'
            )
        if "Status" not in self.sheet.header:
            notes.append("Late and draft work is not flagged, as the worksheet is not in English.")
        return files


def number_of(row: Row) -> str:
    return re.sub(r"\D", "", row[0])


def feedback_name(pair: Pair) -> str:
    name = pair.entry.feedback.stem.replace("_", " ")  # Moodle splits the name at underscores
    return f"{name}_{number_of(pair.row)}_assignsubmission_file_feedback.txt"


def with_comment(cell: str, text: str) -> str:
    """Put our text, as HTML, after anything that was typed on the site."""
    typed_on_site = OUR_COMMENT.sub("", cell)
    if not text:
        return typed_on_site
    return f"{typed_on_site}<pre>[rbm-course]\n{html.escape(text.strip())}\n[end]</pre>"
