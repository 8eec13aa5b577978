"""What tempered chains need besides sampling. Each row of a matrix is one chain."""

import math

import numpy as np

from rbm_course.loops.compiling import njit
from rbm_course.support.checks import Array


@njit
def tempered(inputs: Array, betas: Array, shift: Array) -> Array:
    """Return each chain's inputs times its beta, plus any `shift`. One beta can serve them all."""
    scaled = np.empty_like(inputs)
    for chain in range(len(inputs)):
        beta = betas[min(chain, betas.size - 1)]
        for unit in range(inputs.shape[1]):
            scaled[chain, unit] = inputs[chain, unit] * beta
        for unit in range(shift.size):
            scaled[chain, unit] += shift[unit]
    return scaled


@njit(fastmath={"reassoc", "contract"})  # the terms may be added in any order
def goodness_of_each(hidden: Array, inputs: Array, visible: Array, visible_bias: Array) -> Array:
    """Return each chain's goodness, given its hidden units' inputs."""
    totals = np.empty(len(hidden))
    for chain in range(len(hidden)):
        total = hidden.dtype.type(0)
        for unit in range(hidden.shape[1]):
            total += hidden[chain, unit] * inputs[chain, unit]
        for unit in range(visible.shape[1]):
            total += visible[chain, unit] * visible_bias[unit]
        totals[chain] = total
    return totals


@njit
def swaps(totals: Array, betas: Array, uniforms: Array) -> tuple[Array, Array]:
    """Let neighbouring temperatures swap states by Metropolis's rule, given their goodness.

    `betas` and `uniforms` have a row for each ladder of temperatures, and the chains come ladder by
    ladder. Return the chains' new order, and how often each pair of neighbours swapped.
    """
    (n_ladders, n_rungs), order = betas.shape, np.arange(totals.size)
    shares = np.zeros(n_rungs - 1)
    for ladder in range(n_ladders):
        for first in range(2):  # even pairs of neighbours, then odd ones
            for rung in range(first, n_rungs - 1, 2):
                cold, gap = ladder * n_rungs + rung, betas[ladder, rung] - betas[ladder, rung + 1]
                log_odds = gap * (totals[order[cold + 1]] - totals[order[cold]])
                if log_odds > 0 or uniforms[ladder, rung] < math.exp(log_odds):
                    order[cold], order[cold + 1] = order[cold + 1], order[cold]
                    shares[rung] += 1 / n_ladders
    return order, shares


@njit
def respace(betas: Array, growth: Array) -> None:
    """Multiply the gaps between the betas of each ladder (a row), which go from 1 to 0 at most."""
    gaps = (betas[0, :-1] - betas[0, 1:]) * growth + 1e-7
    betas[:, 1:] = 1 - np.cumsum(gaps) / max(gaps.sum(), 1)
