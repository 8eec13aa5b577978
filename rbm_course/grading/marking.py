"""Mark a whole class."""

import os
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, suppress
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

from tqdm import tqdm

from rbm_course import __version__
from rbm_course.grading.exports import Export
from rbm_course.grading.gradebook import Entry, Gradebook, blank_entries
from rbm_course.grading.job import TIME_LIMIT, Rules, checked_rules, job_for_file
from rbm_course.grading.journal import Journal, digest, keep_typed_cells
from rbm_course.grading.report import Report, Verdict
from rbm_course.grading.rubrics import tasks_of
from rbm_course.grading.rubrics.catalogue import solution_of
from rbm_course.grading.source.definitions import functions_in
from rbm_course.grading.submissions import files_in, find_submissions, likenesses, solution_file
from rbm_course.grading.supervisor import FAULT, Supervisor
from rbm_course.support.files import PathLike

MOST_AT_ONCE = 8  # each may take a gigabyte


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
    """Mark every student, and write marks.csv, summary.txt and feedback/ in `out`.

    Parameters
    ----------
    submissions : path
        A folder or a zip, plain or as downloaded from Canvas or Moodle.
    assignment, seed, time_limit
        As in `check`.
    out : path
        If it holds an earlier run of the same class, only new and changed work is marked, and
        columns that were typed into marks.csv are kept.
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
    source, out = Path(submissions).expanduser(), Path(out).expanduser()
    title = Path(rules.assignment).stem
    export = Export(Path(gradebook).expanduser(), title, column) if gradebook else None
    marks, summary = out / "marks.csv", out / "summary.txt"
    to_upload = [out / "gradebook.csv", out / "feedback.zip"]
    with TemporaryDirectory(prefix="rbm-course-") as scratch, ExitStack() as stack:
        students, strays = find_submissions(source, Path(scratch), out)
        run = digest([str(source.resolve()), rules.assignment, rules.seed])
        stack.callback((journal := Journal(out, run, overwrite)).store.close)
        entries = blank_entries(students, out / "feedback")
        lists = {"Files that are nobody's submission": strays}
        book = Gradebook(title, tasks_of(rules.assignment), rules.seed, entries, lists)
        keep_typed_cells(marks, book, journal)
        wanted = [*(entry.feedback for entry in entries), *(to_upload if export else [])]
        journal.protect([marks, summary, *wanted])
        if export and book.out_of is None:
            cure = "Put it in that column's header, as in written/5."
            raise ValueError(f"The written marks in {marks} have no maximum to scale by. {cure}")
        try:
            mark_all(rules, journal, entries)
            work = {entry.label: entry.functions for entry in entries}
            lists["Alike, with nothing deducted"] = likenesses(work, rules.assignment)
            for path, content in zip(to_upload, export.fill(book) if export else [], strict=False):
                journal.write(path, content)
        finally:  # after Ctrl-C too
            keep_typed_cells(marks, book, journal)
            journal.write(marks, book.to_csv())
            typed = entries[0].typed
            journal.record(run, [{h: row[h] for h in row if h not in typed} for row in book.rows])
            journal.write(summary, f"{book}\n".encode(errors="replace"))
        for path in {*(out / "feedback").iterdir(), *to_upload} - {*wanted}:
            if journal.author_of(path):  # unedited, and out of date
                path.unlink()
    return book


def mark_all(rules: Rules, journal: Journal, entries: list[Entry]) -> None:
    """Fill in each student's entry, and write their feedback."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    workers = min((cores or 1) + 1, MOST_AT_ONCE)  # one more, since some code hangs by sleeping
    cancelled, waiting = threading.Event(), iter(entries)

    def work() -> None:
        with Supervisor(cancelled) as supervisor:
            for entry in waiting:
                with suppress(KeyboardInterrupt):
                    mark_one(rules, journal, supervisor, entry)
                    text = f"{entry.label}: {Path(rules.assignment).stem}\n\n{entry.feedback_text}"
                    journal.write(entry.feedback, text.encode(errors="replace"))
                    bar.update()

    with tqdm(None, "Marking", len(entries), disable=None) as bar, ThreadPoolExecutor() as pool:
        try:
            for future in as_completed([pool.submit(work) for _ in range(workers)]):
                future.result()
        finally:  # after Ctrl-C, those still waiting get any mark that the journal has for them
            cancelled.set()


def mark_one(rules: Rules, journal: Journal, supervisor: Supervisor, entry: Entry) -> None:
    with TemporaryDirectory(prefix="rbm-course-", ignore_cleanup_errors=True) as name:
        try:
            job = job_for_file(solution_file(entry.files, rules.assignment, Path(name)), rules)
        except (ValueError, OSError) as error:
            entry.problem = str(error)
            return
        entry.functions = functions_in(job.cells.values())
        files = [
            solution_of(rules.assignment),
            *(Path(name, path) for path in files_in(Path(name))),
        ]
        work = digest([__version__, rules, job.cells, [digest(f.read_bytes()) for f in files]])
        try:
            if journal.overwrite or work not in journal.facts:
                journal.record(work, asdict(supervisor.mark(job)))
        except Exception as error:  # it must neither stop the class nor count against the student
            entry.problem = str(error) if FAULT in str(error) else FAULT + traceback.format_exc()
            return
    verdicts, notes = journal.facts[work].values()
    entry.report = Report({name: Verdict(**fields) for name, fields in verdicts.items()}, notes)
