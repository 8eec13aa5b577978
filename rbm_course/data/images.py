"""Separate images, in a folder or a cell array, as one stack."""

import re
from pathlib import Path

import numpy as np

from rbm_course.data.refusals import MAX_VALUES, Refusal, command_line, option
from rbm_course.data.table import Table, Variables
from rbm_course.support.checks import size_of

SUFFIX = re.compile(r"\.(png|jpe?g|jfif|gif|bmp|tiff?|webp|avif|heic|p[bgpn]m)", re.IGNORECASE)
SET_NAME = re.compile(r"train(ing)?|test(ing)?|val(id|idation)?", re.IGNORECASE)
RESIZE = f"To have them resized, give a size such as {option('shape', (28, 28))}."


def read_folder(folder: Path, shape: tuple[int, int] | None) -> Variables:
    """Read the images at any depth, in the order of their names. Subfolders are labels."""
    found = (one.relative_to(folder) for one in folder.rglob("*") if SUFFIX.fullmatch(one.suffix))
    names = [one for one in found if not any(part.startswith(".") for part in one.parts)]
    names.sort(key=lambda name: re.sub(r"\d+", lambda n: n[0].zfill(20), name.as_posix().lower()))
    labels = np.array([name.parent.as_posix() for name in names])
    if not names:
        raise FileNotFoundError(f"{folder} is not a regular file, and has no images. Name a file.")
    if len(sets := {name.parts[0] for name in names if SET_NAME.fullmatch(name.parts[0])}) > 1:
        start = ["train", str(folder / min(sets, key=lambda name: "train" not in name.lower()))]
        raise Refusal(f"It holds separate sets. Give one:\n{command_line(start, {'shape': shape})}")
    if "." in labels and len(set(labels)) > 1:
        raise Refusal(f"{names[[*labels].index('.')]} is in no subfolder to label it. Move it.")
    table = _stack({str(name): _grey_levels(folder / name, len(names), shape) for name in names})
    if isinstance(table, Refusal):
        raise Refusal(f"{table} {RESIZE}", shape=(28, 28))
    table.notes = [f"Took each image file, in grey at {size_of(table.values[0])}, for a case."]
    if 1 < table.values.max() <= 255 or table.values.dtype == np.uint16:
        table.value_range = (0, 65535 if table.values.max() > 255 else 255)
    labels = labels.astype(int) if np.char.isdecimal(labels).all() else labels
    return {"images": table, **({} if labels[0] == "." else {"subfolder labels": Table(labels)})}


def _grey_levels(path: Path, n_images: int, shape: tuple[int, int] | None) -> np.ndarray:
    from PIL import Image, ImageOps

    try:
        with Image.open(path) as file:
            if getattr(file, "is_animated", False) and file.format != "MPO":  # a phone's JPEG
                raise ValueError("It has several frames. Save each as a file.")
            image = ImageOps.exif_transpose(file)
        if image.has_transparency_data:  # it lies on white, as in a viewer, unless its ink is light
            grey, alpha = image.convert("RGBA").convert("LA").split()
            ink = np.asarray(grey)[np.asarray(alpha) > 0]
            ground = Image.new("L", grey.size, 0 if ink.size and ink.min() > 127 else 255)
            image = Image.composite(grey, ground, alpha)
        image = image if image.mode[0] in "IF" else image.convert("L")
        levels = np.asarray(image.resize(shape[::-1], Image.Resampling.BOX) if shape else image)
    except Exception as error:  # on a damaged file, Pillow raises nearly any type
        raise Refusal(f"{path} cannot be read. {error}") from None
    if levels.size * n_images > MAX_VALUES or (not shape and levels.size > 256**2):
        raise Refusal(f"Images of {size_of(levels)} are too large. {RESIZE}", shape=(28, 28))
    return levels


def cell_array(name: str, members: Variables, grid: tuple[int, ...]) -> Variables:
    """Return the members of a cell array or list, and the whole if it is of labels or images."""
    cells = {key: one.values for key, one in members.items() if isinstance(one, Table)}
    shapes = {cell.shape for cell in cells.values()}
    if len(cells) < 2 or len(cells) != np.prod(grid):
        return members
    if all(np.prod(one) == 1 for one in shapes):
        return {name: Table(np.concatenate([*cells.values()], axis=None))}
    # Long matrices, and a few that are large or unequal, are more likely to be sets of cases.
    are_images = all(len(one) == 2 and 0 < max(one) <= 3 * min(one) for one in shapes)
    if are_images and (len(cells) > 12 or (len(shapes) == 1 and max(shapes.pop()) <= 128)):
        return {name: _stack(cells, grid)} | members
    return members


def _stack(images: dict[str, np.ndarray], grid: tuple[int, ...] = ()) -> Table | Refusal:
    if len(sizes := {image.shape: name for name, image in images.items()}) > 1:
        found = " but ".join(f"{sizes[size]} is {size_of(size)}" for size in [*sizes][:2])
        return Refusal(f"The images differ in size: {found}. They must all be of one size.")
    return Table(np.ascontiguousarray([*images.values()]), grid=grid or (len(images),))
