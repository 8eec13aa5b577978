from contextlib import nullcontext
from inspect import signature

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit

from rbm_course import (
    cd1,
    configuration_goodness,
    configuration_goodness_gradient,
    core,
    hidden_state_to_visible_probabilities,
    logistic,
    rbm,
    runif,
    sample_bernoulli,
    set_seed,
    visible_state_to_hidden_probabilities,
)

DATA = np.random.default_rng(0).random((6, 20)).round(1)
SIZES = st.integers(1, 40)


def train(data=DATA, **changes):
    settings = {"num_hidden": 3, "learning_rate": 0.1, "n_iterations": 8, "mini_batch_size": 5}
    return rbm(training_data=data, **settings | {"quiet": True, "rng": 1} | changes)


@pytest.mark.parametrize(
    ("seed", "first"),
    [
        (0, 0.8966972001362592),
        (1, 0.2655086631421),
        (-1, 0.48666717973537743),
        (42, 0.9148060434963554),
    ],
)
def test_first_uniforms_are_rs(seed, first):
    set_seed(seed)
    assert runif(1)[0] == first


def test_no_seed_means_fresh_entropy():
    set_seed(None)
    first = runif(2)
    set_seed(None)
    assert (first != runif(2)).all()


@pytest.mark.parametrize("seed", [2**31, -(2**31), 1.5, "1", np.nan])
def test_bad_seeds_are_refused(seed):
    with pytest.raises(ValueError, match="seed is"):
        set_seed(seed)


@given(SIZES, SIZES, st.integers(0, 1000), st.sampled_from("CF"))
@example(129, 301, 0, "C")
def test_sampling_follows_rs_rule(rows, columns, seed, order):
    rng = np.random.default_rng(seed)
    mat = rng.choice([0, 1, 0.5, 1e-300, 1 - 2**-53, *rng.random(5)], (rows, columns)).copy(order)
    uniforms = iter(runif(mat.size + 1, rng=seed))
    expected = [
        p if p in (0, 1) else next(uniforms) >= 1 - p if p <= 0.5 else next(uniforms) < p
        for p in mat.ravel("F")
    ]
    set_seed(seed)
    sample = sample_bernoulli(mat)
    assert sample.dtype == np.float64
    assert_array_equal(sample.ravel("F"), expected)
    assert runif(1)[0] == next(uniforms)


def test_logistic_saturates_exactly_where_r_does():
    for last_short, limit in (36.7368005696771, 1), (-709.782712893384, 0):
        assert logistic(last_short) != limit
        assert logistic(np.nextafter(last_short, 2 * last_short)) == limit
    assert logistic(0) == 0.5
    cube = np.arange(24).reshape(2, 3, 4).T / 7
    assert_allclose(logistic(cube), expit(cube), rtol=1e-15)


@given(SIZES, SIZES, SIZES)
def test_the_formulas_on_any_reals(h, p, n):
    normal = np.random.default_rng(h).normal
    w, visible, hidden = normal(size=(h, p)), normal(size=(p, n)), normal(size=(h, n))
    assert_allclose(visible_state_to_hidden_probabilities(w, visible), expit(w @ visible))
    assert_allclose(hidden_state_to_visible_probabilities(w, hidden), expit(w.T @ hidden))
    assert_allclose(
        configuration_goodness(w, visible, hidden), np.trace(hidden.T @ w @ visible) / n
    )
    assert_allclose(configuration_goodness_gradient(visible, hidden), hidden @ visible.T / n)


def test_a_vector_is_one_case():
    assert_array_equal(visible_state_to_hidden_probabilities([[1, -1]] * 3, [1, 1]), [[0.5]] * 3)
    assert_array_equal(sample_bernoulli([0, 1, 1]), [0.0, 1.0, 1.0], strict=True)


def test_the_posts_run_gives_rs_weights(shared, usps_inputs):
    set_seed(1)
    weights = rbm(30, usps_inputs, 0.09, 5000, quiet=True)
    assert_allclose(weights, np.load(shared / "data/r_weights_seed1.npy"), rtol=0, atol=1e-9)
    assert runif(1)[0] == 0.84067004267126322


def test_rbm_is_the_momentum_loop_over_cd1(monkeypatch):
    batches = []
    monkeypatch.setattr(core, "cd1", lambda w, batch, rng: batches.append(batch) or np.ones((3, 6)))
    moved = train(n_iterations=5, momentum=0.5) - train(n_iterations=0)
    assert_allclose(moved, 0.1 * (1 + 1.5 + 1.75 + 1.875 + 1.9375))
    assert_array_equal(np.hstack(batches), np.hstack([DATA, DATA[:, :5]]))


def test_no_iterations_gives_the_initial_weights():
    assert_array_equal(train(n_iterations=0).ravel("F"), (runif(18, rng=1) * 2 - 1) * 0.1)


@pytest.mark.parametrize("convert", [np.bool_, np.uint8, np.float32, pd.DataFrame, list])
def test_other_types_give_the_same_weights(convert):
    assert_array_equal(train(convert(DATA.round())), train(DATA.round()))


def test_rounding_errors_count_as_zero_and_one():
    nudged = np.select([DATA == 0, DATA == 1], [-1e-16, 1 + 2**-52], DATA)
    assert (nudged != DATA).any()
    assert_array_equal(train(nudged), train(DATA))


def test_other_streams_leave_the_global_one_alone():
    set_seed(1)
    generators = [np.random.default_rng(3) for _ in range(2)]
    assert_array_equal(*(cd1(train(), DATA, rng=generator) for generator in generators))
    assert runif(1)[0] == 0.2655086631421


def test_callback_sees_each_model():
    seen = {}
    final = train(callback=seen.__setitem__)
    assert list(seen) == [*range(1, 9)]
    assert_array_equal(seen[3], train(n_iterations=3))
    assert_array_equal(seen[8], final)


def test_progress_goes_to_standard_error_unless_quiet(capsys):
    train()
    assert "8/8" not in "".join(capsys.readouterr())
    train(quiet=False)
    out, err = capsys.readouterr()
    assert out == "" and "8/8" in err


def with_cell(value):
    data = DATA.copy()
    data[2, 7] = value
    return data


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"data": DATA * 255}, "training_data / 255"),
        ({"data": DATA * 2 - 1}, r"\(training_data \+ 1\) / 2"),
        ({"data": with_cell(np.nan)}, r"training_data\[2, 7\] is nan.*missing"),
        ({"data": with_cell(np.inf)}, r"training_data\[2, 7\] is inf"),
        ({"data": DATA - np.inf}, "Replace the infinite values"),
        ({"data": [[10**400]]}, "must hold real numbers"),
        ({"n_iterations": 1e30, "quiet": False}, "n_iterations is 1e"),
        ({"data": with_cell(1.01)}, r"training_data\[2, 7\] is 1.01"),
        ({"data": DATA.T}, "20 x 6, so it has 6 cases.*training_data.T"),
        ({"data": [["a", "b"]]}, "must hold real numbers"),
        ({"data": None}, "is None"),
        ({"data": np.zeros((2, 2, 5))}, "must be a matrix"),
        ({"data": np.zeros((3, 0))}, "not empty"),
        ({"mini_batch_size": 7}, "such as 5"),
        ({"mini_batch_size": 0}, "mini_batch_size is 0"),
        ({"num_hidden": 2.5}, "num_hidden is 2.5"),
        ({"num_hidden": 10**9}, "limit"),
        ({"n_iterations": -1}, "n_iterations is -1"),
        ({"learning_rate": np.nan}, "learning_rate is nan"),
        ({"rng": "1"}, "rng is '1'"),
    ],
)
def test_bad_training_input_is_explained(changes, message):
    with pytest.raises(ValueError, match=message):
        train(**changes)


def test_weights_that_overflow_name_the_update():
    with pytest.raises(FloatingPointError, match="update 3"):
        train(momentum=1e200)


def test_mismatched_shapes_are_explained():
    w = np.ones((3, 6))
    with pytest.raises(ValueError, match=r"6 x 20 and hidden_state is 3 x 21"):
        configuration_goodness(w, DATA, np.ones((3, 21)))
    with pytest.raises(ValueError, match=r"visible_data\.T"):
        cd1(w, DATA.T)
    with pytest.raises(ValueError, match=r"rbm_w\.T"):
        visible_state_to_hidden_probabilities(w.T, DATA)
    with pytest.raises(ValueError, match=r"mat\[2, 7\] is nan"):
        sample_bernoulli(with_cell(np.nan))


@given(st.lists(st.sampled_from([1, 2, 3]), min_size=6, max_size=6), st.booleans())
def test_shapes_are_refused_exactly_when_they_do_not_fit(sides, by_name):
    w, visible, hidden = (np.ones(sides[i : i + 2]) for i in (0, 2, 4))
    up, down, alike = w.shape[1] == len(visible), len(w) == len(hidden), sides[3] == sides[5]
    for function, arguments, fit in (
        (visible_state_to_hidden_probabilities, (w, visible), up),
        (hidden_state_to_visible_probabilities, (w, hidden), down),
        (configuration_goodness, (w, visible, hidden), up and down and alike),
        (configuration_goodness_gradient, (visible, hidden), alike),
        (cd1, (w, visible), up),
    ):
        named = signature(function).bind(*arguments).arguments
        with nullcontext() if fit else pytest.raises(ValueError, match="one for each"):
            function(**named) if by_name else function(*arguments)


def test_a_missing_weight_never_gives_a_finite_result():
    w, off = np.ones((3, 6)), np.zeros((6, 20))
    w[1, 2] = np.nan
    for visible in off, off[:, :1]:
        hidden = visible[:3]
        assert np.isnan(visible_state_to_hidden_probabilities(w, visible)[1]).all()
        assert np.isnan(hidden_state_to_visible_probabilities(w, hidden)[2]).all()
        assert np.isnan(configuration_goodness(w, visible, hidden))
        with pytest.raises(ValueError, match=r"rbm_w\[1, 2\] is nan"):
            cd1(w, visible)
