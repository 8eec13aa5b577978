"""Files exchanged with real R and real Octave. `x` is the examples' 16 x 12 matrix."""

import subprocess
from copy import deepcopy

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from rbm_course.data import load_weights, read_data, reading, save_weights

WEIGHTS = np.random.default_rng(0).normal(size=(30, 256))
WORDS = ["odd", "even", "none"] * 4

R_SCRIPT = """
x <- readRDS("x.rds"); words <- rep(c("odd", "even", "none"), 4)
writeBin(c(readRDS("w.rds"), as.matrix(read.csv("w.csv", header = FALSE))), "seen")
frame <- data.frame(t(x), Class = factor(words))
write.table(frame, "table.txt"); saveRDS(frame, "frame.rds", ascii = TRUE)
saveRDS(data.frame(id = 1:12, pixels = I(t(x)), label = words), "nested.rds", compress = "bzip2")
saveRDS(list(train = list(images = t(x), labels = words)), "list.rds", version = 2)
saveRDS(x > 0.5, "logical.rds"); saveRDS(cbind(t(x), label = 1:12), "named.rds")
write.table(x, "counted.txt", col.names = FALSE)
gap <- x > 0.5; gap[2, 3] <- NA; saveRDS(gap, "gap.rds")
latin <- iconv(rep(c("caf\\u00e9", "th\\u00e9"), 6), "UTF-8", "latin1")
images <- lapply(1:12, function(n) matrix(x[, n], 4, byrow = TRUE))
saveRDS(list(images = images, labels = latin), "latin.rds")
moved <- data.frame(t(x), label = words); write.csv(moved, "moved.csv")
write.csv(read.csv("moved.csv")[c(2:18, 1)], "moved.csv", row.names = FALSE)
fit <- lm(X2 ~ X3, frame); f <- compiler::cmpfun(function(a) a + 1); e <- new.env()
save(x, fit, f, e, file = "workspace.RData")
"""
OCTAVE_SCRIPT = """
x = load("x.mat").rbm_w; labels = repmat({"odd", "even", "none"}, 1, 4);
file = fopen("seen", "w"); fwrite(file, [load("w.mat").rbm_w, csvread("w.csv")], "double");
fclose(file);
thin = sparse(x); on = x > 0.5; levels = uint8(255 * x); words = char(labels);
stack = permute(reshape(x, 4, 4, 12), [2 1 3]); global g; g = x;
captured = eye(3) + 1; f = @(a) a * captured; steps = 1:5; note = "a note"; none = [];
sets(1).inputs = x(:, 1:2); sets(2).inputs = x; mixed = {1, {x}};
cells = squeeze(num2cell(stack, [1 2]));
save text.mat; clear f; save -v7 v7.mat
"""


def run(command, script, suffix, folder, expected):
    save_weights(folder / f"x.{suffix}", expected.matrix)
    for name in (f"w.{suffix}", "w.csv"):
        save_weights(folder / name, WEIGHTS)
    (folder / "script").write_text(script)
    subprocess.run([*command, "script"], cwd=folder, check=True)
    return folder


@pytest.fixture(scope="module")
def from_r(rscript, expected, tmp_path_factory):
    return run([rscript], R_SCRIPT, "rds", tmp_path_factory.mktemp("r"), expected)


@pytest.fixture(scope="module")
def from_octave(octave, expected, tmp_path_factory):
    return run([octave, "-qfW"], OCTAVE_SCRIPT, "mat", tmp_path_factory.mktemp("octave"), expected)


@pytest.mark.parametrize("program", ["from_r", "from_octave"])
def test_saved_weights_open_with_the_same_values(program, request):
    seen = np.fromfile(request.getfixturevalue(program) / "seen")
    assert_array_equal(seen, np.tile(WEIGHTS.ravel("F"), 2))


@pytest.mark.parametrize("name", ["table.txt", "frame.rds", "nested.rds", "list.rds", "moved.csv"])
def test_r_cases_with_text_labels(name, from_r, expected):
    data = read_data(from_r / name)
    assert_array_equal(data.inputs, expected.matrix)
    assert data.labels.tolist() == WORDS


def test_r_list_of_images_with_latin_1_labels(from_r, expected):
    data = read_data(from_r / "latin.rds")
    assert_array_equal(data.inputs, expected.matrix)
    assert data.labels.tolist() == ["café", "thé"] * 6


def test_r_matrices(from_r, expected):
    assert_array_equal(load_weights(from_r / "logical.rds"), expected.matrix > 0.5)
    assert_array_equal(load_weights(from_r / "counted.txt"), expected.matrix)
    assert_array_equal(load_weights(from_r / "workspace.RData", variable="x"), expected.matrix)
    assert_array_equal(read_data(from_r / "named.rds").inputs, expected.matrix)
    with pytest.raises(ValueError, match="row 2, column 3 is empty"):
        read_data(from_r / "gap.rds", cases="columns")


@pytest.mark.parametrize("name", ["text.mat", "v7.mat"])
def test_octave_workspace(name, from_octave, expected, monkeypatch):
    variables, x = reading.read_variables(from_octave / name), expected.matrix
    monkeypatch.setattr(reading, "read_variables", lambda *_: deepcopy(variables))
    matrices = dict.fromkeys(["x", "g", "thin", "stack", "cells", "sets.inputs.2", "mixed"], x)
    if name == "v7.mat":
        matrices["sets.2.inputs"] = matrices.pop("sets.inputs.2")
    for variable, matrix in {
        **matrices,
        "on": x > 0.5,
        "levels": np.floor(255 * x + 0.5) / 255,
    }.items():
        for labels in ("labels", "words"):
            data = read_data(from_octave / name, variable=variable, label_column=labels)
            assert_array_equal(data.inputs, matrix)
            assert data.labels.tolist() == WORDS
