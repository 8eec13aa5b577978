from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from rbm_course import RBM, load_weights, save_weights
from rbm_course.samplers import ParallelTempering, PersistentCD

FRAME = pd.DataFrame(np.arange(60, dtype=np.float32).reshape(12, 5) % 7, columns=[*"abcdé"])


@pytest.fixture
def rbm():
    settings = {"sampler": ParallelTempering(3), "momentum": 0.5, "visible": "binary"}
    return RBM(np.int64(3), n_iter=4, batch_size=5, random_state=1, **settings).fit(FRAME)


def test_a_loaded_model_goes_on_exactly_as_the_saved_one(rbm, tmp_path):
    rbm.save(tmp_path / "model")
    loaded = RBM.load(tmp_path / "model")
    assert loaded.get_params() == rbm.get_params()
    assert loaded.history_.equals(rbm.history_)
    assert list(loaded.feature_names_in_) == [*"abcdé"]
    assert_array_equal(loaded.transform(FRAME), rbm.transform(FRAME), strict=True)
    assert_array_equal(loaded.partial_fit(FRAME).components_, rbm.partial_fit(FRAME).components_)


def test_format_1_still_opens():
    loaded = RBM.load(Path(__file__).with_name("model_format_1.npz"))
    assert (loaded.sampler, loaded.data_range_) == (ParallelTempering(3), (0, 6))
    assert_allclose(
        loaded.reconstruction_error(FRAME), loaded.history_.reconstruction_error[3], 1e-5
    )
    assert len(loaded.partial_fit(FRAME).history_) == 5


def test_the_weights_alone_can_be_read(rbm, tmp_path):
    rbm.save(tmp_path / "model.npz")
    assert_array_equal(load_weights(tmp_path / "model.npz", variable="weights"), rbm.components_)


def test_code_is_not_saved(tmp_path):
    class Mine(PersistentCD):
        pass

    RBM(2, n_iter=1, sampler=Mine(), callback=print).fit(FRAME).save(tmp_path / "model.npz")
    loaded = RBM.load(tmp_path / "model.npz")
    assert loaded.transform(FRAME).shape == (12, 2)
    with pytest.raises(ValueError, match="sampler is 'Mine'"):
        loaded.partial_fit(FRAME)


def test_nothing_is_overwritten_unasked(rbm, tmp_path):
    path = tmp_path / "model.npz"
    path.write_text("mine")
    with pytest.raises(FileExistsError):
        rbm.save(path)
    assert path.read_text() == "mine"


def test_other_files_are_explained(rbm, tmp_path):
    rbm.save(tmp_path / "whole.npz")
    (tmp_path / "cut.npz").write_bytes((tmp_path / "whole.npz").read_bytes()[:900])
    save_weights(tmp_path / "bare.npz", rbm.components_)
    np.savez(tmp_path / "pickled.npz", estimator_format_version=np.array([{}]))
    for name in "cut.npz", "bare.npz", "pickled.npz":
        with pytest.raises(ValueError, match=r"not a whole file from RBM\.save"):
            RBM.load(tmp_path / name)
    np.savez(tmp_path / "newer.npz", estimator_format_version=99)
    with pytest.raises(ValueError, match="Upgrade"):
        RBM.load(tmp_path / "newer.npz")


@pytest.mark.parametrize("name", ["scaled", "tempered"])
def test_released_models_open_as_binary_with_their_range(name, tmp_path):
    folder = Path(__file__).with_name("model")
    answers, file = (np.load(folder / f"format_1_{stem}.npz") for stem in ("answers", name))
    RBM.load(folder / f"format_1_{name}.npz").save(tmp_path / "again.npz")
    loaded, X = RBM.load(tmp_path / "again.npz"), answers[f"{name}_X"]
    assert (loaded.visible_, loaded.data_range_) == ("binary", tuple(file["data_range"]))
    assert_allclose(loaded.transform(X), answers[f"{name}_features"], rtol=1e-5)
    assert_array_equal(loaded.history_.iloc[:, :4], file["history"])
    assert_array_equal(loaded.h_samples_, file["chains"][:6].T)
    assert len(loaded.partial_fit(X).history_) == 8


@pytest.mark.parametrize("visible", ["gaussian", "categorical"])
@pytest.mark.parametrize("known", [1, 0.2])
def test_each_kind_of_unit_is_saved(visible, known, tmp_path):
    rng = np.random.default_rng(0)
    X = np.where(rng.random((40, 9)) < known, rng.integers(1, 6, (40, 9)), np.nan)
    rbm = RBM(3, visible=visible, n_iter=3, random_state=0).fit(X)
    rbm.save(tmp_path / "model.npz")
    loaded = RBM.load(tmp_path / "model.npz")
    assert_array_equal(loaded.transform(X), rbm.transform(X))
    assert_array_equal(*(model.partial_fit(X).sample(given=X) for model in (loaded, rbm)))


@pytest.mark.parametrize("name", ["grey", "gaussian", "categorical", "ratings"])
def test_format_2_opens_whole(name, tmp_path):
    folder = Path(__file__).with_name("model")
    answers, file = (np.load(folder / f"format_2_{stem}.npz") for stem in ("answers", name))
    RBM.load(folder / f"format_2_{name}.npz").save(tmp_path / "again.npz")
    loaded, X = RBM.load(tmp_path / "again.npz"), answers[f"{name}_X"]
    assert_allclose(loaded.transform(X), answers[f"{name}_features"], rtol=1e-6)
    assert_allclose(loaded.fill_in(answers[f"{name}_gaps"]), answers[f"{name}_filled"], rtol=1e-6)
    assert_array_equal(loaded.history_, file["history"][:, : loaded.history_.shape[1]])
    assert_array_equal(loaded.h_samples_, file["chains"][:5].T)
    assert_array_equal(loaded.gradient_, file["gradient"])
    assert len(loaded.partial_fit(X).history_) == 8
