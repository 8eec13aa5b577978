"""Copy out all that one student handed in, and choose the file to mark."""

import re
import shutil
from pathlib import Path

from rbm_course.grading.archives import files_in, unpack
from rbm_course.grading.job import Job, Rules, job_for_file
from rbm_course.grading.rubrics import tasks_of
from rbm_course.grading.source.cells import CODE_SUFFIXES, read_cells
from rbm_course.grading.source.definitions import definitions_in, functions_in

MOST_UNPACKED_EACH = 100_000_000  # bytes, from all the archives of one student
# What a site or an editor adds to a name, as in utils-1.py, data (2).csv and starter.py.txt.
ADDED_NUMBER = re.compile(r"(-\d+| ?\(\d+\))(?=\.\w+$)")
ADDED_SUFFIX = re.compile(r"\.py(\.txt)?$", re.IGNORECASE)


def copy_files(files: dict[Path, Path], folder: Path) -> None:
    """Copy files into an empty folder, under the names that the student gave, and unpack zips."""
    room = MOST_UNPACKED_EACH
    for own_name, path in files.items():
        copy = folder / own_name
        if copy.suffix.lower() == ".zip":
            room -= unpack(path, copy, room)
        else:
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)

    # Restore the names that the code expects. Going backwards, utils-2.py comes before utils-1.py.
    for relative in reversed(files_in(folder)):
        path = folder / relative
        expected = path.with_name(ADDED_NUMBER.sub("", ADDED_SUFFIX.sub(".py", path.name)))
        if expected.exists() or path.suffix.lower() == ".ipynb":
            continue
        if expected.suffix == ".py":
            path.rename(expected)
        else:
            shutil.copyfile(path, expected)  # a data file may really be called run-1.csv


def code_in(folder: Path) -> dict[Path, dict[str, str]]:
    """Return the cells of each .py file and notebook below a folder."""
    paths = [path for path in files_in(folder) if path.suffix.lower() in CODE_SUFFIXES]
    return {path: read_cells(folder / path) for path in paths}


def job_for_folder(folder: Path, rules: Rules) -> Job:
    """Make a job of one student's files. A helper module may be in any of their folders."""
    code = code_in(folder)
    if not code:
        found = ", ".join(map(str, files_in(folder)))[:300] or "nothing"
        raise ValueError(f"No .py file or notebook was handed in. Found: {found}.")
    job = job_for_file(folder / solution_file(code, rules.assignment), rules)
    parents = {folder / parent for path in code for parent in path.parents}
    job.import_folders = [str(parent) for parent in sorted(parents)]
    return job


def solution_file(code: dict[Path, dict[str, str]], assignment: str) -> Path:
    """Return the one file that has all the student's work on the tasks.

    Other files may repeat some of it, as a script that was exported from a notebook does.
    """
    tasks = tasks_of(assignment)
    names = "|".join(tasks)
    defines_a_task = re.compile(rf"\bdef\s+({names})\b|^({names})\s*=", re.MULTILINE)
    candidates = [path for path in code if any(map(defines_a_task.search, code[path].values()))]
    functions = {path: functions_in(code[path].values()) for path in candidates or code}

    def fullness(path: Path) -> tuple[int, int, bool]:
        n_tasks = len(functions[path].keys() & tasks)
        defined = {one.name for cell in code[path].values() for one in definitions_in(cell)}
        return n_tasks, len(defined & functions[path].keys()), path.suffix.lower() == ".ipynb"

    fullest = max(functions, key=fullness)
    chosen = functions[fullest]
    for other in functions.values():
        has_other_task = any(name in tasks and name not in chosen for name in other)
        has_other_version = any(name in chosen and chosen[name] != other[name] for name in other)
        if has_other_task or has_other_version:
            found = ", ".join(path.as_posix() for path in functions if functions[path])
            raise ValueError(f"More than one file could be the solution: {found}. Keep just one.")
    return fullest
