"""Find each student's work in a folder or a zip, as sites name it, and the work that is alike."""

import re
import shutil
import zipfile
import zlib
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath

from rbm_course.grading.rubrics.catalogue import ASSIGNMENTS, PACKAGE, solution_of, tasks_of
from rbm_course.grading.source.cells import CODE_SUFFIXES, read_cells
from rbm_course.grading.source.definitions import functions_in

MOST_UNPACKED = 1_000_000_000  # bytes, from a class's archive
MOST_UNPACKED_EACH = 100_000_000  # from all the archives of one student
MOST_ENTRIES = 50_000
MOODLE = re.compile(r"(?P<name>.+?)(_(?P<id>\d+))?_assignsubmission_[a-z]+_?(?P<file>.*)", re.S)
CANVAS = re.compile(
    r"(?P<late_first>LATE_(?=anon_))?(?P<name>.+?)(?P<late>_LATE|_late)?"
    r"_(?P<id>\d+|(?<=anon_)[A-Za-z0-9]{5})_((?P<upload>[1-9]\d*)_|(?=(text|link)\.html$))(?P<file>.+)",
    re.S,
)
ADDED_TO_NAME = re.compile(r"(?i)(-\d+| ?\(\d+\))?\.py(\.txt)?$")  # by a site or an editor
CLUTTER = {"__MACOSX", "__pycache__", "site-packages"}


@dataclass
class Submission:
    name: str
    id: str = ""
    late: bool = False
    uploads: list[str] = field(default_factory=list)  # as the download names them
    files: dict[Path, Path] = field(default_factory=dict)  # by the name that the student gave


def files_in(folder: Path) -> list[Path]:
    """Return the files below a folder, relative to it, without hidden ones and other clutter."""
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return sorted(p for p in paths if not any(n.startswith(".") or n in CLUTTER for n in p.parts))


def unpack(archive: Path, folder: Path, limit: int) -> int:
    """Unpack a zip into the folder, unless it is too large or leads outside. Return its size."""
    limits = f"The limit is {limit / 1e6:,.0f} MB and {MOST_ENTRIES:,} files"
    try:
        with zipfile.ZipFile(archive) as opened:
            entries = opened.infolist()
            size = sum(entry.file_size for entry in entries)  # zipfile writes no more than this
            if size > limit or len(entries) > MOST_ENTRIES:
                found = f"{archive.name} unpacks to {size / 1e6:,.0f} MB in {len(entries):,} files"
                raise ValueError(f"{found}. {limits}: leave out what is not code.")
            for entry in entries:
                path = PureWindowsPath(entry.filename)  # which takes both kinds of slash
                if path.root or ".." in path.parts:
                    found = f"{archive.name} holds {entry.filename!r}"
                    raise ValueError(f"{found}, which leads outside its folder. Remove that entry.")
                entry.filename = entry.filename.replace("\\", "/")
            opened.extractall(folder, entries)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise ValueError(f"{archive.name} cannot be unpacked ({error}). Zip it again.") from None
    return size


def is_work(name: str) -> bool:
    return name.lower().endswith((*CODE_SUFFIXES, ".py.txt", ".zip"))


def from_platform(names: set[str]) -> dict[str, re.Match[str]]:
    """Return the names that Moodle or Canvas made. Those like lee_2024_1_cd1.py may be neither."""
    moodle = {name: match for name in names if (match := MOODLE.fullmatch(name))}
    canvas = {name: match for name in names - {*moodle} if (match := CANVAS.fullmatch(name))}
    people = {(match["name"], match["id"]) for match in canvas.values()}
    ids = {id for _, id in people}
    is_outnumbered = len(ids) == 1 and any(map(is_work, names - {*moodle, *canvas}))
    return moodle if is_outnumbered or 2 * len(ids) <= len(people) else moodle | canvas


def find_submissions(source: Path, scratch: Path, out: Path) -> tuple[list[Submission], list[str]]:
    """Return the students in order of name, and the files that belong to nobody."""
    folder = source
    if not source.is_dir():
        if source.suffix.lower() in CODE_SUFFIXES:
            raise ValueError(f"{source.name} is one solution. Give a whole class, or use `check`.")
        if not source.exists():
            raise FileNotFoundError(f"There is no {source}. Give the class's folder or zip.")
        unpack(source, folder := scratch, MOST_UNPACKED)
    paths = [p for p in files_in(folder) if out.resolve() not in (folder / p).resolve().parents]
    while len(top := {path.parts[0] for path in paths}) == 1 and not from_platform(top):
        inner = [Path(*path.parts[1:]) for path in paths if path.parts[1:]]
        names = {path.parts[0] for path in inner}
        if not (from_platform(names) or (len(names) > 1 and not source.is_dir())):
            break  # a class of one, and not a folder wrapped around the class
        folder, paths = folder / paths[0].parts[0], inner

    students: dict[tuple[str, str], Submission] = {}
    strays, matches = [], from_platform(top)
    for path in paths:
        first, *rest = path.parts
        if match := matches.get(first):
            key, own_name = (match["name"], match["id"] or ""), Path(match["file"], *rest)
        elif rest:
            key, own_name = (first, ""), Path(*rest)
        elif is_work(first):
            key, own_name = (Path(first.removesuffix(".txt")).stem, ""), path
        else:
            strays.append(first)
            continue
        student = students.setdefault(key, Submission(*key))
        if match:
            student.uploads.append(first)
            student.late |= match.re is CANVAS and bool(match["late"] or match["late_first"])
        if own_name in student.files or ".." in own_name.parts:  # two uploads with one name
            own_name = path
        student.files[own_name] = folder / path
    if not students:
        wanted = "a folder or a zip with a .py file, a notebook or a folder for each student"
        raise ValueError(f"{source} holds no submissions. Give {wanted}, and a separate --out.")
    return [students[key] for key in sorted(students, key=lambda k: (k[0].lower(), k))], strays


def solution_file(files: dict[Path, Path], assignment: str, scratch: Path) -> Path:
    """Copy a student's code to the scratch folder and return the one file that has the tasks."""
    room = MOST_UNPACKED_EACH
    for own_name, path in files.items():
        copy = scratch / own_name
        if copy.suffix.lower() == ".zip":
            room -= unpack(path, copy, room)
        elif is_work(copy.name):
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)
    for path in files_in(scratch)[::-1]:  # so that `import utils` finds utils-1.py
        meant = scratch / path.parent / ADDED_TO_NAME.sub(".py", path.name)
        if not meant.exists():
            (scratch / path).rename(meant)

    code = [path for path in files_in(scratch) if path.suffix.lower() in CODE_SUFFIXES]
    if not code:
        found = ", ".join(map(str, files))[:300] or "nothing"
        raise ValueError(f"No .py file or notebook was handed in. Found: {found}.")
    tasks = tasks_of(assignment)
    defines_a_task = re.compile(r"\bdef\s+({0})\b|^({0})\s*=".format("|".join(tasks)), re.MULTILINE)
    cells = {path: read_cells(scratch / path).values() for path in code}
    candidates = [path for path in code if any(map(defines_a_task.search, cells[path]))] or code
    # A file adds nothing if another has all its work: an untouched starter, or an exported script.
    work = {path: functions_in(cells[path]) for path in candidates}
    fullest = max(work, key=lambda path: (len(work[path].keys() & tasks), path.suffix == ".py"))
    chosen = dict.fromkeys(tasks, "") | work[fullest]
    if any(chosen.get(name, text) != text for one in work.values() for name, text in one.items()):
        names = ", ".join(path.as_posix() for path in work if work[path])
        raise ValueError(f"More than one file could be the solution: {names}. Keep just one.")
    return scratch / fullest


def likenesses(work: dict[str, dict[str, str]], assignment: str) -> list[str]:
    """Given each student's functions, describe those who are alike."""
    tasks, ours = tasks_of(assignment), {}
    for path in [
        *PACKAGE.rglob("*.py"),
        *map(solution_of, dict.fromkeys([*ASSIGNMENTS, assignment])),
    ]:
        if any(f"def {name}(" in (text := path.read_text("utf-8", "replace")) for name in tasks):
            ours[f"{path.parent.name}/{path.name}"] = functions_in([text]).items()
    copies, groups = [], defaultdict(list)
    for student, functions in work.items():
        own = frozenset(item for item in functions.items() if item[0] in tasks)
        groups[own].append(student)
        for file, items in ours.items():
            if (count := len(items & own)) > len(tasks) / 2:
                copies.append(f"{student}: {count} of {len(tasks)} functions are as in {file}")
    same = [group for own, group in groups.items() if own and len(group) > 1]
    return [f"Identical functions: {', '.join(group)}" for group in same] + copies
