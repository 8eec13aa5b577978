"""NumPy, MAT and IDX files, and the rules for labels, orientation and scale."""

import gzip
import pickle
import struct

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.io import savemat
from scipy.sparse import csc_matrix

from rbm_course.data import read_data


@pytest.fixture
def read(tmp_path):
    """Save an array, or a dict of them, and read it back."""

    def read(arrays, **options):
        np.savez(tmp_path / "data.npz", **(arrays if isinstance(arrays, dict) else {"a": arrays}))
        return read_data(tmp_path / "data.npz", **options)

    return read


def idx(array):
    return struct.pack(f">2xBB{array.ndim}I", 8, array.ndim, *array.shape) + bytes(array.flat)


def test_square_matrix_needs_cases_despite_shape_and_labels(read):
    square = {"X": np.tri(4), "y": np.arange(4)}
    with pytest.raises(ValueError, match="--cases rows"):
        read(square, shape=(2, 2))
    assert_array_equal(read(square, cases="rows").inputs, np.tri(4).T)


@pytest.mark.parametrize("shape", [(12, 4, 4), (12, 2, 8), (12, 1, 4, 4), (12, 4, 4, 1)])
def test_stack_of_images(shape, read, expected):
    data = read(expected.matrix.T.reshape(shape).copy())
    assert_array_equal(data.inputs, expected.matrix)
    assert data.shape == tuple(side for side in shape[1:] if side > 1)


def test_stack_that_could_run_either_way(read, expected):
    stack = expected.matrix.reshape(4, 4, 12)
    with pytest.raises(ValueError, match=r"4 images of 4 x 12.*12 images of 4 x 4"):
        read(stack)
    for options in ({"cases": "columns"}, {"shape": (4, 4)}):
        assert_array_equal(read(stack, **options).inputs, expected.matrix)


@pytest.mark.parametrize(
    "names",
    ["x_train y_train x_test y_test", "trainX trainY testX testY", "Xtrain ytrain Xtest ytest"],
)
def test_each_matrix_gets_its_own_labels(names, read, expected):
    matrix, labels = expected.matrix.T, expected.labels
    arrays = dict(zip(names.split(), [matrix, labels, matrix[::-1], labels[::-1]], strict=True))
    assert_array_equal(read(arrays, variable=names.split()[2]).labels, labels[::-1])


def test_labels_that_fit_two_matrices_must_be_named(read, expected):
    arrays = {"train": expected.matrix, "test": expected.matrix, "labels": expected.labels}
    assert read(arrays, variable="test", cases="columns").labels is None
    assert_array_equal(read(arrays, variable="test", label_column="labels").labels, expected.labels)


def test_square_one_hot_labels_run_as_the_data_does(read):
    data = read({"X": np.zeros((3, 4)), "Y": np.eye(3)[[1, 2, 0]]})
    assert data.labels.tolist() == [1, 2, 0]


def test_rounding_errors_count_as_zero_or_one(read):
    assert read(np.array([-1e-9, 0.5, 1 + 2e-7])).inputs.tolist() == [[0], [0.5], [1]]


def test_unnamed_labels_are_refused_until_a_shape_says_they_are_pixels(read, expected):
    table = np.column_stack([expected.matrix.T, expected.labels % 2])
    with pytest.raises(
        ValueError, match=r"column 17 look like labels.*--label-column 16.*--shape 1x17"
    ):
        read(table, cases="rows")
    assert read(table, shape=(1, 17)).inputs.shape == (17, 12)
    assert read(table.round(), cases="rows").inputs.shape == (17, 12)


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.array([[0, 16], [3, 4]]), "from 0 to 16"),
        (np.array([[0, 255], [0.5, 4]]), "from 0 to 255"),
        (np.array([[0, 1.001], [0, 0]]), r"to 1\.001"),
        (np.array([[0, 1], [np.nan, 0]]), "row 2, column 1 is empty"),
        (np.zeros((2, 2), complex), "real numbers"),
        (np.zeros((0, 4)), "0 x 4"),
        (np.zeros((5, 4, 4, 3)), "colour"),
        ({"X": np.zeros((2, 3)), "y": np.array([1, np.nan])}, "Label 2 of y is missing"),
    ],
)
def test_refusal_names_the_cause(array, message, read):
    with pytest.raises(ValueError, match=message):
        read(array, cases="rows")


def test_nothing_is_unpickled(read, write, tmp_path):
    class Witness:
        def __reduce__(self):
            return (tmp_path / "unpickled").touch, ()

    with pytest.raises(ValueError, match="pickle"):
        read(np.array([Witness()]))
    with pytest.raises(ValueError, match="pickle"):
        read_data(write(pickle.dumps(Witness()), "data.npy"))
    assert not (tmp_path / "unpickled").exists()


@pytest.mark.parametrize("form", ["4", "5"])
def test_sparse_mat_matrix(form, expected, tmp_path):
    savemat(tmp_path / "DATA.MAT", {"X": csc_matrix(expected.matrix)}, False, format=form)
    assert_array_equal(read_data(tmp_path / "DATA.MAT", cases="columns").inputs, expected.matrix)


def test_idx_finds_its_labels_file(write, expected):
    images = write(gzip.compress(idx(expected.matrix_0_255.T.reshape(12, 4, 4))), "images-idx3.gz")
    assert read_data(images).labels is None
    labels = write(idx(expected.labels), "labels-idx1")
    assert_array_equal(read_data(images).inputs, expected.matrix_0_255 / 255)
    assert_array_equal(read_data(images).labels, expected.labels)
    with pytest.raises(ValueError, match="only labels"):
        read_data(labels)
    write(idx(expected.labels)[:-1], "labels-idx1")
    with pytest.raises(ValueError, match=r"labels-idx1.*cut short"):
        read_data(images)
