"""Estimates how standardised measurements vary together, also from cases that have gaps.

The plain estimate overfits when there are few cases, so it is *shrunk*: mixed with the identity
matrix. The amount is the one that gives held-out cases the highest density.
"""

from collections.abc import Iterator

import numpy as np

from rbm_course.support.checks import Array

_SHRINKAGES = np.geomspace(1, 1e-6, 19)
_STEPS_A_SHRINKAGE = 3
_HOLD_OUT_ONE_IN = 4


def shrunk_covariance(states: Array) -> Array:
    """Return the covariance (p, p) of states (p, n) whose mean is 0. NaN means unknown."""
    is_held_out = np.arange(states.shape[1]) % _HOLD_OUT_ONE_IN == _HOLD_OUT_ONE_IN - 1
    covariance = np.eye(len(states))
    best_covariance = covariance
    best_shrinkage = 1.0
    best_score = _log_density(states[:, is_held_out], covariance)
    for shrinkage in _SHRINKAGES[1:]:
        covariance = _improved(covariance, states[:, ~is_held_out], shrinkage)
        score = _log_density(states[:, is_held_out], covariance)
        if score <= best_score:
            break
        best_covariance = covariance
        best_shrinkage = shrinkage
        best_score = score
    return _improved(best_covariance, states, best_shrinkage)


def _improved(covariance: Array, states: Array, shrinkage: float) -> Array:
    """Take a few steps of the EM algorithm. With no gaps, one step gives the answer."""
    n_steps = _STEPS_A_SHRINKAGE if np.isnan(states).any() else 1
    for _ in range(n_steps):
        estimate = _expected_products(states, covariance)
        covariance = (1 - shrinkage) * estimate + shrinkage * np.eye(len(states))
        # A column that never varies says nothing about its own variance.
        is_constant = estimate.diagonal() == 0
        covariance[is_constant, is_constant] = 1
    return covariance


def _expected_products(states: Array, covariance: Array) -> Array:
    """Return the mean of v v^T, with each case's unknown entries predicted from its known ones."""
    total = np.zeros_like(covariance)
    for is_known, cases in by_pattern(~np.isnan(states)):
        with_known = covariance[is_known]
        regression = np.linalg.solve(with_known[:, is_known], with_known).T
        expected = regression @ states[np.ix_(is_known, cases)]
        uncertainty = covariance - regression @ with_known
        total += expected @ expected.T + len(cases) * uncertainty
    total[abs(total) < 1e-9] = 0  # only rounding errors are so small
    return total / states.shape[1]


def _log_density(states: Array, covariance: Array) -> float:
    """Return the log density of all the known entries, apart from a constant."""
    total = 0.0
    for is_known, cases in by_pattern(~np.isnan(states)):
        known = states[np.ix_(is_known, cases)]
        part = covariance[np.ix_(is_known, is_known)]
        squared_distances = (known * np.linalg.solve(part, known)).sum()
        total -= (squared_distances + len(cases) * np.linalg.slogdet(part).logabsdet) / 2
    return total


def by_pattern(is_marked: Array) -> Iterator[tuple[Array, Array]]:
    """Yield each different column of a boolean matrix, and the cases that have it."""
    cases_of: dict[bytes, list[int]] = {}
    for case, pattern in enumerate(is_marked.T):
        cases_of.setdefault(pattern.tobytes(), []).append(case)
    for cases in cases_of.values():
        yield is_marked[:, cases[0]], np.array(cases)
