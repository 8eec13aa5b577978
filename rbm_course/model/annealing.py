"""Estimates for models too large to enumerate, by annealed importance sampling (Neal 2001).

Chains move from independent units to the model. Each ends with a weight, and the weighted chains
stand for the model even where Gibbs sampling could never cross from one mode to another.
"""

from itertools import pairwise
from typing import Any

import numpy as np

from rbm_course.loops.matrices import reuse_freed_memory
from rbm_course.model.arrays import NUMBA
from rbm_course.model.enumeration import Completion, log_sum_exp
from rbm_course.model.machine import Clamp, Model
from rbm_course.streams import FastStream
from rbm_course.support.checks import Array
from rbm_course.support.threads import in_threads

_SPARE_CHAINS = 400  # so that even one sample is a choice among many


def anneal(
    model: Model, start_bias: Array, n_runs: int, n_steps: int, source: FastStream, xp: Any = NUMBA
) -> tuple[Array, Array]:
    """Return the runs' log weights, whose exponentials average Z, and their hidden states.

    The runs start from independent visible units with the biases `start_bias`.
    """

    def some_runs(task: tuple[slice, Array]) -> tuple[Array, Array]:
        runs, stream = task[0], xp.stream(FastStream(task[1]))
        clamp = model.clamp and Clamp(*(xp.put(part[:, runs], np.float32) for part in model.clamp))
        path = difference._replace(clamp=clamp)
        step = path.gibbs(xp.put(blank[:, runs], np.float32), stream, 0.0, shift)
        log_weights = 0
        for before, beta in pairwise(betas.tolist()):
            log_weights = log_weights + (beta - before) * step.goodness
            step = path.gibbs(step.hidden, stream, beta, shift)
        return xp.get(log_weights), xp.get(step.hidden)

    # From noise every temperature is hard. From the data's means the last ones are, so dwell there.
    betas = 1 - np.linspace(1, 0, n_steps + 1) ** (2 if start_bias.any() else 1)
    difference = model._replace(visible_bias=model.visible_bias - start_bias, clamp=None)
    difference, shift = difference.astype(np.float32, xp), xp.put(start_bias, np.float32)
    blank, size = np.zeros((len(model.weights), n_runs), bool), min(xp.runs_at_once, n_runs)
    reuse_freed_memory(4 * size * sum(model.weights.shape))
    blocks = [slice(start, start + size) for start in range(0, n_runs, size)]
    seeds = source.generator.integers(2**32, size=(len(blocks), 4))
    log_weights, hidden = zip(*in_threads(some_runs, zip(blocks, seeds, strict=True)), strict=True)
    return np.hstack(log_weights) + _start_log_z(model, start_bias), np.hstack(hidden)


def _start_log_z(model: Model, start_bias: Array) -> Array:
    model = model._replace(visible=model.visible.at(0.0))
    terms = model.visible.log_normaliser(start_bias[:, None].astype(float))
    if model.clamp:
        held = model._replace(visible_bias=start_bias).own_goodness(model.clamp.values)
        terms = np.vstack([terms * model.clamp.free[: len(terms)], held])
    return terms.sum(axis=0) + len(model.weights) * np.log(2)


def start_bias_for(model: Model, n_steps: int, source: FastStream, xp: Any = NUMBA) -> Array:
    """Choose between two starts: noise, and independent units with the data's or the model's means.

    Those means suit images, but can hide a mode. So they must do much better in a short pass.
    """
    noise, short = 0 * model.visible_bias, (100, min(n_steps, 200 + n_steps // 10), source, xp)
    from_noise, hidden = anneal(model, noise, *short)
    means = model.visible_probabilities(hidden).mean(axis=1)
    if model.means is not None and model.means.shape == means.shape:
        means = model.means
    bias = model.visible.at(0.0).bias_for(means)
    return bias if anneal(model, bias, *short)[0].mean() > from_noise.mean() + 3 else noise


def annealed_hidden_samples(
    model: Model, n_samples: int, n_steps: int, stream: FastStream
) -> Array:
    """Return hidden states (h, n_samples), picked from annealed runs in proportion to weight."""
    start_bias, n_runs = start_bias_for(model, n_steps, stream), n_samples + _SPARE_CHAINS
    for length in n_steps, 5 * n_steps:
        log_weights, hidden = anneal(model, start_bias, n_runs, length, stream)
        shares = np.exp(log_weights - log_sum_exp(log_weights))
        if 1 / (shares**2).sum() > n_runs / 10:  # enough of the runs carry weight
            break
    # Evenly spaced picks repeat a run as seldom as its weight allows.
    places = (stream.generator.permutation(n_samples) + stream.generator.random()) / n_samples
    hidden = hidden[:, np.searchsorted(shares.cumsum()[:-1], places)]
    for _ in range(n_steps // 4):  # this parts the samples that were picked from one run
        hidden = model.gibbs(hidden, stream).hidden
    return hidden


def annealed_completion(
    model: Model, values: Array, free: Array, n_runs: int, n_steps: int, stream: FastStream
) -> Completion:
    """Anneal runs for each case with its known units held, then average further Gibbs steps."""
    clamp = Clamp(*(part.T.repeat(n_runs, axis=0).T for part in (values, free)))
    model, n_averaged = model._replace(clamp=clamp).astype(np.float32), n_steps // 3 + 1
    noise = 0 * model.visible_bias
    log_weights, hidden = anneal(model, noise, len(free.T) * n_runs, n_steps, stream)
    visible_sum = hidden_sum = np.float32(0)
    for _ in range(n_averaged):
        _, hidden, probabilities, _ = model.gibbs(hidden, stream)
        visible_sum += model.visible_probabilities(hidden)
        hidden_sum += probabilities
    log_weights = log_weights.reshape(-1, n_runs)
    log_total = log_sum_exp(log_weights.T)
    shares = np.exp(log_weights - log_total[:, None]) / n_averaged
    visible, hidden = (
        np.einsum("cru,cr->uc", sums.T.reshape(*shares.shape, -1), shares)
        for sums in (visible_sum, hidden_sum)
    )
    return Completion(values + free * visible, hidden, log_total - np.log(n_runs))
