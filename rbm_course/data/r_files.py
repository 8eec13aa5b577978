"""R's .rds and .RData files, with lists flattened to names such as mnist.train.images.

rdata's converter fails on a workspace that holds functions, so this walks its parser's tree.
"""

from typing import Any, BinaryIO

import numpy as np

from rbm_course.data.images import cell_array
from rbm_course.data.refusals import Refusal, check_shape
from rbm_course.data.table import Table, Variables
from rbm_course.support import checks

ENCODINGS = {4: "cp1252", 8: "utf-8"}  # by R's mark on a string; R takes Latin-1 to be cp1252


def read_r(stream: BinaryIO) -> Variables:
    """Read every vector, matrix and data frame, and pass over everything else."""
    from rdata.parser import DEFAULT_ALTREP_MAP, parse_data

    makers = {**DEFAULT_ALTREP_MAP, b"compact_intseq": _sequence, b"compact_realseq": _sequence}
    try:
        top = parse_data(contents := stream.read(), altrep_constructor_dict=makers)
    except (NotImplementedError, RecursionError, KeyError) as error:
        fix = 'Save the data alone, with saveRDS(x, "data.rds").'
        raise Refusal(f"It holds an R object that cannot be read ({error}). {fix}") from error
    variables: Variables = {}
    for name, node in (_pairs(top.object) if contents[:2] == b"RD" else {"": top.object}).items():
        if not name.startswith("."):  # such as .Random.seed
            variables |= _flatten(name, node, top.extra.encoding or "utf-8")
    return variables


def _sequence(state: Any) -> tuple[Any, np.ndarray]:
    length, start, step = state.value  # R stores 1:1e9 in a few bytes
    check_shape((int(length),))
    return state.info, start + step * np.arange(length)


def _flatten(name: str, node: Any, native: str) -> Variables:
    kind, attributes = node.info.type.name, _pairs(node.attributes)
    names = _strings(attributes.get("names"), native)
    if "data.frame" in _strings(attributes.get("class"), native):
        if not node.value or any(column.info.type.name == "VEC" for column in node.value):
            return {name: Refusal("The data frame is empty or has a list column. Save plain ones.")}
        table = _data_frame(names, [_array(column, native).values for column in node.value])
        table.row_names = _strings(attributes.get("row.names"), native)
        return {name: table}
    if kind == "VEC":
        members: Variables = {}
        for number, member in enumerate(node.value):
            member_name = (names and names[number]) or number + 1
            members |= _flatten(f"{name}.{member_name}".lstrip("."), member, native)
        return members if names else cell_array(name, members, (len(node.value),))
    if kind == "S4" and "Dim" in attributes:
        return {name: Refusal("It is an object of R's Matrix package. Save as.matrix() of it.")}
    return {name: _array(node, native)} if kind in ("LGL", "INT", "REAL", "STR") else {}


def _array(node: Any, native: str) -> Table:
    attributes, is_text = _pairs(node.attributes), node.info.type.name == "STR"
    values = np.array(_strings(node, native), str) if is_text else checks.numbers(node.value, "x")
    if levels := _strings(attributes.get("levels"), native):
        values = np.array(["", *levels])[np.nan_to_num(values).astype(int)]
    if "dim" in attributes:
        values = values.reshape([int(side) for side in attributes["dim"].value], order="F")
    if values.ndim == 2 and "dimnames" in attributes:
        row_names, names = (_strings(side, native) for side in attributes["dimnames"].value)
        return Table(values, names, row_names=row_names)
    return Table(values)


def _data_frame(names: list[str], columns: list[np.ndarray]) -> Table:
    table, blocks = Table(np.empty(0), lines=[*range(1, len(columns[0]) + 1)]), []
    for name, one in zip(names, columns, strict=True):
        if is_text := one.dtype.kind == "U":
            table.text[len(table.names)] = {n: str(cell) for n, cell in enumerate(one, 1) if cell}
        table.names += [f"{name}.{n + 1}" for n in range(len(one.T))] if one.ndim > 1 else [name]
        blocks.append(np.full(len(one), np.nan) if is_text else one)
    table.values = np.column_stack(blocks)
    return table


def _pairs(node: Any) -> dict[str, Any]:
    """Turn a pairlist, such as a workspace or an object's attributes, into a dict."""
    pairs = {}
    while node is not None and node.info.type.name == "LIST":
        symbol = node.tag.referenced_object or node.tag
        pairs[symbol.value.value.decode(errors="backslashreplace")], node = node.value
    return pairs


def _strings(node: Any, native: str) -> list[str]:
    strings = node.value if node is not None and node.info.type.name == "STR" else []
    encoded = ((one.value or b"", ENCODINGS.get(one.info.gp & 12, native)) for one in strings)
    return [text.decode(encoding, "backslashreplace") for text, encoding in encoded]
