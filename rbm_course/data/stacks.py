"""Joining separate images, from a folder, a cell array or an R list, into one stack."""

from math import prod

import numpy as np

from rbm_course.data.refusals import Refusal
from rbm_course.data.table import Table, Variables
from rbm_course.support.checks import size_of

LONGEST_SIDE = 128  # a few matrices with a longer side are more likely to be sets of cases
MOST_SETS = 12  # more matrices than this are more likely to be images


def stack_images(images: dict[str, np.ndarray], grid: tuple[int, ...]) -> Table | Refusal:
    """Return named images as one array of shape (n, height, width), if they are of one size."""
    name_of_size = {image.shape: name for name, image in images.items()}
    if len(name_of_size) > 1:
        examples = [f"{name} is {size_of(size)}" for size, name in name_of_size.items()]
        found = f"{examples[0]} but {examples[1]}"
        return Refusal(f"The images differ in size: {found}. They must all be of one size.")
    return Table(np.ascontiguousarray(list(images.values())), grid=grid)


def cell_array(name: str, members: Variables, grid: tuple[int, ...]) -> Variables:
    """Return the members of a cell array or list, and join them if they are labels or images."""
    cells = {key: member.values for key, member in members.items() if isinstance(member, Table)}
    if len(cells) < 2 or len(cells) != prod(grid):
        return members
    if all(cell.size == 1 for cell in cells.values()):
        return {name: Table(np.concatenate(list(cells.values()), axis=None))}
    if _are_images([cell.shape for cell in cells.values()]):
        return {name: stack_images(cells, grid)} | members
    return members


def has_image_proportions(shape: tuple[int, ...]) -> bool:
    """Say whether this is a matrix that is at most three times as long as it is wide."""
    return len(shape) == 2 and 0 < max(shape) <= 3 * min(shape)


def _are_images(shapes: list[tuple[int, ...]]) -> bool:
    if not all(has_image_proportions(shape) for shape in shapes):
        return False
    are_small_and_equal = len(set(shapes)) == 1 and max(shapes[0]) <= LONGEST_SIDE
    return are_small_and_equal or len(shapes) > MOST_SETS
