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

import os
import re
import shutil
import sys
import time
from collections import defaultdict
from contextlib import ExitStack, suppress
from glob import glob
from pathlib import Path
from subprocess import DEVNULL, PIPE
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import psutil

from rbm_course.comparison.calls import PARAMETERS, Answer, Call
from rbm_course.grading.processes import kill
from rbm_course.streams import CourseTable
from rbm_course.support.names import R_FUNCTIONS

SECONDS_TO_START = 60
TOO_SLOW = "Look for an endless loop, or allow more time with --timeout (timeout= in Python)."
SUPPLIED = ("quiet", "rng", "generator", "random_state")  # parameters that a driver fills in itself
PARTS = Answer._fields[:4]
COUNTERPART = Path(__file__).with_name("counterpart.R")
INSTALLED = (  # where the Windows and macOS installers put R and Octave, off the PATH
    "${ProgramFiles}/R/R-*/bin",
    "${LOCALAPPDATA}/Programs/R/R-*/bin",
    "/Library/Frameworks/R.framework/Resources/bin",
    "${ProgramFiles}/GNU Octave/Octave-*/mingw64/bin",
    "${LOCALAPPDATA}/Programs/GNU Octave/Octave-*/mingw64/bin",
    "${SystemDrive}/Octave/Octave-*/mingw64/bin",
    "/Applications/Octave*.app/Contents/Resources/usr/bin",
    "/opt/homebrew/bin",
)


class Language(NamedTuple):
    name: str
    program: str
    options: str
    driver: str
    sides: tuple[str, str]  # what a report calls the script's side, and ours

    def find(self) -> str | None:
        """Return the program on the PATH, or else the newest that is installed."""
        places = (os.path.expandvars(f"{folder}/{self.program}*") for folder in INSTALLED)
        found = [path for place in places for path in sorted(glob(place))]  # noqa: PTH207
        newest = max(found, key=lambda path: [*map(int, re.findall(r"\d+", path))], default=None)
        return shutil.which(self.program) or newest


R = Language("R", "Rscript", "--no-init-file", "driver.R", ("R", "Python"))
OCTAVE = Language("Octave", "octave-cli", "-q --norc -H", "driver.m", ("Octave", "Python"))
PYTHON = Language("Python", sys.executable, "-P", "driver.py", ("your Python", "rbm_course"))


def language_of(script: Path) -> Language:
    """Return the language of a file, by its suffix. A folder holds Octave's functions."""
    if not script.exists():
        raise FileNotFoundError(f"There is no file {script}. Give the path of your script.")
    suffix = ".m" if script.is_dir() else script.suffix.lower()
    if suffix == ".ipynb" or (script.is_dir() and not any(script.glob("*.m"))):
        raise ValueError(f"{script} is not an .R, .Rmd, .py or .m file, or a folder of .m files.")
    return {".m": OCTAVE, ".py": PYTHON}.get(suffix, R)


class Program(ExitStack):
    """It starts at once, so use it in a `with` block. `load` it before anything else."""

    def __init__(self, script: Path) -> None:
        super().__init__()
        self.script, self.language = script, (language := language_of(script))
        if not (executable := language.find()):
            lack = f"The script needs {language.name}, but {language.program} was not found."
            cure = "Install it (Debian has r-base-core and octave), or put it on the PATH."
            raise FileNotFoundError(f"{lack} {cure}")
        root = Path(self.enter_context(TemporaryDirectory(ignore_cleanup_errors=True)))
        self._folder, self._ending = root / "0", ""
        self._folder.mkdir()
        write_matrix(root / "table", CourseTable().look_up((1, CourseTable.SIZE - 1), 0))
        variables = {
            "RBM_COURSE_FOLDER": str(root),
            "RBM_COURSE_SCRIPT": "" if script.is_dir() else script.name,
            "RBM_COURSE_FUNCTIONS": " ".join(R_FUNCTIONS),
            "RBM_COURSE_COUNTERPART": str(COUNTERPART),
            "TMPDIR": str(root),  # so that R leaves nothing behind when it is stopped
            "LANGUAGE": "en",  # of R's errors, one of which is looked for
            "MPLBACKEND": "Agg",
            "PYTHONUTF8": "1",
        }
        driver = Path(__file__).with_name("drivers") / language.driver
        self._process = psutil.Popen(
            [executable, *language.options.split(), driver],
            cwd=script if script.is_dir() else script.parent,
            env=os.environ | variables,
            bufsize=0,
            stdin=PIPE,
            stdout=DEVNULL,
            stderr=self.enter_context((root / "messages").open("wb")),
        )
        self.callback(kill, self.enter_context(self._process))

    def load(self) -> None:
        """Wait for the script, fill in `about` and `parameters`, and lend it what it lacks."""
        if error := self._wait(SECONDS_TO_START):
            raise ValueError(f"{self.language.name} cannot load {self.script}: {error}")
        self.about: dict[str, list[str]] = defaultdict(list)
        for line in _text(self._folder / "about").splitlines():
            kind, _, rest = line.partition(" ")
            self.about[kind].append(rest)
        self.parameters = {name: rest for name, *rest in map(str.split, self.about["function"])}
        if not self.parameters:
            reasons = "\n".join([", ".join(R_FUNCTIONS), *self.about["failed"]])
            raise ValueError(f"{self.script} defines none of these at its top level: {reasons}")
        for name in set(R_FUNCTIONS[:-1]) - set(self.parameters):
            self.change("lend", name)

    def send(self, call: Call, times: int = 1) -> None:
        """Start a call. Over several `times`, the seed is set only once."""
        theirs, places = self._places(call.name)
        self._lacking = [name for name in call.arguments if name not in places]
        given = sorted(call.arguments.keys() & places, key=places.__getitem__)
        keys = ["-" if places[name] == n else theirs[places[name]] for n, name in enumerate(given)]
        self._ask(["call", call.name, call.seed, times, *keys], *map(call.arguments.get, given))

    def receive(self, limit: float) -> Answer:
        """Wait up to `limit` seconds for the answer to what was sent."""
        error, lacking = self._wait(limit), self._lacking
        if error or lacking:
            return Answer(error=f"it has no parameter for {lacking[0]}" if lacking else error)
        value, seconds, initial, trail = (read_matrix(self._folder / part) for part in PARTS)
        if not value.size:
            return Answer(error="it returns an empty matrix")
        return Answer(value, seconds.item(), initial, trail.ravel())

    def change(self, action: str, name: str) -> None:
        """Lend a function of ours, or watch the script's."""
        places = [place + 1 for place in self._places(name)[1].values()]
        self._ask([action, name, *(places or [1])])
        if (error := self._wait(SECONDS_TO_START)) and not self._ending:
            raise ValueError(f"{self.language.name} could not {action} {name}: {error}")

    def _places(self, name: str) -> tuple[list[str], dict[str, int]]:
        """Return the script's parameters, and the place of each of ours: by name, else in order."""
        ours = PARAMETERS[name]
        theirs = self.parameters.get(name, ours)
        theirs = theirs + ["..."] * len(ours) * ("..." in theirs)
        free = (n for n, parameter in enumerate(theirs) if parameter not in (*ours, *SUPPLIED))
        places = {our: theirs.index(our) if our in theirs else next(free, -1) for our in ours}
        return theirs, {our: place for our, place in places.items() if place >= 0}

    def _ask(self, words: list, *matrices: Any) -> None:
        self._folder = self._folder.with_name(str(int(self._folder.name) + 1))
        self._folder.mkdir()
        (self._folder / "request").write_text(" ".join(map(str, words)) + "\n", "utf-8")
        for number, matrix in enumerate(matrices, start=1):
            write_matrix(self._folder / str(number), matrix)
        with suppress(OSError):  # `_wait` tells of a process that has ended
            self._process.stdin.write(b"\n")

    def _wait(self, limit: float) -> str:
        """Wait for the step to end, and return its error, if any."""
        start = time.monotonic()
        while not (self._folder / "done").exists():
            if self._ending:
                return f"{self._ending}\nAny functions after it could not be run"
            if (status := self._process.poll()) is not None:
                last_words = _text(self._folder.with_name("messages"))[-500:]
                self._ending = f"it quit early, with status {status}. {last_words}"
            elif (waited := time.monotonic() - start) > limit:
                kill(self._process)
                self._ending = f"it was stopped after {limit:.3g} s. {TOO_SLOW}"
            else:
                time.sleep(min(0.0002 + waited / 20, 0.02))
        error = self._folder / "error"
        return (_text(error) or "there is no message") if error.exists() else ""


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
