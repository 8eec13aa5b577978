"""NumPy's .npy and .npz files, and the IDX files that MNIST comes in."""

import zipfile
from typing import IO, BinaryIO

import numpy as np
from numpy.lib import format as npy

from rbm_course.data.refusals import Refusal, check_shape
from rbm_course.data.table import Table, Variables

IDX_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}


def read_npy(stream: BinaryIO) -> Variables:
    """Read the one array of a .npy file."""
    return {"": _read_array(stream)}


def read_npz(stream: BinaryIO) -> Variables:
    """Read every array of a .npz file."""
    with zipfile.ZipFile(stream) as archive:
        names = [name for name in archive.namelist() if name.endswith(".npy")]
        return {name.removesuffix(".npy"): _read_array(archive.open(name)) for name in names}


def read_idx(stream: BinaryIO) -> Variables:
    """Read an IDX file, which holds either images or labels."""
    _, _, type_code, n_axes = stream.read(4)
    shape = tuple(np.frombuffer(stream.read(4 * n_axes), ">u4").tolist())
    check_shape(shape)
    values = np.frombuffer(stream.read(), IDX_TYPES[type_code]).reshape(shape)
    name = "labels" if n_axes == 1 else "images"
    return {name: Table(values)}


def _read_array(stream: IO[bytes]) -> Table | Refusal:
    """Read the array's header first, so that a huge array is refused before it is made."""
    if npy.read_magic(stream) == (1, 0):
        shape, _, dtype = npy.read_array_header_1_0(stream)
    else:
        shape, _, dtype = npy.read_array_header_2_0(stream)
    if dtype.hasobject:
        return Refusal(
            "It holds pickled objects, which can run any code. Save array.astype(float) instead."
        )
    check_shape(shape)
    stream.seek(0)
    return Table(npy.read_array(stream, allow_pickle=False))
