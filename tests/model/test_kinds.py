"""Tiny models of each kind of unit, against sums over all their states, on every device."""

from itertools import product

import numpy as np
import pytest
from by_hand import states
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.special import logsumexp

from rbm_course import RBM
from rbm_course.model import completion, enumeration
from rbm_course.model.backends import backend_on
from rbm_course.model.machine import Model
from rbm_course.model.units import Binary, Categorical, Gaussian
from rbm_course.samplers import SAMPLERS
from rbm_course.streams import FastStream
from rbm_course.support.scaling import Scaling

KINDS = ["binary", "categorical", "gaussian"]


class Tiny:
    """An RBM, with the log probability of each hidden state and each case on a grid."""

    def __init__(self, kind, n_hidden=3, seed=0, scale=1.0):
        self.log_cell, base = 0, 0
        if kind == "binary":
            units, self.X = Binary(), states(4).T
            self.states = self.X.T
        elif kind == "categorical":
            units, self.X = Categorical(Scaling(1, 3)), np.array([*product([1.0, 2, 3], repeat=3)])
            self.states = np.vstack([level == self.X.T for level in (1, 2, 3)]) * 1.0
        else:
            centre, spread, variance = np.array([[[10], [-1]], [[4], [0.5]], [[0.3], [0.7]]])
            units = Gaussian(Scaling(0, 20), centre=centre, spread=spread, variance=variance)
            self.states = np.array([*product(np.arange(-10, 10.1, 0.25), repeat=2)]).T
            self.X, self.log_cell = (self.states * spread + centre).T, np.log(0.25**2 * 4 * 0.5)
            base = -(self.states**2 / variance).sum(0) / 2
        normal, p = np.random.default_rng(seed).normal, len(self.states)
        w, b, c = (normal(0, scale, shape) for shape in ((n_hidden, p), p, n_hidden))
        self.model, self.rbm, self.hidden = Model(w, b, c, units), RBM(n_hidden), states(n_hidden)
        self.rbm._keep_model(self.model)
        goodness = self.hidden.T @ w @ self.states + (c @ self.hidden)[:, None] + b @ self.states
        self.log_z = logsumexp(goodness + base) + self.log_cell
        self.joint = np.exp(goodness + base + self.log_cell - self.log_z)
        self.p = self.joint.sum(0)
        self.likely = np.argsort(-self.p)[:12]

    def assert_follows(self, X, first_only=False):
        """Each mean, and each product of two features, is within five standard errors."""

        def terms(X):
            z = np.c_[np.ones(len(X)), X - self.p @ self.X]
            return z if first_only else (z[:, None] * z[..., None]).reshape(len(z), -1)

        expected = self.p @ terms(self.X)
        error = np.sqrt(self.p @ (terms(self.X) - expected) ** 2 / len(X))
        assert (abs(terms(X).mean(0) - expected) <= 5 * error + 1e-9).all()


@given(st.sampled_from(KINDS), st.integers(1, 6), st.integers(0, 99))
def test_exact_figures(kind, n_hidden, seed):
    tiny = Tiny(kind, n_hidden, seed, scale=0.7)
    rbm, X, p = tiny.rbm, tiny.X[tiny.likely], tiny.p[tiny.likely]
    assert rbm.log_partition() == pytest.approx(tiny.log_z)
    assert_allclose(rbm.log_likelihood(X), np.log(p) - tiny.log_cell, atol=1e-7)
    assert_allclose(rbm.transform(X), (tiny.hidden @ tiny.joint[:, tiny.likely] / p).T)
    means = tiny.joint @ tiny.X / tiny.joint.sum(1)[:, None]
    assert_allclose(rbm.inverse_transform(tiny.hidden.T), means, atol=1e-5)


@pytest.mark.parametrize("kind", KINDS)
def test_pseudo_likelihood(kind):
    tiny = Tiny(kind)
    expected = 0
    for feature, column in enumerate(tiny.X.T):
        rest = np.delete(tiny.X, feature, axis=1)
        totals = (rest[tiny.likely, None] == rest).all(2) @ tiny.p
        step = np.diff(np.unique(column)).min()
        expected += np.log(tiny.p[tiny.likely] / totals / step)
    assert_allclose(tiny.rbm.score_samples(tiny.X[tiny.likely]), expected, atol=1e-4)


@pytest.mark.parametrize("kind", KINDS)
def test_conditionals_and_annealing_on_each_device(kind, device):
    tiny, backend = Tiny(kind), backend_on(device)
    model, likely = tiny.model.astype(np.float32, backend), tiny.likely
    up = model.hidden_probabilities(backend.from_numpy(tiny.states[:, likely], np.float32))
    assert_allclose(
        backend.to_numpy(up), tiny.hidden @ tiny.joint[:, likely] / tiny.p[likely], atol=1e-5
    )
    down = model.visible_probabilities(backend.from_numpy(tiny.hidden, np.float32))
    assert_allclose(
        backend.to_numpy(down), tiny.states @ tiny.joint.T / tiny.joint.sum(1), atol=1e-5
    )
    for X in None, tiny.X[likely]:
        estimate = tiny.rbm.estimate_log_partition(X, seed=0, n_steps=300, device=device)
        assert estimate.low < tiny.log_z < estimate.high < estimate.low + 0.2


@pytest.mark.parametrize("name", SAMPLERS)
@pytest.mark.parametrize("kind", KINDS)
def test_samplers_on_each_device(kind, name, device):
    tiny, backend = Tiny(kind), backend_on(device)
    sampler, n_draws = (SAMPLERS[name](), 25) if name == "tempering" else (SAMPLERS[name](150), 1)
    model, stream = tiny.model.astype(np.float32, backend), backend.stream(FastStream(0))
    chains = blank = backend.from_numpy(np.zeros((3, 6000)), np.float32)
    for _ in range(n_draws):
        visible, _, chains = sampler.draw(model, blank, chains, stream)
    tiny.assert_follows(tiny.model.visible_units.decode(backend.to_numpy(visible)).T)


@pytest.mark.parametrize("how", ["hidden", "visible", "annealed"])
@pytest.mark.parametrize("kind", KINDS)
def test_sample(kind, how, monkeypatch):
    tiny = Tiny(kind, 6 if how == "visible" else 3)
    monkeypatch.setattr(enumeration, "_CHUNK_CELLS", 100)
    monkeypatch.setattr(enumeration, "MOST_ENUMERATED_UNITS", 0 if how == "annealed" else 25)
    tiny.assert_follows(tiny.rbm.sample(8000, seed=0, n_steps=60))
    means = tiny.rbm.sample(4000, seed=0, n_steps=60, probabilities=True)
    tiny.assert_follows(means, first_only=True)


@pytest.mark.parametrize("how", ["hidden", "unknown", "annealed"])
@pytest.mark.parametrize("kind", KINDS)
def test_unknown_entries_are_summed_out(kind, how, monkeypatch):
    tiny, atol = Tiny(kind, 4), 0.04 if how == "annealed" or kind == "gaussian" else 1e-9
    monkeypatch.setattr(completion, "_ALWAYS_EXACT", 12 if how == "hidden" else 0)
    monkeypatch.setattr(completion, "_MOST_SHARED_TERMS", 1)
    monkeypatch.setattr(completion, "_MOST_OWN_TERMS", 1 if how == "annealed" else 2**20)
    X = tiny.X[tiny.likely[:4]].copy()
    X[0, 0] = X[1, 1:] = X[2] = np.nan
    matches = ((X[:, None] == tiny.X) | np.isnan(X[:, None])).all(2)
    totals = matches @ tiny.p
    filled = tiny.rbm.fill_in(np.ma.array(np.nan_to_num(X, nan=99), mask=np.isnan(X)), seed=0)
    deviations = np.sqrt(tiny.p @ (tiny.X - tiny.p @ tiny.X) ** 2).clip(1)
    assert (abs(filled - matches * tiny.p @ tiny.X / totals[:, None]) < atol * deviations).all()
    assert_allclose(
        tiny.rbm.transform(X), (tiny.hidden @ tiny.joint @ matches.T / totals).T, 0, atol
    )
    cells = np.where(np.isnan(X), 1, [np.diff(np.unique(x)).min() for x in tiny.X.T]).prod(1)
    assert_allclose(tiny.rbm.log_likelihood(X), np.log(totals / cells), atol=atol)


def two_modes(n_hidden, n_visible, odds):
    """All on is `odds` times as likely as all off, and no Gibbs chain ever crosses."""
    biases = np.full(n_visible, -n_hidden / 2 + np.log(odds) / n_visible)
    return RBM.from_weights(np.ones((n_hidden, n_visible)), biases, [-n_visible / 2] * n_hidden)


@pytest.mark.parametrize("n_hidden", [20, 30])
def test_modes_that_gibbs_cannot_cross_get_their_shares(n_hidden):
    rbm = two_modes(n_hidden, 40, 0.94 / 0.06)
    assert rbm.sample(1500, seed=0).mean() == pytest.approx(0.94, abs=0.03)
    half = np.r_[1, 0, [np.nan] * 38][None]
    assert rbm.fill_in(half, seed=0)[0, 2:] == pytest.approx(0.94, abs=0.03)
    assert rbm.score(np.ones((1, 40))) == pytest.approx(np.log(0.94), abs=0.1)
    stuck = rbm.sample(start=np.repeat([[0], [1]], 40, axis=1), n_steps=5, probabilities=True)
    assert_allclose(stuck.mean(1), [0, 1], atol=0.01)


def test_a_grey_image_gets_the_mean_over_images_drawn_from_it():
    tiny = Tiny("binary", scale=1.5)
    grey = np.random.default_rng(0).random((20, 4))
    chances = np.where(tiny.X, grey[:, None], 1 - grey[:, None]).prod(2)
    found = tiny.rbm.log_likelihood(grey)
    assert_allclose(found, chances @ np.log(tiny.p), atol=0.1)
    assert_allclose(tiny.rbm.log_likelihood(grey[3:5]), found[3:5])


def test_a_gap_in_one_grey_image_leaves_the_others_alone():
    tiny = Tiny("binary", scale=1.5)
    grey = np.random.default_rng(0).random((20, 4))
    whole = tiny.rbm.log_likelihood(grey)
    grey[10:, 0] = np.nan
    found = tiny.rbm.log_likelihood(grey)
    assert_allclose(found[:10], whole[:10])
    rest = grey[10:, None, 1:]
    chances = np.where(tiny.X[:8, 1:], rest, 1 - rest).prod(2)
    assert_allclose(found[10:], chances @ np.log(tiny.p[:8] + tiny.p[8:]), atol=0.2)


def test_rows_in_a_list_keep_their_masks():
    rbm, masked = Tiny("binary").rbm, np.ma.array(np.ones((2, 4)), mask=np.eye(2, 4))
    assert_allclose(rbm.transform(list(masked)), rbm.transform(masked.filled(np.nan)))
