"""Measures of fit that need no partition function. Only `known` entries count."""

import numpy as np

from rbm_course import loops
from rbm_course.model.machine import Model
from rbm_course.support.checks import Array


def reconstruction_errors(model: Model, visible: Array, known: Array | None = None) -> Array:
    """Return each case's mean squared error a unit after one pass up and down, of shape (n,)."""
    error = (model.visible_probabilities(model.hidden_probabilities(visible)) - visible) ** 2
    return error.mean(0) if known is None else (error * known).sum(0) / known.sum(0).clip(1, None)


def pseudo_likelihood(model: Model, visible: Array, known: Array | None = None) -> Array:
    """Return each case's sum over features of log P(feature | all the others), of shape (n,)."""
    units, n_cases = model.visible, visible.shape[1]
    by_level = units.width, model.n_features
    weights = np.ascontiguousarray(model.weights.T).reshape(*by_level, -1)
    inputs = np.ascontiguousarray(model.hidden_input(visible).T, float)
    means = model.visible_probabilities(model.hidden_probabilities(visible))
    known = np.ones_like(visible) if known is None else known
    log_odds = np.full((model.n_features, n_cases), -np.inf)  # of all values against the case's own
    for other, log_weight in units.alternatives(means):
        change = (other - visible) * known.astype(float)
        gain = (
            model.visible_bias[:, None] * change + units.log_base(other) - units.log_base(visible)
        )
        changes = np.ascontiguousarray(change.T).reshape(n_cases, *by_level)
        gain = gain.reshape(*by_level, -1).sum(0) + loops.softplus_gains(weights, inputs, changes).T
        log_odds = np.logaddexp(log_odds, gain + log_weight)
    return -(log_odds * known[: model.n_features]).sum(0)


def diagnosis(model: Model, visible: Array) -> str | None:
    """Say what went wrong if the hidden units cannot tell these cases (p, n) apart."""
    if len(model.weights) < 2 or min(visible.shape) < 4 or not np.ptp(visible, axis=1).any():
        return None
    hidden = model.hidden_probabilities(visible)
    is_stuck = np.mean((hidden.max(axis=1) < 0.01) | (hidden.min(axis=1) > 0.99)) >= 0.9
    is_wrong = reconstruction_errors(model, visible).mean() > visible.var(axis=1).mean()
    if is_stuck or (is_wrong and np.mean(abs(hidden - 0.5) > 0.49) >= 0.9 and not model.leaves_out):
        return (
            "The hidden units have saturated: nearly all are fully on or fully off. "
            "The learning rate is probably too high; lower learning_rate or momentum."
        )
    weights = model.weights.astype(np.float64)
    lengths = np.sqrt(np.einsum("ij,ij->i", weights, weights))
    overlaps = np.einsum("ij,j", weights, weights[lengths.argmax()])
    if np.mean(overlaps > 0.98 * lengths * lengths.max()) >= 0.9 or np.ptp(hidden, 1).max() < 1e-3:
        return (
            "The hidden units have come out alike. The decay or the learning rate is probably too "
            "high, or training too short; lower weight_decay or learning_rate, or raise n_iter."
        )
    return None
