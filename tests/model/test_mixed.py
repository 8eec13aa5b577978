"""A model with a kind of unit for each column, against sums over a grid of all its states."""

from itertools import product

import numpy as np
import pytest
from by_hand import states
from numpy.testing import assert_allclose
from scipy.special import logsumexp
from scipy.stats import multivariate_normal

from rbm_course import RBM
from rbm_course.loops.conditioning import solve_free
from rbm_course.model import completion, enumeration
from rbm_course.model.backends import backend_on
from rbm_course.model.covariance import shrunk_covariance
from rbm_course.model.machine import Model
from rbm_course.model.units import Binary, Categorical, CorrelatedGaussian, Mixed
from rbm_course.streams import FastStream
from rbm_course.support.scaling import Scaling

STEP = 0.2


class Tiny:
    """The columns are: a measurement, a category of 3, a bit, a measurement, a category of 2."""

    def __init__(self, n_hidden=3):
        axes, variance = np.array([[1.0, 0.2], [0.7, -0.5]]), np.array([[0.6], [0.9]])
        centre, spread = np.array([[10.0], [-1]]), np.array([[4], [0.5]])
        gaussian = CorrelatedGaussian(
            centre=centre,
            spread=spread,
            variance=variance,
            axes=axes,
            whitening=np.linalg.inv(axes),
        )
        groups = (gaussian, [0, 3]), (Categorical(Scaling(0, 2)), [1]), (Binary(), [2])
        groups += ((Categorical(Scaling(0, 1)), [4]),)
        units = Mixed.of((units, np.array(columns)) for units, columns in groups)

        grid = np.arange(-8, 8.1, STEP)
        a, three, bit, b, two = np.array([*product(grid, range(3), range(2), grid, range(2))]).T
        self.X = np.c_[10 + 4 * a, three, bit, -1 + 0.5 * b, two]
        self.widths = np.array([4 * STEP, 1, 1, 0.5 * STEP, 1])
        self.states = np.array([a, b, three == 0, three == 1, three == 2, bit, two == 0, two == 1])
        precision = np.linalg.inv(axes @ (variance * axes.T))
        base = -(self.states[:2] * (precision @ self.states[:2])).sum(0) / 2

        normal = np.random.default_rng(0).normal
        w, b, c = (normal(0, 0.6, shape) for shape in ((n_hidden, 8), 8, n_hidden))
        self.model, self.rbm, self.hidden = Model(w, b, c, units), RBM(n_hidden), states(n_hidden)
        self.rbm._keep_model(self.model)
        goodness = self.hidden.T @ w @ self.states + (c @ self.hidden)[:, None] + b @ self.states
        self.log_z = logsumexp(goodness + base) + np.log(self.widths.prod())
        self.joint = np.exp(goodness + base - logsumexp(goodness + base))
        self.p = self.joint.sum(0)
        self.likely = np.argsort(-self.p)[:2000:300]

    def matching(self, case):
        return (np.isclose(case, self.X) | np.isnan(case)).all(axis=1)


@pytest.fixture(scope="module")
def tiny():
    return Tiny()


def test_exact_figures(tiny):
    X, p = tiny.X[tiny.likely], tiny.p[tiny.likely]
    assert tiny.rbm.log_partition() == pytest.approx(tiny.log_z)
    assert_allclose(tiny.rbm.log_likelihood(X), np.log(p / tiny.widths.prod()), atol=1e-6)
    assert_allclose(tiny.rbm.transform(X), (tiny.hidden @ tiny.joint[:, tiny.likely] / p).T)


def test_pseudo_likelihood(tiny):
    for case, p in zip(tiny.X[tiny.likely], tiny.p[tiny.likely], strict=True):
        others = [tiny.matching(np.where(gap, np.nan, case)) @ tiny.p for gap in np.eye(5)]
        expected = np.log(p / np.array(others) / tiny.widths).sum()
        assert tiny.rbm.score_samples([case]) == pytest.approx([expected], abs=1e-4)


def with_gaps(tiny):
    X = tiny.X[tiny.likely].copy()
    X[0, 0] = X[1, [1, 3]] = X[2] = X[3, [1, 2, 4]] = X[4, [0, 3]] = X[5, 4] = np.nan
    return X, np.array([tiny.matching(case) for case in X])


@pytest.mark.parametrize("how", ["hidden", "unknown"])
def test_unknown_entries_are_summed_out(tiny, how, monkeypatch):
    if how == "unknown":  # so cases with an unknown measurement are annealed
        monkeypatch.setattr(completion, "has_few_hidden_states", lambda model: False)
    X, matches = with_gaps(tiny)
    is_annealed = np.isnan(X[:, [0, 3]]).any(axis=1) & (how == "unknown")
    tolerance = np.where(is_annealed, 0.06, 1e-5)
    totals = matches @ tiny.p
    errors = tiny.rbm.fill_in(X, seed=0) - matches * tiny.p @ tiny.X / totals[:, None]
    assert (abs(errors / [4, 1, 1, 0.5, 1]).max(axis=1) < tolerance).all()
    expected = np.log(totals / np.where(np.isnan(X), 1, tiny.widths).prod(axis=1))
    assert (abs(tiny.rbm.log_likelihood(X) - expected) < tolerance).all()


def test_level_probabilities_ignore_the_columns_own_value(tiny):
    X = tiny.X[tiny.likely]
    for column, n_levels in (1, 3), (2, 2):
        found = tiny.rbm.level_probabilities(X, column)
        for case, row in zip(X, found.to_numpy(), strict=True):
            p = tiny.p * tiny.matching(np.where(np.arange(5) == column, np.nan, case))
            assert_allclose(row, np.bincount(tiny.X[:, column].astype(int), p, n_levels) / p.sum())
    with pytest.raises(ValueError, match="measurement"):
        tiny.rbm.level_probabilities(X, 0)


def assert_follows(samples, values, p):
    """The means and the covariances of the columns are near those under p."""
    scale = values.std(axis=0).clip(max=4) + 1e-9
    samples, values, p = samples / scale, values / scale, p / p.sum()
    assert_allclose(samples.mean(axis=0), p @ values, atol=0.06)
    assert_allclose(np.cov(samples.T), np.cov(values.T, aweights=p, ddof=0), atol=0.08)


@pytest.mark.parametrize("most_listed", [25, 0])
def test_samples(tiny, most_listed, monkeypatch):
    monkeypatch.setattr(enumeration, "MOST_ENUMERATED_UNITS", most_listed)
    assert_follows(tiny.rbm.sample(6000, seed=0, n_steps=50), tiny.X, tiny.p)


@pytest.mark.parametrize("is_exact", [True, False])
def test_samples_given_some_entries(tiny, is_exact, monkeypatch):
    monkeypatch.setattr(completion, "has_few_hidden_states", lambda model: is_exact)
    X, matches = with_gaps(tiny)
    samples = tiny.rbm.sample(8000, given=X[[1, 4]], seed=0, n_steps=50)
    assert_follows(samples[:4000], tiny.X, tiny.p * matches[1])
    assert_follows(samples[4000:], tiny.X, tiny.p * matches[4])


def test_clamped_gibbs_and_annealing_on_each_device(tiny, device):
    backend = backend_on(device)
    X, matches = with_gaps(tiny)
    case = tiny.model.visible_units.encode(X[[1] * 6000].T)
    model = tiny.model.astype(np.float32, backend).given(backend.from_numpy(case, np.float32))
    hidden = backend.from_numpy(np.zeros((3, 6000)), np.float32)
    stream = backend.stream(FastStream(0))
    for _ in range(20):
        visible, hidden, _ = model.gibbs(hidden, stream)
    samples = tiny.model.visible_units.decode(backend.to_numpy(visible)).T
    assert_follows(samples, tiny.X, tiny.p * matches[1])
    estimate = tiny.rbm.estimate_log_partition(seed=0, n_steps=200, device=device)
    assert estimate.low < tiny.log_z < estimate.high < estimate.low + 0.5


def test_solving_in_the_free_units_matches_numpy():
    rng = np.random.default_rng(0)
    precision, pull = np.cov(rng.normal(size=(6, 20))), rng.normal(size=(64, 6))
    free = states(6).T[rng.integers(64, size=32).repeat(2)]
    for found, is_free, right in zip(
        solve_free(precision, free, pull), free > 0, pull, strict=True
    ):
        assert_allclose(precision[is_free] @ found, right[is_free], atol=1e-10)
        assert not found[~is_free].any()


@pytest.mark.parametrize("unknown", [0, 0.5])
def test_the_covariance_is_found_through_gaps(unknown):
    rng = np.random.default_rng(0)
    truth = 0.02 * np.eye(5) + 0.98
    X, test = rng.multivariate_normal(np.zeros(5), truth, (2, 1500))
    found = shrunk_covariance(np.where(rng.random(X.shape) < unknown, np.nan, X).T)
    ours, best = (multivariate_normal(cov=cov).logpdf(test).mean() for cov in (found, truth))
    assert ours > best - 0.1
