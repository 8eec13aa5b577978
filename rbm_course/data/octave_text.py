"""The text that Octave's `save` writes by default. Each variable is a block like this:

# name: x
# type: matrix
# rows: 2
# columns: 3
 1 2 3
 4 5 6

The members of a struct or a cell array follow it as blocks of their own.
"""

import re
from collections.abc import Iterator
from math import prod
from typing import BinaryIO

import numpy as np

from rbm_course.data.refusals import Refusal, check_shape
from rbm_course.data.stacks import cell_array
from rbm_course.data.table import Table, Variables

BLOCK_START = re.compile(rb"\n[#%] name: ")
HEADER_END = re.compile(rb"\n(?![#%] \w+:)|\Z")
MEMBER_COUNT = re.compile(rb"\n[#%] length: (\d+)")
REAL_MATRIX = re.compile(r"(sparse )?(bool |float |u?int\d+ )?matrix")


def read_octave_text(stream: BinaryIO) -> Variables:
    """Read every matrix and string. Members get dotted names, such as data.test.inputs."""
    text = b"\n" + stream.read().replace(b"\r\n", b"\n")
    blocks = iter(BLOCK_START.split(text)[1:])
    variables: Variables = {}
    for block in blocks:
        variables |= _read_block(block, blocks, parent="")
    return variables


def _read_block(block: bytes, later_blocks: Iterator[bytes], parent: str) -> Variables:
    """Read one variable, and take its members from `later_blocks`."""
    head, body = HEADER_END.split(block, maxsplit=1)
    header = dict(re.findall(r"(\w+): *(.*\S)", f"name: {head.decode()}"))
    name = f"{parent}.{header['name']}".removesuffix(".<cell-element>").lstrip(".")
    kind = header["type"].removeprefix("global ")
    if "ndims" in header:
        sides, _, body = body.partition(b"\n")
        shape = tuple(int(side) for side in sides.split())
    else:
        shape = (int(header.get("rows", 0)), int(header.get("columns", 0)))

    if kind in ("string", "sq_string"):
        lines = body.decode(errors="replace").splitlines()
        strings = [line for line in lines if line and not line.startswith("#")]
        return {name: Table(np.array(strings, str))}
    if REAL_MATRIX.fullmatch(kind):
        return {name: Table(_read_matrix(body, shape, header))}
    if kind.startswith("null"):  # an empty matrix or string
        return {}
    if kind.endswith("matrix"):
        return {name: Refusal(f"{name} is a {kind}. Save full(real({name})) instead.")}

    members: Variables = {}
    if kind == "cell":
        for number in range(1, prod(shape) + 1):
            members |= _read_block(next(later_blocks), later_blocks, f"{name}.{number}")
        return cell_array(name, members, shape)
    member_count = MEMBER_COUNT.search(block)
    if member_count:
        for _ in range(int(member_count[1])):
            members |= _read_block(next(later_blocks), later_blocks, name)
    return {} if kind == "function handle" else members  # what a function captured is not data


def _read_matrix(body: bytes, shape: tuple[int, ...], header: dict[str, str]) -> np.ndarray:
    check_shape(shape)
    if body and not body.endswith(b"\n"):
        raise ValueError("Its last line has no end")
    numbers = np.fromstring(body.strip().replace(b"NA", b"NaN"), sep=" ")
    if "nnz" in header:  # a sparse matrix has a line of row, column and value for each entry
        rows, columns, values = numbers.reshape(int(header["nnz"]), 3).T
        matrix = np.zeros(shape)
        places = np.ravel_multi_index((rows.astype(int) - 1, columns.astype(int) - 1), shape)
        matrix.flat[places] = values
        return matrix
    if "ndims" in header:  # then the values run column by column
        return numbers.reshape(shape, order="F")
    return np.asfortranarray(numbers.reshape(shape))
