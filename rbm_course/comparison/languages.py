"""The languages that a script may be in, and where to find each."""

import os
import re
import shutil
import sys
from glob import glob
from pathlib import Path
from typing import NamedTuple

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
