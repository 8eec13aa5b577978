"""One data set saved 42 ways: examples/MANIFEST.md says how."""

from pathlib import Path

import pytest
from numpy.testing import assert_allclose, assert_array_equal

from rbm_course.data import read_course_sets, read_data

MANIFEST = (Path(__file__).parent / "examples/MANIFEST.md").read_text().splitlines()
ROWS = [line.split(" | ") for line in MANIFEST if line.startswith("| ")][1:]
FILES = {row[0][2:]: {"way": row[-4], "scale": row[-3], "labels": row[-2]} for row in ROWS}
UNREADABLE = [name for name in FILES if "binary" in name or "hdf5" in name]
READABLE = [name for name in FILES if name not in UNREADABLE]
UNSETTLED = [
    name
    for name in READABLE
    if FILES[name]["labels"] == "no" and FILES[name]["way"] != "first axis"
]
OPTIONS = {
    **{name: {"cases": FILES[name]["way"]} for name in UNSETTLED},
    "r_save_several_objects.RData": {"variable": "train"},
    "r_save_image_with_functions.RData": {"variable": "train"},
    "kaggle_style_noheader_label_0_255.csv": {"label_column": 0},
    "esl_zip_train_style.gz": {"label_column": 0, "value_range": (-1, 1)},
}


def test_all_the_examples_are_tried():
    assert len(FILES) == 42


@pytest.mark.parametrize("name", READABLE)
def test_example_gives_the_answer(name, examples, expected):
    data = read_data(examples / name, **OPTIONS.get(name, {}))
    in_levels = FILES[name]["scale"] == "0..255"
    matrix = expected.matrix_0_255 / 255 if in_levels else expected.matrix
    assert_allclose(data.inputs, matrix, rtol=0, atol=1e-15 if name.startswith("esl") else 0)
    assert data.inputs.flags.f_contiguous and data.inputs.flags.writeable
    assert ("255" in " ".join(data.notes)) == in_levels
    assert data.shape == (4, 4)
    if FILES[name]["labels"] == "no":
        assert data.labels is None
    else:
        assert_array_equal(data.labels, expected.labels, strict=True)


@pytest.mark.parametrize("name", UNSETTLED)
def test_orientation_is_asked_for_and_shape_settles_it(name, examples):
    with pytest.raises(ValueError) as error:
        read_data(examples / name)
    for words in (name, "12 cases of 16", "16 cases of 12", "--cases rows", 'cases="columns"'):
        assert words in str(error.value)
    assert read_data(examples / name, shape=(4, 4)).inputs.shape == (16, 12)


@pytest.mark.parametrize("name", UNREADABLE)
def test_binary_and_hdf5_say_how_to_save(name, examples):
    with pytest.raises(ValueError, match="save -v7"):
        read_data(examples / name)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("r_save_several_objects.RData", {}, r"train \(16 x 12\), weights \(3 x 16\).*--variable"),
        ("r_save_several_objects.RData", {"variable": "test"}, "no matrix called 'test'.*train"),
        ("esl_zip_train_style.gz", {"cases": "rows"}, "--label-column 0 .*--value-range -1 1$"),
        ("esl_zip_train_style.gz", {"label_column": 0}, "-1 to 1.*value_range="),
        ("esl_zip_train_style.gz", {"label_column": 0, "value_range": (0, 2)}, "outside 0..2"),
        ("kaggle_style_noheader_label_0_255.csv", {"cases": "rows"}, "--label-column 0"),
        ("kaggle_style_noheader_label_0_255.csv", {"shape": (4, 4)}, "--label-column 0"),
        ("kaggle_style_noheader_label_0_255.csv", {"label_column": 1}, "count from 0"),
        ("kaggle_style_noheader_label_0_255.csv", {"label_column": 17}, "has 17 columns"),
        ("kaggle_style_label_0_255.csv", {"label_column": "kind"}, "no column called 'kind'"),
        ("kaggle_style_label_0_255.csv", {"cases": "columns"}, "each row is a case"),
        ("numpy_savez_named_nxp.npz", {"cases": "columns"}, "16 cases.*but 12 labels"),
        ("numpy_save_pxn.npy", {"shape": (4, 4), "cases": "rows"}, "4 x 4 image has 16"),
        ("numpy_save_pxn.npy", {"cases": "cols"}, '"rows" or "columns"'),
        ("numpy_save_pxn.npy", {"shape": 4}, "a height and a width"),
        ("numpy_save_pxn.npy", {"value_range": (1, 1)}, "two different"),
        ("numpy_save_pxn.npy", {"label_column": 1.5}, "a name or a position"),
    ],
)
def test_refusal_names_the_cause(name, options, message, examples):
    with pytest.raises(ValueError, match=message):
        read_data(examples / name, **options)


@pytest.mark.parametrize("form", ["v7", "default_text"])
def test_course_sets(form, examples, expected):
    path = examples / f"octave_course_struct_{form}.mat"
    sets = read_course_sets(path)
    for name, cases in {
        "training": slice(12),
        "validation": slice(4),
        "test": slice(4, 10),
    }.items():
        assert_array_equal(sets[name].inputs, expected.matrix[:, cases])
        assert_array_equal(sets[name].labels, expected.labels[cases])
        assert_array_equal(read_data(path, variable=name).inputs, sets[name].inputs)


def test_course_sets_need_the_struct(examples):
    with pytest.raises(ValueError, match=r"no matrix called .training\.inputs"):
        read_course_sets(examples / "octave_save_v7_several.mat")


def test_real_digits_are_read_unchanged(shared, usps_inputs):
    assert_array_equal(read_data(shared / "data/usps_data_set.mat").inputs, usps_inputs)
