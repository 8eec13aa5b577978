import subprocess
from io import BytesIO

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.image import imread

from rbm_course import RBM, melt, plot_weights, save_weights
from rbm_course.cli import main
from rbm_course.octave import show_rbm
from rbm_course.plots.facets import FacetPage
from rbm_course.plots.weights import scale_note


def rendered(figure):
    png = BytesIO()
    figure.savefig(png, format="png")
    png.seek(0)
    return np.round(255 * imread(png)[:, :, 0])


def greys_drawn(weights, shape, **options):
    """Read each weight's grey off the picture, finding each panel by the number in its strip."""
    figure = plot_weights(weights, shape=shape, **options)
    picture, axes = rendered(figure), figure.axes[0]
    panels = [path.get_extents() for path in axes.collections[0].get_paths()]
    down, across = ((np.indices(shape).reshape(2, -1).T + 0.5) / shape + 0.05).T / 1.1
    greys = []
    for number, panel in enumerate(panels, start=1):
        label = axes.texts[number - 1]
        assert label.get_text() == str(number)
        assert panel.padded(0, 17).contains(*label.get_position())
        places = np.column_stack([panel.x0 + across * panel.width, panel.y0 + down * panel.height])
        x, y = axes.transData.transform(places).T
        greys.append(picture[(len(picture) - y).astype(int), x.astype(int)])
    return np.array(greys)


def test_picture_is_close_to_ggplots(shared):
    ours = rendered(plot_weights(np.load(shared / "data/r_weights_seed1.npy")))
    theirs = 255 * imread(shared / "data/ggplot_weights.png")[:, :, 0]
    assert ours.shape == theirs.shape
    assert np.abs(ours - theirs).mean() < 3


def test_greys_are_ggplots():
    tenths = list(bytes.fromhex("FF E2 C6 AB 91 77 5E 47 30 1B 00"))
    assert greys_drawn(np.linspace(-3, 8, 11), (1, 11))[0].tolist() == tenths


@pytest.mark.parametrize("value", [0, -2.5, 1e20])
def test_equal_weights_are_mid_grey(value):
    assert (greys_drawn(np.full((2, 4), value), (2, 2)) == 0x77).all()


def test_centred_scale_puts_zero_at_mid_grey():
    assert greys_drawn([[0, 5, -1, 1]], (2, 2), centered=True).tolist() == [[0x77, 0, 0x91, 0x5E]]


@pytest.mark.parametrize(
    ("n_hidden", "shape"), [(1, (3, 5)), (7, (5, 3)), (11, (28, 28)), (100, (4, 4)), (3, (1, 1))]
)
def test_every_weight_is_drawn_in_its_place(n_hidden, shape):
    weights = np.random.default_rng(0).permuted(np.indices((n_hidden, np.prod(shape))).sum(0) % 2)
    assert (greys_drawn(weights, shape) == 255 * (1 - weights)).all()


@pytest.mark.parametrize(("n_hidden", "grid"), [(30, (6, 5)), (7, (2, 4)), (100, (20, 5))])
def test_grid_is_facet_wraps(n_hidden, grid):
    page = FacetPage(np.ones((n_hidden, 4)), (2, 2), 5, title="", limits=(0, 1), colorbar=False)
    assert tuple(len(np.unique(places)) for places in page.layout.corners.T) == grid


def test_the_picture_stays_a_size_that_can_be_saved():
    figure = plot_weights(np.ones((200, 5000)), shape=(1, 5000), nrow=1)
    assert figure.bbox.size.max() < 2**16
    assert figure.bbox.size.prod() < 61e6


def test_ticks_title_and_colour_bar():
    figure = plot_weights(np.linspace(-1, 3, 256), colorbar=True, centered=True, title="$a_$")
    texts = [text.get_text() for text in figure.axes[0].texts]
    assert texts == ["1", "$a_$", *["0", "5", "10", "15"] * 2]
    assert figure.axes[0].child_axes[0].get_ylim() == (-3, 3)
    assert rendered(figure).shape[1] > 770


@pytest.mark.parametrize(
    ("weights", "options", "message"),
    [
        (np.ones((2, 12)), {}, r"shape=\(3, 4\)"),
        (np.ones((2, 12)), {"shape": (3, 5)}, "product is 12"),
        (np.ones((2, 12)), {"shape": (-3, -4)}, "product is 12"),
        (np.ones((2, 4)), {"nrow": 0}, "nrow"),
        ([[1, 2, np.nan, 4]], {}, r"weights\[0, 2\] is nan"),
        (np.ones((256, 30)), {}, r"did you mean weights\.T"),
        (RBM(), {}, "not fitted yet"),
        (np.ones((0, 4)), {}, "shape"),
        (np.ones((2, 2, 4)), {}, "shape"),
        (np.ones((10_001, 1)), {}, "10000"),
    ],
)
def test_bad_input_is_named(weights, options, message):
    with pytest.raises(ValueError, match=message):
        plot_weights(weights, **options)


@given(st.integers(1, 6), st.integers(1, 6))
def test_melt_goes_column_by_column(n_hidden, n_pixels):
    weights = np.random.default_rng(0).random((n_hidden, n_pixels))
    rows = [[i + 1, j + 1, weights[i, j]] for j in range(n_pixels) for i in range(n_hidden)]
    assert list(melt(weights)) == ["Var1", "Var2", "value"]
    assert melt(weights).to_numpy().tolist() == rows


def test_a_path_draws_the_same_picture(tmp_path):
    weights = np.arange(12.0).reshape(3, 4)
    save_weights(tmp_path / "w.csv", weights)
    assert (rendered(plot_weights(tmp_path / "w.csv")) == rendered(plot_weights(weights))).all()


def test_weights_saved_by_r(rscript, tmp_path):
    code = "w <- matrix(1:12 / 4, 3); saveRDS(w, 'w.rds'); write.csv(w, 'w.csv')"
    subprocess.run([rscript, "-e", code], cwd=tmp_path, check=True)
    expected = melt(np.arange(1, 13).reshape(3, 4, order="F") / 4)
    assert melt(tmp_path / "w.rds").equals(expected)
    assert melt(str(tmp_path / "w.csv")).equals(expected)


@pytest.mark.parametrize("draw", [plot_weights, show_rbm])
def test_a_fitted_rbm_is_drawn_as_its_components(draw):
    model = RBM(3, n_iter=0, random_state=0).fit(np.eye(4))
    assert (rendered(draw(model)) == rendered(draw(model.components_))).all()


def test_a_saved_rbm_and_a_melted_table_draw_the_same_picture(tmp_path):
    model = RBM(3, n_iter=0, random_state=0).fit(np.eye(12))
    model.save(tmp_path / "model.npz")
    expected = rendered(plot_weights(model.components_, shape=(3, 4)))
    for weights in tmp_path / "model.npz", melt(model).sample(frac=1, random_state=0):
        assert (rendered(plot_weights(weights, shape=[3.0, 4.0], nrow=5.0)) == expected).all()


def test_a_melted_table_with_named_pixels_keeps_their_order():
    table = melt(np.arange(32.0).reshape(2, 16))
    assert melt(table.assign(Var2="V" + table["Var2"].astype(str))).equals(table)


def test_a_robust_scale_is_not_washed_out_by_one_weight():
    weights = np.linspace(-1, 1, 400).reshape(4, 100)
    assert scale_note(weights) == ""
    weights[2, 0] = 40
    assert "from -1 to 40" in scale_note(weights)
    assert greys_drawn(weights, (10, 10))[3, -1] > 230
    greys = greys_drawn(weights, (10, 10), robust=True)
    assert greys[[0, 2, 3], [0, 0, -1]].tolist() == [255, 0, 0]
    assert abs(greys[2, 1] - 0x77) < 3


def test_train_says_when_it_uses_the_robust_scale(tmp_path, monkeypatch, capsys):
    weights = np.random.default_rng(0).random((1, 256))
    monkeypatch.setattr("rbm_course.cli.train.rbm", lambda *args, **kwargs: weights)
    for weights[0, 0], noted in (1, False), (40, True):
        assert main(["train", "--out", str(tmp_path), "--overwrite"]) == 0
        assert ("wash out" in capsys.readouterr().out) == noted
        assert 100 < np.median(255 * imread(tmp_path / "weights.png")[200:600, 200:600, 0]) < 140
