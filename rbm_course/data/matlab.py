"""What `save` writes in MATLAB and Octave. Members get dotted names, such as data.test.inputs."""

import io
import os
import pickle
import re
import struct
import subprocess
import sys
import zlib
from collections.abc import Iterator
from math import prod
from typing import Any, BinaryIO

import numpy as np

from rbm_course.data.images import cell_array
from rbm_course.data.refusals import Refusal, check_bytes, check_shape
from rbm_course.data.table import Table, Variables

HEADER_BYTES, COMPRESSED = 128, 15
REAL_MATRIX = re.compile(r"(sparse )?(bool |float |u?int\d+ )?matrix")


def read_matlab(stream: BinaryIO) -> Variables:
    """Read a MAT file up to v7, in another process, as damage can crash SciPy's compiled reader."""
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

    saved = loadmat(io.BytesIO(sys.stdin.buffer.read()))
    parts = (_flatten(name, saved[name]).items() for name in saved if not name.startswith("__"))
    pickle.dump(dict(pair for part in parts for pair in part), sys.stdout.buffer, protocol=5)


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


def read_octave_text(stream: BinaryIO) -> Variables:
    """Read Octave's default text, which has a block of "# key: value" lines for each variable."""
    blocks = iter(re.split(rb"\n[#%] name: ", b"\n" + stream.read().replace(b"\r\n", b"\n"))[1:])
    return {name: one for block in blocks for name, one in _read_block(block, blocks).items()}


def _read_block(block: bytes, later: Iterator[bytes], parent: str = "") -> Variables:
    """Read one variable. The members of a struct or cell array follow as blocks of their own."""
    head, body = re.split(rb"\n(?![#%] \w+:)|\Z", block, maxsplit=1)
    header = dict(re.findall(r"(\w+): *(.*\S)", f"name: {head.decode()}"))
    name = f"{parent}.{header['name']}".removesuffix(".<cell-element>").lstrip(".")
    kind = header["type"].removeprefix("global ")
    sides, order = [header.get("rows", 0), header.get("columns", 0)], "C"
    if "ndims" in header:  # then the values run column by column
        first, _, body = body.partition(b"\n")
        sides, order = first.decode().split(), "F"
    shape, members = tuple(map(int, sides)), Variables()
    if kind in ("string", "sq_string"):
        lines = body.decode(errors="replace").splitlines()
        return {name: Table(np.array([one for one in lines if one and one[0] != "#"], str))}
    if kind == "cell":
        for number in range(1, prod(shape) + 1):
            members |= _read_block(next(later), later, f"{name}.{number}")
        return cell_array(name, members, shape)
    if REAL_MATRIX.fullmatch(kind):
        return {name: Table(_read_matrix(body, shape, order, header.get("nnz")))}
    if kind.endswith("matrix") and not kind.startswith("null"):
        return {name: Refusal(f"{name} is a {kind}. Save full(real({name})) instead.")}
    for length in re.findall(rb"\n[#%] length: (\d+)", block)[: "string" not in kind]:
        for _ in range(int(length)):
            members |= _read_block(next(later), later, name)
    return {} if kind == "function handle" else members  # what a function captured is not data


def _read_matrix(body: bytes, shape: tuple, order: Any, n_nonzero: str | None) -> np.ndarray:
    check_shape(shape)
    if body.rpartition(b"\n")[2]:
        raise ValueError("Its last line has no end")
    numbers = np.fromstring(body.strip().replace(b"NA", b"NaN"), sep=" ")
    if n_nonzero is None:
        return np.asfortranarray(numbers.reshape(shape, order=order))
    matrix, triples = np.zeros(shape), numbers.reshape(int(n_nonzero), 3)
    matrix.flat[np.ravel_multi_index(triples.T[:2].astype(int) - 1, shape)] = triples[:, 2]
    return matrix
