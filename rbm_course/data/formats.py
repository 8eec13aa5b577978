"""Telling a file's format from its first bytes, and handing it to that format's reader."""

import bz2
import gzip
import lzma
import re
import warnings
import zipfile
from pathlib import Path
from typing import IO, Any, BinaryIO

import numpy as np
from numpy.lib import format as npy

from rbm_course.data.columns import ratings_refusal
from rbm_course.data.delimited import read_excel, read_text
from rbm_course.data.images import read_folder
from rbm_course.data.matlab import read_matlab, read_octave_text
from rbm_course.data.r_files import read_r
from rbm_course.data.refusals import MAX_BYTES, Refusal, check_bytes, check_shape, naming_the_file
from rbm_course.data.table import Table, Variables
from rbm_course.support.files import PathLike

UNPACKERS: dict[bytes, Any] = {rb"\x1f\x8b": gzip, rb"BZh\d": bz2, rb"\xfd7zXZ": lzma}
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
IDX_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}
FORMATS = "delimited UTF-8 text, .xlsx, .rds, .RData, .mat, .npy, .npz or IDX"


def read_variables(path: PathLike, header: bool | None = None, shape: Any = None) -> Variables:
    """Return every array and table in a file, by name. A file's only, unnamed one is ""."""
    if (path := Path(path).expanduser()).is_dir():
        return read_folder(path, shape)
    if not path.is_file():
        found = "is not a regular file" if path.exists() else "does not exist"
        raise FileNotFoundError(f"{path} {found}. Give a folder of images or a file of {FORMATS}.")
    with path.open("rb") as file:
        head = file.read(8)
    opener = next((one.open for magic, one in UNPACKERS.items() if re.match(magic, head)), open)
    # The libraries warn of what is not read or is checked later: styles, functions, mixed types.
    with opener(path, "rb") as stream, warnings.catch_warnings(action="ignore"):
        try:
            variables = _read_stream(stream, path, header)
        except Refusal:
            raise
        except Exception as error:  # on a damaged file, the libraries raise nearly any type
            found = f"It cannot be read, and may be damaged or cut short ({error!r:.120})"
            raise Refusal(f"{found}. Save or download it again.") from error
    if list(variables) == ["images"] and "images" in path.name:  # MNIST's labels lie beside them
        name = path.name.replace("images", "labels").replace("idx3", "idx1").removesuffix(".gz")
        for beside in filter(Path.is_file, [path.with_name(name), path.with_name(f"{name}.gz")]):
            with naming_the_file(beside):
                return read_variables(beside) | variables
    return variables


def _read_stream(stream: BinaryIO, path: Path, header: bool | None) -> Variables:
    head = stream.read(4096)
    for magic, advice in UNREADABLE.items():
        if re.match(magic, head):
            raise Refusal(advice)
    if re.match(rb"\d+::\d+::\d", head):
        raise ratings_refusal(f'pd.read_csv({str(path)!r}, sep="::", header=None, engine="python")')
    check_bytes(stream.seek(MAX_BYTES) + len(stream.read(1)))  # this unpacks, but keeps nothing
    stream.seek(0)
    if head.startswith(b"\x93NUMPY"):
        return {"": _read_npy(stream)}
    if head.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(stream) as archive:
            check_bytes(sum(member.file_size for member in archive.infolist()))
            if "xl/workbook.xml" in archive.namelist():
                return read_excel(stream, header)
            if names := [name for name in archive.namelist() if name.endswith(".npy")]:
                return {name.removesuffix(".npy"): _read_npy(archive.open(name)) for name in names}
    if re.match(rb"RD[XAB][23]\r?\n|[XB]\n[\0\2\3]|A\r?\n[23]\r?\n\d{6}", head):
        return read_r(stream)
    if re.match(rb"\0\0[\x08-\x0e][\x01-\x04]", head):
        check_shape(shape := tuple(np.frombuffer(stream.read(4 + 4 * head[3])[4:], ">u4").tolist()))
        values = np.frombuffer(stream.read(), IDX_TYPES[head[2]]).reshape(shape)
        return {"labels" if values.ndim == 1 else "images": Table(values)}
    if b"\0" not in head:
        is_octave = re.search(rb"^[#%] name: .*\n[#%] type: ", head, re.MULTILINE)
        return read_octave_text(stream) if is_octave else {"": read_text(stream, header)}
    if head[126:128] in (b"IM", b"MI") or path.suffix.lower() == ".mat":  # v4 has no signature
        return read_matlab(stream)
    raise Refusal(f"Its format is not one that can be read. Unpack it, or save it as {FORMATS}.")


def _read_npy(stream: IO[bytes]) -> Table | Refusal:
    old = npy.read_magic(stream) == (1, 0)
    shape, _, dtype = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(stream)
    if dtype.hasobject:
        return Refusal("It holds pickled objects, which can run any code. Save it .astype(float).")
    check_shape(shape)
    stream.seek(0)
    return Table(npy.read_array(stream, allow_pickle=False))
