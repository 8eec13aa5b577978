"""Weighted hidden states that stand for a model too large to enumerate.

Two kinds of run make up for each other's faults. *Broad* runs anneal from independent units. They
cover wide regions well, but can all miss a narrow mode. *Local* runs anneal from the modes that a
search found, but reach other states only rarely, and then with a huge weight.

A *run* is one chain of annealed importance sampling, and the mean of the runs' weights estimates Z.
The weight of a local run is capped, and the broad runs measure what the cap cuts off. Each broad
run anneals back to the modes, to find the weight w of a local run on the same path. Local runs
count the fraction min(1, cap / w) of that path, and the broad run counts the rest. If w is 10 and
the cap is 4, the fractions are 0.4 and 0.6. They always add up to 1.
"""

from typing import NamedTuple

import numpy as np

from rbm_course.model.enumeration import log_sum_exp
from rbm_course.model.machine import Model
from rbm_course.model.mode_annealing import anneal_from_modes, log_weights_back_to_modes
from rbm_course.model.modes import Modes, Search, find_modes
from rbm_course.model.runs import Runs, by_case, evenly_picked, n_cases_of, side_by_side
from rbm_course.streams import FastStream
from rbm_course.support.checks import Array
from rbm_course.support.threads import in_watched_threads

_CAP = 4  # a local run may count for as much as this many broad runs of equal weight
_MOST_CAPS_CUT_OFF = 4
_RUNS_A_BLOCK = 512
_LOCAL_STEPS = 12  # more modes help far more than more steps
_SEARCH = Search(n_modes=128, n_starts=400, n_gibbs_steps=100, n_rounds=16, n_copies=300)
_WIDER_SEARCH = Search(n_modes=512, n_starts=2400, n_gibbs_steps=120, n_rounds=32, n_copies=600)
_FEWEST_EFFECTIVE = 0.1  # of the broad runs, before the search is widened
_MOST_MISSED = 0.1  # of Z, by the broad runs, before the search is widened
# If the broad runs miss modes, the search probably misses some small ones too. On models with a
# known answer these held about 15% of the missed probability, which is three standard errors of 5%.
_UNSEEN = 0.05


class Effort(NamedTuple):
    """How much work goes into each case's modes: the search, and the local runs."""

    search: Search
    n_runs: int
    n_steps: int


class Weighted(NamedTuple):
    """Hidden states (h, cases * n), and their `shares` (cases, n) of each case's probability.

    The other fields have shape (cases,): an estimate of log Z, its standard error, a lower bound
    that is certain, and the fraction of Z that the broad runs alone would have missed.
    """

    hidden: Array
    shares: Array
    log_z: Array
    standard_error: Array
    bound: Array
    missed: Array


def weighted_states_of_model(
    model: Model, broad: Runs, n_local_runs: int, stream: FastStream, hints: Array | None = None
) -> Weighted:
    """Weigh the states of a model that is not clamped.

    The search is widened if a few broad runs have most of the weight, or if they missed a mode.
    """
    shares = np.exp(broad.log_weights - log_sum_exp(broad.log_weights))
    effective_runs = 1 / (shares**2).sum()
    if effective_runs > _FEWEST_EFFECTIVE * len(shares):
        effort = Effort(_SEARCH, n_local_runs, _LOCAL_STEPS)
        weighted = weighted_states(model, broad, effort, stream, hints)
        broad_error = np.sqrt(len(shares) * shares.var())
        if weighted.missed[0] < _MOST_MISSED + 2 * broad_error:
            return weighted
        picks = evenly_picked(weighted.shares, _SEARCH.n_modes, stream.generator)
        found = weighted.hidden[:, picks]
        hints = found if hints is None else np.hstack([hints, found])
    effort = Effort(_WIDER_SEARCH, 3 * n_local_runs // 2, _LOCAL_STEPS)
    return weighted_states(model, broad, effort, stream, hints)


def weighted_states(
    model: Model, broad: Runs, effort: Effort, stream: FastStream, hints: Array | None = None
) -> Weighted:
    """Make local runs for each of the model's cases, and weigh them together with its broad runs.

    The search for modes starts where those ended, from noise, and from the hidden states `hints`.
    """
    n_cases = n_cases_of(model)
    model = model.astype(np.float32)
    ends = by_case(broad.hidden, n_cases)[:, : effort.search.n_copies]
    starts = ends.reshape(-1, model.n_hidden).T
    if hints is not None:
        starts = side_by_side([starts, hints.astype(np.float32)], n_cases)
    modes = find_modes(model, starts, effort.search, stream)

    local = _local_runs(model, modes, effort, stream)
    log_back = log_weights_back_to_modes(model, modes, broad.hidden, effort.n_steps, stream)
    return _weighed_together(broad, local, log_back, modes.bounds.max(axis=1))


def _local_runs(model: Model, modes: Modes, effort: Effort, stream: FastStream) -> Runs:
    n_blocks = -(-effort.n_runs // _RUNS_A_BLOCK)
    block_size = -(-effort.n_runs // n_blocks)

    def anneal_block(seed: Array) -> Runs:
        return anneal_from_modes(model, modes, block_size, effort.n_steps, FastStream(seed))

    seeds = stream.generator.integers(2**32, size=(n_blocks, 4))
    blocks = in_watched_threads("Annealing from modes", anneal_block, seeds)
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
    broad_total = broad_parts.sum(axis=1)

    # Local runs count up to the cap, and broad runs for the fraction that lies above it.
    cap = _CAP / n_broad
    # What the cap removes is used only for the error, and one huge weight must not dominate that.
    cut_off = (local_parts - cap).clip(0, _MOST_CAPS_CUT_OFF * cap).sum(axis=1)
    local_parts = np.minimum(local_parts, cap)
    log_back_parts = log_back.reshape(n_cases, -1) - rough_log_z - np.log(n_local)
    fraction_below_cap = np.exp(np.minimum(np.log(cap) - log_back_parts, 0))
    broad_parts *= 1 - fraction_below_cap

    parts = np.hstack([broad_parts, local_parts])
    total = parts.sum(axis=1)
    variance = n_broad * broad_parts.var(axis=1) + n_local * local_parts.var(axis=1)
    # The two kinds of run disagree if the broad ones found less than was cut off.
    disagreement = np.maximum(cut_off - broad_parts.sum(axis=1), 0)
    missed = np.maximum(1 - broad_total / total, 0)
    return Weighted(
        hidden=side_by_side([broad.hidden, local.hidden], n_cases),
        shares=parts / total[:, None],
        log_z=np.maximum(rough_log_z[:, 0] + np.log(total), bound),
        standard_error=np.sqrt((variance + disagreement**2) / total**2 + (_UNSEEN * missed) ** 2),
        bound=bound,
        missed=missed,
    )


def _log_mean(log_weights: Array) -> Array:
    return log_sum_exp(log_weights.T) - np.log(log_weights.shape[1])
