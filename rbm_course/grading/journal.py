"""What a rerun keeps from an output folder: finished marks, and all that the lecturer has typed."""

import hashlib
import json
import re
import sqlite3
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from rbm_course.grading.gradebook import Gradebook, Sheet, is_written, maximum_of, number_in
from rbm_course.support.files import refuse_to_overwrite, whole_file

# SQLite's lock is portable, and dies with its holder.
OPENING = """PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = OFF; BEGIN EXCLUSIVE;
CREATE TABLE IF NOT EXISTS facts (key PRIMARY KEY, value); COMMIT"""


def digest(content: Any) -> str:
    content = content if isinstance(content, bytes) else ascii(content).encode()
    return hashlib.sha256(content).hexdigest()


class Journal:
    """Finished reports, and under each file's digest the run that wrote it.

    A rerun may replace its own files, but never one that someone has edited or another run wrote.
    """

    def __init__(self, out: Path, run: str, overwrite: bool) -> None:
        self.run, self.overwrite, self.lock = run, overwrite, threading.Lock()
        out.mkdir(parents=True, exist_ok=True)
        self.store = sqlite3.connect(out / ".journal", timeout=0, check_same_thread=False)
        try:
            rows = self.store.executescript(OPENING).execute("SELECT * FROM facts")
            self.facts = {key: json.loads(value) for key, value in rows}
        except sqlite3.DatabaseError as error:
            self.store.close()
            cure = "Wait for it to end, or choose another --out."
            raise OSError(f"Another run seems to be writing in {out} ({error}). {cure}") from None

    def record(self, key: str, value: Any) -> None:
        with self.lock, self.store:
            self.store.execute("REPLACE INTO facts VALUES (?, ?)", (key, json.dumps(value)))
            self.facts[key] = value

    def author_of(self, path: Path) -> str | None:
        """Return the run that wrote a file as it now stands, if one did."""
        return self.facts.get(digest(path.read_bytes())) if path.is_file() else None

    def protect(self, paths: Iterable[Path]) -> None:
        others = [path for path in map(closed, paths) if self.author_of(path) != self.run]
        refuse_to_overwrite(others, self.overwrite)

    def write(self, path: Path, content: bytes) -> None:
        self.protect([path])
        self.record(digest(content), self.run)
        with whole_file(path, overwrite=True) as draft:
            draft.write_bytes(content)


def closed(path: Path) -> Path:
    """Return the path, unless another program has locked the file."""
    try:
        if path.is_file():
            path.open("r+b").close()
    except PermissionError:
        cure = "If it is open in Excel or another program, close it and run this again."
        raise PermissionError(f"{path} cannot be written. {cure} No marks are lost.") from None
    return path


def essence(cell: object) -> object:
    """Return what survives Excel, which drops zeros and may save accents in another code."""
    text = "" if cell is None else str(cell)
    return re.sub(r"[^a-zA-Z0-9]", "", text) or text if number_in(text) is None else number_in(text)


def finder(rows: list[dict], values: list) -> Callable[[dict], Any]:
    """Find the value of the one row with the same name and id, or else with the same essence."""

    def keys(row: dict) -> list[tuple]:
        return [(form, form(row.get("name")), essence(row.get("id"))) for form in (str, essence)]

    found = defaultdict(list)
    for row, value in zip(rows, values, strict=True):
        for key in keys(row):
            found[key].append(value)
    return lambda row: next((found[key][0] for key in keys(row) if len(found[key]) == 1), {})


def keep_typed_cells(marks: Path, book: Gradebook, journal: Journal) -> None:
    """Take over the lecturer's columns. If nothing else was edited, the file may be replaced."""
    rows, now = Sheet(closed(marks)).records() if marks.is_file() else [], book.rows
    if not rows or not book.tasks.keys() & rows[0].keys():
        return  # it is not for this assignment
    before = journal.facts.get(journal.run, [])  # the grader's own cells, as it last wrote them
    ours = {*(before or now)[0], *now[0]} - {*book.entries[0].typed}
    blank = {header: "" for header in rows[0] if header not in ours} or {"written": ""}
    for entry in book.entries:
        entry.typed = blank
    entry_of, old_of, is_all_kept = finder(now, book.entries), finder(before, before), True
    for row in rows:
        typed, old = {header: row.get(header, "") for header in blank}, old_of(row)
        for header in filter(is_written, typed):
            mark, most = number_in(typed[header]), maximum_of(header)
            if typed[header] and (mark is None or (most and mark > most)):
                found = f"{marks} has {row[header]!r} for {row.get('name')} under {header!r}"
                limit = f", at most {most:g}" if most else ""
                raise ValueError(f"{found}. Type a number there{limit}, or leave it empty.")
        if entry := entry_of(row):
            entry.typed = typed
        parts = [number_in(row[h]) or 0 for h in row if h in book.tasks or is_written(h)]
        is_sum = number_in(row.get("total", "")) == round(sum(parts), 2)
        compared = (old.keys() & row.keys()) - {"out_of", "total" if is_sum else ""}
        is_all_kept &= bool(old and (entry or not any(typed.values())))
        is_all_kept &= all(essence(row[name]) == essence(old[name]) for name in compared)
    if is_all_kept:
        journal.record(digest(marks.read_bytes()), journal.run)
