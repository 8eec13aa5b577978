"""Choosing, among a file's variables, the matrix to read and the labels that go with it."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from rbm_course.data.cells import LABEL_WORDS, is_label_name, is_missing
from rbm_course.data.refusals import Refusal, check_shape, option
from rbm_course.data.table import Table, Variables
from rbm_course.data.values import is_one_hot
from rbm_course.support.checks import size_of

COURSE_SETS = ("training", "validation", "test")
COURSE_INPUTS = re.compile(rf"(.*\.)?({'|'.join(COURSE_SETS)})\.inputs")
# These words say what a variable holds. Its other words say which set it belongs to.
ROLE_WORD = re.compile(
    rf"{LABEL_WORDS}|x|inputs?|images?|features|pixels|subfolder|\w*(data|labels|targets)"
)
NOT_TRAINING_DATA = re.compile(r"weight|bias|hid|\bw\d*\b|te?st|val")
MOST_NUMBERED_CHOICES = 4  # more variables such as train0, train1... are parts of one data set
LONGEST_LISTING = 300  # characters


def _variable_option(name: str) -> str:
    return option("variable", name)


def choose_matrix(
    variables: Variables,
    wanted: str | None,
    how_to_choose: Callable[[str], str] = _variable_option,
) -> tuple[str, Table]:
    """Return the name and a copy of the matrix that `wanted` picks out, or of the only one."""
    matrices = _matrices(variables)
    names = [wanted] if wanted is not None and wanted in variables else _matching(matrices, wanted)
    if not matrices and not names:
        raise Refusal("It has no matrix of numbers. Check the file.", variable=None)
    if not names:
        found = f"It has no matrix called {wanted!r}. It has {_listing(matrices)}."
        raise Refusal(found, variable=None)
    if len(names) > 1:
        raise _several_matrices(names, matrices, how_to_choose)

    table = variables[names[0]]
    if isinstance(table, Refusal):
        raise table
    if table.values.dtype.kind not in "biuf" or table.values.size == 0:
        found = f"{size_of(table.values)} of {table.values.dtype}"
        raise Refusal(f"The array is {found}. Save a matrix of real numbers.")
    check_shape(table.values.shape)
    # The later steps change the table, and they may be run again with other options.
    return names[0], replace(table, notes=list(table.notes), row_names=list(table.row_names))


def _matrices(variables: Variables) -> Variables:
    """Return what could be the data: the only variable, the matrices, or else the vectors."""
    if len(variables) == 1:
        return variables
    matrices: Variables = {}
    vectors: Variables = {}
    for name, table in variables.items():
        parent, _, last_part = name.rpartition(".")
        is_image_of_a_stack = last_part.isdigit() and parent in variables
        if is_image_of_a_stack or _count_labels(name, table):
            continue
        if isinstance(table, Refusal):
            matrices[name] = table
        elif table.values.dtype.kind in "biuf" and table.values.size > 1:
            group = matrices if table.values.squeeze().ndim > 1 else vectors
            group[name] = table
    return matrices or vectors


def _matching(matrices: Variables, wanted: str | None) -> list[str]:
    """Return the dotted names that contain `wanted`. Of the course's sets, training is chosen."""
    names = list(matrices)
    if wanted is not None:
        parts = re.sub("[$/]", ".", str(wanted))  # R users write data$test
        names = [name for name in names if f".{parts}." in f".{name}."]
    if all(COURSE_INPUTS.fullmatch(name) for name in names):
        return [name for name in names if name.endswith("training.inputs")] or names
    return names


def _several_matrices(
    names: list[str], matrices: Variables, how_to_choose: Callable[[str], str]
) -> Refusal:
    """Ask which matrix to read, and suggest the largest one whose name suits training data."""

    def likelihood(name: str) -> tuple[bool, bool, int]:
        table = matrices[name]
        may_be_training = not NOT_TRAINING_DATA.search(" ".join(_words(name)))
        is_training = may_be_training and bool(re.search("train|trn", name.lower()))
        return may_be_training, is_training, table.values.size if isinstance(table, Table) else 0

    best = max(names, key=likelihood)
    without_digits = [re.sub(r"\d", "", name) for name in names]
    if without_digits.count(re.sub(r"\d", "", best)) > MOST_NUMBERED_CHOICES:
        fix = "Join them into one matrix or grey stack, or choose just one with --variable."
        return Refusal(f"Its data is in numbered parts: {_listing(matrices)}. {fix}")
    fix = f"Choose one, such as {how_to_choose(best)}."
    return Refusal(f"It holds several matrices: {_listing(matrices)}. {fix}", variable=best)


def _listing(matrices: Variables) -> str:
    described = []
    for name, table in matrices.items():
        size = size_of(table.values) if isinstance(table, Table) else "cannot be read"
        described.append(f"{name or 'unnamed'} ({size})")
    listing = ", ".join(described)
    return listing if len(listing) < LONGEST_LISTING else listing[:LONGEST_LISTING] + "..."


def choose_labels(
    variables: Variables, matrix_name: str, table: Table, wanted: str | None
) -> np.ndarray | None:
    """Return the labels in the variable `wanted`, or else in one that goes with the matrix."""
    name = wanted or _paired_labels(variables, matrix_name, table)
    if not name:
        return None
    # If one-hot labels are square, they can be read both ways. They run as the data does.
    labels = _label_vector(variables[name], cases_in=("columns", "rows"))
    if labels.shape != table.values.shape[-1:]:
        labels = _label_vector(variables[name], cases_in=("rows", "columns"))
    labels = _one_for_each_cell(labels, table.grid)
    labels = np.char.strip(labels.astype(str)) if labels.dtype.kind in "SU" else labels.copy()

    if not len(labels) or labels.dtype.kind not in "biufU":
        raise Refusal(f"{name} is not labels. Save them as a vector or a one-hot matrix.")
    for number, label in enumerate(labels.tolist(), 1):
        if is_missing(label):
            raise Refusal(f"Label {number} of {name} is missing. Fill it in or remove the case.")
    if not _has_label_column(table):
        table.notes.append(f"Took the labels from {name}.")
    return labels


def _paired_labels(variables: Variables, matrix_name: str, table: Table) -> str | None:
    """Find y_train for x_train, or else a plain `labels` whose length fits only this matrix."""
    lengths = {name: _count_labels(name, other) for name, other in variables.items()}
    names = [name for name in variables if lengths[name] and name != matrix_name]
    paired = [name for name in names if _set_words(name) == _set_words(matrix_name)]
    if not paired:
        own_sides = {*(table.grid or table.values.shape), len(table.values)}
        for name, other in _matrices(variables).items():
            if name != matrix_name and isinstance(other, Table) and not _has_label_column(other):
                own_sides -= set(other.values.shape)
        paired = [name for name in names if not _set_words(name) and lengths[name] in own_sides]
    # If there are both `labels` and `digits`, the shorter probably lists each class once.
    return max(paired, key=lambda name: lengths[name], default=None)


def _label_vector(
    table: Table | Refusal, cases_in: tuple[str, str] = ("columns", "rows")
) -> np.ndarray:
    """Return a vector as it is, the classes of a one-hot matrix, or else an empty array."""
    if isinstance(table, Refusal):
        return np.empty(0)
    values = table.column(0) if table.text and table.width == 1 else table.values
    if values.squeeze().ndim <= 1:
        return values.ravel()
    if values.ndim == 2 and values.dtype.kind in "biuf":
        for direction in cases_in:
            rows = values if direction == "rows" else values.T
            if is_one_hot(rows):
                return rows.argmax(axis=1)
    return np.empty(0)


def _one_for_each_cell(labels: np.ndarray, grid: tuple[int, ...]) -> np.ndarray:
    """Repeat labels that belong to whole rows or columns of a cell array of images."""
    if len(grid) != 2 or len(labels) not in grid:
        return labels
    if len(labels) == grid[0]:
        labels = labels[:, None]
    return np.broadcast_to(labels, grid).ravel("F")


def _count_labels(name: str, table: Table | Refusal) -> int:
    """Return the number of labels in a variable whose name says that it holds some, or else 0."""
    last_words = _words(name)[-2:]
    if not any(is_label_name(word) or word.endswith(("labels", "targets")) for word in last_words):
        return 0
    n_labels = len(_label_vector(table))
    return n_labels if n_labels > 1 else 0


def _has_label_column(table: Table) -> bool:
    return any(is_label_name(name) for name in table.names)


def _words(name: str) -> list[str]:
    """Split a name into words, so that x_train, trainX and Xtrain all give "x" and "train"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=\b[XYxy])(?=train|test|val)", " ", name)
    return re.findall(r"[^\W_]+", spaced.lower())


def _set_words(name: str) -> list[str]:
    """Return the words that say which set a variable belongs to, such as "train" in y_train."""
    return [word for word in _words(name) if not ROLE_WORD.fullmatch(word)]
