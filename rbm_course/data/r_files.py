"""R's .rds and .RData files, with lists flattened to names such as mnist.train.images.

The converter of the rdata package fails on a workspace that holds functions, so this module walks
the tree that rdata's parser returns.
"""

from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from rbm_course.data.refusals import Refusal, check_shape
from rbm_course.data.stacks import cell_array
from rbm_course.data.table import Table, Variables
from rbm_course.support import checks

if TYPE_CHECKING:
    from rdata.parser import RObject, RObjectInfo

# Two bits of a string's flags give its encoding. R takes Latin-1 to mean cp1252.
ENCODINGS = {4: "cp1252", 8: "utf-8"}
ENCODING_BITS = 4 | 8
VECTOR_TYPES = ("LGL", "INT", "REAL", "STR")  # R's own names for its types
LIST_TYPE = "VEC"
PAIRLIST_TYPE = "LIST"


def read_r(stream: BinaryIO) -> Variables:
    """Read every vector, matrix and data frame, and pass over everything else."""
    from rdata.parser import DEFAULT_ALTREP_MAP, parse_data

    contents = stream.read()
    expanders = {**DEFAULT_ALTREP_MAP, b"compact_intseq": _sequence, b"compact_realseq": _sequence}
    try:
        parsed = parse_data(contents, altrep_constructor_dict=expanders)
    except (NotImplementedError, RecursionError, KeyError) as error:
        fix = 'Save the data alone, with saveRDS(x, "data.rds").'
        raise Refusal(f"It holds an R object that cannot be read ({error}). {fix}") from error

    is_workspace = contents.startswith(b"RD")
    objects = _pairs(parsed.object) if is_workspace else {"": parsed.object}
    variables: Variables = {}
    for name, node in objects.items():
        if not name.startswith("."):  # such as .Random.seed
            variables |= _flatten(name, node, parsed.extra.encoding or "utf-8")
    return variables


def _sequence(state: "RObject") -> tuple["RObjectInfo", np.ndarray]:
    """Expand a sequence such as 1:1e9, which R stores in a few bytes, unless it is too large."""
    length, start, step = state.value
    check_shape((int(length),))
    return state.info, start + step * np.arange(length)


def _flatten(name: str, node: "RObject", encoding: str) -> Variables:
    """Return a vector, matrix or data frame by itself, or all those inside a list."""
    r_type = node.info.type.name
    attributes = _pairs(node.attributes)
    if "data.frame" in _strings(attributes.get("class"), encoding):
        return {name: _data_frame(node, encoding)}
    if r_type in VECTOR_TYPES:
        return {name: _array(node, encoding)}
    if r_type == LIST_TYPE:
        return _list_members(name, node, encoding)
    if r_type == "S4" and "Dim" in attributes:
        return {name: Refusal("It is an object of R's Matrix package. Save as.matrix() of it.")}
    return {}


def _list_members(name: str, node: "RObject", encoding: str) -> Variables:
    names = _strings(_pairs(node.attributes).get("names"), encoding)
    members: Variables = {}
    for index, member in enumerate(node.value):
        member_name = names[index] if names and names[index] else str(index + 1)
        members |= _flatten(f"{name}.{member_name}".lstrip("."), member, encoding)
    return members if names else cell_array(name, members, (len(node.value),))


def _array(node: "RObject", encoding: str) -> Table:
    attributes = _pairs(node.attributes)
    if node.info.type.name == "STR":
        values = np.array(_strings(node, encoding), str)
    else:
        values = checks.numbers(node.value, "x")
    levels = _strings(attributes.get("levels"), encoding)
    if levels:  # a factor numbers its levels from 1, which leaves 0 free for NA
        values = np.array(["", *levels])[np.nan_to_num(values).astype(int)]
    if "dim" in attributes:
        values = values.reshape([int(side) for side in attributes["dim"].value], order="F")
    if values.ndim == 2 and "dimnames" in attributes:
        row_names, names = (_strings(side, encoding) for side in attributes["dimnames"].value)
        return Table(values, names, row_names=row_names)
    return Table(values)


def _data_frame(node: "RObject", encoding: str) -> Table | Refusal:
    if not node.value or any(column.info.type.name == LIST_TYPE for column in node.value):
        return Refusal("The data frame is empty or has a list column. Save one with plain columns.")
    attributes = _pairs(node.attributes)
    columns = [_array(column, encoding).values for column in node.value]
    n_rows = len(columns[0])

    names: list[str] = []
    text = {}
    blocks = []
    for name, column in zip(_strings(attributes.get("names"), encoding), columns, strict=True):
        if column.dtype.kind == "U":
            text[len(names)] = {line: str(cell) for line, cell in enumerate(column, 1) if cell}
            blocks.append(np.full(n_rows, np.nan))
        else:
            blocks.append(column)
        if column.ndim > 1:  # one column of a data frame can be a whole matrix
            names += [f"{name}.{number}" for number in range(1, column.shape[1] + 1)]
        else:
            names.append(name)
    row_names = _strings(attributes.get("row.names"), encoding)
    return Table(np.column_stack(blocks), names, text, row_names, list(range(1, n_rows + 1)))


def _pairs(node: "RObject | None") -> "dict[str, RObject]":
    """Turn a pairlist, such as a workspace or an object's attributes, into a dict."""
    pairs = {}
    while node is not None and node.info.type.name == PAIRLIST_TYPE:
        if node.tag is None:
            raise ValueError("A member of a pairlist has no name")
        symbol = node.tag.referenced_object or node.tag
        name = symbol.value.value.decode(errors="backslashreplace")
        value, rest = node.value
        pairs[name] = value
        node = rest
    return pairs


def _strings(node: "RObject | None", encoding: str) -> list[str]:
    """Return the strings of a character vector, with "" for NA. Anything else has none."""
    if node is None or node.info.type.name != "STR":
        return []
    strings = []
    for string in node.value:
        own_encoding = ENCODINGS.get(string.info.gp & ENCODING_BITS, encoding)
        strings.append((string.value or b"").decode(own_encoding, "backslashreplace"))
    return strings
