"""A short header and then raw values: NumPy's .npy, never unpickled, and MNIST's IDX."""

import struct
from typing import IO

import numpy as np
from numpy.lib import format as npy

from rbm_course.data.refusals import Refusal, check_shape
from rbm_course.data.table import Table, Variables

IDX_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}


def read_npy(stream: IO[bytes]) -> Table | Refusal:
    """Read one array, after checking the size and type that its header declares."""
    old = npy.read_magic(stream) == (1, 0)
    shape, _, dtype = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(stream)
    if dtype.hasobject:
        return Refusal("It holds pickled objects, which can run any code. Save it .astype(float).")
    check_shape(shape)
    stream.seek(0)
    return Table(npy.read_array(stream, allow_pickle=False))


def read_idx(stream: IO[bytes]) -> Variables:
    """Read the one array of an IDX file, which is labels if it has one axis."""
    type_code, n_axes = struct.unpack(">2xBB", stream.read(4))
    check_shape(shape := struct.unpack(f">{n_axes}I", stream.read(4 * n_axes)))
    values = np.frombuffer(stream.read(), IDX_TYPES[type_code])
    return {"labels" if n_axes == 1 else "images": Table(values.reshape(shape))}
