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
from rbm_course.data.formats import read_variables
from rbm_course.data.refusals import Refusal, naming_the_file
from rbm_course.data.table import Table
from rbm_course.model.fitted import Fitted
from rbm_course.support import checks
from rbm_course.support.files import PathLike, whole_file

FORMAT_VERSION = 1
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
    settings, seed : mapping and int, optional
        How the weights were trained. Only `.npz` keeps them, the settings as JSON.
    overwrite : bool
        Whether to replace an existing file.
    """
    if (suffix := Path(path).suffix.lower()) not in SUFFIXES:
        raise ValueError(f"Cannot tell the format of {path}. End it in {', '.join(SUFFIXES)}.")
    if isinstance(weights, Fitted):
        raise ValueError("weights is a model with biases. Use its save, or pass its components_.")
    matrix = checks.finite(checks.numbers(weights, "weights"), "weights")
    if matrix.ndim != 2 or matrix.size == 0:
        raise ValueError(f"weights has shape {matrix.shape}. Give a hidden x visible matrix.")
    as_json = json.JSONEncoder(default=lambda x: x.tolist() if hasattr(x, "tolist") else str(x))
    with whole_file(path, overwrite=overwrite) as draft:
        if suffix == ".npz":
            arrays: Any = {"format_version": FORMAT_VERSION, "weights": matrix}
            if seed is not None:  # NumPy would pickle a huge one
                arrays["seed"] = seed if abs(seed) < 2**63 else str(seed)
            with draft.open("wb") as file:  # given a name, NumPy adds ".npz" to ".NPZ"
                np.savez(file, settings=as_json.encode(dict(settings or {})), **arrays)
        elif suffix == ".csv":
            np.savetxt(draft, matrix, fmt="%.17e", delimiter=",")
        elif suffix == ".rds":
            from rdata import write_rds

            write_rds(draft, matrix)
        else:
            from scipy.io import savemat

            savemat(draft, {"rbm_w": matrix}, appendmat=False)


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
        if isinstance(version, Table) and version.values.tolist() != FORMAT_VERSION:
            raise Refusal(f"It is in format {version.values}. Upgrade rbm_course to read it.")
        if version or "estimator_format_version" in variables:  # the latter is from RBM.save
            variable = variable or "weights"
        spell = 'load_weights(path, {}="{}") in Python, or save it by itself'.format
        name, table = choose_matrix(variables, variable, spell)  # --variable is for the data file
        if table.header_doubt and len(table.names) < 3:
            raise Refusal("Row 1 could be weights or a header. Name the columns, such as a and b.")
        # Any numbers can be weights, so only a plainly written count is a header.
        if table.header_doubt or re.fullmatch(r"-?\d\.\d+e\+00", "".join(table.names[:1])):
            table = choose_matrix(read_variables(path, header=False), name)[1]
        if table.values.ndim > 2:
            raise Refusal(f"It is {checks.size_of(table.values)}. Save a hidden x visible matrix.")
        table.values = np.atleast_2d(table.values)
        return np.array(table.numbers(value_columns(table, [])), np.float64, order="F")
