"""Choosing, among a file's variables, the matrix to read and the labels that go with it."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from rbm_course.data.refusals import Refusal, check_shape, option
from rbm_course.data.table import LABEL_NAME, MISSING, Table, Variables, is_label_name, is_one_hot
from rbm_course.support.checks import size_of

COURSE_SETS = ("training", "validation", "test")
COURSE_INPUTS = re.compile(rf"(.*\.)?({'|'.join(COURSE_SETS)})\.inputs")
ROLE_WORDS = rf"{LABEL_NAME}|x|inputs?|images?|features|pixels|subfolder|\w*(data|labels|targets)"


def choose_matrix(
    variables: Variables, wanted: str | None, spell: Any = option
) -> tuple[str, Table]:
    """Return the name and table that `wanted` picks out, or else the likeliest matrix."""
    tables = _matrices(variables)
    sizes = {n: one.values.shape if isinstance(one, Table) else (0,) for n, one in tables.items()}
    names = [name for name in tables if f".{re.sub('[$/]', '.', str(wanted))}." in f".{name}."]
    names = [wanted] if wanted in variables else [*tables] if wanted is None else names
    if all(map(COURSE_INPUTS.fullmatch, names)):
        names = [name for name in names if name.endswith("training.inputs")] or names
    listed = ", ".join(f"{one or 'unnamed'} ({size_of(sizes[one])})" for one in sizes)
    listed = listed if len(listed) < 300 else f"{listed:.300}..."
    if not names:
        lacking = f"called {wanted!r}. It has {listed}" if tables else "of numbers. Check the file"
        raise Refusal(f"It has no matrix {lacking}.", variable=None)
    name = max(names, key=lambda name: (_likeliness(name), np.prod(sizes.get(name, 0))))
    if sum(re.sub(r"\d", "", one) == re.sub(r"\d", "", name) for one in names) > 4:
        fix = "Join them into one matrix or grey stack, or choose just one with --variable."
        raise Refusal(f"Its data is in numbered parts: {listed}. {fix}")
    if len(names) > 1:
        fix = f"Choose one, such as {spell('variable', name)}."
        raise Refusal(f"It holds several matrices: {listed}. {fix}", variable=name)
    if isinstance(table := variables[name], Refusal):
        raise table
    if table.values.dtype.kind not in "biuf" or table.values.size == 0:
        found = f"{size_of(table.values)} of {table.values.dtype}"
        raise Refusal(f"The array is {found}. Save a matrix of real numbers.")
    check_shape(table.values.shape)
    return name, replace(table, notes=[*table.notes])  # a copy, as each attempt starts afresh


def choose_labels(variables: Variables, matrix: str, table: Table, name: str | None) -> Any:
    """Return the labels in the variable `name`, or else in the one that plainly goes with `matrix`.

    That is y_train for x_train, or plain `labels` when it has the length of no other matrix.
    """
    lengths = {key: n for key in variables if key != matrix and (n := _n_labels(key, variables))}
    fitting = {*(table.grid or table.values.shape), len(table.values)}
    for key, other in _matrices(variables).items():
        if key != matrix and isinstance(other, Table) and not any(map(is_label_name, other.names)):
            fitting -= {*other.values.shape}
    paired = [one for one in lengths if _stem(one) == _stem(matrix)]
    paired = paired or [one for one in lengths if not _stem(one) and lengths[one] in fitting]
    # Of `labels` and `digits`, the shorter is likely to list each class once.
    if not (name := name or max(paired, key=lengths.__getitem__, default=None)):
        return None
    if table.values.shape[-1:] != (labels := _label_vector(variables[name])).shape:
        labels = _label_vector(variables[name], (1, 0))  # a square one-hot runs as the data does
    if len(table.grid) == 2 and len(labels) in table.grid:  # one for each row or column of cells
        labels = labels[:, None] if len(labels) == table.grid[0] else labels
        labels = np.broadcast_to(labels, table.grid).ravel("F")
    labels = np.char.strip(labels.astype(str)) if labels.dtype.kind in "SU" else labels.copy()
    if not len(labels) or labels.dtype.kind not in "biufU":
        raise Refusal(f"{name} is not labels. Save them as a vector or a one-hot matrix.")
    for number in (n for n, one in enumerate(labels.tolist(), 1) if MISSING.fullmatch(str(one))):
        raise Refusal(f"Label {number} of {name} is missing. Fill it in or remove the case.")
    table.notes += [f"Took the labels from {name}."] * (not any(map(is_label_name, table.names)))
    return labels


def _label_vector(table: Table | Refusal, one_hot_axes: tuple[int, int] = (0, 1)) -> np.ndarray:
    """Return a vector as it is, the classes of a one-hot matrix, or else an empty array."""
    if isinstance(table, Table):
        values = table.column(0) if table.text and table.width == 1 else table.values
        if values.squeeze().ndim <= 1:
            return values.ravel()
        for axis in one_hot_axes if values.ndim == 2 and values.dtype.kind in "biuf" else ():
            if is_one_hot(values if axis else values.T):
                return values.argmax(axis)
    return np.empty(0)


def _matrices(variables: Variables) -> Variables:
    """Return what could be the data: the only variable, the matrices, or else the vectors."""
    ranks = {}
    for name, table in variables.items():
        whole, _, last = name.rpartition(".")
        if (last.isdigit() and whole in variables) or _n_labels(name, variables):
            continue
        if isinstance(table, Refusal):
            ranks[name] = 2
        elif table.values.dtype.kind in "biuf" and table.values.size > 1:
            ranks[name] = min(table.values.squeeze().ndim, 2)
    best = max(ranks.values(), default=0)
    found = {name: variables[name] for name in ranks if ranks[name] == best}
    return variables if len(variables) == 1 else found


def _likeliness(name: str) -> int:
    is_other = re.search(r"weight|bias|hid|\bw\d*\b|te?st|val", " ".join(_words(name)))
    return -1 if is_other else int(bool(re.search("train|trn", name.lower())))


def _n_labels(name: str, variables: Variables) -> int:
    """Return the number of labels in a variable whose name says that it holds some, or 0."""
    if any(is_label_name(one) or one.endswith(("labels", "targets")) for one in _words(name)[-2:]):
        return (n_labels := len(_label_vector(variables[name]))) * (n_labels > 1)
    return 0


def _words(name: str) -> list[str]:
    """Split x_train, trainX and Xtrain alike."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=\b[XYxy])(?=train|test|val)", " ", name)
    return re.findall(r"[^\W_]+", spaced.lower())


def _stem(name: str) -> list[str]:
    return [word for word in _words(name) if not re.fullmatch(ROLE_WORDS, word)]
