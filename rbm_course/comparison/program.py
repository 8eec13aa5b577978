"""A script, running under its language's driver in a process of its own.

The two sides share a temporary folder, with a numbered subfolder for each step. In step 0 the
driver loads the script, and writes `about`: lines that start with `version`, `function` (then its
name and its parameters), `skipped` (a line number and a file) or `failed` (a message).
Each later step starts with a newline on standard input, and its `request` is one of these:

    call NAME SEED TIMES KEY...   with the matrices 1, 2, ...; a KEY is a parameter's name, or -
    lend NAME PLACE...            replace it by ours, which takes its arguments in these places
    watch NAME PLACE...           note the weights that it is given, in the first of these places

A call leaves `value` (all the results, side by side), `seconds`, `initial` and `trail`. A step that
fails leaves `error`, and each ends with `done`. A matrix is its two dimensions and then its
columns, all as raw doubles; a plain number has the dimensions 0, 0.
"""

import inspect
import os
import subprocess
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import psutil

from rbm_course import core
from rbm_course.comparison.calls import Answer, Call
from rbm_course.comparison.languages import COUNTERPART, OCTAVE, language_of
from rbm_course.names import R_FUNCTIONS
from rbm_course.streams import CourseTable

SECONDS_TO_START = 60
SUPPLIED = ("quiet", "rng", "generator", "random_state")  # parameters that a driver fills in itself


class Program(ExitStack):
    """Use it in a `with` block, and `load` it first. It starts again if a call ends it."""

    def __init__(self, script: Path) -> None:
        super().__init__()
        self.script, self.language = script, language_of(script)
        self._command = self.language.command()
        self._changes: list[list] = []

    def __enter__(self) -> "Program":
        self._start()
        return self

    @property
    def is_running(self) -> bool:
        """Whether it has survived its last call."""
        return self._process.poll() is None

    def _start(self) -> None:
        root = Path(self.enter_context(TemporaryDirectory(ignore_cleanup_errors=True)))
        self._folder, script = root / "0", self.script.absolute()
        self._folder.mkdir()
        if self.language is OCTAVE:
            write_matrix(root / "table", CourseTable().look_up((1, CourseTable.SIZE - 1), 0))
        self._process = subprocess.Popen(
            self._command,
            cwd=script if script.is_dir() else script.parent,
            env=os.environ
            | {
                "RBM_COURSE_FOLDER": str(root),
                "RBM_COURSE_SCRIPT": "" if script.is_dir() else script.name,
                "RBM_COURSE_FUNCTIONS": " ".join(R_FUNCTIONS),
                "RBM_COURSE_COUNTERPART": str(COUNTERPART),
                "TMPDIR": str(root),  # so that R leaves nothing behind when it is stopped
                "MPLBACKEND": "Agg",
                "PYTHONUTF8": "1",
            },
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=self.enter_context((root / "messages").open("wb")),
        )
        self.enter_context(self._process)
        self.callback(self._kill)

    def load(self) -> None:
        """Wait for the script to load, and fill in `about` and `parameters`."""
        if error := self._wait(SECONDS_TO_START):
            raise ValueError(f"{self.language.name} cannot load {self.script}: {error}")
        self.about: dict[str, list[str]] = {"function": [], "skipped": [], "failed": []}
        for line in _text(self._folder / "about").splitlines():
            kind, _, rest = line.partition(" ")
            self.about.setdefault(kind, []).append(rest)
        self.parameters = {name: rest for name, *rest in map(str.split, self.about["function"])}
        if not self.parameters:
            raise ValueError(
                f"{self.script} defines none of these functions at its top level: "
                + "\n".join([", ".join(R_FUNCTIONS), *self.about["failed"]])
            )
        for change in self._changes:
            self._ask(change, [])
            self._wait(SECONDS_TO_START)

    def call(
        self, call: Call, limit: float, times: int = 1, meanwhile: Callable[[], object] = tuple
    ) -> Answer:
        """Make a call within `limit` seconds. Over several `times`, the seed is set only once."""
        theirs, places = self._places(call.name)
        if lacking := [name for name in call.arguments if name not in places]:
            return Answer(error=f"it has no parameter for {lacking[0]}")
        values = {places[name]: value for name, value in call.arguments.items()}
        order = sorted(values)
        keys = ["-" if place == n else theirs[place] for n, place in enumerate(order)]
        self._ask(["call", call.name, call.seed, times, *keys], [values[n] for n in order])
        meanwhile()
        if error := self._wait(limit):
            return Answer(error=error)
        value, seconds, initial, trail = (
            read_matrix(self._folder / part) for part in ("value", "seconds", "initial", "trail")
        )
        return Answer(value, seconds.item(), initial=initial, trail=trail.ravel())

    def change(self, action: str, name: str) -> None:
        """Lend a function of ours, or watch the script's."""
        places = [place + 1 for place in self._places(name)[1].values()] or [1]
        self._ask([action, name, *places], [])
        self._changes.append([action, name, *places])
        if error := self._wait(SECONDS_TO_START):
            raise ValueError(f"{self.language.name} could not {action} {name}: {error}")

    def _places(self, name: str) -> tuple[list[str], dict[str, int]]:
        """Return the script's parameters, and the place of each of ours: by name, else in order."""
        ours = [*inspect.signature(getattr(core, name)).parameters]
        ours = [parameter for parameter in ours if parameter not in (*SUPPLIED, "callback")]
        theirs = self.parameters.get(name, ours)
        theirs = theirs + ["..."] * len(ours) * ("..." in theirs)
        free = (n for n, parameter in enumerate(theirs) if parameter not in (*ours, *SUPPLIED))
        places = {our: theirs.index(our) if our in theirs else next(free, -1) for our in ours}
        return theirs, {our: place for our, place in places.items() if place >= 0}

    def _ask(self, words: list, matrices: list) -> None:
        if not self.is_running:
            self.close()
            self._start()
            self.load()
        self._folder = self._folder.with_name(str(int(self._folder.name) + 1))
        self._folder.mkdir()
        (self._folder / "request").write_text(" ".join(map(str, words)) + "\n", "utf-8")
        for number, matrix in enumerate(matrices, start=1):
            write_matrix(self._folder / str(number), matrix)
        assert self._process.stdin
        self._process.stdin.write(b"\n")

    def _wait(self, limit: float) -> str:
        """Wait for the step to end, and return its error, if any."""
        start = time.monotonic()
        while not (self._folder / "done").exists():
            waited = time.monotonic() - start
            if (status := self._process.poll()) is not None:
                last_words = _text(self._folder.with_name("messages"))[-500:]
                return (
                    f"{self.language.name} quit early, with status {status}. {last_words}".strip()
                )
            if waited > limit:
                self._kill()
                return (
                    f"it was stopped after {limit:.3g} s. Look for an endless loop, "
                    "or allow more time with --timeout (timeout= in Python)"
                )
            time.sleep(min(0.0002 + waited / 20, 0.02))
        error = self._folder / "error"
        return (_text(error) or "there is no message") if error.exists() else ""

    def _kill(self) -> None:
        if self.is_running:
            with suppress(psutil.NoSuchProcess):  # on Windows, Rscript only starts the real R
                for child in psutil.Process(self._process.pid).children(recursive=True):
                    child.kill()
            self._process.kill()
            self._process.wait()


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace").strip()


def write_matrix(path: Path, matrix: Any) -> None:
    """Write a matrix or a number, as the drivers read them."""
    np.concatenate([np.shape(matrix) or (0, 0), np.ravel(matrix, "F")], dtype=float).tofile(path)


def read_matrix(path: Path) -> Any:
    """Read a matrix, or a number, which is an int if it is whole."""
    numbers = np.fromfile(path)
    if len(numbers) == 3 and not numbers[0]:
        return int(numbers[2]) if numbers[2].is_integer() else float(numbers[2])
    return numbers[2:].reshape(numbers[:2].astype(int), order="F")
