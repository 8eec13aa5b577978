"""The record in an output folder from which an interrupted run carries on."""

import hashlib
import json
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from rbm_course.files import refuse_to_overwrite, whole_file
from rbm_course.grading.report import Report, Verdict

FORMAT = 1


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


@contextmanager
def sole_use(out: Path) -> Iterator[None]:
    """Keep other runs out of a folder. SQLite's lock is portable, and dies with its holder."""
    out.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(out / ".lock", timeout=0)) as lock:
        try:
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            raise OSError(
                f"Another run seems to be writing in {out} ({error}). Wait for it to end, or "
                "choose another --out."
            ) from None
        yield


@contextmanager
def unless_open(path: Path) -> Iterator[None]:
    try:
        yield
    except PermissionError:
        raise PermissionError(
            f"{path} cannot be written. If it is open in Excel or another program, close it and "
            "run this again. Finished marks are kept."
        ) from None


class Journal:
    """Finished reports, and the digest of each file written for this class with these rules.

    A rerun may replace those files, but never one that someone has edited or another run wrote.
    """

    def __init__(self, out: Path, identity: list[Any], overwrite: bool) -> None:
        self.path = out / ".journal.jsonl"
        self.overwrite = overwrite
        self.lock = threading.Lock()
        self.run = digest(json.dumps([FORMAT, *identity]).encode())
        self.reports: dict[str, Report] = {}
        self.written: dict[str, str] = {}  # the run that wrote each digest
        self.table: list[dict[str, Any]] = []  # the grader's own cells in marks.csv
        for line in self.path.read_bytes().splitlines() if self.path.exists() else []:
            with suppress(ValueError):  # a killed run can leave half a line
                self.recall(json.loads(line))

    def recall(self, entry: dict[str, Any]) -> None:
        if "written" in entry:
            self.written[entry["written"]] = entry["run"]
        elif "table" in entry:
            self.table = entry["table"] if entry["run"] == self.run else []
        elif entry["run"] == self.run and not self.overwrite:
            verdicts = {name: Verdict(**fields) for name, fields in entry["verdicts"].items()}
            self.reports[entry["work"]] = Report(verdicts, entry["notes"])

    def append(self, **entry: Any) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.lock, self.path.open("a") as file:
            file.write("\n" + json.dumps({"run": self.run, **entry}))

    def remember(self, work: str, report: Report) -> None:
        self.reports[work] = report
        self.append(work=work, **asdict(report))

    def author_of(self, path: Path) -> str | None:
        """Return the run that wrote a file as it now stands, if one did."""
        return self.written.get(digest(path.read_bytes())) if path.is_file() else None

    def protect(self, paths: list[Path]) -> None:
        for path in filter(Path.is_file, paths):
            with unless_open(path):
                path.open("r+b").close()
        others = [path for path in paths if self.author_of(path) != self.run]
        refuse_to_overwrite(others, self.overwrite)

    def claim(self, content: bytes) -> None:
        """Record that a file with this content may be replaced."""
        self.written[digest(content)] = self.run
        self.append(written=digest(content))

    def write(self, path: Path, content: bytes) -> None:
        self.protect([path])
        self.claim(content)
        with unless_open(path), whole_file(path, overwrite=True) as draft:
            draft.write_bytes(content)
