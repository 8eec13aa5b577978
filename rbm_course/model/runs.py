"""Weighted runs, and how the runs of several cases share one matrix.

A model with clamped units stands for one distribution for each of its cases, and any other model
has just one case. A matrix of states has all the runs of the first case, then those of the second.
"""

from typing import NamedTuple

import numpy as np

from rbm_course.model.machine import Model
from rbm_course.model.units import Clamped
from rbm_course.support.checks import Array


class Runs(NamedTuple):
    """Where annealed chains ended (h, n), and their log weights. The weights' mean estimates Z."""

    hidden: Array
    log_weights: Array


def n_cases_of(model: Model) -> int:
    """Return how many distributions the model stands for."""
    units = model.visible_units
    return units.n_cases if isinstance(units, Clamped) else 1


def for_runs(model: Model, n_runs: int) -> Model:
    """Return the model that works on matrices with this many columns for each of its cases."""
    units = model.visible_units
    if not isinstance(units, Clamped):
        return model
    return model._replace(visible_units=units.of_cases(np.arange(units.n_cases).repeat(n_runs)))


def by_case(matrix: Array, n_cases: int) -> Array:
    """Reshape (units, cases * runs) to (cases, runs, units)."""
    return matrix.T.reshape(n_cases, -1, len(matrix))


def side_by_side(matrices: list[Array], n_cases: int) -> Array:
    """Join matrices of shape (units, cases * runs), keeping the runs of each case together."""
    joined = np.concatenate([by_case(matrix, n_cases) for matrix in matrices], axis=1)
    return joined.reshape(-1, joined.shape[2]).T


def columns_at(shares: Array, places: Array) -> Array:
    """Lay each case's shares (cases, m) along 0..1, and find what lies at its places (cases, n).

    Return the numbers (cases * n,) of those columns, in a matrix with m columns for each case.
    """
    n_cases, n_columns = shares.shape
    chosen = np.empty(places.shape, int)
    for case in range(n_cases):
        ends = shares[case].cumsum(dtype=float)
        chosen[case] = case * n_columns + np.searchsorted(ends / ends[-1], places[case], "right")
    return chosen.ravel()


def evenly_picked(shares: Array, n_picks: int, generator: np.random.Generator) -> Array:
    """Pick columns in proportion to their shares, repeating each as seldom as its share allows."""
    order = generator.permuted(np.tile(np.arange(n_picks), (len(shares), 1)), axis=1)
    offsets = generator.random((len(shares), 1))
    return columns_at(shares, (order + offsets) / n_picks)
