"""Folders and cell arrays of images, and the order of pixels."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy.io import savemat

from rbm_course.data import load_digits, read_data
from rbm_course.data.stacks import cell_array
from rbm_course.data.table import Table

IMAGES = np.random.default_rng(0).integers(200, size=(6, 5, 4), dtype=np.uint8)


def save(folder, name, pixels):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(folder / name)


def test_folder_with_subfolders_as_labels(tmp_path):
    names = ["2/a9.png", "2/a10.BMP", "2/b.tif", "10/a.pgm", "10/b.png", "10/c.png"]
    for name, image in zip(names, IMAGES, strict=True):
        save(tmp_path, name, np.dstack([image] * 3) if name == "10/c.png" else image)
    for name in ("2/._a9.png", "README.txt"):
        (tmp_path / name).write_text("not an image")
    data = read_data(tmp_path)
    assert_array_equal(data.inputs.T, IMAGES.reshape(6, 20) / 255)
    assert (data.shape, data.labels.tolist()) == ((5, 4), [2, 2, 2, 10, 10, 10])


def test_ink_on_a_transparent_ground_is_seen(tmp_path):
    save(tmp_path, "a.png", np.dstack([0 * IMAGES[0]] * 3 + [IMAGES[0]]))
    assert_array_equal(read_data(tmp_path).inputs[:, 0], (255 - IMAGES[0].ravel()) / 255)


def test_light_ink_on_a_transparent_ground_is_seen(tmp_path):
    save(tmp_path, "a.png", np.dstack([0 * IMAGES[0] + 255, IMAGES[0]]))
    assert_array_equal(read_data(tmp_path).inputs[:, 0], IMAGES[0].ravel() / 255)


def test_sixteen_bit_images(tmp_path):
    save(tmp_path, "a.png", IMAGES[0].astype(np.uint16) * 257)
    assert_array_equal(read_data(tmp_path).inputs[:, 0], IMAGES[0].ravel() / 255)


@pytest.mark.parametrize("scales", [(1, 2), (60, 60)])
def test_images_that_differ_or_are_huge_are_resized_when_asked(scales, tmp_path):
    for number, scale in enumerate(scales):
        save(tmp_path, f"{number}.png", IMAGES[number].repeat(scale, 0).repeat(scale, 1))
    with pytest.raises(ValueError, match=r"\nrbm-course train .* --shape 28x28$"):
        read_data(tmp_path)
    assert_array_equal(read_data(tmp_path, shape=(5, 4)).inputs.T, IMAGES[:2].reshape(2, 20) / 255)


def test_test_images_are_not_mixed_into_training(tmp_path):
    for name in ("test/0/a.png", "Training/0/a.png"):
        save(tmp_path, name, IMAGES[0])
    with pytest.raises(ValueError, match=r"\nrbm-course train .*Training.?$"):
        read_data(tmp_path)


def test_frames_after_the_first_are_not_lost(tmp_path):
    first, *others = map(Image.fromarray, IMAGES)
    first.save(tmp_path / "a.tif", save_all=True, append_images=others)
    with pytest.raises(ValueError, match="several frames"):
        read_data(tmp_path)


def test_a_note_says_how_to_swap_ink_on_white(tmp_path):
    ink = load_digits().first(5).inputs
    for number, image in enumerate((255 - 255 * ink.T).round().astype(np.uint8)):
        save(tmp_path, f"{number}.png", image.reshape(16, 16))
    assert "value_range=(255, 0)" in str(read_data(tmp_path))
    assert_allclose(read_data(tmp_path, value_range=(255, 0)).inputs, ink)


@pytest.mark.parametrize(
    ("name", "message"), [("cat/b.png", "is 5 x 4 but .*b.png is 4 x 5"), ("b.png", "no subfolder")]
)
def test_folder_refusals(name, message, tmp_path):
    save(tmp_path, "cat/a.png", IMAGES[0])
    save(tmp_path, name, IMAGES[1].T)
    with pytest.raises(ValueError, match=message):
        read_data(tmp_path)


def test_cell_array_with_a_class_for_each_row(tmp_path):
    cells = np.empty((2, 3), object)
    for number, image in enumerate(IMAGES):
        cells[number % 2, number // 2] = image % 2
    savemat(tmp_path / "a.mat", {"dat": cells, "classlabels": np.array(["F", "L"], object)})
    data = read_data(tmp_path / "a.mat")
    assert_array_equal(data.inputs.T, IMAGES.reshape(6, 20) % 2)
    assert (data.shape, data.labels.tolist()) == ((5, 4), ["F", "L"] * 3)


@pytest.mark.parametrize(("count", "shape"), [(2, (256, 300)), (20, (10, 64))])
def test_cells_that_hold_sets_of_cases_are_not_images(count, shape):
    members = {f"sets.{number}": Table(np.zeros(shape)) for number in range(count)}
    assert "sets" not in cell_array("sets", members, (1, count))


def test_pixels_that_run_by_columns(tmp_path):
    np.save(path := tmp_path / "a.npy", IMAGES.transpose(0, 2, 1).reshape(6, 20) / 200)
    assert "--pixel-order columns" in str(read_data(path, shape=(5, 4)))
    data = read_data(path, shape=(5, 4), pixel_order="columns")
    assert_array_equal(data.inputs.T, IMAGES.reshape(6, 20) / 200)
    assert "--pixel-order" not in str(data)
    with pytest.raises(ValueError, match="--shape"):
        read_data(path, cases="rows", pixel_order="columns")
