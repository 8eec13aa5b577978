"""The hidden file in an output folder, which lets a rerun go on from the last run.

It holds facts under keys: each finished report; the rows of marks.csv as the grader last wrote
them; and under the digest of each file that was written, the run that wrote it.
"""

import hashlib
import json
import sqlite3
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from rbm_course.support.files import refuse_to_overwrite, whole_file

# SQLite's lock works on every system, and is released if its holder is killed.
OPENING = """PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = OFF; BEGIN EXCLUSIVE;
CREATE TABLE IF NOT EXISTS facts (key PRIMARY KEY, value); COMMIT"""


def digest(content: Any) -> str:
    content = content if isinstance(content, bytes) else ascii(content).encode()
    return hashlib.sha256(content).hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Journal:
    """A rerun may replace its own files, but not one that was edited or that another run wrote."""

    def __init__(self, out: Path, run: str, overwrite: bool) -> None:
        self.run = run
        self.overwrite = overwrite
        self.lock = threading.Lock()
        out.mkdir(parents=True, exist_ok=True)
        self.store = sqlite3.connect(out / ".journal", timeout=0, check_same_thread=False)
        try:
            self.store.executescript(OPENING)
            oldest_first = self.store.execute("SELECT key, value FROM facts ORDER BY rowid")
            self.facts = {key: json.loads(value) for key, value in oldest_first}
        except sqlite3.DatabaseError as error:
            self.store.close()
            raise OSError(
                f"Another run seems to be writing in {out} ({error}). "
                "Wait for it to end, or choose another --out."
            ) from None
        tables = [value for value in self.facts.values() if isinstance(value, list)]
        self.last_rows: list[dict[str, Any]] = tables[-1] if tables else []

    def close(self) -> None:
        self.store.close()

    def record(self, key: str, value: Any) -> None:
        with self.lock, self.store:
            self.store.execute("REPLACE INTO facts VALUES (?, ?)", (key, json.dumps(value)))
            self.facts[key] = value

    def author_of(self, path: Path) -> str | None:
        """Return the run that wrote a file as it now stands, if one did."""
        return self.facts.get(file_digest(path)) if path.is_file() else None

    def protect(self, paths: Iterable[Path]) -> None:
        """Raise if writing these files would lose someone's edits or another run's results."""
        not_ours = []
        for path in paths:
            refuse_if_locked(path)
            if self.author_of(path) != self.run:
                not_ours.append(path)
        refuse_to_overwrite(not_ours, self.overwrite)

    def write(self, path: Path, content: bytes) -> None:
        if self.author_of(path) == self.run and path.read_bytes() == content:
            return
        self.protect([path])
        self.record(digest(content), self.run)
        with whole_file(path, overwrite=True) as draft:
            draft.write_bytes(content)


def refuse_if_locked(path: Path) -> None:
    try:
        if path.is_file():
            path.open("r+b").close()
    except PermissionError:
        raise PermissionError(
            f"{path} cannot be written. If it is open in Excel or another program, close it and "
            "run this again. No marks are lost."
        ) from None
