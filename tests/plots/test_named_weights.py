"""Weights whose columns have names: their picture, their long form and their files."""

import subprocess

import numpy as np
import pandas as pd
import pytest
from matplotlib.collections import PolyCollection
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal

from rbm_course import RBM, load_weights, melt, plot_history, plot_weights, save_weights

WEIGHTS = pd.DataFrame(
    [[1.0, -2.0, 0.5, 0.25], [-1.0, 4.0, 1 / 3, -0.75]],
    index=["calm", "=wild"],
    columns=["age", "$5 to $9", "-caf\u00e9, late", "notes"],
)
BIRDS = pd.DataFrame(
    {"bill": np.arange(12) / 7 + 30, "kind": list("abc") * 4, "mass": np.arange(12) % 5 + 9.5}
)


def texts(figure):
    return [text.get_text() for text in figure.axes[0].texts]


def bar_lengths(figure):
    """The signed length of each bar, as a share of the longest."""
    bars = [one for one in figure.axes[0].collections if isinstance(one, PolyCollection)][-1]
    lengths = np.array([path.vertices[1, 0] - path.vertices[0, 0] for path in bars.get_paths()])
    return lengths / abs(lengths).max()


def image_of(figure):
    (image,) = figure.axes[0].images
    return image.get_array().filled(np.nan)


@pytest.mark.parametrize("form", [pd.DataFrame, melt])
def test_named_weights_are_labelled_bars(form):
    figure = plot_weights(form(WEIGHTS))
    assert_allclose(bar_lengths(figure), WEIGHTS.to_numpy().ravel() / 4)
    assert texts(figure)[:2] == ["calm", "=wild"]
    assert texts(figure)[3:7] == list(WEIGHTS.columns)


def test_a_model_and_its_file_draw_each_weight_beside_its_name(tmp_path):
    model = RBM(1, n_iter=0, random_state=0).fit(BIRDS)
    model.save(tmp_path / "model.npz")
    names = ["bill", "kind = a", "kind = b", "kind = c", "mass"]
    expected = pd.Series(model.components_[0], model.visible_names_)[names]
    for source in model, tmp_path / "model.npz":
        figure = plot_weights(source)
        assert texts(figure)[2:7] == names
        assert_allclose(bar_lengths(figure), expected / abs(expected).max())
        assert melt(source)["Var2"].tolist() == model.visible_names_


@pytest.mark.parametrize(
    ("pattern", "size"), [("pixel{}", 16), ("px_{}", 4), ("V{}", 16), ("p{}", 64), ("{}", 9)]
)
def test_named_pixels_are_images(pattern, size):
    matrix = np.random.default_rng(0).random((2, size))
    frame = pd.DataFrame(matrix, columns=[pattern.format(n + 1) for n in range(size)])
    assert_array_equal(image_of(plot_weights(frame)), image_of(plot_weights(matrix)))


def test_pixels_are_put_in_order_and_drawn_without_their_label():
    matrix = np.random.default_rng(0).random((2, 16))
    frame = pd.DataFrame(matrix).add_prefix("pixel").assign(label=9.0).sort_index(axis=1)
    assert_array_equal(image_of(plot_weights(frame)), image_of(plot_weights(matrix)))


@pytest.mark.parametrize("name", [lambda n: f"q{n // 4} = {n % 4}", lambda n: 3 * n])
def test_a_square_number_of_levels_or_film_ids_is_no_image(name):
    frame = pd.DataFrame(np.ones((1, 64))).rename(columns=name)
    assert not plot_weights(frame).axes[0].images


def test_a_shape_draws_any_names_as_an_image():
    expected = image_of(plot_weights(WEIGHTS.to_numpy()))
    assert_array_equal(image_of(plot_weights(WEIGHTS, shape=(2, 2))), expected)


def test_of_many_names_the_longest_bars_are_shown():
    frame = pd.DataFrame([np.arange(70.0) * (-1) ** np.arange(70)]).add_prefix("q")
    shown = texts(plot_weights(frame))
    assert shown[2:52] == [f"q{number}" for number in range(20, 70)]
    assert "50 of 70" in shown[-1]


def test_ratings_have_one_bar_for_each_film():
    stars = pd.DataFrame({"Up": [1, 2, 3], "Heat = 2": [3, 1, 2]})
    model = RBM(1, visible="categorical", n_iter=0).fit(stars)
    model.components_ = np.array([[0.0, 5, 2, 4, 4, 3]])  # Up rises by 2, and Heat falls by 1
    figure = plot_weights(model)
    assert_allclose(bar_lengths(figure), [1, -0.5])
    assert texts(figure)[2:4] == ["Up", "Heat = 2"]


def test_melt_keeps_names():
    long_form = melt(WEIGHTS)
    assert long_form.iloc[3].tolist() == ["=wild", "$5 to $9", 4.0]
    assert_frame_equal(melt(long_form), long_form)


@pytest.mark.parametrize("suffix", ["npz", "csv", "rds", "mat"])
def test_weight_files_keep_names(suffix, tmp_path):
    path = tmp_path / f"w.{suffix}"
    films = pd.DataFrame(WEIGHTS.to_numpy(), columns=["318", "50", "7", "2571"])
    frames = [WEIGHTS, films, WEIGHTS.iloc[:1, :2], WEIGHTS.set_axis(range(4), axis=1)]
    if suffix == "mat":  # each reading starts a process
        frames = [WEIGHTS]
    for frame in frames:
        save_weights(path, frame, overwrite=True)
        assert_frame_equal(load_weights(path, as_frame=True), frame, check_exact=True)


def test_names_in_a_csv_file_are_not_formulas(tmp_path):
    save_weights(tmp_path / "w.csv", WEIGHTS)
    assert pd.read_csv(tmp_path / "w.csv", index_col=0).index[1] == "'=wild"


def test_r_reads_the_names_and_melts_alike(rscript, tmp_path):
    save_weights(tmp_path / "w.rds", WEIGHTS.iloc[:, :2])
    code = "w <- readRDS('w.rds'); stopifnot(is.matrix(w)); write.csv(as.table(w), 'back.csv');"
    code += "write.csv(as.data.frame(as.table(w)), 'long.csv', row.names = FALSE)"
    subprocess.run([rscript, "-e", code], cwd=tmp_path, check=True)
    expected = pd.read_csv(tmp_path / "long.csv").to_numpy().tolist()
    assert melt(tmp_path / "back.csv").to_numpy().tolist() == expected
    assert melt(WEIGHTS.iloc[:, :2]).to_numpy().tolist() == expected


def test_history_draws_every_measure(tmp_path):
    X = np.eye(4)
    model = RBM(2, n_iter=3, random_state=0).fit(X, X_val=X[:2])
    model.save(tmp_path / "model.npz")
    expected = model.history_.drop(columns=["epoch", "updates"]).T.to_numpy().tolist()
    for source in model, model.history_, tmp_path / "model.npz":
        lines = [line for axes in plot_history(source).axes for line in axes.lines]
        assert sorted(list(line.get_ydata()) for line in lines) == sorted(expected)


@pytest.mark.parametrize(
    ("history", "message"),
    [(RBM(), "not fitted"), (RBM.from_weights(np.eye(2)), "no epochs"), ([1, 2], "'epoch'")],
)
def test_history_that_cannot_be_drawn(history, message):
    with pytest.raises(ValueError, match=message):
        plot_history(history)
