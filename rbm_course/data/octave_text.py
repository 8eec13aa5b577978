"""The text that Octave's `save` writes by default.

Each variable is a block: "# name:", "# type:" and other header lines, then its values.
The members of a struct or cell array follow it as blocks of their own.
"""

import re
from collections.abc import Iterator
from math import prod
from typing import BinaryIO

import numpy as np

from rbm_course.checks import size_of
from rbm_course.data.images import cell_array
from rbm_course.data.refusals import Refusal, check_shape
from rbm_course.data.table import Table, Variables

BLOCK_START = re.compile(rb"\n[#%] name: ")
HEADER_LINE = re.compile(rb"[#%] (\w+): *(.*)\n?")
REAL_MATRIX = re.compile(r"(sparse )?(bool |float |u?int\d+ )?matrix")


def read_octave_text(stream: BinaryIO) -> Variables:
    """Read every matrix and every list of text, with structs flattened to dotted names."""
    blocks = iter(BLOCK_START.split(b"\n" + stream.read().replace(b"\r\n", b"\n"))[1:])
    return {name: one for block in blocks for name, one in _read_variable(block, blocks).items()}


def _read_variable(block: bytes, later: Iterator[bytes]) -> Variables:
    name, header, body = _split_block(block)
    kind = header["type"].removeprefix("global ")
    members: Variables = {}
    if kind in ("string", "sq_string"):
        lines = body.decode(errors="replace").splitlines()
        return {name: Table(np.array([one for one in lines if one and one[0] != "#"], str))}
    if kind in ("scalar struct", "struct", "class"):
        for _ in range(int(header.get("length") or body.split(b"length:")[1])):
            members |= _read_variable(next(later), later)
        return {f"{name}.{field}": value for field, value in members.items()}
    if kind == "cell":
        for number in range(prod(grid := _split_shape(header, body)[0])):
            for inner, value in _read_variable(next(later), later).items():
                members[f"{name}.{number + 1}{inner.removeprefix('<cell-element>')}"] = value
        return cell_array(name, members, grid)
    if kind == "function handle":  # the values that it captured follow it, and are not data
        captured = re.search(rb"^# length: (\d+)", block, re.MULTILINE)
        for _ in range(int(captured[1]) if captured else 0):
            _read_variable(next(later), later)
    elif REAL_MATRIX.fullmatch(kind):
        return {name: Table(_read_matrix(name, header, body))}
    elif kind.endswith("matrix") and not kind.startswith("null"):
        return {name: Refusal(f"{name} is a {kind}. Save full(real({name})) instead.")}
    return {}


def _split_block(block: bytes) -> tuple[str, dict[str, str], bytes]:
    position = block.index(b"\n") + 1
    name, header = block[:position].decode().strip(), {}
    while line := HEADER_LINE.match(block, position):
        header[line[1].decode()] = line[2].decode().strip()
        position = line.end()
    return name, header, block[position:]


def _split_shape(header: dict[str, str], body: bytes) -> tuple[tuple[int, ...], bytes]:
    if "ndims" not in header:
        return (int(header["rows"]), int(header["columns"])), body
    sides, _, rest = body.partition(b"\n")
    return tuple(map(int, sides.split())), rest


def _read_matrix(name: str, header: dict[str, str], body: bytes) -> np.ndarray:
    shape, body = _split_shape(header, body)
    check_shape(shape)
    numbers = np.fromstring(body.strip().replace(b"NA", b"NaN"), sep=" ")
    n_promised = 3 * int(header["nnz"]) if "nnz" in header else prod(shape)
    if len(numbers) != n_promised or (n_promised and not body.endswith(b"\n")):
        raise ValueError(f"{name} does not fill {size_of(shape)}")
    if "nnz" not in header:
        # Values run row by row after "rows" and "columns", but column by column after "ndims".
        return np.asfortranarray(numbers.reshape(shape, order="F" if "ndims" in header else "C"))
    rows, columns = numbers.reshape(-1, 3).T[:2].astype(int)
    matrix = np.zeros(shape)
    matrix.flat[np.ravel_multi_index((rows - 1, columns - 1), shape)] = numbers[2::3]
    return matrix
