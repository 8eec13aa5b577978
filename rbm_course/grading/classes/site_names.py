"""Read the names that Canvas and Moodle give to the files in a class's download."""

import re
from typing import NamedTuple

from rbm_course.grading.source.cells import CODE_SUFFIXES

# As in "Ann Lee_11_assignsubmission_file_starter.py". A group may have no number.
MOODLE = re.compile(r"(?P<name>.+?)(_(?P<id>\d+))?_assignsubmission_[a-z]+_?(?P<file>.*)", re.S)
# As in "leeann_LATE_101_9002_starter.py", "roecy_103_text.html" and "LATE_anon_7hTb2_92_a.py".
CANVAS = re.compile(
    r"""(?P<late_first> LATE_(?=anon_))?
    (?P<name> .+?)
    (?P<late> _LATE|_late)?
    _(?P<id> \d+ | (?<=anon_)[A-Za-z0-9]{5})
    _( (?P<attachment> [1-9]\d*)_ | (?=(text|link)\.html$) )
    (?P<file> .+)""",
    re.S | re.VERBOSE,
)


class Upload(NamedTuple):
    """One file or folder at the top of a download."""

    site: str  # "canvas" or "moodle"
    student: str  # or a group
    id: str
    prefix: str  # all that the site put before the student's own name for the file
    file: str  # that own name, which is empty for one of Moodle's folders
    is_late: bool = False
    is_attachment: bool = True  # and not text or a link that was typed into Canvas


def is_work(name: str) -> bool:
    return name.lower().endswith((*CODE_SUFFIXES, ".py.txt", ".zip"))


def upload_named(name: str) -> Upload | None:
    match = MOODLE.fullmatch(name)
    if match:
        prefix = name.removesuffix(match["file"])
        return Upload("moodle", match["name"], match["id"] or "", prefix, match["file"])
    match = CANVAS.fullmatch(name)
    if match:
        return Upload(
            "canvas",
            match["name"],
            match["id"],
            name.removesuffix(match["file"]),
            match["file"],
            is_late=bool(match["late"] or match["late_first"]),
            is_attachment=bool(match["attachment"]),
        )
    return None


def uploads_among(names: set[str]) -> dict[str, Upload]:
    """Return the names that a site made.

    Plain names such as lee_2024_1_cd1.py look like Canvas's. But in those, the number that would be
    the id is shared by several students, or is in just one name among other plain ones.
    """
    uploads = {name: upload for name in names if (upload := upload_named(name))}
    canvas = [upload for upload in uploads.values() if upload.site == "canvas"]
    people = {(upload.student, upload.id) for upload in canvas}
    ids = {upload.id for upload in canvas}
    ids_are_shared = 2 * len(ids) <= len(people)
    is_one_among_plain = len(ids) == 1 and any(is_work(name) for name in names - uploads.keys())
    if ids_are_shared or is_one_among_plain:
        return {name: upload for name, upload in uploads.items() if upload.site == "moodle"}
    return uploads
