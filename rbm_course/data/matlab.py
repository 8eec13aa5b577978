"""MAT files up to v7. Members of structs and cells get dotted names, such as data.test.inputs."""

import io
import os
import pickle
import struct
import subprocess
import sys
import zlib
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from rbm_course.data.refusals import Refusal, check_bytes, check_shape
from rbm_course.data.stacks import cell_array
from rbm_course.data.table import Table, Variables

if TYPE_CHECKING:
    from scipy.sparse import spmatrix

HEADER_BYTES = 128
BYTE_ORDERS = {b"IM": "<", b"MI": ">"}  # by the last two bytes of the header
COMPRESSED_ELEMENT = 15


def read_matlab(stream: BinaryIO) -> Variables:
    """Read a MAT file in another process, since a damaged one can crash SciPy's compiled reader."""
    check_bytes(_unpacked_size(stream))  # SciPy would unpack without a limit
    stream.seek(0)
    command = [sys.executable, "-P", "-c", f"import {__name__} as matlab; matlab._convert()"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    child = subprocess.run(command, input=stream.read(), capture_output=True, env=environment)
    if child.returncode == 0:
        return pickle.loads(child.stdout)

    last_line = child.stderr.decode().strip().rpartition("\n")[2]
    error_type, _, message = last_line.partition(": ")
    if error_type.endswith("Refusal"):
        raise Refusal(message)
    raise ValueError(message or "SciPy crashed")


def _unpacked_size(stream: BinaryIO) -> int:
    """Add up the sizes that the compressed variables declare."""
    byte_order = BYTE_ORDERS.get(stream.read(HEADER_BYTES)[-2:])
    if byte_order is None:  # version 4 has no header and no compression
        return 0
    tag_format = struct.Struct(f"{byte_order}II")  # an element's type, and its size in bytes
    total = 0
    while tag := stream.read(tag_format.size):
        element_type, n_bytes = tag_format.unpack(tag)
        body = stream.read(n_bytes)
        if body and element_type == COMPRESSED_ELEMENT:
            inner_tag = zlib.decompressobj().decompress(body, tag_format.size)
            _, n_unpacked = tag_format.unpack(inner_tag)
            total += n_unpacked
    return total


def _convert() -> None:
    """In the other process: read a MAT file from stdin, and write its variables to stdout."""
    from scipy.io import loadmat

    variables: Variables = {}
    for name, value in loadmat(io.BytesIO(sys.stdin.buffer.read())).items():
        if not name.startswith("__"):
            variables |= _flatten(name, value)
    pickle.dump(variables, sys.stdout.buffer, protocol=5)


def _flatten(name: str, value: "np.ndarray | spmatrix") -> Variables:
    """Return a matrix by itself, or all the matrices inside a struct or a cell array."""
    if hasattr(value, "toarray"):
        return {name: Table(_dense(value))}
    if not isinstance(value, np.ndarray) or not value.dtype.hasobject:
        return {name: Table(np.asarray(value))}

    members: Variables = {}
    fields = value.dtype.names
    if not fields:
        for number, cell in enumerate(value.ravel("F"), 1):
            members |= _flatten(f"{name}.{number}", cell)
        return cell_array(name, members, value.shape)
    for number, record in enumerate(value.ravel("F"), 1):
        prefix = name if value.size == 1 else f"{name}.{number}"
        for field in fields:
            members |= _flatten(f"{prefix}.{field}", record[field])
    return members


def _dense(matrix: "spmatrix") -> np.ndarray:
    check_shape(matrix.shape)
    matrix.tocsc().check_format()  # toarray trusts the indices, which may be damaged
    return matrix.toarray()
