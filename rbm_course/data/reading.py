"""From a file to a Dataset: the steps in order."""

from math import isqrt
from typing import Any

import numpy as np

from rbm_course import checks
from rbm_course.data.choosing import COURSE_INPUTS, COURSE_SETS, choose_labels, choose_matrix
from rbm_course.data.columns import split_table
from rbm_course.data.dataset import Dataset, describe_cases
from rbm_course.data.formats import read_variables
from rbm_course.data.orientation import cases_direction
from rbm_course.data.ratings import refuse_ratings
from rbm_course.data.refusals import Doubts, Refusal, command_line, naming_the_file, option
from rbm_course.data.scaling import scaled
from rbm_course.data.table import Variables, is_label_name, is_square, is_whole
from rbm_course.files import PathLike


def read_data(
    path: PathLike,
    *,
    cases: str | None = None,
    shape: tuple[int, int] | None = None,
    variable: str | None = None,
    label_column: str | int | range | None = None,
    value_range: tuple[float, float] | None = None,
    pixel_order: str | None = None,
    header: bool | None = None,
) -> Dataset:
    """Read cases from a file, or raise a ValueError that names every option that is needed.

    Parameters
    ----------
    path : path
        Delimited text, `.xlsx`, `.rds`, `.RData`, MAT up to v7, Octave text, `.npy`, `.npz` or
        IDX, packed with gzip, bzip2 or xz or not; or a folder of images.
    cases : "rows" or "columns", optional
        Which way the cases run, if no labels, stack of images or `shape` settle it.
    shape : (height, width), optional
        The size of one image. A folder's images are resized to it.
    variable : str, optional
        Which matrix or sheet to read, if there are several.
    label_column : str, int or range, optional
        The labels' column, by name or position (0 is the first, -1 the last), a range of one-hot
        columns, or the variable that holds them. A name such as "label" is found without it.
    value_range : (low, high), optional
        The values that become 0 and 1, unless all are in 0..1 or are whole and reach 255.
        (255, 0) turns dark ink on white into the light ink on black that trains well.
    pixel_order : "rows" or "columns", optional
        How each image was flattened. MATLAB and R go by columns; the default is by rows.
    header : bool, optional
        Whether a first row of numbers names the columns.

    Returns
    -------
    Dataset
        `inputs` of shape (p, n) in 0..1, `labels` of shape (n,) or None, `shape` and `notes`.
    """
    for name, way in (("cases", cases), ("pixel_order", pixel_order)):
        if way not in (None, "rows", "columns"):
            raise ValueError(f'{name} is {way!r}. Give "rows" or "columns".')
    if header not in (None, True, False):
        raise ValueError(f"header is {header!r}. Give True or False.")
    if label_column is not None and np.asarray(label_column).dtype.kind not in "iuU":
        raise ValueError(f"label_column is {label_column!r}. Give a name or a position.")
    shape = _pair(shape, "shape", checks.count, "a height and a width, such as (28, 28)")
    value_range = _pair(value_range, "value_range", checks.number, "two numbers")
    if value_range and value_range[0] == value_range[1]:
        raise ValueError(f"value_range is {value_range}. Give two different numbers.")
    given: dict[str, Any] = {"variable": variable, "header": header, "label_column": label_column}
    given.update(cases=cases, shape=shape, value_range=value_range, pixel_order=pixel_order)
    with naming_the_file(path):
        return _read(given, str(path))


def read_course_sets(path: PathLike) -> dict[str, Dataset]:
    """Read the course's `data_set.mat`, as the Datasets "training", "validation" and "test"."""
    with naming_the_file(path):
        variables, sets = read_variables(path), {}
        for name in COURSE_SETS:
            if any(f".{one}".endswith(f".{name}.inputs") for one in variables):
                sets[name] = _read({"variable": f"{name}.inputs"}, str(path), variables)
            if name not in sets or sets[name].labels is None:
                found = f"It has no data.{name}.inputs with one-hot data.{name}.targets"
                raise Refusal(f"{found}. Give a file like the course's data_set.mat.")
        return sets


def _pair(value: Any, name: str, check: Any, wanted: str) -> Any:
    if value is not None and np.shape(value) != (2,):
        raise ValueError(f"{name} is {value!r}. Give {wanted}.")
    return None if value is None else tuple(check(one, f"A number in {name}") for one in value)


def _read(given: dict[str, Any], path: str, variables: Variables | None = None) -> Dataset:
    """Read to the end, guessing where need be, and then refuse if anything was guessed."""
    doubts, data, options = Doubts(), None, given
    while not data:
        try:
            found = variables or read_variables(path, options.get("header"), options.get("shape"))
            data = _to_dataset(found, options, path, doubts)
        except Refusal as refusal:
            doubts.append(refusal)
        guesses = {name: value for doubt in doubts for name, value in doubt.guesses.items()}
        if not all(doubt.guesses for doubt in doubts) or (not data and options == given | guesses):
            raise Refusal("\n".join(dict.fromkeys(map(str, doubts))))
        options = given | guesses  # a step that could not go on is tried again with these
    if not doubts:
        return data
    likely = f"If it holds {describe_cases(*data.inputs.T.shape)}, as seems likely, run:"
    lines = [*map(str, doubts), likely, command_line(["train", path], options)]
    raise Refusal("\n".join(lines), **guesses)


def _to_dataset(variables: Variables, given: dict[str, Any], path: str, doubts: Doubts) -> Dataset:
    way, shape, column, order = map(given.get, ("cases", "shape", "label_column", "pixel_order"))
    name, table = choose_matrix(variables, given.get("variable"), doubts)
    doubts += table.doubts
    table.doubts, array = doubts, table.values
    if array.ndim < 2 and is_label_name(name):
        raise Refusal("It holds only labels. Give the file that holds the images.")
    table.notes[:0] = [f"Read {name}."] * (len(variables) > 1 and bool(name))
    is_variable = isinstance(column, str) and column in variables.keys() - {name, *table.names}
    labels = choose_labels(variables, name, table, column if is_variable else None)
    if array.ndim > 2:
        channels = [axis for axis in (3, 1, 2) if array.ndim == 4 and array.shape[axis] == 1]
        if (array := array.squeeze(tuple(channels[:1]))).ndim > 3:
            raise Refusal(f"It has {array.ndim} axes. Save grey images: average any colour first.")
        way = cases_direction(array, "rows" if table.grid else way, shape, labels, table)[0]
        images = array if way == "rows" else np.moveaxis(array, 2, 0)
        table.values, way, shape = images.reshape(len(images), -1), "rows", images.shape[1:]
        if order == "columns":
            table.doubt("Its images are not flattened, so need no pixel order.", pixel_order="rows")
    elif array.ndim < 2:  # a plain vector is one case
        table.values, way = array.reshape(1, -1), "rows"
    elif COURSE_INPUTS.fullmatch(name) and (labels is None or len(labels) == len(array.T)):
        way, order = way or "columns", order or "rows"
    else:
        refuse_ratings(table, path, bool(given.get("value_range")))
    cases, labels = split_table(table, labels, way, shape, None if is_variable else column)
    shape = shape or ((isqrt(len(cases.T)),) * 2 if is_square(len(cases.T)) else None)
    cases = scaled(cases, given.get("value_range") or table.value_range, table)
    if order == "columns":
        if not shape:
            raise Refusal(f"Pixels in columns need a shape, such as {option('shape', (20, 16))}.")
        cases = cases.reshape(-1, *shape[::-1]).swapaxes(1, 2).reshape(cases.shape)
        table.notes.append("Took the pixels of each image to run column by column.")
    elif shape and min(shape) > 1 and not order and array.ndim < 3:
        fix = option("pixel_order", "columns")
        table.notes.append(f"If the pictures look scrambled or sideways, give {fix}.")
    labels = labels.astype(np.int64) if labels is not None and is_whole(labels) else labels
    return Dataset(cases.T, labels, shape, tuple(table.notes))
