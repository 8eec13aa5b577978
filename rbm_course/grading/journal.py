"""The record in an output folder, which keeps other runs out and lets a later one carry on."""

import hashlib
import json
import sqlite3
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from rbm_course.files import refuse_to_overwrite, whole_file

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
            raise OSError(
                f"Another run seems to be writing in {out} ({error}). Wait for it to end, or "
                "choose another --out."
            ) from None

    def close(self) -> None:
        self.store.close()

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
        raise PermissionError(
            f"{path} cannot be written. If it is open in Excel or another program, close it and "
            "run this again. Finished marks are kept."
        ) from None
    return path
