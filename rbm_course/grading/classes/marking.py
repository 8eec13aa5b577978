"""Mark a whole class."""

import os
import sys
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing, suppress
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from tqdm import tqdm

from rbm_course.grading.archives import files_in
from rbm_course.grading.classes.answers import AnswerReader
from rbm_course.grading.classes.answers_page import answers_page
from rbm_course.grading.classes.canvas import CanvasGradebook
from rbm_course.grading.classes.copying import alike, code_for_tasks
from rbm_course.grading.classes.entries import Entry
from rbm_course.grading.classes.exports import Export
from rbm_course.grading.classes.gradebook import Gradebook
from rbm_course.grading.classes.journal import Journal, digest, file_digest
from rbm_course.grading.classes.moodle import MoodleWorksheet
from rbm_course.grading.classes.spreadsheets import Spreadsheet
from rbm_course.grading.classes.submissions import find_submissions
from rbm_course.grading.classes.typed_cells import (
    keep_typed_cells,
    missing_students,
    rows_to_remember,
)
from rbm_course.grading.job import TIME_LIMIT, Job, Rules, checked_rules
from rbm_course.grading.report import Report, Verdict
from rbm_course.grading.rubrics.catalogue import PACKAGE, lecturer_folder, solution_of, tasks_of
from rbm_course.grading.solution_files import code_in, copy_files, job_for_folder
from rbm_course.grading.supervisor import FAULT, Supervisor
from rbm_course.support.files import PathLike

MOST_AT_ONCE = 8  # each may take a gigabyte
ALWAYS_WRITTEN = ("marks.csv", "summary.txt", "answers.html")
TO_UPLOAD = ("gradebook.csv", "feedback.zip")


def grade(
    submissions: PathLike,
    *,
    assignment: PathLike,
    out: PathLike,
    gradebook: PathLike | None = None,
    column: str | None = None,
    seed: int = 0,
    time_limit: float = TIME_LIMIT,
    overwrite: bool = False,
) -> Gradebook:
    """Mark every student, and write marks.csv, summary.txt, answers.html and feedback/ in `out`.

    Parameters
    ----------
    submissions : path
        A folder or a zip, plain or as downloaded from Canvas or Moodle.
    assignment, seed, time_limit
        As in `check`.
    out : path
        If it holds an earlier run of the same class, only new and changed work is marked. The
        marks, overrides and comments that were typed into marks.csv are kept.
    gradebook : path, optional
        A CSV file from Canvas or Moodle. It adds gradebook.csv and feedback.zip, to upload.
    column : str, optional
        The column of `gradebook` to fill, if the assignment's name does not pick one.
    overwrite : bool
        Mark everyone afresh, and replace files that were edited or came from another run.

    Returns
    -------
    Gradebook
        It prints as the summary, and its `rows` are those of marks.csv.
    """
    rules = checked_rules(assignment, seed, time_limit)
    source = Path(submissions).expanduser()
    out = Path(out).expanduser()
    title = Path(rules.assignment).stem
    export = read_export(Path(gradebook).expanduser(), title, column) if gradebook else None

    with TemporaryDirectory(prefix="rbm-course-") as scratch:
        students, strays = find_submissions(source, Path(scratch), out)
        book = Gradebook(title, tasks_of(rules.assignment), rules.seed, out / "feedback")
        book.lists["Files that are nobody's submission"] = strays
        for student in students:
            entry = book.add(student)
            entry.work = digest(sorted(map(readable_digest, student.files.values())))

        run = digest([str(source.resolve()), rules.assignment, rules.seed])
        with closing(Journal(out, run, overwrite)) as journal:
            Run(rules, book, export, journal, out).mark_and_write()
    return book


def read_export(path: Path, title: str, column: str | None) -> Export:
    sheet = Spreadsheet(path)
    if CanvasGradebook.students_in(sheet):
        return CanvasGradebook(sheet, path.name, title, column)
    if MoodleWorksheet.students_in(sheet):
        return MoodleWorksheet(sheet, path.name, title, column)
    raise ValueError(
        f"{path.name} is neither a Canvas gradebook nor a Moodle grading worksheet with students "
        "in it. Use Grades > Export in Canvas, or Download grading worksheet in Moodle, and give "
        "that unchanged."
    )


def readable_digest(path: Path) -> str:
    """A file that cannot be read must not stop the class. Its student is told of it later."""
    try:
        return file_digest(path)
    except OSError:
        return ""


def grader_digest(assignment: str) -> str:
    """Return a digest of all that a mark depends on, apart from the work and the rules."""
    files = [PACKAGE / file for file in files_in(PACKAGE) if file.suffix in (".py", ".toml")]
    files += [*sorted(lecturer_folder().glob("*.py")), solution_of(assignment)]
    return digest([sys.version, np.__version__, *map(file_digest, files)])


def core_count() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Run:
    """One run of `grade`, into one folder."""

    def __init__(
        self, rules: Rules, book: Gradebook, export: Export | None, journal: Journal, out: Path
    ) -> None:
        self.rules = rules
        self.book = book
        self.export = export
        self.journal = journal
        self.out = out
        self.settings = digest([rules.assignment, rules.seed])
        self.grader = grader_digest(rules.assignment)
        self.answer_reader = AnswerReader(rules.assignment)

    def mark_and_write(self) -> None:
        self.check_before_marking()
        try:
            self.mark_everyone()
        finally:  # after Ctrl-C too
            # Read marks.csv again, since the lecturer may have typed more while this was running.
            keep_typed_cells(self.out / "marks.csv", self.book, self.journal)
            if self.export:
                self.export.flag_late_work(self.book.entries)
            self.write_marks()
        self.write_the_rest()

    def check_before_marking(self) -> None:
        """Raise now, and not after minutes of marking, if the results could not be written."""
        last = self.journal.facts.get("last run", {})
        missing = missing_students(self.book, self.journal)
        if last.get("settings") == self.settings and not missing:
            self.journal.run = last["run"]  # a later download of the same class, under any name
        if last and last["run"] != self.journal.run:
            self.refuse_to_replace(last["settings"], missing)
        self.book.lists["In the last run, but missing from this class"] = missing

        keep_typed_cells(self.out / "marks.csv", self.book, self.journal)
        names = ALWAYS_WRITTEN + TO_UPLOAD if self.export else ALWAYS_WRITTEN
        self.journal.protect([self.out / name for name in names])
        self.journal.protect([entry.feedback for entry in self.book.entries])
        self.check_for_maximum()

    def refuse_to_replace(self, last_settings: str, missing: list[str]) -> None:
        """Raise, and say how this run differs from the one whose marks are in the folder."""
        marks = self.out / "marks.csv"
        if self.journal.overwrite or not marks.exists():
            return
        if last_settings != self.settings:
            cause = (
                "its marks come from another assignment or seed. This run has seed "
                f"{self.rules.seed}, and the first line of summary.txt shows the earlier one. "
                "Give the same --assignment and --seed as before"
            )
        else:
            cause = (
                f"this class lacks {len(missing)} of its students, such as {missing[0]}. "
                "To add late work, download the whole class again"
            )
        raise FileExistsError(
            f"{marks} already exists, and {cause}. Otherwise choose another --out, or replace "
            "the results with --overwrite (overwrite=True in Python)."
        )

    def check_for_maximum(self) -> None:
        if self.export and self.book.out_of is None:
            raise ValueError(
                f"The written marks in {self.out / 'marks.csv'} have no maximum to scale by. "
                "Put it in that column's header, as in written/5."
            )

    # Marking

    def mark_everyone(self) -> None:
        entries = [entry for entry in self.book.entries if entry.files]
        waiting = iter(entries)
        cancelled = threading.Event()

        def work() -> None:
            with Supervisor(cancelled) as supervisor:
                for entry in waiting:
                    with suppress(KeyboardInterrupt):
                        self.mark_one(entry, supervisor)
                        self.write_feedback(entry)
                        bar.update()

        n_workers = min(core_count() + 1, MOST_AT_ONCE)  # one more, as some code hangs by sleeping
        with tqdm(None, "Marking", len(entries), disable=None) as bar, ThreadPoolExecutor() as pool:
            try:
                for future in as_completed([pool.submit(work) for _ in range(n_workers)]):
                    future.result()
            finally:  # after Ctrl-C, those still waiting get any mark that the journal has for them
                cancelled.set()

    def mark_one(self, entry: Entry, supervisor: Supervisor) -> None:
        with TemporaryDirectory(prefix="rbm-course-", ignore_cleanup_errors=True) as scratch:
            folder = Path(scratch, "submission")
            try:
                job = self.read_work(entry, folder)
            except (ValueError, OSError) as error:
                entry.problem = str(error)
                return

            files = {path.as_posix(): file_digest(folder / path) for path in files_in(folder)}
            key = digest([self.grader, self.rules, files])
            if self.journal.overwrite or key not in self.journal.facts:
                try:
                    self.journal.record(key, asdict(supervisor.mark(job)))
                except ChildProcessError as error:
                    entry.problem = str(error)
                    return
                except Exception:  # it must neither stop the class nor count against the student
                    entry.problem = FAULT + traceback.format_exc()
                    return

        saved = self.journal.facts[key]
        verdicts = {name: Verdict(**fields) for name, fields in saved["verdicts"].items()}
        entry.report = Report(verdicts, saved["notes"])

    def read_work(self, entry: Entry, folder: Path) -> Job:
        """Copy a student's files into the folder, take their answers and code, and make the job."""
        try:
            copy_files(entry.files, folder)
        finally:
            entry.answers = self.answer_reader.read_folder(folder)
        job = job_for_folder(folder, self.rules)
        cells = [cell for file in code_in(folder).values() for cell in file.values()]
        # The marked file goes last, so that its definitions are the ones that count.
        entry.code = code_for_tasks([*cells, *job.cells.values()], self.book.tasks)
        return job

    # Writing

    def write(self, name: str, content: bytes) -> None:
        self.journal.write(self.out / name, content)
        if name not in self.book.files:
            self.book.files.append(name)

    def write_feedback(self, entry: Entry) -> None:
        text = f"{entry.label}: {self.book.title}\n\n{entry.feedback_text}"
        self.journal.write(entry.feedback, text.encode(errors="replace"))

    def write_summary(self) -> None:
        self.write("summary.txt", f"{self.book}\n".encode(errors="replace"))

    def write_marks(self) -> None:
        self.write("marks.csv", self.book.to_csv())
        self.journal.record("rows", rows_to_remember(self.book))
        self.journal.record("last run", {"run": self.journal.run, "settings": self.settings})
        self.write_summary()

    def write_the_rest(self) -> None:
        book = self.book
        for entry in book.entries:
            self.write_feedback(entry)
        page = answers_page(book.title, self.rules.assignment, book.entries)
        self.write("answers.html", page.encode(errors="replace"))
        book.lists["Alike, with nothing deducted"] = alike(book.entries, self.rules.assignment)
        if self.export:
            self.check_for_maximum()
            for name, content in self.export.fill(book).items():
                self.write(name, content)
        self.write_summary()

        # Remove what an earlier run wrote and this one did not, unless it has been edited.
        current = {entry.feedback for entry in book.entries} | {
            self.out / one for one in book.files
        }
        for path in [*book.feedback_folder.iterdir(), *(self.out / name for name in TO_UPLOAD)]:
            if path not in current and self.journal.author_of(path):
                path.unlink()
