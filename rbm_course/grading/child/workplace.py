"""Set up the process in which a student's code runs: its output, folder, path and user."""

import builtins
import os
import sys
from contextlib import suppress
from pathlib import Path

from rbm_course.grading.job import Job

TYPED_ANSWER = "1"  # what input() returns; it will do as a seed, a count or a word


def silence() -> None:
    """Discard all that is printed, and stand in for a person at the keyboard."""
    nowhere = Path(os.devnull).open("r+", encoding="utf-8", errors="replace")  # noqa: SIM115
    sys.stdin = sys.stdout = sys.stderr = nowhere
    for descriptor in (0, 1, 2):
        os.dup2(nowhere.fileno(), descriptor)
    vars(builtins)["input"] = lambda prompt="": TYPED_ANSWER
    vars(builtins)["display"] = lambda *values, **options: None  # which IPython supplies


def move_in(job: Job, scratch: Path) -> None:
    """Work in a temporary folder that shows the student's files, so new files are thrown away."""
    folder = mirror(job.folder, scratch / "files") if job.folder else scratch
    os.chdir(folder)
    sys.dont_write_bytecode = True
    sys.path += [str(scratch), str(job.folder or scratch), *job.import_folders]
    if sys.platform != "win32":
        os.setsid()  # so that all its own children can be ended with it
        if job.rules.user is not None:
            os.environ["HOME"] = str(scratch)
            os.chown(scratch, job.rules.user, job.rules.user)
            os.chown(folder, job.rules.user, job.rules.user, follow_symlinks=False)
            os.setgroups([])
            os.setgid(job.rules.user)
            os.setuid(job.rules.user)


def mirror(real: Path, outer: Path) -> Path:
    """Return a new folder in `outer` with a link to each file in `real`. `..` is mirrored too."""
    inner = outer / (real.name or "root")
    inner.mkdir(parents=True)
    try:
        for path in real.iterdir():
            (inner / path.name).symlink_to(path, path.is_dir())
    except OSError:
        return real  # on Windows, most users may not make links
    with suppress(OSError):
        for path in real.parent.iterdir():
            if path != real:
                (outer / path.name).symlink_to(path, path.is_dir())
    return inner
