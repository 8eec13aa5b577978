"""An RBM with biases: the conditionals of `core.py` with a vector added, and its energies."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from rbm_course import arithmetic, checks
from rbm_course.checks import Array
from rbm_course.products import LOGISTIC, product
from rbm_course.scaling import UNSCALED
from rbm_course.streams import Stream


class Model(NamedTuple):
    """Weights (h, p) and contiguous biases (p,) and (h,) of one float dtype.

    Its methods take states of that dtype, one case a column, and do not check them.
    """

    weights: Array
    visible_bias: Array
    hidden_bias: Array

    def hidden_input(self, visible: Array) -> Array:
        """Return `weights @ visible + hidden_bias`, of shape (h, n)."""
        return product(self.weights, visible, self.hidden_bias)

    def hidden_probabilities(self, visible: Array, temperature: float = 1.0) -> Array:
        """Return each hidden unit's probability of being on, of shape (h, n)."""
        return product(self.weights, visible, self.hidden_bias, temperature, LOGISTIC)

    def visible_probabilities(self, hidden: Array, temperature: float = 1.0) -> Array:
        """Return each visible unit's probability of being on, of shape (p, n)."""
        return product(self.weights.T, hidden, self.visible_bias, temperature, LOGISTIC)

    def gibbs(self, hidden: Array, stream: Stream, temperature: float = 1.0) -> tuple[Array, Array]:
        """Go down and up again: return a visible sample and its hidden probabilities."""
        visible = stream.bernoulli(self.visible_probabilities(hidden, temperature))
        return visible, self.hidden_probabilities(visible, temperature)

    def free_energy(self, visible: Array) -> Array:
        """Return minus the log of exp(goodness) summed over all hidden states, of shape (n,)."""
        hidden_term = arithmetic.softplus_sums(self.hidden_input(visible))
        return -(np.einsum("i,ij", self.visible_bias, visible) + hidden_term)

    def pseudo_likelihood(self, visible: Array) -> Array:
        """Return the sum over units of log P(unit | all the other visible units), of shape (n,)."""
        weights, inputs = np.asfortranarray(self.weights), self.hidden_input(visible)
        flips = 1 - 2 * visible
        gain = self.visible_bias[:, None] * flips - arithmetic.softplus_sums(inputs)
        for case in range(visible.shape[1]):  # how much likelier each single flip would make it
            gain[:, case] += arithmetic.softplus_sums(weights, flips[:, case], inputs[:, case])
        return -arithmetic.softplus_sums(gain)

    def reconstruction_errors(self, visible: Array) -> Array:
        """Return the mean squared error a unit after one pass up and down, of shape (n,)."""
        error = self.visible_probabilities(self.hidden_probabilities(visible)) - visible
        return np.einsum("ij,ij->j", error, error) / len(error)

    def swapped(self) -> "Model":
        """Return the same distribution with the layers' roles exchanged."""
        return Model(self.weights.T, self.hidden_bias, self.visible_bias)

    def astype(self, dtype: DTypeLike) -> "Model":
        """Return a copy in this dtype."""
        return Model(*(np.array(part, dtype, order="F") for part in self))


def checked_model(
    rbm_w: Any, visible_bias: ArrayLike | None = None, hidden_bias: ArrayLike | None = None
) -> Model:
    """Return the float64 `Model` for bare weights and optional biases, or for a fitted `RBM`."""
    if hasattr(rbm_w, "fit"):
        if not hasattr(rbm_w, "components_"):
            raise ValueError("This RBM is not fitted yet. Call its fit method first.")
        if visible_bias is not None or hidden_bias is not None:
            raise ValueError("A fitted RBM has its own biases: leave out the bias arguments.")
        visible_bias, hidden_bias = rbm_w.intercept_visible_, rbm_w.intercept_hidden_
        rbm_w = rbm_w.components_
    weights = checks.finite(checks.matrix(rbm_w, "rbm_w"), "rbm_w")
    return Model(
        weights,
        _checked_bias(visible_bias, "visible_bias", weights, axis=1),
        _checked_bias(hidden_bias, "hidden_bias", weights, axis=0),
    )


def _checked_bias(values: ArrayLike | None, name: str, weights: Array, axis: int) -> Array:
    n_units = weights.shape[axis]
    bias = np.zeros(n_units) if values is None else checks.numbers(values, name)
    if bias.size != n_units or bias.squeeze().ndim > 1:
        raise ValueError(
            f"{name} has shape {bias.shape}, but rbm_w is {checks.size_of(weights)} "
            f"(hidden x visible), so it needs a vector of {n_units} values."
        )
    return checks.finite(bias.ravel(), name)


def checked_data(data: ArrayLike, name: str, model: Model, rbm_w: Any) -> Array:
    """Return visible states (p, n) for `model`, scaled as in training if `rbm_w` is an `RBM`."""
    states = checks.layer(data, name, model.weights, axis=1)
    if getattr(data, "dtype", None) == np.bool_:
        return states
    return getattr(rbm_w, "data_range_", UNSCALED).apply(states)


def log_odds_of_means(means: Array) -> Array:
    """Return the biases of independent units with about these means, none of them certain."""
    means = 0.01 + 0.98 * means.clip(0, 1)
    return np.log(means / (1 - means))


def binary_states(n_units: int, chunk_size: int) -> Iterator[Array]:
    """Yield every state of `n_units` units, as the columns of one reused float64 matrix."""
    n_fast = min(n_units, max(chunk_size, 1).bit_length() - 1)
    states = np.asfortranarray(np.arange(2**n_fast) >> np.arange(n_units)[:, None] & 1, np.float64)
    for number in range(2 ** (n_units - n_fast)):
        states[n_fast:] = number >> np.arange(n_units - n_fast)[:, None] & 1
        yield states


def logistic(x: ArrayLike) -> Array:
    """Return 1 / (1 + exp(-x)), which reaches exactly 0 and 1 where R's does.

    Parameters
    ----------
    x : number or array of any shape

    Returns
    -------
    float or ndarray of that shape

    Examples
    --------
    >>> logistic([-1000, 0, 1000])
    array([0. , 0.5, 1. ])
    """
    x = checks.numbers(x, "x")
    if x.ndim == 2 and x.flags.f_contiguous:
        return arithmetic.logistic(x)
    return arithmetic.logistic(x.reshape(-1, 1)).reshape(x.shape)[()]
