import numpy as np
import pytest
from by_hand import biases, goodness_table, log_visible_probabilities, random_model, states
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import logsumexp

from rbm_course import (
    estimate_log_partition,
    fill_in,
    free_energy,
    log_likelihood,
    log_partition,
    visible_state_to_hidden_probabilities,
)
from rbm_course.model import enumeration

MODELS = st.builds(
    random_model, st.integers(1, 6), st.integers(1, 7), st.integers(0, 99), st.sampled_from([1, 30])
)


@given(MODELS)
def test_exact_figures_match_enumeration(model):
    table, visible = goodness_table(model), states(len(model.visible_bias))
    w, kwargs = model.weights, biases(model)
    assert_allclose(free_energy(w, visible, **kwargs), -logsumexp(table, axis=0), atol=1e-12)
    assert_allclose(log_partition(w, **kwargs), logsumexp(table), atol=1e-12)
    assert_allclose(
        log_likelihood(w, visible, **kwargs), log_visible_probabilities(model), atol=1e-11
    )


def test_log_partition_in_many_chunks(monkeypatch):
    monkeypatch.setattr(enumeration, "_CHUNK_CELLS", 256)
    model = random_model(7, 8)
    assert_allclose(log_partition(model.weights, **biases(model)), logsumexp(goodness_table(model)))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("weight", "log_z", "energy"), [(1000, 1000, -1000), (-1000, np.log(3), 0)]
)
def test_one_huge_weight(weight, log_z, energy):
    assert log_partition([[weight]]) == pytest.approx(log_z)
    assert free_energy([[weight]], [[1]]) == pytest.approx([energy])
    assert visible_state_to_hidden_probabilities([[weight]], [[1]]) == (weight > 0)


def test_a_large_model_is_pointed_to_the_estimate():
    weights = np.zeros((300, 256))
    with pytest.raises(ValueError, match=r"300 x 256.*estimate_log_partition"):
        log_partition(weights)
    estimate = estimate_log_partition(weights, data=np.full(256, 0.5), n_runs=5, n_steps=5)
    assert log_likelihood(weights, np.ones(256), log_z=estimate) == pytest.approx(
        [-256 * np.log(2)]
    )


@pytest.mark.parametrize("seed", range(4))
def test_the_interval_holds_the_exact_value(seed):
    model = random_model(12, 40, seed, scale=0.7)
    options = biases(model) | {"seed": seed, "n_steps": 500}
    options["data"] = np.random.default_rng(seed).random((40, 9)) if seed % 2 else None
    estimate = estimate_log_partition(model.weights, **options)
    assert estimate.low < log_partition(model.weights, **biases(model)) < estimate.high
    assert estimate.high - estimate.low < 0.3
    assert estimate == estimate_log_partition(model.weights, **options)


@pytest.mark.slow
def test_the_published_mnist_model(shared):
    file = np.load(shared / "data/cd25_500.npz")
    weights = file["W_hidden_by_visible"]
    kwargs = {name: file[name] for name in ("visible_bias", "hidden_bias")}
    assert round(-free_energy(weights, file["x_test"], **kwargs).mean(), 5) == 364.92593
    assert abs(estimate_log_partition(weights, seed=0, **kwargs).value - 451.28) < 0.5


@pytest.mark.parametrize(("n_hidden", "tolerance"), [(3, 1e-12), (13, 0.02)])
def test_fill_in_matches_enumeration(n_hidden, tolerance):
    model, visible = random_model(n_hidden, 4, scale=0.8), states(4)
    data = np.array([[1, np.nan, 0, np.nan], [np.nan] * 4, [0, 0, 1, np.nan], [1, 0, 1, 0]]).T
    filled = fill_in(model.weights, data, seed=0, **biases(model))
    for case, found in zip(data.T, filled.T, strict=True):
        known = ~np.isnan(case)
        odds = np.exp(log_visible_probabilities(model)) * (case[known] == visible[known].T).all(1)
        assert_allclose(found, visible @ odds / odds.sum(), atol=tolerance)
        assert_array_equal(found[known], case[known])
    assert np.isnan(data).sum() == 7
    masked = np.ma.array([1, 0, 0, 0], mask=[0, 1, 0, 1])
    assert_allclose(
        fill_in(model.weights, masked, seed=0, **biases(model)), filled[:, 0], atol=0.03
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda w: log_partition(w, visible_bias=[0, 0]), "vector of 3 values"),
        (lambda w: log_partition(w * np.nan), r"rbm_w\[0, 0\] is nan"),
        (lambda w: free_energy(w, np.ones((5, 3))), r"visible_state\.T"),
        (lambda w: log_likelihood(w, [0, 255, 0]), "/ 255"),
        (lambda w: fill_in(w, [np.nan, 5, 0]), r"data\[1, 0\] is 5"),
        (lambda w: estimate_log_partition(w, n_runs=1), "n_runs is 1"),
        (lambda w: estimate_log_partition(w, seed=-1), "seed is -1"),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises(ValueError, match=message):
        call(np.ones((2, 3)))
