"""Measures of fit that need no partition function.

Each takes visible states of shape (p, n). If `is_known` is given, only its True entries count.
"""

import numpy as np

from rbm_course import loops
from rbm_course.model.machine import Model
from rbm_course.support.checks import Array

_MOST_UNITS = 0.9  # a warning needs at least this share of the hidden units to be affected


def reconstruction_errors(model: Model, visible: Array, is_known: Array | None = None) -> Array:
    """Return each case's mean squared error after one pass up and down, of shape (n,)."""
    reconstruction = model.visible_probabilities(model.hidden_probabilities(visible))
    errors = (reconstruction - visible) ** 2
    if is_known is None:
        return errors.mean(0)
    return (errors * is_known).sum(0) / is_known.sum(0).clip(1, None)


def pseudo_likelihood(model: Model, visible: Array, is_known: Array | None = None) -> Array:
    """Return each case's sum over features of log P(feature | all the others), of shape (n,).

    P(feature | others) is 1 over the sum, for every value that the feature could take, of the odds
    of the case with that value against the case as it is.
    """
    units = model.visible_units
    n_cases = visible.shape[1]
    n_features = model.n_features
    if is_known is None:
        is_known = np.ones(visible.shape, bool)
    weights = np.ascontiguousarray(model.weights.T).reshape(-1, n_features, model.n_hidden)
    hidden_inputs = np.ascontiguousarray(model.hidden_input(visible).T, float)
    means = model.visible_probabilities(model.hidden_probabilities(visible))

    log_total_odds = np.full((n_features, n_cases), -np.inf)
    for other, log_weight in units.alternatives(means):
        change = (other - visible) * is_known.astype(float)
        base_gain = units.log_base(other) - units.log_base(visible)
        visible_gain = model.visible_bias[:, None] * change + base_gain
        visible_gain = visible_gain.reshape(-1, n_features, n_cases).sum(axis=0)
        changes = np.ascontiguousarray(change.T).reshape(n_cases, -1, n_features)
        hidden_gain = loops.softplus_gains(weights, hidden_inputs, changes).T
        log_total_odds = np.logaddexp(log_total_odds, visible_gain + hidden_gain + log_weight)
    return -(log_total_odds * is_known[:n_features]).sum(axis=0)


def diagnosis(model: Model, visible: Array) -> str | None:
    """Say what went wrong if the hidden units cannot tell these cases apart."""
    cases_differ = np.ptp(visible, axis=1).any()
    if model.n_hidden < 2 or min(visible.shape) < 4 or not cases_differ:
        return None
    hidden = model.hidden_probabilities(visible)
    if _is_saturated(model, visible, hidden):
        return (
            "The hidden units have saturated: nearly all are fully on or fully off. "
            "The learning rate is probably too high; lower learning_rate or momentum."
        )
    if _has_alike_units(model) or np.ptp(hidden, axis=1).max() < 1e-3:
        return (
            "The hidden units have come out alike. The decay or the learning rate is probably too "
            "high, or training too short; lower weight_decay or learning_rate, or raise n_iter."
        )
    return None


def _is_saturated(model: Model, visible: Array, hidden: Array) -> bool:
    is_stuck = (hidden.max(axis=1) < 0.01) | (hidden.min(axis=1) > 0.99)
    if is_stuck.mean() >= _MOST_UNITS:
        return True
    if model.omits_unknown:
        return False
    is_certain = abs(hidden - 0.5) > 0.49
    is_worse_than_means = reconstruction_errors(model, visible).mean() > visible.var(axis=1).mean()
    return is_worse_than_means and is_certain.mean() >= _MOST_UNITS


def _has_alike_units(model: Model) -> bool:
    """Tell whether most units' weights point the same way as those of the strongest unit."""
    weights = model.weights.astype(np.float64)
    lengths = np.sqrt(np.einsum("ij,ij->i", weights, weights))
    overlaps = np.einsum("ij,j", weights, weights[lengths.argmax()])
    is_parallel = overlaps > 0.98 * lengths * lengths.max()
    return is_parallel.mean() >= _MOST_UNITS
