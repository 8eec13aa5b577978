import copy
import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from by_hand import bars_and_stripes, index_of, log_visible_probabilities, random_model, states
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.neural_network import BernoulliRBM
from sklearn.utils.estimator_checks import parametrize_with_checks

from rbm_course import RBM, free_energy, load_digits, log_likelihood, log_partition
from rbm_course.samplers import Draw
from rbm_course.support import threads

DIGITS = load_digits(8).inputs.T[:200].copy()


def fitted(X=DIGITS, n_components=8, **settings):
    return RBM(n_components, **{"n_iter": 5, "random_state": 0} | settings).fit(X)


def set_by_hand(model, kind=RBM, **settings):
    rbm = kind(len(model[0]), random_state=0, **settings)
    rbm.components_, rbm.intercept_visible_, rbm.intercept_hidden_ = model[:3]
    return rbm


def model_of(rbm):
    return rbm.components_, rbm.intercept_visible_, rbm.intercept_hidden_


@pytest.mark.filterwarnings("ignore")
@parametrize_with_checks([RBM(4, n_iter=3), RBM(4, n_iter=3, visible="binary", sampler="pcd")])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_it_stands_in_for_bernoulli_rbm():
    theirs = BernoulliRBM(8, random_state=0).fit(DIGITS)
    ours = RBM(**theirs.get_params(), sampler="pcd").fit(DIGITS)
    for name in "components_", "intercept_visible_", "intercept_hidden_", "h_samples_":
        assert getattr(ours, name).shape == getattr(theirs, name).shape
    assert ours.gibbs(DIGITS).dtype == theirs.gibbs(DIGITS).dtype
    assert ours.gibbs(DIGITS[0]).shape == theirs.gibbs(DIGITS[0]).shape
    assert_allclose(set_by_hand(model_of(theirs)).transform(DIGITS), theirs.transform(DIGITS))


class Fixed:
    """Always the same three states, so that an update can be worked out by hand."""

    def draw(self, model, data_hidden, chains, stream):
        return Draw(DIGITS[-3:].T, np.eye(len(model.weights), 3), chains)


@pytest.mark.parametrize("n_hidden", [5, 600])
@pytest.mark.parametrize("centering", [False, True])
def test_thirteen_cases_in_batches_of_ten(centering, n_hidden):
    start = random_model(n_hidden, 64, scale=0.3)
    w, b, c = start.parameters
    rbm = set_by_hand(
        start, sampler=Fixed(), batch_size=10, learning_rate=0.2, momentum=0.5, weight_decay=0.04,
        bias_decay=0.1, centering=centering, sample_data=False,
    ).partial_fit(DIGITS[:13])  # fmt: skip
    dream, dream_hidden, _ = Fixed().draw(start, None, None, None)
    speeds, mu, nu = [0, 0, 0], np.zeros((64, 1)), np.zeros((n_hidden, 1))
    for v in DIGITS[:10].T, DIGITS[10:13].T:
        h = 1 / (1 + np.exp(-w @ v - c[:, None]))
        mu += 0.01 * centering * (v.mean(1, keepdims=True) - mu)
        nu += 0.01 * centering * (h.mean(1, keepdims=True) - nu)
        dw = (
            (h - nu) @ (v - mu).T / v.shape[1] - (dream_hidden - nu) @ (dream - mu).T / 3 - 0.04 * w
        )
        db = v.mean(1) - dream.mean(1) - dw.T @ nu[:, 0] - 0.1 * b
        dc = h.mean(1) - dream_hidden.mean(1) - dw @ mu[:, 0] - 0.1 * c
        speeds = [0.5 * old + new for old, new in zip(speeds, (dw, db, dc), strict=True)]
        w, b, c = (old + 0.2 * speed for old, speed in zip((w, b, c), speeds, strict=True))
    for found, expected in zip(model_of(rbm), (w, b, c), strict=True):
        assert_allclose(found, expected, atol=1e-12)


class Constant:
    def __init__(self, visible, hidden):
        self.states = visible, hidden

    def draw(self, model, data_hidden, chains, stream):
        return Draw(*self.states, chains)


@pytest.mark.filterwarnings("ignore:The hidden units")
def test_a_users_sampler_is_converted_and_checked():
    whole, real = (Constant(np.eye(64, 3, dtype=t), np.eye(8, 3, dtype=t)) for t in (int, float))
    assert_array_equal(fitted(sampler=whole).components_, fitted(sampler=real).components_)
    with pytest.raises(ValueError, match=r"Draw\.visible is 3 x 64"):
        fitted(sampler=Constant(np.eye(3, 64), np.eye(3, 8)))
    with pytest.raises(ValueError, match="same number of columns"):
        fitted(sampler=Constant(np.eye(64, 3), np.eye(8, 2)))


@pytest.mark.parametrize("sampler", ["pcd", "cd", "tempering", "annealing"])
def test_each_sampler_learns_bars_and_stripes(sampler):
    images = bars_and_stripes(3)
    rbm = fitted(np.tile(images, (20, 1)), 12, sampler=sampler, n_iter=150, learning_rate=0.5)
    assert -3.6 < rbm.log_likelihood(images).mean() < -2.59930  # chance is -6.24


def test_xor_is_learnt():
    xor = np.array([[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]])
    rbm = fitted(np.tile(xor, (100, 1)), 6, n_iter=400, learning_rate=1, sampler="tempering")
    assert -np.log(4) - rbm.log_likelihood(xor).mean() < 0.1  # without biases, 0.533 at best


class MeanField:
    def draw(self, model, data_hidden, chains, stream):
        visible = model.visible_probabilities(data_hidden)
        return Draw(visible, model.hidden_probabilities(visible), chains)


@pytest.mark.parametrize("centering", [True, False])
def test_only_centring_is_indifferent_to_inverting(centering):
    settings = {"sampler": MeanField(), "sample_data": False, "weight_decay": 0, "n_iter": 0}
    plain, inverted = (fitted(X, centering=centering, **settings) for X in (DIGITS, 1 - DIGITS))
    w, b, c = model_of(plain)
    inverted.components_, inverted.intercept_visible_ = -w, -b
    inverted.intercept_hidden_ = c + w.sum(axis=1)
    plain.partial_fit(DIGITS), inverted.partial_fit(1 - DIGITS)
    assert np.allclose(plain.transform(DIGITS), inverted.transform(1 - DIGITS)) == centering


def test_one_seed_gives_one_model_on_any_threads(monkeypatch):
    def weights(_=None):
        return fitted(np.tile(DIGITS, 8), 500, batch_size=100, n_iter=2, centering=True).components_

    monkeypatch.setattr(threads, "N_THREADS", 1)
    alone = weights()
    monkeypatch.setattr(threads, "N_THREADS", 3)
    with ThreadPoolExecutor(2) as pool:
        for found in pool.map(weights, range(2)):
            assert_array_equal(found, alone)


def test_gibbs_calls_differ_and_a_fresh_model_repeats_them():
    first, second = ([rbm.gibbs(DIGITS), rbm.gibbs(DIGITS)] for rbm in (fitted(), fitted()))
    assert (first[0] != first[1]).any()
    assert_array_equal(first, second)


def test_float32_is_kept_and_sees_the_same_draws():
    single, double = fitted(DIGITS.astype(np.float32)), fitted()
    assert single.components_.dtype == single.transform(np.float32(DIGITS)).dtype == np.float32
    assert_allclose(single.components_, double.components_, atol=1e-5)


@pytest.mark.parametrize("convert", [sparse.csr_matrix, sparse.coo_array, pd.DataFrame, list])
def test_other_containers_give_the_same_results(convert):
    rbm, plain, X = fitted(convert(DIGITS)), fitted(), convert(DIGITS)
    assert_array_equal(rbm.components_, plain.components_)
    for method in "transform", "score_samples", "free_energy", "log_likelihood":
        assert_allclose(getattr(rbm, method)(X), getattr(plain, method)(DIGITS))


def test_sparse_counts_are_scaled_like_dense_ones():
    rbm, counts = fitted(DIGITS * 16), (DIGITS * 16).astype(int)
    counts[:9, 20] = 20
    assert_allclose(rbm.transform(sparse.csr_matrix(counts)), rbm.transform(counts))


def test_feature_names():
    frame = pd.DataFrame(DIGITS).add_prefix("pixel")
    rbm = fitted(frame, 2).set_output(transform="pandas")
    assert list(rbm.transform(frame)) == ["rbm0", "rbm1"]
    with pytest.raises(ValueError, match="feature names"):
        rbm.transform(frame.iloc[:, ::-1])


def test_the_range_seen_in_fit_is_applied_from_then_on():
    def raw(X):
        return X * 16 - 4

    rbm, plain = fitted(raw(DIGITS).astype(int), visible="binary"), fitted()
    assert rbm.data_range_ == (-4, 12)
    assert_array_equal(rbm.components_, plain.components_)
    hidden = plain.transform(DIGITS[:3] / 2)
    assert_allclose(rbm.transform(raw(DIGITS[:3] / 2)), hidden)
    assert_allclose(rbm.inverse_transform(hidden), raw(plain.inverse_transform(hidden)))
    assert_array_equal(rbm.sample(3, n_steps=5), raw(plain.sample(3, n_steps=5)))
    assert_array_equal(rbm.gibbs(rbm.gibbs(raw(DIGITS))), plain.gibbs(plain.gibbs(DIGITS)))
    gaps = np.where(np.eye(3, 64), np.nan, DIGITS[:3])
    assert_allclose(rbm.fill_in(raw(gaps)), raw(plain.fill_in(gaps)))
    assert_allclose(log_likelihood(rbm, raw(DIGITS).T), plain.log_likelihood(DIGITS))
    with pytest.raises(ValueError, match=r"fitted on 0\.\.1"):
        plain.transform(DIGITS * 255)


def test_likelihood_methods_and_pseudo_likelihood_match_enumeration():
    model = random_model(3, 5)
    rbm, X, log_p = set_by_hand(model), states(5).T, log_visible_probabilities(model)
    assert_allclose(rbm.log_likelihood(X), log_p)
    assert_allclose(-rbm.free_energy(X) - rbm.log_partition(), log_p)
    assert_allclose(-free_energy(rbm, X.T) - log_partition(rbm), log_p)
    assert abs(rbm.estimate_log_partition(X, n_steps=200).value - rbm.log_partition()) < 0.1
    flipped = log_p[np.arange(32)[:, None] ^ 2 ** np.arange(5)]
    expected = (log_p[:, None] - np.logaddexp(log_p[:, None], flipped)).sum(axis=1)
    assert_allclose(rbm.score_samples(X), expected)


def test_samples_follow_the_model():
    model = random_model(3, 4)
    counts = np.bincount(index_of(set_by_hand(model).sample(10_000, n_steps=100).T), minlength=16)
    assert_allclose(counts / 10_000, np.exp(log_visible_probabilities(model)), atol=0.015)


def test_reconstruction_error_has_one_definition():
    images = DIGITS[:100].round()
    still = set_by_hand(random_model(3, 64, scale=0), learning_rate=0).partial_fit(images)
    assert still.reconstruction_error(images) == still.history_.reconstruction_error[0] == 0.25
    rbm = fitted(images)
    by_hand = np.mean((rbm.inverse_transform(rbm.transform(images)) - images) ** 2)
    assert_allclose(
        [rbm.history_.reconstruction_error[4], rbm.reconstruction_error(images)], by_hand
    )


def test_history_callback_and_progress(capsys):
    seen = []
    rbm = fitted(
        batch_size=100, n_iter=2, learning_rate=0.4, verbose=1,
        callback=lambda epoch, rbm: seen.append((epoch, rbm.components_)),
    )  # fmt: skip
    assert "2/2" in capsys.readouterr().err
    assert [epoch for epoch, _ in seen] == [1, 2]
    assert_array_equal(seen[1][1], rbm.components_)
    assert (seen[0][1] != seen[1][1]).any()
    history = rbm.partial_fit(DIGITS).history_
    assert list(history.updates) == [2, 4, 6]
    assert_allclose(history.learning_rate, [0.3, 0.1, 0.4])


def test_partial_fit_carries_its_state_between_calls():
    whole = RBM(8, batch_size=50, momentum=0.5, centering=False, random_state=0)
    in_parts = copy.deepcopy(whole).partial_fit(DIGITS[:100]).partial_fit(DIGITS[100:])
    assert_array_equal(in_parts.components_, whole.partial_fit(DIGITS).components_)


def test_the_sampler_can_change_between_calls():
    rbm = fitted(sampler="tempering").set_params(sampler="pcd").partial_fit(DIGITS)
    assert rbm.set_params(sampler="tempering").partial_fit(DIGITS).h_samples_.shape == (32, 8)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"learning_rate": 50}, "saturated.*learning rate"),
        ({"weight_decay": 3, "n_iter": 20}, "alike.*weight_decay"),
    ],
)
def test_useless_hidden_units_bring_a_warning(settings, message):
    with pytest.warns(ConvergenceWarning, match=message):
        fitted(**settings)


@pytest.mark.filterwarnings("error")
def test_a_healthy_fit_is_silent():
    assert fitted(n_iter=80).reconstruction_error(DIGITS) < 0.05


def test_overflow_names_the_update_and_leaves_no_model():
    rbm = RBM(8, learning_rate=1e200, weight_decay=1, n_iter=1, centering=False, random_state=0)
    with pytest.raises(FloatingPointError, match="update 2"):
        rbm.fit(DIGITS)
    with pytest.raises(NotFittedError):
        rbm.transform(DIGITS)


@pytest.mark.parametrize(
    "settings",
    [{"n_components": 0}, {"momentum": 1}, {"sampler": "gibbs"}, {"learning_rate": -1}],
)
def test_bad_settings_are_named(settings):
    with pytest.raises(ValueError, match=f"{next(iter(settings))} is"):
        fitted(**settings)


def test_the_history_of_an_unfitted_model_asks_for_fit():
    with pytest.raises(AttributeError, match="not fitted yet"):
        _ = RBM().history_


def test_a_failed_fit_leaves_a_fitted_model_as_it_was():
    frame = pd.DataFrame(DIGITS).add_prefix("pixel")
    rbm = fitted(frame)
    features, history = rbm.transform(frame), rbm.history_
    rbm.set_params(learning_rate=1e200, weight_decay=1, callback=lambda *_: None)
    for method, X in (rbm.fit, frame.iloc[:, :9].add_prefix("x") * 16), (rbm.partial_fit, frame):
        with pytest.raises(FloatingPointError):
            method(X)
        assert_array_equal(rbm.transform(frame), features)
        assert rbm.history_.equals(history)


def test_history_has_the_held_out_score_and_the_tutorials_statistics():
    X, held = DIGITS[:100].round(), DIGITS[100:].round()
    rbm = RBM(8, n_iter=4, random_state=0).fit(X, X_val=held)
    w, b, c = map(abs, model_of(rbm))
    scores = rbm.score_samples(X).mean(), rbm.score_samples(held).mean()
    expected = w.mean(), w.max(), np.r_[b, c].mean(), np.r_[b, c].max(), *scores
    assert_allclose(rbm.history_.iloc[-1, 4:].to_numpy(float), expected)
    assert list(rbm.history_)[-1] == "validation_pseudo_likelihood"
    assert_array_equal(rbm.components_, fitted(X, n_iter=4).components_)


def test_only_true_from_a_callback_stops_training():
    assert fitted(callback=lambda epoch, _: np.int64(epoch) == 2).n_iter_ == 2
    assert fitted(callback=lambda epoch, _: [epoch]).n_iter_ == 5


def test_from_weights_takes_another_packages_model():
    theirs = BernoulliRBM(8, random_state=0).fit(DIGITS)
    ours = RBM.from_weights(*model_of(theirs))
    assert_allclose(ours.transform(DIGITS), theirs.transform(DIGITS))
    assert len(ours.partial_fit(DIGITS).history_) == 1
    assert not np.shares_memory(ours.components_, theirs.components_)
    with pytest.raises(ValueError, match="from_weights"):
        log_partition(theirs)
    with pytest.raises(ValueError, match="vector of 8 values"):
        RBM.from_weights(theirs.components_.T, theirs.intercept_visible_)


def test_a_nan_weight_gives_no_finite_result():
    rbm = fitted()
    rbm.components_[0, 0] = np.nan  # this pixel is always off
    assert np.isnan(rbm.transform(DIGITS)[:, 0]).all() and np.isnan(rbm.free_energy(DIGITS)).all()
    for method in rbm.gibbs, rbm.score, rbm.fill_in:
        with pytest.raises(ValueError, match="is nan"):
            method(DIGITS)


class WholeNumbers:
    def __init__(self, dtype):
        self.dtype = dtype

    def draw(self, model, data_hidden, chains, stream):
        hidden = stream.bernoulli(data_hidden).astype(self.dtype)
        visible = stream.bernoulli(model.visible_probabilities(hidden)).astype(self.dtype)
        return Draw(visible, model.hidden_probabilities(visible), chains)


@pytest.mark.parametrize("dtype", [int, bool, np.float32])
def test_a_sampler_may_give_the_model_states_of_any_type(dtype):
    found, expected = (fitted(sampler=WholeNumbers(kind)).components_ for kind in (dtype, float))
    assert_array_equal(found, expected)


def train_unseeded(queue):
    queue.put(fitted(random_state=None).components_.sum())


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="no fork")
def test_unseeded_forked_workers_differ():
    fitted()
    context = multiprocessing.get_context("fork")
    queue = context.Queue()
    for _ in range(2):
        context.Process(target=train_unseeded, args=[queue]).start()
    assert queue.get(timeout=60) != queue.get(timeout=60)


def test_numbers_may_come_as_doubles_as_they_do_from_r():
    assert_array_equal(fitted(DIGITS, 8.0, random_state=0.0).components_, fitted().components_)
