"""Weight files that Python, R and Octave all open with the same values."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rbm_course.data.choosing import choose_matrix
from rbm_course.data.columns import value_columns
from rbm_course.data.formats import read_variables
from rbm_course.data.refusals import Refusal, describe_shape, naming_the_file
from rbm_course.data.table import Table
from rbm_course.files import PathLike, whole_file

FORMAT_VERSION = 1
READABLE_VERSIONS = range(1, FORMAT_VERSION + 1)
SUFFIXES = (".npz", ".csv", ".rds", ".mat")


def save_weights(
    path: PathLike,
    weights: ArrayLike,
    *,
    settings: Mapping[str, Any] | None = None,
    seed: int | None = None,
    overwrite: bool = False,
) -> None:
    """Write a weight matrix at full precision, in the format that the path's suffix names.

    Parameters
    ----------
    path : path
        Ends in `.npz`, `.csv` (no header), `.rds` (a matrix) or `.mat` (the variable `rbm_w`).
    weights : array, shape (hidden, visible)
    settings : mapping, optional
        How the weights were trained. Only `.npz` keeps them, as JSON.
    seed : int, optional
        Only `.npz` keeps it.
    overwrite : bool
        Whether to replace an existing file.
    """
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise ValueError(f"Cannot tell the format of {path}. End it in {', '.join(SUFFIXES)}.")
    if hasattr(weights, "components_"):
        raise ValueError("weights is a model with biases. Use its save, or pass its components_.")
    matrix = np.asarray(weights, dtype=np.float64)
    if matrix.ndim != 2 or matrix.size == 0:
        raise ValueError(f"weights has shape {matrix.shape}. Give a hidden x visible matrix.")
    if not np.isfinite(matrix).all():
        raise ValueError("weights holds NaN or infinity. Train again with a lower learning rate.")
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
    path: Path, weights: np.ndarray, settings: Mapping[str, Any], seed: int | None
) -> None:
    def plain(value: Any) -> Any:
        return value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)

    arrays: dict[str, Any] = {
        "format_version": FORMAT_VERSION,
        "weights": weights,
        "settings": json.dumps(dict(settings), default=plain),
    }
    if seed is not None:
        arrays["seed"] = seed if abs(seed) < 2**63 else str(seed)  # NumPy would pickle a larger one
    with path.open("wb") as file:  # given a name, NumPy adds ".npz" to ".NPZ"
        np.savez(file, **arrays)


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
        version = variables.get("format_version")
        if isinstance(version, Table):
            if version.values.tolist() not in READABLE_VERSIONS:
                raise Refusal(f"It is in format {version.values}. Upgrade rbm_course to read it.")
            variable = variable or "weights"
        if "estimator_format_version" in variables:  # a whole model, from RBM.save
            variable = variable or "weights"
        _, table = choose_matrix(variables, variable, _spell_choice)
        if table.values.ndim > 2:
            found = describe_shape(table.values.shape)
            raise Refusal(f"The array is {found}. Save a hidden x visible matrix.")
        table.values = np.atleast_2d(table.values)
        return np.array(table.numbers(value_columns(table)), np.float64, order="F")


def _spell_choice(name: str) -> str:
    # The commands' --variable belongs to the data file, and plot_weights has no such argument.
    return f'load_weights(path, variable="{name}") in Python, or save it in a file of its own'
