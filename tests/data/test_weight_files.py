import json

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from rbm_course.data import load_weights, save_weights
from rbm_course.model.fitted import Fitted


@pytest.mark.parametrize("suffix", ["npz", "csv", "rds", "mat", "NPZ", "MAT"])
def test_round_trip_is_exact(suffix, tmp_path):
    rng, path = np.random.default_rng(0), tmp_path / f"w.{suffix}"
    shapes = [(30, 256), (1, 5), (5, 1), (1, 1)]
    wide_ranging = [rng.normal(size=one) * 10.0 ** rng.integers(-30, 30, one) for one in shapes]
    like_a_header_and_index = np.add.outer(np.arange(4.0), np.arange(5.0))
    for weights in [*wide_ranging, like_a_header_and_index]:
        save_weights(path, weights, seed=1, overwrite=True)
        assert_array_equal(load_weights(path), weights, strict=True)
    assert list(tmp_path.iterdir()) == [path]


def test_npz_keeps_its_version_settings_and_seed(tmp_path):
    save_weights(tmp_path / "w.npz", np.eye(2), settings={"hidden": np.int64(2)}, seed=7)
    with np.load(tmp_path / "w.npz") as file:
        assert (file["format_version"], file["seed"]) == (1, 7)
        assert json.loads(str(file["settings"])) == {"hidden": 2}


def test_format_1_opens_and_a_later_one_asks_for_an_upgrade(tmp_path):
    np.savez(tmp_path / "1.npz", format_version=1, weights=np.eye(2), settings="{}", seed=1)
    assert_array_equal(load_weights(tmp_path / "1.npz"), np.eye(2))
    np.savez(tmp_path / "2.npz", format_version=2, weights=np.eye(2))
    with pytest.raises(ValueError, match="Upgrade"):
        load_weights(tmp_path / "2.npz")


def test_existing_file_is_kept(write):
    path = write("mine")
    with pytest.raises(FileExistsError):
        save_weights(path, np.eye(2))
    assert path.read_text() == "mine"


@pytest.mark.parametrize(
    ("name", "weights", "message"),
    [
        ("w.txt", [[1]], r"\.npz"),
        ("w.csv", [1], "hidden x visible"),
        ("w.csv", [[np.nan]], "is nan"),
        ("w.npz", Fitted(), "model with biases"),
    ],
)
def test_refusals(name, weights, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        save_weights(tmp_path / name, weights)
    assert not list(tmp_path.iterdir())


def test_matrices_saved_from_r(examples, expected):
    for name in ("r_write_csv_default_pxn.csv", "r_saverds_matrix_pxn.rds"):
        assert_array_equal(load_weights(examples / name), expected.matrix)
    workspace = examples / "r_save_image_with_functions.RData"
    assert load_weights(workspace, variable="weights").shape == (3, 16)


def test_several_matrices_are_met_with_advice_that_works_for_weights(tmp_path):
    np.savez(tmp_path / "both.npz", first=np.eye(2), second=np.eye(3))
    with pytest.raises(ValueError, match=r'such as load_weights\(path, variable="second"\)'):
        load_weights(tmp_path / "both.npz")
