import numpy as np
import pytest
from by_hand import (
    biases,
    goodness_table,
    index_of,
    log_visible_probabilities,
    random_model,
    states,
)
from dwave.samplers import SimulatedAnnealingSampler
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from rbm_course import RBM
from rbm_course.ising import IsingSampler, ising_matrix
from rbm_course.model.machine import Model
from rbm_course.samplers import (
    ContrastiveDivergence,
    ParallelTempering,
    PersistentCD,
    SimulatedAnnealing,
)
from rbm_course.streams import FastStream

TINY = random_model(3, 4, seed=1)


def last_draw(sampler, model, n_draws, n_chains=10_000):
    stream = FastStream(0)
    data_hidden = chains = np.zeros((len(model.weights), n_chains))
    for _ in range(n_draws):
        draw = sampler.draw(model, data_hidden, chains, stream)
        chains = draw.chains
    return draw


def distance_from_exact(draw, model):
    exact = np.exp(log_visible_probabilities(model))
    counts = np.bincount(index_of(draw.visible), minlength=len(exact))
    return np.abs(counts / counts.sum() - exact).sum() / 2


@pytest.mark.parametrize(
    ("sampler", "n_draws"),
    [
        (ContrastiveDivergence(30), 1),
        (PersistentCD(), 30),
        (PersistentCD(3), 10),
        (ParallelTempering(4), 30),
        (SimulatedAnnealing(200, start_temperature=5), 1),
    ],
)
def test_samplers_reach_the_exact_distribution(sampler, n_draws):
    draw = last_draw(sampler, TINY, n_draws)
    assert distance_from_exact(draw, TINY) < 0.025
    joint = np.exp(goodness_table(TINY))
    expected = states(3) @ (joint / joint.sum()) @ states(4).T
    assert_allclose(draw.hidden @ draw.visible.T / 10_000, expected, atol=0.02)


def test_cd_starts_from_the_data():
    sticky = Model(20 * np.eye(2), np.full(2, -10.0), np.full(2, -10.0))
    hidden = states(2)
    draw = ContrastiveDivergence().draw(sticky, hidden, 0 * hidden, FastStream(0))
    assert_array_equal(draw.visible, hidden)


def test_tempering_crosses_between_modes_where_gibbs_cannot():
    two_modes = Model(np.full((3, 4), 8.0), np.full(4, -12.0), np.full(3, -15.8))
    assert distance_from_exact(last_draw(PersistentCD(), two_modes, 150, 2000), two_modes) > 0.5
    tempered = last_draw(ParallelTempering(), two_modes, 150, 2000)
    assert distance_from_exact(tempered, two_modes) < 0.04


@given(st.integers(1, 4), st.integers(1, 4), st.integers(0, 99))
def test_ising_matrix_gives_every_states_goodness(n_hidden, n_visible, seed):
    model = random_model(n_hidden, n_visible, seed)
    matrix = ising_matrix(model.weights, **biases(model))
    spins = np.pad(2 * states(n_visible + n_hidden) - 1, ((0, 1), (0, 0)), constant_values=1)
    gap = np.einsum("ik,ij,jk->k", spins, matrix, spins) - goodness_table(model).T.ravel()
    assert_allclose(gap, gap[0], atol=1e-12)
    assert_array_equal(matrix, matrix.T)


class BruteForce:
    def solve(self, matrix):
        spins = 2 * states(len(matrix)).T - 1
        return spins[np.argsort(-((spins @ matrix) * spins).sum(axis=1))[:2]]  # s and -s


@pytest.mark.parametrize(
    "sampler",
    [IsingSampler(BruteForce()), IsingSampler(SimulatedAnnealingSampler(), beta_range=(0.1, 200))],
)
def test_solvers_find_the_best_state(sampler):
    table = goodness_table(TINY)
    draw = last_draw(sampler, TINY, 1, n_chains=5)
    assert (table[index_of(draw.hidden), index_of(draw.visible)] == table.max()).all()


def test_dimod_at_temperature_one_gives_boltzmann_samples():
    sampler = IsingSampler(SimulatedAnnealingSampler(), beta_range=(1, 1), num_sweeps=50)
    assert distance_from_exact(last_draw(sampler, TINY, 1, n_chains=4000), TINY) < 0.04


@pytest.mark.parametrize("solver", [BruteForce(), SimulatedAnnealingSampler()])
def test_the_estimator_takes_a_solver_and_repeats_itself(solver):
    first, second, untrained = (
        RBM(2, sampler=solver, n_iter=n_iter, random_state=0).fit(np.eye(3)).components_
        for n_iter in (5, 5, 0)
    )
    assert_array_equal(first, second)
    assert (first != untrained).all()


def test_a_solver_that_returns_bits_is_refused():
    class Bits:
        def solve(self, matrix):
            return np.zeros((1, len(matrix)))

    with pytest.raises(ValueError, match=r"8 spins, each \+1 or -1"):
        last_draw(IsingSampler(Bits()), TINY, 1)
