"""Find each student's files in a class's folder or zip."""

from dataclasses import dataclass, field
from pathlib import Path

from rbm_course.grading.archives import files_in, unpack
from rbm_course.grading.classes.site_names import Upload, is_work, uploads_among
from rbm_course.grading.source.cells import CODE_SUFFIXES

MOST_UNPACKED = 1_000_000_000  # bytes, from a class's archive


@dataclass
class Submission:
    name: str
    id: str = ""
    late: bool = False
    uploads: list[Upload] = field(default_factory=list)  # empty unless it came from a site
    files: dict[Path, Path] = field(default_factory=dict)  # by the name that the student gave


def find_submissions(source: Path, scratch: Path, out: Path) -> tuple[list[Submission], list[str]]:
    """Return the students in order of name, and the files that belong to nobody."""
    folder, paths = class_files(source, scratch, out)
    uploads = uploads_among({path.parts[0] for path in paths})
    students: dict[tuple[str, str], Submission] = {}
    strays = []
    for path in paths:
        top, *below = path.parts
        upload = uploads.get(top)
        if upload:
            who = (upload.student, upload.id)
            own_name = Path(upload.file, *below)
        elif below:
            who = (top, "")
            own_name = Path(*below)
        elif is_work(top):
            who = (Path(top.removesuffix(".txt")).stem, "")
            own_name = path
        else:
            strays.append(top)
            continue

        student = students.setdefault(who, Submission(*who))
        if upload:
            student.uploads.append(upload)
            student.late |= upload.is_late
        if own_name in student.files or ".." in own_name.parts or not own_name.parts:
            own_name = path  # as when two uploads have one name
        student.files[own_name] = folder / path

    if not students:
        raise ValueError(
            f"{source} holds no submissions. Give a folder or a zip with a .py file, a notebook "
            "or a folder for each student, and a separate --out."
        )
    in_order = sorted(students.values(), key=lambda one: (one.name.lower(), one.name, one.id))
    return in_order, strays


def class_files(source: Path, scratch: Path, out: Path) -> tuple[Path, list[Path]]:
    """Return the folder whose entries are the students, and the files below it."""
    if source.is_dir():
        folder = source
    elif source.suffix.lower() in CODE_SUFFIXES:
        raise ValueError(f"{source.name} is one solution. Give a whole class, or use `check`.")
    elif not source.exists():
        raise FileNotFoundError(f"There is no {source}. Give the class's folder or zip.")
    else:
        folder = scratch
        unpack(source, folder, MOST_UNPACKED)

    results = out.resolve()
    paths = [path for path in files_in(folder) if results not in (folder / path).resolve().parents]
    while is_wrapped(paths, is_zip=not source.is_dir()):
        folder = folder / paths[0].parts[0]
        paths = [Path(*path.parts[1:]) for path in paths]
    return folder, paths


def is_wrapped(paths: list[Path], is_zip: bool) -> bool:
    """Whether everything is in one folder that holds the class, and is not one student's."""
    top = {path.parts[0] for path in paths}
    if len(top) != 1 or uploads_among(top):
        return False
    inside = {path.parts[1] for path in paths if len(path.parts) > 1}
    return bool(uploads_among(inside)) or (is_zip and len(inside) > 1)
