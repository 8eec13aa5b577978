"""Which kind of unit `RBM` chooses, and which data it refuses."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.datasets import load_breast_cancer, load_digits, load_iris, load_linnerud, load_wine
from sklearn.preprocessing import MinMaxScaler, scale

from rbm_course import RBM, log_likelihood

GREY, WINE = load_digits().data, load_wine().data
RNG = np.random.default_rng(0)
SPINS, BYTES = np.sign(GREY - 7.5), (GREY * 15.9).round()
STARS = RNG.integers(1, 6, (50, 8)).astype(float)


def fitted(X, **settings):
    return RBM(2, n_iter=0, random_state=0, **settings).fit(X)


@pytest.mark.parametrize(
    ("X", "ends"),
    [
        (GREY / 16, (0, 1)),
        (GREY > 8, (0, 1)),
        (GREY[:3], (0, 16)),
        (GREY[:1], (0, 16)),
        (sparse.csr_array(GREY), (0, 16)),
        (BYTES.astype(np.uint8), (0, 255)),
        (BYTES.clip(20, 230), (0, 255)),
        (GREY * 255 / 16, (0, 255)),
        (SPINS, (-1, 1)),
        (np.where(GREY == 3, np.nan, SPINS + 3), (2, 4)),
    ],
)
def test_probabilities_two_values_and_grey_levels_are_binary(X, ends):
    rbm = fitted(X)
    assert (rbm.visible_, rbm.data_range_) == ("binary", ends)
    assert rbm.transform(X[:1]).shape == (1, 2)


@pytest.mark.parametrize(
    "X",
    [
        *(WINE, load_breast_cancer().data, load_iris().data, scale(GREY), STARS),
        load_linnerud().data,
        RNG.normal(0.5, 0.15, (2000, 10)),
        RNG.poisson(1, (300, 20)),
        RNG.integers([18, 150, 50], [80, 200, 120], (200, 3)),
        RNG.normal(100, 15, (500, 10)).round(),
        *(MinMaxScaler().fit_transform(X) for X in (WINE, load_iris().data)),
        RNG.poisson(0.05, (400, 150)),
        np.c_[RNG.poisson(0.1, (200, 8)), RNG.normal(40, 5, 200)],
        RNG.uniform(5, 200, (200, 6)) * (RNG.random((200, 6)) < 0.5),
        (STARS - 1) / 4,
        MinMaxScaler().fit_transform(RNG.normal(size=(60, 70))),
    ],
)
def test_other_real_values_are_gaussian_and_any_of_them_may_come_back(X):
    rbm = fitted(X)
    assert rbm.visible_ == "gaussian"
    for size in 1, 10, 40:
        for start in range(0, min(len(X), 500) - size, size):
            rbm.transform(X[start : start + size])
    assert fitted(X, visible="binary").data_range_ == pytest.approx((X.min(), X.max()))


@given(
    st.sampled_from([GREY / 16, GREY, BYTES, SPINS, 1.0 * (GREY > 8), np.tile(GREY, (12, 1))]),
    st.integers(0, 1796),
    st.integers(0, 63),
    st.sampled_from([-9, 999, 1e9]),
)
def test_a_stray_cell_is_refused_by_row_and_column(clean, row, column, stray):
    X = clean.copy()
    X[row, column] = stray
    with pytest.raises(ValueError, match=f"row {row}, column {column} "):
        fitted(X)


def test_an_id_column_and_a_code_for_unknown_are_refused():
    with pytest.raises(ValueError, match="column 0 "):
        fitted(np.c_[np.arange(len(GREY)), GREY / 16])
    with pytest.raises(ValueError, match=r"is -9.*NaN"):
        fitted(np.where(RNG.random(GREY.shape) < 0.2, -9, GREY > 8))
    with pytest.warns(UserWarning, match="column 64 "):
        assert fitted(np.c_[GREY, np.arange(len(GREY))], visible="binary").data_range_ == (0, 1796)


SCALES = {"0..1": GREY / 16, "0..16": GREY, "0..255": BYTES, "z": scale(GREY)}


@pytest.mark.parametrize(
    ("first", "later"),
    [
        *((SCALES[a], SCALES[b]) for a in SCALES for b in SCALES if a not in (b, "z")),
        (SPINS, (SPINS + 1) / 2),
        ((SPINS + 1) / 2, SPINS),
    ],
)
def test_later_data_in_other_units_is_refused(first, later):
    rbm = fitted(first)
    for method in rbm.transform, rbm.partial_fit, rbm.score, lambda X: log_likelihood(rbm, X.T):
        with pytest.raises(ValueError, match="units of the training data"):
            method(later[:100])


def test_a_scalers_overshoot_counts_as_the_end_but_is_not_trained_on():
    scaler = MinMaxScaler().fit(GREY[:900])
    rbm, later = fitted(scaler.transform(GREY[:900])), scaler.transform(GREY[900:])
    assert later.max() > 2
    assert_allclose(rbm.transform(later), rbm.transform(later.clip(0, 1)))
    with pytest.raises(ValueError, match="would be clipped"):
        rbm.partial_fit(later)
    later[5, 7] = 255
    with pytest.raises(ValueError, match="row 5, column 7 "):
        rbm.transform(later)


def test_categories_are_whole_numbers_in_the_range_of_fit():
    rbm = fitted(STARS, visible="categorical")
    assert set(rbm.sample(50).ravel()) == {1, 2, 3, 4, 5}
    for bad in 0, 2.5, 6:
        with pytest.raises(ValueError, match="row 0, column 3 "):
            rbm.transform([[1, 2, 3, bad, 5, 1, 2, 3]])
    for X, words in (STARS / 2, "half stars"), (STARS * 99, "64"), (sparse.csr_array(STARS), "NaN"):
        with pytest.raises(ValueError, match=words):
            fitted(X, visible="categorical")


def test_odd_cases_and_single_scaled_rows_are_not_taken_for_other_units():
    iris = load_iris().data
    scores = fitted(iris[:50]).score_samples(iris[:100])
    assert scores[50:].max() < scores[:50].min()
    for row in range(0, len(WINE), 7):
        scaler = MinMaxScaler().fit(others := np.delete(WINE, slice(row, row + 7), axis=0))
        assert fitted(scaler.transform(others)).transform(scaler.transform(WINE[[row]])).size == 2


def test_a_first_batch_too_small_to_show_its_units_is_refused():
    with pytest.raises(ValueError, match="10 or more"):
        RBM(2).partial_fit(WINE[:2])


@pytest.mark.parametrize("code", [9, 2, -1])
def test_a_code_is_refused_after_bits_but_noise_is_not(code):
    bits = 1.0 * (GREY > 8)
    rbm, later = fitted(bits), bits[:50].copy()
    assert rbm.transform(later + RNG.normal(0, 0.15, later.shape)).shape == (50, 2)
    later[7, 0] = code
    with pytest.raises(ValueError, match=f"row 7, column 0 .* is {code}"):
        rbm.transform(later)


def test_a_measurement_may_take_any_value():
    rbm = fitted(WINE)
    between = np.linspace(WINE[0], WINE[1], 10)
    assert rbm.score(WINE * 1000) < rbm.score(WINE / 100) < rbm.score(between)


@given(st.sampled_from([*SCALES]), st.lists(st.sampled_from([*SCALES]), min_size=2, max_size=4))
def test_a_batch_is_accepted_exactly_when_each_of_its_rows_is(first, later):
    def accepts(X):
        try:
            return rbm.transform(X).shape == (len(X), 2)
        except ValueError:
            return False

    rbm, batch = fitted(SCALES[first][:300]), np.array([SCALES[name][5] for name in later])
    assert accepts(batch) == all(accepts(row[None]) for row in batch)


def test_a_dark_image_among_the_training_cases_may_come_back():
    X = np.vstack([BYTES, GREY[:1]])
    assert fitted(X).transform(X).shape == (len(X), 2)


def test_dummies_beside_a_real_column_keep_their_own_kinds():
    dummies = np.eye(70)[RNG.integers(70, size=900)]
    for real in RNG.integers(18, 80, 900), RNG.beta(5, 5, 900):
        kinds = fitted(np.c_[real, dummies]).kinds_
        assert list(kinds.values()) == ["gaussian"] + ["binary"] * 70


def test_a_label_beside_pixels_leaves_them_pixels():
    kinds = fitted(np.c_[GREY / 16, load_digits().target]).kinds_
    assert list(kinds.values()) == ["binary"] * 64 + ["gaussian"]
    frame = load_digits(as_frame=True).frame  # here the label lies within the pixels' range
    assert list(fitted(frame).kinds_.values()) == ["binary"] * 64 + ["gaussian"]


def test_ratings_with_0_for_unrated_get_a_message():
    X = np.where(RNG.random(STARS.shape) < 0.3, STARS, 0)
    for data in X, sparse.csr_array(X):
        with pytest.raises(ValueError, match=r"ratings.*NaN"):
            fitted(data)
    with pytest.warns(UserWarning, match=r"ratings.*NaN"):
        fitted(X, visible="categorical")


def test_rs_integer_na_is_refused_by_name():
    X = STARS.astype(np.int32)
    X[3, 1] = -(2**31)
    for call in fitted, fitted(STARS).transform:
        with pytest.raises(ValueError, match=r"X\[3, 1\].*integer NA"):
            call(X)
