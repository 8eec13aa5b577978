"""Weight files that Python, R and Octave all open with the same values."""

import csv
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rbm_course.data.choosing import choose_matrix
from rbm_course.data.columns import value_columns
from rbm_course.data.deepnet_models import weights_variable
from rbm_course.data.formats import read_variables
from rbm_course.data.names import NamedWeights, Names, named_weights, real_names
from rbm_course.data.refusals import Refusal, naming_the_file
from rbm_course.data.table import Table, Variables
from rbm_course.data.values import is_whole
from rbm_course.model.fitted import Fitted
from rbm_course.support import checks
from rbm_course.support.files import PathLike, whole_file
from rbm_course.support.formulas import as_text, from_text

FORMAT_VERSION = 1
SUFFIXES = (".npz", ".csv", ".rds", ".mat")


def save_weights(
    path: PathLike,
    weights: ArrayLike,
    *,
    settings: Mapping[str, object] | None = None,
    seed: int | None = None,
    overwrite: bool = False,
) -> None:
    """Write a weight matrix at full precision, in the format that the path's suffix names.

    Parameters
    ----------
    path : path
        Ends in `.npz`, `.csv`, `.rds` (a matrix) or `.mat` (the variable `rbm_w`).
    weights : array or DataFrame, shape (hidden, visible)
        The names of a DataFrame's rows and columns are saved too.
    settings, seed : mapping and int, optional
        How the weights were trained. Only `.npz` keeps them, the settings as JSON.
    overwrite : bool
        Whether to replace an existing file.
    """
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise ValueError(f"Cannot tell the format of {path}. End it in {', '.join(SUFFIXES)}.")
    if isinstance(weights, Fitted):
        raise ValueError("weights is a model with biases. Use its save, or pass its components_.")
    matrix = checks.finite(checks.numbers(weights, "weights"), "weights")
    if matrix.ndim != 2 or matrix.size == 0:
        raise ValueError(f"weights has shape {matrix.shape}. Give a hidden x visible matrix.")

    named = named_weights(matrix, weights)

    with whole_file(path, overwrite=overwrite) as draft:
        if suffix == ".npz":
            _write_npz(draft, named, settings or {}, seed)
        elif suffix == ".csv":
            _write_csv(draft, named)
        elif suffix == ".rds":
            _write_rds(draft, named)
        else:
            from scipy.io import savemat

            savemat(draft, {"rbm_w": matrix, **_arrays_of_names(named)}, appendmat=False)


def _arrays_of_names(weights: NamedWeights) -> dict[str, np.ndarray]:
    sides = {"hidden_names": weights.hidden_names, "visible_names": weights.visible_names}
    return {side: np.array(names, str) for side, names in sides.items() if names}


def _write_csv(path: Path, weights: NamedWeights) -> None:
    """Write bare numbers or, if there are names, what R's `write.csv` writes."""
    matrix, hidden_names, visible_names = weights
    n_hidden, n_visible = matrix.shape
    # One name alone would be read back as a title, and the row numbers as weights.
    if n_visible == 1 or not (hidden_names or visible_names):
        np.savetxt(path, matrix, fmt="%.17e", delimiter=",")
        return
    row_names = hidden_names or range(1, n_hidden + 1)
    column_names = visible_names or [f"V{number + 1}" for number in range(n_visible)]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(["", *map(as_text, column_names)])
        for name, row in zip(row_names, matrix.tolist(), strict=True):
            writer.writerow([as_text(name), *row])


def _write_rds(path: Path, weights: NamedWeights) -> None:
    from rdata import write_rds
    from rdata.conversion.to_r import build_r_object
    from rdata.parser import RObjectType

    sides = (weights.hidden_names, weights.visible_names)
    if not any(sides):
        write_rds(path, weights.matrix)
        return

    def matrix_with_names(_: object, converter: Any) -> Any:
        dimnames = [np.array(names, str) if names else None for names in sides]
        attributes = {"dim": np.array(weights.matrix.shape), "dimnames": dimnames}
        r_attributes = converter.convert_to_r_attributes(attributes)
        values = weights.matrix.ravel("F")
        return build_r_object(RObjectType.REAL, value=values, attributes=r_attributes)

    # rdata cannot write dimnames itself, but asks for the R object of a type that it does not know.
    write_rds(path, object(), constructor_dict={object: matrix_with_names})


def _write_npz(
    path: Path, weights: NamedWeights, settings: Mapping[str, object], seed: int | None
) -> None:
    arrays: dict[str, Any] = {
        "settings": json.dumps(dict(settings), default=_for_json),
        "format_version": FORMAT_VERSION,
        "weights": weights.matrix,
        **_arrays_of_names(weights),
    }
    if seed is not None:
        arrays["seed"] = seed if abs(seed) < 2**63 else str(seed)  # NumPy would pickle a huge int
    with path.open("wb") as file:  # if it were given the name, NumPy would add ".npz" to ".NPZ"
        np.savez(file, **arrays)


def _for_json(value: object) -> object:
    return value.tolist() if hasattr(value, "tolist") else str(value)


def load_weights(path: PathLike, *, variable: str | None = None, as_frame: bool = False) -> Any:
    """Read a weight matrix that `save_weights`, R, Octave or NumPy wrote.

    Parameters
    ----------
    path : path
        A file in any format that `read_data` reads.
    variable : str, optional
        Which matrix to take, if the file holds several.
    as_frame : bool
        Return a DataFrame, with the names of the rows and columns if the file has any.

    Returns
    -------
    ndarray or DataFrame, shape (hidden, visible)
        The matrix as it was saved: neither scaled nor transposed.
    """
    matrix, hidden_names, visible_names = read_weights(path, variable)
    if not as_frame:
        return matrix
    import pandas as pd

    return pd.DataFrame(matrix, index=hidden_names, columns=visible_names)


def read_weights(path: PathLike, variable: str | None = None) -> NamedWeights:
    """Return what `load_weights` reads, with the names that the file gives its rows and columns."""
    with naming_the_file(path):
        variables = read_variables(path)
        _check_format_version(variables)
        is_ours = "format_version" in variables or "estimator_format_version" in variables
        if is_ours and variable is None:
            variable = "weights"
        if variable is None and variables.keys() - {"hidden_names", "visible_names"} == {"rbm_w"}:
            variable = "rbm_w"
        variable = variable or weights_variable(variables)  # of a deepnet model
        name, table = choose_matrix(variables, variable, _how_to_choose)
        if _header_is_weights(table):
            _, table = choose_matrix(read_variables(path, header=False), name)
        if table.values.ndim > 2:
            raise Refusal(f"It is {checks.size_of(table.values)}. Save a hidden x visible matrix.")
        table.values = np.atleast_2d(table.values)
        row_names = list(table.row_names)
        columns = _weight_columns(table)
        matrix = np.array(table.numbers(columns), np.float64, order="F")

    if table.names and not table.names[0] and 0 not in columns:
        row_names = [_without_point_zero(name) for name in table.column(0).tolist()]
    column_names = [table.names[column] for column in columns] if table.names else []
    n_hidden, n_visible = matrix.shape
    hidden_names = _names(variables.get("hidden_names"), row_names, n_hidden)
    visible_names = _names(variables.get("visible_names"), column_names, n_visible)
    return NamedWeights(matrix, hidden_names, visible_names)


def _weight_columns(table: Table) -> list[int]:
    """Leave out row names and ids. A column with fractions holds weights, whatever its name."""
    if not table.lines:  # an array keeps its row names apart
        return list(range(table.width))
    columns = set(value_columns(table, []))
    for column in set(range(table.width)) - columns:
        is_numeric = column not in table.text and table.has_numbers(column)
        if is_numeric and not is_whole(table.values[:, column]):
            columns.add(column)
    return sorted(columns)


def _without_point_zero(name: str | float) -> str:
    return name if isinstance(name, str) else f"{name:.15g}"


def _names(saved: Table | Refusal | None, in_table: list[str], n_units: int) -> Names | None:
    """Return the names of one side, from a variable of their own or else from the table."""
    names = [from_text(name) for name in in_table]
    if isinstance(saved, Table) and saved.values.dtype.kind == "U":
        names = [name.rstrip() for name in saved.values.ravel().tolist()]  # MATLAB pads them
    return real_names(names) if len(names) == n_units else None


def _check_format_version(variables: Variables) -> None:
    version = variables.get("format_version")
    if isinstance(version, Table) and version.values.tolist() != FORMAT_VERSION:
        raise Refusal(f"It is in format {version.values}. Upgrade rbm_course to read it.")


def _how_to_choose(name: str) -> str:
    """Give advice without --variable, which in the commands refers to the data file."""
    return f'load_weights(path, variable="{name}") in Python, or save it by itself'


def _header_is_weights(table: Table) -> bool:
    """Say whether the row that was taken for a header is really the first row of weights.

    Weights can be any numbers, so only a plainly written count such as 0, 1, 2 is a header.
    """
    if table.names and not table.names[0]:  # weights leave no corner empty
        return False
    if table.header_doubt and len(table.names) < 3:
        raise Refusal("Row 1 could be weights or a header. Name the columns, such as a and b.")
    is_in_exponent_form = bool(table.names and re.fullmatch(r"-?\d\.\d+e\+00", table.names[0]))
    return bool(table.header_doubt) or is_in_exponent_form
