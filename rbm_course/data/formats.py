"""Telling a file's format from its first bytes, and handing it to that format's reader."""

import bz2
import gzip
import lzma
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import BinaryIO

from rbm_course.data import binary_arrays
from rbm_course.data.delimited import read_text
from rbm_course.data.excel import read_sheets
from rbm_course.data.images import read_folder
from rbm_course.data.matlab import read_matlab
from rbm_course.data.octave_text import read_octave_text
from rbm_course.data.r_files import read_r
from rbm_course.data.ratings import ratings_refusal
from rbm_course.data.refusals import MAX_BYTES, Refusal, check_bytes, naming_the_file
from rbm_course.data.table import Variables
from rbm_course.support.files import PathLike


class Format(Enum):
    """The formats that can be read."""

    TEXT = auto()
    EXCEL = auto()
    NPY = auto()
    NPZ = auto()
    IDX = auto()
    R = auto()
    MATLAB = auto()
    OCTAVE_TEXT = auto()


FORMAT_NAMES = "delimited UTF-8 text, .xlsx, .rds, .RData, .mat, .npy, .npz or IDX"

# The keys of these three tables are patterns for the first bytes of a file.
UNPACKERS: dict[bytes, Callable] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
SIGNATURES = {
    rb"\x93NUMPY": Format.NPY,
    rb"RD[XAB][23]\r?\n|[XB]\n[\0\2\3]|A\r?\n[23]\r?\n\d{6}": Format.R,
    rb"\0\0[\x08-\x0e][\x01-\x04]": Format.IDX,
}
SAVE_V7 = "In Octave or MATLAB, load it and write it again with: save -v7 data.mat"
UNREADABLE = {
    rb"Octave-1-[LB]": f"Octave's binary format cannot be read. {SAVE_V7}",
    rb"\x89HDF|MATLAB 7\.3": f"HDF5 files, which include MAT v7.3, cannot be read. {SAVE_V7}",
    rb"\x80[\x02-\x05]": "It is a pickle, and opening one can run any code. Use numpy.save.",
    rb"\xd0\xcf\x11\xe0": "It is an old or password-protected workbook. Save it as plain .xlsx.",
    rb"\xff\xfe|\xfe\xff": 'It is UTF-16 text. Save it as UTF-8 ("CSV UTF-8" in Excel).',
    rb"version https://git-lfs": "It is a Git LFS pointer, not the data. Run: git lfs pull",
    rb"\x89PNG|\xff\xd8\xff|GIF8": "It is one image. Give the folder that holds all the images.",
}
READERS: dict[Format, Callable[[BinaryIO], Variables]] = {
    Format.NPY: binary_arrays.read_npy,
    Format.NPZ: binary_arrays.read_npz,
    Format.IDX: binary_arrays.read_idx,
    Format.R: read_r,
    Format.MATLAB: read_matlab,
    Format.OCTAVE_TEXT: read_octave_text,
}


def read_variables(
    path: PathLike, header: bool | None = None, shape: tuple[int, int] | None = None
) -> Variables:
    """Return every array and table in a file or folder, by name. One without a name is ""."""
    path = Path(path).expanduser()
    if path.is_dir():
        return read_folder(path, shape)
    with opened(path) as (stream, file_format):
        if file_format is Format.TEXT:
            return {"": read_text(stream, header)}
        if file_format is Format.EXCEL:
            return read_sheets(stream, partial(read_text, header=header, separator=","))
        variables = READERS[file_format](stream)
    if list(variables) == ["images"]:
        return _labels_beside(path) | variables
    return variables


@contextmanager
def opened(path: Path) -> Iterator[tuple[BinaryIO, Format]]:
    """Give a file's unpacked bytes and its format. Any error in reading them becomes a Refusal."""
    if not path.is_file():
        found = "is not a regular file" if path.exists() else "does not exist"
        fix = f"Give a folder of images or a file of {FORMAT_NAMES}."
        raise FileNotFoundError(f"{path} {found}. {fix}")
    # The libraries warn about things that are not used or are checked later, such as cell styles.
    with _unpacked(path) as stream, warnings.catch_warnings(action="ignore"):
        try:
            file_format = _identify(stream, path)
            check_bytes(stream.seek(MAX_BYTES) + len(stream.read(1)))  # unpacks, but keeps nothing
            stream.seek(0)
            yield stream, file_format
        except Refusal:
            raise
        except Exception as error:  # on a damaged file, the libraries raise nearly any type
            raise Refusal(
                f"It cannot be read, and may be damaged or cut short ({error!r:.120}). "
                "Save or download it again."
            ) from error


def _unpacked(path: Path) -> BinaryIO:
    with path.open("rb") as file:
        head = file.read(8)
    for signature, open_packed in UNPACKERS.items():
        if re.match(signature, head):
            return open_packed(path, "rb")
    return path.open("rb")


def _identify(stream: BinaryIO, path: Path) -> Format:
    head = stream.read(4096)
    for signature, advice in UNREADABLE.items():
        if re.match(signature, head):
            raise Refusal(advice)
    if re.match(rb"\d+::\d+::\d", head):  # MovieLens
        raise ratings_refusal(f'pd.read_csv({str(path)!r}, sep="::", header=None, engine="python")')

    for signature, file_format in SIGNATURES.items():
        if re.match(signature, head):
            return file_format
    if head.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(stream) as archive:
            check_bytes(sum(member.file_size for member in archive.infolist()))
            names = archive.namelist()
        if "xl/workbook.xml" in names:
            return Format.EXCEL
        if any(name.endswith(".npy") for name in names):
            return Format.NPZ
    if b"\0" not in head:
        is_octave = re.search(rb"^[#%] name: .*\n[#%] type: ", head, re.MULTILINE)
        return Format.OCTAVE_TEXT if is_octave else Format.TEXT
    if head[126:128] in (b"IM", b"MI") or path.suffix.lower() == ".mat":  # v4 has no signature
        return Format.MATLAB
    raise Refusal(f"Its format cannot be read. Unpack it, or save it as {FORMAT_NAMES}.")


def _labels_beside(path: Path) -> Variables:
    """Read the labels that MNIST keeps in a second file, named like the file of images."""
    if "images" not in path.name:
        return {}
    name = path.name.replace("images", "labels").replace("idx3", "idx1").removesuffix(".gz")
    for labels_path in (path.with_name(name), path.with_name(f"{name}.gz")):
        if labels_path.is_file():
            with naming_the_file(labels_path):
                return read_variables(labels_path)
    return {}
