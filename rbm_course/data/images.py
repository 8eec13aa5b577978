"""A folder of image files, whose subfolders are the labels."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from rbm_course.data.refusals import MAX_VALUES, Refusal, command_line, option
from rbm_course.data.stacks import stack_images
from rbm_course.data.table import Table, Variables
from rbm_course.support.checks import size_of

if TYPE_CHECKING:
    from PIL.Image import Image

SUFFIX = re.compile(r"\.(png|jpe?g|jfif|gif|bmp|tiff?|webp|avif|heic|p[bgpn]m)", re.IGNORECASE)
SET_NAME = re.compile(r"train(ing)?|test(ing)?|val(id|idation)?", re.IGNORECASE)
MOST_PIXELS = 256 * 256  # unless the user gives a shape
SUGGESTED_SHAPE = (28, 28)
RESIZE = f"To have them resized, give a size such as {option('shape', SUGGESTED_SHAPE)}."


def read_folder(folder: Path, shape: tuple[int, int] | None) -> Variables:
    """Read the images at any depth, in the order of their names, and resize them to `shape`."""
    names = _image_names(folder)
    _refuse_separate_sets(folder, names, shape)
    labels = _subfolder_labels(names)

    images = {}
    for name in names:
        levels = _grey_levels(folder / name, shape)
        if levels.size * len(names) > MAX_VALUES or (not shape and levels.size > MOST_PIXELS):
            found = f"Images of {size_of(levels)} are too large."
            raise Refusal(f"{found} {RESIZE}", shape=SUGGESTED_SHAPE)
        images[str(name)] = levels
    table = stack_images(images, grid=(len(images),))
    if isinstance(table, Refusal):
        raise Refusal(f"{table} {RESIZE}", shape=SUGGESTED_SHAPE)
    table.notes.append(f"Took each image file, in grey at {size_of(table.values[0])}, for a case.")
    table.value_range = _range_of_levels(table.values)

    if labels is None:
        return {"images": table}
    return {"images": table, "subfolder labels": Table(labels)}


def _image_names(folder: Path) -> list[Path]:
    """Return the paths, within the folder, of the images that are not hidden."""
    names = []
    for path in folder.rglob("*"):
        name = path.relative_to(folder)
        is_hidden = any(part.startswith(".") for part in name.parts)
        if SUFFIX.fullmatch(name.suffix) and not is_hidden:
            names.append(name)
    if not names:
        raise FileNotFoundError(f"{folder} is not a regular file, and has no images. Name a file.")
    return sorted(names, key=_natural_order)


def _natural_order(name: Path) -> str:
    """Pad the numbers in a name with zeros, so that a9 sorts before a10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.as_posix().lower())


def _refuse_separate_sets(folder: Path, names: list[Path], shape: tuple[int, int] | None) -> None:
    sets = sorted({name.parts[0] for name in names if SET_NAME.fullmatch(name.parts[0])})
    if len(sets) > 1:
        training = next((name for name in sets if "train" in name.lower()), sets[0])
        command = command_line(["train", str(folder / training)], {"shape": shape})
        raise Refusal(f"It holds separate sets. Give one:\n{command}")


def _subfolder_labels(names: list[Path]) -> np.ndarray | None:
    unlabelled = [name for name in names if len(name.parts) == 1]
    if len(unlabelled) == len(names):
        return None
    if unlabelled:
        raise Refusal(f"{unlabelled[0]} is in no subfolder to label it. Move it.")
    labels = np.array([name.parent.as_posix() for name in names])
    return labels.astype(int) if np.char.isdecimal(labels).all() else labels


def _grey_levels(path: Path, shape: tuple[int, int] | None) -> np.ndarray:
    from PIL import Image, ImageOps

    try:
        with Image.open(path) as file:
            # A phone's JPEG (MPO) holds previews as further frames, which are not needed.
            if getattr(file, "is_animated", False) and file.format != "MPO":
                raise ValueError("It has several frames. Save each as a file.")
            image = ImageOps.exif_transpose(file)
        if image.has_transparency_data:
            image = _on_plain_background(image)
        if not image.mode.startswith(("I", "F")):  # those are grey already, with over 8 bits
            image = image.convert("L")
        if shape:
            height, width = shape
            image = image.resize((width, height), Image.Resampling.BOX)
        return np.asarray(image)
    except Exception as error:  # on a damaged file, Pillow raises nearly any type
        raise Refusal(f"{path} cannot be read. {error}") from None


def _on_plain_background(image: "Image") -> "Image":
    """Lay a transparent image on white, as a viewer does, or on black if all its ink is light."""
    from PIL import Image

    grey, alpha = image.convert("RGBA").convert("LA").split()
    ink = np.asarray(grey)[np.asarray(alpha) > 0]
    is_light = ink.size > 0 and ink.min() > 127
    background = Image.new("L", grey.size, 0 if is_light else 255)
    return Image.composite(grey, background, alpha)


def _range_of_levels(images: np.ndarray) -> tuple[int, int] | None:
    brightest = images.max()
    if images.dtype == np.uint16:
        return (0, 65535) if brightest > 255 else (0, 255)
    return (0, 255) if 1 < brightest <= 255 else None
