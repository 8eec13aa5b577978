import argparse
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn import datasets

from rbm_course.cli.data_options import add_data_options, read_chosen_data
from rbm_course.data import digits, load_digits


def test_size_8_is_scikit_learns():
    pixels, labels = datasets.load_digits(return_X_y=True)
    assert_array_equal(load_digits(8).inputs, pixels.T / 16)
    assert_array_equal(load_digits(8).labels, labels)


def test_the_digits_are_interleaved_cropped_upright_and_match_their_labels():
    data = load_digits()
    assert_array_equal(data.labels, np.arange(5000) % 10)
    assert (data.inputs.min(), data.inputs.max(), data.shape) == (0, 1, (16, 16))
    images = data.inputs.T.reshape(5000, 16, 16)
    spans_height = images[:, [0, -1]].any(axis=2).all(axis=1)
    spans_width = images[:, :, [0, -1]].any(axis=1).all(axis=1)
    assert (spans_height | spans_width).all()
    assert spans_height[1::10].mean() > 0.9 > 0.1 > spans_width[1::10].mean()  # a 1 is tall
    means = data.inputs.T.reshape(500, 10, 256).mean(axis=0)
    assert (cdist(data.inputs.T, means).argmin(axis=1) == data.labels).mean() > 0.75
    assert Path(digits.__file__).with_name("digits.npz").stat().st_size < 1e6


@pytest.mark.parametrize("size", [0, 28, "16"])
def test_bad_size(size):
    with pytest.raises(ValueError, match="16 for MNIST's digits, or 8"):
        load_digits(size)


def test_digits_and_mat_files_need_no_heavy_import(examples):
    code = (
        "import sys; from rbm_course.data import *; load_digits(); read_data(sys.argv[1]); "
        "print({'pandas', 'sklearn', 'rdata', 'openpyxl', 'numba'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", code, examples / "octave_course_struct_v7.mat"]
    assert subprocess.check_output(command, text=True).strip() == "set()"


def chosen(*arguments):
    parser = argparse.ArgumentParser()
    add_data_options(parser)
    return read_chosen_data(parser.parse_args(list(map(str, arguments))))


def test_no_file_gives_1000_digits(capsys):
    assert np.shape(chosen().labels) == (1000,)
    assert capsys.readouterr().out.startswith("1000 cases of 256 pixels\n")
    with pytest.raises(ValueError, match="--cases describes a data file"):
        chosen("--cases", "rows")


def test_options_reach_the_reader(examples, expected, capsys):
    options = "--label-column 0 --value-range -1 1 --shape 2x8 --cases rows"
    data = chosen(examples / "esl_zip_train_style.gz", *options.split())
    assert_allclose(data.inputs, expected.matrix, atol=1e-15)
    assert data.shape == (2, 8)
    assert "from -1..1 to 0..1" in capsys.readouterr().out
