"""Weighted hidden states that stand for a model too large to enumerate.

Two kinds of run make up for each other's faults. *Broad* runs anneal from independent units. They
cover wide regions well, but can all miss a narrow mode. *Local* runs anneal from the modes that a
search found, but reach other states only rarely, and then with a huge weight.

So the weight of a local run is capped, and the broad runs measure what the cap cuts off. Each broad
run anneals back to the modes to learn what weight a local run would have had there, and it counts
only for the fraction of that weight which lies above the cap. Every state is thus counted once.
"""

from typing import NamedTuple

import numpy as np

from rbm_course.model.annealing import anneal
from rbm_course.model.backends import NUMBA, Backend
from rbm_course.model.enumeration import log_sum_exp
from rbm_course.model.machine import Model
from rbm_course.model.mode_annealing import anneal_from_modes, log_weights_back_to_modes
from rbm_course.model.modes import Modes, Search, find_modes
from rbm_course.model.runs import Runs, by_case, for_runs, n_cases_of, side_by_side
from rbm_course.streams import FastStream
from rbm_course.support.checks import Array
from rbm_course.support.threads import in_threads

_CAP = 4  # a local run may count for as much as so many broad runs of equal weight
_RUNS_A_BLOCK = 256


class Effort(NamedTuple):
    """How much work each case gets."""

    n_broad_runs: int
    n_broad_steps: int
    n_local_runs: int
    n_local_steps: int
    search: Search


class Weighted(NamedTuple):
    """Hidden states (h, cases * n), and their `shares` (cases, n) of each case's probability.

    The other fields have shape (cases,): an estimate of log Z, its standard error, a lower bound
    that is certain, and how many runs of equal weight the broad runs alone are worth.
    """

    hidden: Array
    shares: Array
    log_z: Array
    standard_error: Array
    bound: Array
    effective_broad_runs: Array


def weighted_states(
    model: Model,
    effort: Effort,
    stream: FastStream,
    start_bias: Array | None = None,
    hints: Array | None = None,
    backend: Backend = NUMBA,
) -> Weighted:
    """Make both kinds of run for each of the model's cases, and weigh them together.

    The broad runs use the backend, and start from `start_bias` (p,) or else from noise. The search
    for modes starts from their ends, from noise, and from any further hidden states in `hints`.
    """
    n_cases = n_cases_of(model)
    if start_bias is None:
        start_bias = np.zeros_like(model.visible_bias)
    broad = anneal(
        for_runs(model, effort.n_broad_runs),
        start_bias,
        n_cases * effort.n_broad_runs,
        effort.n_broad_steps,
        stream,
        backend,
    )

    model = model.astype(np.float32)
    starts = by_case(broad.hidden, n_cases)[:, : effort.search.n_starts]
    starts = starts.reshape(-1, model.n_hidden).T
    if hints is not None:
        starts = side_by_side([starts, hints.astype(np.float32)], n_cases)
    modes = find_modes(model, starts, effort.search, stream)

    local = _local_runs(model, modes, effort, stream)
    log_back = log_weights_back_to_modes(model, modes, broad.hidden, effort.n_local_steps, stream)
    return _weighed_together(broad, local, log_back, modes.bounds.max(axis=1))


def _local_runs(model: Model, modes: Modes, effort: Effort, stream: FastStream) -> Runs:
    n_blocks = -(-effort.n_local_runs // _RUNS_A_BLOCK)
    block_size = -(-effort.n_local_runs // n_blocks)

    def anneal_block(seed: Array) -> Runs:
        return anneal_from_modes(model, modes, block_size, effort.n_local_steps, FastStream(seed))

    blocks = in_threads(anneal_block, stream.generator.integers(2**32, size=(n_blocks, 4)))
    n_cases = n_cases_of(model)
    hidden = side_by_side([block.hidden for block in blocks], n_cases)
    log_weights = np.hstack([block.log_weights.reshape(n_cases, -1) for block in blocks])
    return Runs(hidden, log_weights.ravel())


def _weighed_together(broad: Runs, local: Runs, log_back: Array, bound: Array) -> Weighted:
    """`log_back` is the log weight that a local run would have had in each broad run's place."""
    n_cases = len(bound)
    log_broad = broad.log_weights.reshape(n_cases, -1)
    log_local = local.log_weights.reshape(n_cases, -1)
    n_broad = log_broad.shape[1]
    n_local = log_local.shape[1]

    # From here on each run's part is a fraction of this rough Z, so nothing can overflow.
    rough_log_z = np.maximum(_log_mean(log_broad), _log_mean(log_local))[:, None]
    broad_parts = np.exp(log_broad - rough_log_z) / n_broad
    local_parts = np.exp(log_local - rough_log_z) / n_local

    cap = _CAP / n_broad
    cut_off = np.maximum(local_parts - cap, 0).sum(axis=1)
    local_parts = np.minimum(local_parts, cap)
    log_back_parts = log_back.reshape(n_cases, -1) - rough_log_z - np.log(n_local)
    broad_parts *= 1 - np.exp(np.minimum(np.log(cap) - log_back_parts, 0))

    parts = np.hstack([broad_parts, local_parts])
    total = parts.sum(axis=1)
    variance = n_broad * broad_parts.var(axis=1) + n_local * local_parts.var(axis=1)
    # The two kinds of run disagree if the broad ones found less than was cut off.
    disagreement = np.maximum(cut_off - broad_parts.sum(axis=1), 0)
    return Weighted(
        hidden=side_by_side([broad.hidden, local.hidden], n_cases),
        shares=parts / total[:, None],
        log_z=np.maximum(rough_log_z[:, 0] + np.log(total), bound),
        standard_error=np.sqrt(variance + disagreement**2) / total,
        bound=bound,
        effective_broad_runs=np.exp(2 * log_sum_exp(log_broad.T) - log_sum_exp(2 * log_broad.T)),
    )


def _log_mean(log_weights: Array) -> Array:
    return log_sum_exp(log_weights.T) - np.log(log_weights.shape[1])
