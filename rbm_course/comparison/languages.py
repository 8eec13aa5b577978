"""The languages that a script may be in, and how to start the driver of each."""

import os
import re
import shutil
import sys
from dataclasses import dataclass
from glob import glob
from pathlib import Path

DRIVERS = Path(__file__).with_name("drivers")
COUNTERPART = Path(__file__).with_name("counterpart.R")


@dataclass(frozen=True)
class Language:
    """`places` are where the Windows and macOS installers put the program, off the PATH."""

    name: str
    sides: tuple[str, str]  # what a report calls the script's side, and ours
    program: str
    arguments: tuple[str | Path, ...]
    places: tuple[str, ...] = ()
    debian_package: str = ""

    def find(self) -> str | None:
        """Return the program on the PATH, or else the newest that is installed."""
        found = [path for place in self.places for path in glob(os.path.expandvars(place))]  # noqa: PTH207
        found.sort(key=lambda path: [*map(int, re.findall(r"\d+", path))], reverse=True)
        return shutil.which(self.program) or next(iter(found), None)

    def command(self) -> list[str | Path]:
        """Return the command that starts the driver."""
        if not (program := self.find()):
            raise FileNotFoundError(
                f"The script needs {self.name}, but {self.program} was not found. Install "
                f"{self.name} (on Debian, {self.debian_package}), or put it on the PATH."
            )
        return [program, *self.arguments]


R = Language(
    "R",
    ("R", "Python"),
    "Rscript",
    ("--no-init-file", DRIVERS / "driver.R"),
    (
        "${ProgramFiles}/R/R-*/bin/Rscript.exe",
        "${LOCALAPPDATA}/Programs/R/R-*/bin/Rscript.exe",
        "/Library/Frameworks/R.framework/Resources/bin/Rscript",
        "/opt/homebrew/bin/Rscript",
    ),
    "r-base-core",
)
OCTAVE = Language(
    "Octave",
    ("Octave", "Python"),
    "octave-cli",
    ("--norc", "--no-history", "--quiet", DRIVERS / "driver.m"),
    (
        "${ProgramFiles}/GNU Octave/Octave-*/mingw64/bin/octave-cli.exe",
        "${LOCALAPPDATA}/Programs/GNU Octave/Octave-*/mingw64/bin/octave-cli.exe",
        "${SystemDrive}/Octave/Octave-*/mingw64/bin/octave-cli.exe",
        "/Applications/Octave*.app/Contents/Resources/usr/bin/octave-cli",
        "/opt/homebrew/bin/octave-cli",
    ),
    "octave",
)
PYTHON = Language(
    "Python", ("your Python", "rbm_course"), sys.executable, ("-P", DRIVERS / "driver.py")
)


def language_of(script: Path) -> Language:
    """Return the language of a file, by its suffix. A folder holds Octave's functions."""
    if not script.exists():
        raise FileNotFoundError(f"There is no file {script}. Give the path of your script.")
    if script.suffix.lower() == ".ipynb" or (script.is_dir() and not any(script.glob("*.m"))):
        raise ValueError(
            f"{script} is not a script. Give an .R, .Rmd, .py or .m file, or a folder of .m files. "
            "Jupyter exports a notebook with: jupyter nbconvert --to script FILE"
        )
    return (
        OCTAVE if script.is_dir() else {".m": OCTAVE, ".py": PYTHON}.get(script.suffix.lower(), R)
    )
