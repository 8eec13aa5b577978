"""A kind of unit is one class: the example in docs/architecture.md, in either layer."""

import re
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from by_hand import random_model
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import comb, logsumexp

from rbm_course import RBM
from rbm_course.model import annealing, enumeration
from rbm_course.streams import FastStream

PAGE = Path(__file__).parents[2] / "docs/architecture.md"


@pytest.fixture(scope="module")
def binomial():
    (code,) = re.findall(r"```python\n([^`]*class Binomial.*?)```", PAGE.read_text("utf-8"), re.S)
    exec(code, namespace := {"__name__": "builtins"})
    return namespace["Binomial"]()


def all_counts(n_units):
    """Every state of so many units as a column, and the log of its number of orderings."""
    states = np.array([*product(range(5), repeat=n_units)], float).T
    return states, np.log(comb(4, states)).sum(axis=0)


def test_it_trains_scores_fills_in_and_is_saved(binomial, tmp_path):
    rng = np.random.default_rng(0)
    X = rng.binomial(4, rng.choice([0.1, 0.8], (300, 1)), (300, 3)).astype(float)
    X[::7, 0] = np.nan
    rbm = RBM(2, visible="binomial", n_iter=40, random_state=0).fit(X)
    every_case = all_counts(3)[0].T
    p = np.exp(rbm.log_likelihood(every_case))
    assert p.sum() == pytest.approx(1)
    matches = (every_case[:, 1:] == 4).all(axis=1)
    expected = np.average(every_case[matches, 0], weights=p[matches])
    assert rbm.fill_in([[np.nan, 4, 4]])[0, 0] == pytest.approx(expected)
    assert 2.8 < expected < 3.6
    rbm.save(tmp_path / "model.npz")
    assert_array_equal(RBM.load(tmp_path / "model.npz").transform(X), rbm.transform(X))
    with pytest.raises(ValueError, match="is 5"):
        rbm.transform([[5, 0, 0]])


def test_a_hidden_kind_is_honoured_by_sums_gibbs_and_annealing(binomial):
    model = random_model(2, 6, scale=0.5)._replace(hidden_units=binomial)
    hidden, log_base = all_counts(2)
    inputs = model.weights.T @ hidden + model.visible_bias[:, None]
    log_odds = model.hidden_bias @ hidden + log_base + np.logaddexp(0, inputs).sum(axis=0)
    log_z = logsumexp(log_odds)
    assert enumeration.exact_log_partition(model) == pytest.approx(log_z)

    chains, stream = np.zeros((2, 10_000)), FastStream(0)
    for _ in range(30):
        chains = model.gibbs(chains, stream).hidden
    assert_allclose(chains.mean(axis=1), hidden @ np.exp(log_odds - log_z), atol=0.05)

    runs = annealing.anneal(model, np.zeros(6), 200, 200, stream)
    assert logsumexp(runs.log_weights) - np.log(200) == pytest.approx(log_z, abs=0.05)


def test_a_kind_with_other_states_is_told_what_to_override(binomial):
    with pytest.raises(ValueError, match=r"only 0, 1, 2, 3, 4 \(from Binomial\.numbered_states"):
        RBM(2, visible="binomial").fit([[-1, 1], [1, -1]])
