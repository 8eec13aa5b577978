"""MAT files up to v7, with structs flattened to names such as data.training.inputs."""

import io
import os
import pickle
import struct
import subprocess
import sys
import zlib
from typing import Any, BinaryIO

import numpy as np

from rbm_course.data.images import cell_array
from rbm_course.data.refusals import Refusal, check_bytes, check_shape
from rbm_course.data.table import Table, Variables

HEADER_BYTES, COMPRESSED = 128, 15


def read_matlab(stream: BinaryIO) -> Variables:
    """Read every array, in another process, as damage can crash SciPy's compiled reader."""
    order, total = {b"IM": "<", b"MI": ">"}.get(stream.read(HEADER_BYTES)[-2:]), 0
    while order and (tag := stream.read(8)):  # SciPy unpacks without a limit
        kind, n_bytes = struct.unpack(f"{order}II", tag)
        if len(body := stream.read(n_bytes)) and kind == COMPRESSED:
            total += struct.unpack(f"{order}II", zlib.decompressobj().decompress(body, 8))[1]
    check_bytes(total)
    stream.seek(0)
    command = [sys.executable, "-P", "-c", f"import {__name__} as mat; mat._convert()"]
    env = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    child = subprocess.run(command, input=stream.read(), capture_output=True, env=env)
    if child.returncode:
        error, _, reason = (child.stderr.decode().splitlines() or [""])[-1].partition(": ")
        raise (Refusal if error.endswith("Refusal") else ValueError)(reason or "SciPy crashed")
    return pickle.loads(child.stdout)


def _convert() -> None:
    from scipy.io import loadmat

    variables: Variables = {}
    for name, value in loadmat(io.BytesIO(sys.stdin.buffer.read())).items():
        variables |= {} if name.startswith("__") else _flatten(name, value)
    pickle.dump(variables, sys.stdout.buffer, protocol=5)


def _flatten(name: str, value: Any) -> Variables:
    if hasattr(value, "toarray"):
        check_shape(value.shape)
        value.tocsc().check_format()  # toarray trusts the indices
        value = value.toarray()
    if not isinstance(value, np.ndarray) or not value.dtype.hasobject:
        return {name: Table(np.asarray(value))}
    members: Variables = {}
    for number, member in enumerate(value.ravel("F"), 1):
        prefix = name if value.size == 1 and value.dtype.names else f"{name}.{number}"
        for field in value.dtype.names or ():
            members |= _flatten(f"{prefix}.{field}", member[field])
        members |= {} if value.dtype.names else _flatten(prefix, member)
    return members if value.dtype.names else cell_array(name, members, value.shape)
