import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib import pyplot

from rbm_course.plots import new_figure, plot_images, save_figure, tile_images

sizes = st.integers(1, 5)


@given(sizes, sizes, sizes, sizes)
def test_tiles_hold_each_image_and_nothing_else(n, height, width, n_across):
    columns = np.random.default_rng(0).random((height * width, n))
    mosaic = tile_images(columns, (height, width), n_across)
    assert np.isfinite(mosaic).sum() == columns.size
    for case in range(n):
        top, left = case // n_across * (height + 1), case % n_across * (width + 1)
        assert (mosaic[top : top + height, left : left + width].ravel() == columns[:, case]).all()


@pytest.mark.filterwarnings("ignore:FigureCanvasAgg is non-interactive")
def test_figure_stays_out_of_pyplot_until_shown():
    pyplot.close("all")
    figure = new_figure(figsize=(1, 1))
    assert figure._repr_png_().startswith(b"\x89PNG")
    assert not pyplot.get_fignums()
    figure.show()
    assert pyplot.gcf() is figure
    pyplot.close("all")


def test_saving_follows_the_suffix_and_keeps_earlier_files(tmp_path):
    figure = new_figure(figsize=(1, 1))
    for name, start in [("a.pdf", b"%PDF"), ("plain", b"\x89PNG")]:
        save_figure(figure, tmp_path / name)
        assert (tmp_path / name).read_bytes().startswith(start)
    with pytest.raises(FileExistsError):
        save_figure(figure, tmp_path / "a.pdf")
    assert len(list(tmp_path.iterdir())) == 2


def test_images_are_drawn_in_order_with_dark_ink():
    stack = np.random.default_rng(0).random((5, 2, 3)).round()
    for figure in (
        plot_images(stack, columns=3),
        plot_images(stack.reshape(5, 6), shape=(2, 3), columns=3.0),
    ):
        (image,) = figure.axes[0].images
        assert (image.get_array()[3:, 4:7] == stack[4]).all()
        assert image.to_rgba(np.array([0.0, 1.0]))[:, 0].tolist() == [1, 0]
    with pytest.raises(ValueError, match=r"shape=\(2, 3\)"):
        plot_images(stack.reshape(5, 6))
