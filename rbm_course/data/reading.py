"""From a file to a Dataset: the steps in order."""

from functools import cache, partial
from math import ceil, floor, isqrt
from typing import Any

import numpy as np

from rbm_course.data.choosing import COURSE_INPUTS, COURSE_SETS, choose_labels, choose_matrix
from rbm_course.data.columns import refuse_ratings, split_table
from rbm_course.data.dataset import Dataset, describe_cases
from rbm_course.data.formats import read_variables
from rbm_course.data.orientation import cases_direction
from rbm_course.data.refusals import Refusal, command_line, naming_the_file, option
from rbm_course.data.table import Table, Variables, is_label_name, is_square, is_whole
from rbm_course.support.checks import SLACK, count, number
from rbm_course.support.files import PathLike
from rbm_course.support.scaling import Scaling

OPTION_RULES: dict[str, Any] = {
    "cases": (lambda way: way in ("rows", "columns"), '"rows" or "columns"'),
    "pixel_order": (lambda way: way in ("rows", "columns"), '"rows" or "columns"'),
    "header": (lambda answer: answer in (True, False), "True or False"),
    "label_column": (lambda one: np.asarray(one).dtype.kind in "iuU", "a name or a position"),
    "shape": (lambda pair: np.shape(pair) == (2,), "a height and a width, such as (28, 28)"),
    "value_range": (lambda x: np.shape(x) == (2,) and x[0] != x[1], "two different values"),
}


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
    given: dict[str, Any] = {"variable": variable, "header": header, "label_column": label_column}
    given.update(cases=cases, shape=shape, value_range=value_range, pixel_order=pixel_order)
    for name, (is_right, wanted) in OPTION_RULES.items():
        if given[name] is not None and not is_right(given[name]):
            raise ValueError(f"{name} is {given[name]!r}. Give {wanted}.")
    for name, check in (("shape", count), ("value_range", number)):
        if given[name] is not None:
            given[name] = tuple(check(one, f"A number in {name}") for one in given[name])
    with naming_the_file(path):
        return _read(str(path), given)


def read_course_sets(path: PathLike) -> dict[str, Dataset]:
    """Read the course's `data_set.mat`, as the Datasets "training", "validation" and "test"."""
    with naming_the_file(path):
        read = partial(_to_dataset, read_variables(path), str(path))
        sets = {name: read({"variable": f"{name}.inputs"}) for name in COURSE_SETS}
        if any(one.labels is None for one in sets.values()):
            raise Refusal("A set has no targets. Give a file like the course's data_set.mat.")
        return sets


def _read(path: str, options: dict[str, Any]) -> Dataset:
    """Answer each refusal with its own guess, so as to name them all and a command that works."""
    read = cache(partial(read_variables, path))
    problems: dict[str, dict[str, Any]] = {}  # each message, with its guesses
    while True:
        try:
            data = _to_dataset(read(options["header"], options["shape"]), path, options)
            break
        except Refusal as refusal:
            if not refusal.guesses or str(refusal) in problems:
                raise Refusal("\n".join(problems | {str(refusal): {}})) from None
            problems[str(refusal)], options = refusal.guesses, options | refusal.guesses
    if not (guesses := {name: options[name] for one in problems.values() for name in one}):
        return data
    if "skip" in guesses:  # columns to delete, which no option can do
        raise Refusal("\n".join(problems))
    likely = f"If it holds {describe_cases(*data.inputs.T.shape)}, as seems likely, run:"
    raise Refusal("\n".join([*problems, likely, command_line(["train", path], options)]), **guesses)


def _to_dataset(variables: Variables, path: str, given: dict[str, Any]) -> Dataset:
    way, shape, column, order = map(given.get, ("cases", "shape", "label_column", "pixel_order"))
    name, table = choose_matrix(variables, given.get("variable"))
    if table.header_doubt:
        raise Refusal(table.header_doubt, header=True)
    if (array := table.values).ndim < 2 and is_label_name(name):
        raise Refusal("It holds only labels. Give the file that holds the images.")
    table.notes[:0] = [f"Read {name}."] * (len(variables) > 1 and bool(name))
    is_variable = isinstance(column, str) and column in variables.keys() - {name, *table.names}
    labels = choose_labels(variables, name, table, column if is_variable else None)
    column = None if is_variable else column
    if array.ndim > 2:
        channels = [axis for axis in (3, 1, 2) if array.ndim == 4 and array.shape[axis] == 1]
        if (array := array.squeeze(tuple(channels[:1]))).ndim > 3:
            raise Refusal(f"It has {array.ndim} axes. Save grey images: average any colour first.")
        way = cases_direction(array, "rows" if table.grid else way, shape, labels)[0]
        images = array if way == "rows" else np.moveaxis(array, 2, 0)
        table.values, way, shape = images.reshape(len(images), -1), "rows", images.shape[1:]
        if order == "columns":
            raise Refusal("Its images are not flattened, so need no order.", pixel_order="rows")
    elif array.ndim < 2:  # a plain vector is one case
        table.values, way = array.reshape(1, -1), "rows"
    elif COURSE_INPUTS.fullmatch(name) and (labels is None or len(labels) == len(array.T)):
        way, order = way or "columns", order or "rows"
    else:
        refuse_ratings(table, path, bool(given.get("value_range")))
    cases, labels = split_table(table, labels, way, shape, column, given.get("skip", ()))
    shape = shape or ((isqrt(len(cases.T)),) * 2 if is_square(len(cases.T)) else None)
    cases = _scaled(cases, given.get("value_range") or table.value_range, table)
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


def _scaled(cases: np.ndarray, given: tuple[float, float] | None, table: Table) -> np.ndarray:
    """Return the table's n x p cases as float64 in 0..1, and note how they were scaled."""
    least, greatest = float(cases.min()), float(cases.max())
    are_levels = least >= 0 and 100 < greatest <= 255
    low, high = given or (0, 255 if are_levels and greatest == 255 and is_whole(cases) else 1)
    if not Scaling(*sorted((low, high))).holds(least, greatest):
        guess = min(floor(least + SLACK), 0), 255 if are_levels else max(ceil(greatest - SLACK), 1)
        found = f"The values run from {least:.7g} to {greatest:.7g}, outside {low:g}..{high:g}."
        fix = f"Say which values should become 0 and 1, such as {option('value_range', guess)}."
        raise Refusal(f"{found} {fix}", value_range=guess)
    table.notes += [f"Scaled the values from {low:g}..{high:g} to 0..1."] * ((low, high) != (0, 1))
    if low < high and len(cases.T) >= 64 and np.median(cases[:200]) > low + 0.75 * (high - low):
        fix = f"To swap 0 and 1, give {option('value_range', (high, low))}."
        table.notes.append(f"Most values are high, which often trains badly. {fix}")
    # Cases that lie in order in the table's own memory move up within it.
    is_spare = table.values.flags.writeable and cases.dtype == float and cases.strides[1] == 8
    room = table.values.ravel("K") if is_spare else np.empty(cases.size)
    result, step = room[: cases.size].reshape(cases.shape), 2**16 // cases.shape[1] + 1
    for start in range(0, len(cases), step):
        block = Scaling(low, high).apply(cases[start : start + step].astype(float))
        block.clip(0, 1, out=result[start : start + step])
    return result
