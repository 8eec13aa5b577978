"""Doing what a refusal says gives the right data."""

import argparse
import shlex

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from rbm_course.cli import main
from rbm_course.cli.data_options import add_data_options, read_chosen_data
from rbm_course.data import load_digits, read_data

DIGITS = load_digits().first(200)
X, Y = (255 * DIGITS.inputs.T).round(), DIGITS.labels
BITS, ONE_HOT = X // 128, np.eye(10)[Y]
FILES = {  # what is saved, and the right cases
    "label last, 0 to 16": (np.c_[X // 15.9, Y], X // 15.9 / 16),
    "label first, -1 to 1": (np.c_[Y, 2 * BITS - 1], BITS),
    "two classes beside bits": (np.c_[BITS, Y % 2], BITS),
    "one-hot last": (np.c_[BITS, ONE_HOT], BITS),
    "one-hot first, not square": (np.c_[ONE_HOT, X[:, :240]], X[:, :240] / 255),
    "ids in the thousands": (np.c_[X[:, :240], np.arange(5000, 5200)], X[:, :240] / 255),
    "in columns, grey to 242": (X[:100].clip(0, 242).T, X[:100].clip(0, 242) / 255),
    "a square number of cases": (BITS[:144, :240].T, BITS[:144, :240]),
    "shuffled ids": (np.c_[np.arange(200) * 7 % 200, X], X / 255),
    "label first, under the header of pd.concat": (np.r_[[[0, *range(256)]], np.c_[Y, X]], X / 255),
    "header of ids": (np.r_[[np.arange(256) * 3 + 7], BITS], BITS),
}


def follow_the_advice(path):
    with pytest.raises(ValueError) as refusal:
        read_data(path)
    words = shlex.split(str(refusal.value).splitlines()[-1])
    assert words[:2] == ["rbm-course", "train"]
    add_data_options(parser := argparse.ArgumentParser())
    return str(refusal.value), lambda: read_chosen_data(parser.parse_args(words[2:]))


@pytest.mark.parametrize("name", FILES)
def test_one_refusal_leads_to_the_right_cases(name, tmp_path):
    saved, cases = FILES[name]
    np.savetxt(path := tmp_path / "Ann's digits.txt", saved, "%g")
    data = follow_the_advice(path)[1]()
    assert_array_equal(data.inputs.T, cases)
    if name.startswith(("label", "one-hot")):
        assert_array_equal(data.labels, Y)


def test_the_training_set_is_chosen_with_all_that_it_needs(tmp_path):
    arrays = {"w": X, "bindata_tst": X, "bindata_trn": 3 * BITS[:50], "digtargets_trn": Y[:50]}
    np.savez(tmp_path / "a.npz", **arrays)
    data = follow_the_advice(tmp_path / "a.npz")[1]()
    assert_array_equal(data.inputs.T, BITS[:50])
    assert_array_equal(data.labels, Y[:50])


@pytest.mark.parametrize(
    "mistake",
    ["--shape 28x28", "--variable=z", "--label-column 999", "--label digit", "--cases columns"],
)
def test_the_command_leaves_out_a_mistaken_option(mistake, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    np.savez("a.npz", x=2 * BITS - 1, y=Y)
    assert main(["train", *mistake.split(), "a.npz", "--iterations", "2"])
    command = capsys.readouterr().err.splitlines()[-1]
    assert command == "rbm-course train a.npz --iterations 2 --value-range -1 1"


def test_no_command_takes_mini_batches_for_images(tmp_path):
    np.save(tmp_path / "a.npy", X.reshape(2, 100, 256).transpose(1, 2, 0).copy("F"))
    with pytest.raises(ValueError, match=r"in Python\).$"):
        read_data(tmp_path / "a.npy")


def test_no_command_trains_on_one_part_of_the_data(tmp_path):
    np.savez(tmp_path / "a.npz", **{f"train{digit}": X[digit::10] for digit in range(10)})
    with pytest.raises(ValueError, match=r"numbered parts.*with --variable.$"):
        read_data(tmp_path / "a.npz")


def test_a_table_of_one_hot_categories_has_no_labels(tmp_path):
    np.save(tmp_path / "a.npy", np.c_[ONE_HOT, ONE_HOT[::-1], np.eye(4)[Y % 4]])
    assert read_data(tmp_path / "a.npy", cases="rows").inputs.shape == (24, 200)


@pytest.mark.parametrize(
    ("top", "row"),
    [
        ("", "{}\t{}\t{}\t88000000{}\n"),
        ("", "{}::{}::{}::9\n"),
        ("", "ann{} film{} {}\n"),
        (",u,i,r\n", "{3},{0},{1},{2}\n"),
        (",userId,movieId,rating\n", "{3},{0},{1},{2}\n"),
    ],
)
def test_ratings_get_a_line_that_pivots_them(top, row, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rated = np.array([[0, 4, 5, 1], [3, 0, 1, 0], [2, 2, 0, 5]])
    pairs = enumerate(np.argwhere(rated))
    text = "".join(
        row.format(user + 3, item + 1, rated[user, item], n) for n, (user, item) in pairs
    )
    message, read = follow_the_advice(write(top + text))
    exec(message.splitlines()[1], {"pd": pd})
    assert_array_equal(read().inputs.T, rated > 0)
