"""Weight files that Python, R and Octave all open with the same values."""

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
from rbm_course.data.refusals import Refusal, naming_the_file
from rbm_course.data.table import Table, Variables
from rbm_course.model.fitted import Fitted
from rbm_course.support import checks
from rbm_course.support.files import PathLike, whole_file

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
        Ends in `.npz`, `.csv` (no header), `.rds` (a matrix) or `.mat` (the variable `rbm_w`).
    weights : array, shape (hidden, visible)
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

    with whole_file(path, overwrite=overwrite) as draft:
        if suffix == ".npz":
            _write_npz(draft, matrix, settings or {}, seed)
        elif suffix == ".csv":
            np.savetxt(draft, matrix, fmt="%.17e", delimiter=",")
        elif suffix == ".rds":
            from rdata import write_rds

            write_rds(draft, matrix)
        else:
            from scipy.io import savemat

            savemat(draft, {"rbm_w": matrix}, appendmat=False)


def _write_npz(
    path: Path, matrix: np.ndarray, settings: Mapping[str, object], seed: int | None
) -> None:
    arrays: dict[str, Any] = {
        "settings": json.dumps(dict(settings), default=_for_json),
        "format_version": FORMAT_VERSION,
        "weights": matrix,
    }
    if seed is not None:
        arrays["seed"] = seed if abs(seed) < 2**63 else str(seed)  # NumPy would pickle a huge int
    with path.open("wb") as file:  # if it were given the name, NumPy would add ".npz" to ".NPZ"
        np.savez(file, **arrays)


def _for_json(value: object) -> object:
    return value.tolist() if hasattr(value, "tolist") else str(value)


def load_weights(path: PathLike, *, variable: str | None = None) -> np.ndarray:
    """Read a weight matrix that `save_weights`, R, Octave or NumPy wrote.

    Parameters
    ----------
    path : path
        A file in any format that `read_data` reads. Row and column names are left out.
    variable : str, optional
        Which matrix to take, if the file holds several.

    Returns
    -------
    ndarray, shape (hidden, visible)
        The matrix as it was saved: neither scaled nor transposed.
    """
    with naming_the_file(path):
        variables = read_variables(path)
        _check_format_version(variables)
        is_ours = "format_version" in variables or "estimator_format_version" in variables
        if is_ours and variable is None:
            variable = "weights"
        variable = variable or weights_variable(variables)  # of a deepnet model
        name, table = choose_matrix(variables, variable, _how_to_choose)
        if _header_is_weights(table):
            _, table = choose_matrix(read_variables(path, header=False), name)
        if table.values.ndim > 2:
            raise Refusal(f"It is {checks.size_of(table.values)}. Save a hidden x visible matrix.")
        table.values = np.atleast_2d(table.values)
        return np.array(table.numbers(value_columns(table, [])), np.float64, order="F")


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
    if table.header_doubt and len(table.names) < 3:
        raise Refusal("Row 1 could be weights or a header. Name the columns, such as a and b.")
    is_in_exponent_form = bool(table.names and re.fullmatch(r"-?\d\.\d+e\+00", table.names[0]))
    return bool(table.header_doubt) or is_in_exponent_form
