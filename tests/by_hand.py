"""Slow, obvious versions of what the package computes, to judge it by."""

from itertools import product

import numpy as np
from scipy.special import logsumexp

from rbm_course.model.machine import Model


def states(n_units):
    """Every binary state as a column, the first unit the most significant."""
    return np.array(list(product([0.0, 1.0], repeat=n_units))).T


def index_of(columns):
    return (2 ** np.arange(len(columns))[::-1] @ columns).astype(int)


def random_model(n_hidden, n_visible, seed=0, scale=1.0):
    normal = np.random.default_rng(seed).normal
    shapes = (n_hidden, n_visible), n_visible, n_hidden
    return Model(*(normal(0, scale, shape) for shape in shapes))


def biases(model):
    return {"visible_bias": model.visible_bias, "hidden_bias": model.hidden_bias}


def goodness_table(model):
    """The goodness of every pair of states: a row for each hidden one."""
    hidden, visible = map(states, model.weights.shape)
    pairs = hidden.T @ model.weights @ visible
    return pairs + (model.hidden_bias @ hidden)[:, None] + model.visible_bias @ visible


def log_visible_probabilities(model):
    table = goodness_table(model)
    return logsumexp(table, axis=0) - logsumexp(table)


def bars_and_stripes(side):
    """One image a row, with blank and full counted twice."""
    bars = np.repeat(states(side).T[:, :, None], side, axis=2)
    return np.concatenate([bars, bars.swapaxes(1, 2)]).reshape(-1, side * side)
