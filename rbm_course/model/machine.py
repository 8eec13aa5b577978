"""An RBM with biases: the conditionals of `core.py` with a vector added, and its one Gibbs step."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rbm_course.loops import matrices
from rbm_course.model.arrays import NUMBA, arrays_of
from rbm_course.model.units import BINARY, Binary
from rbm_course.products import LOGISTIC
from rbm_course.support import checks
from rbm_course.support.checks import Array


class Clamp(NamedTuple):
    """Visible units held fixed: `free` is 1 where a unit is sampled, and `values` is 0 there."""

    values: Array
    free: Array


class Step(NamedTuple):
    """Where a Gibbs step ends. A tempered step also gives the goodness that `beta` multiplies."""

    visible: Array
    hidden: Array
    probabilities: Array
    goodness: Array | None


class Model(NamedTuple):
    """Weights (h, p) and contiguous biases (p,) and (h,) of one float dtype.

    Its methods take states with one case a column. `leaves_out` marks a model of ratings, in which
    each case has an RBM of its own: the shared one without the units that the case does not know.
    """

    weights: Array
    visible_bias: Array
    hidden_bias: Array
    visible: Binary = BINARY
    hidden: Binary = BINARY
    leaves_out: bool = False
    clamp: Clamp | None = None
    means: Array | None = None  # of the training data, from which annealing does best to start

    @property
    def parameters(self) -> tuple[Array, Array, Array]:
        return self[:3]

    @property
    def n_features(self) -> int:
        return len(self.visible_bias) // self.visible.width

    def hidden_input(self, visible: Array) -> Array:
        """Return `weights @ visible + hidden_bias`, of shape (h, n)."""
        return arrays_of(self.weights).product(self.weights, visible, self.hidden_bias)

    def visible_input(self, hidden: Array) -> Array:
        """Return `weights.T @ hidden + visible_bias`, of shape (p, n)."""
        return arrays_of(self.weights).product(self.weights.T, hidden, self.visible_bias)

    def hidden_probabilities(self, visible: Array) -> Array:
        """Return each hidden unit's probability of being on, of shape (h, n)."""
        product = arrays_of(self.weights).product
        return product(self.weights, visible, self.hidden_bias, 1.0, LOGISTIC)

    def visible_probabilities(self, hidden: Array) -> Array:
        """Return each visible unit's mean, of shape (p, n): for a binary unit, its probability."""
        return self.visible.mean(self.visible_input(hidden))

    def gibbs(self, hidden: Array, stream: Any, beta: Any = None, shift: Any = None) -> Step:
        """Sample down to the visible units and up again.

        `beta` is an inverse temperature, a float or one a chain, which multiplies every input.
        `shift` is a further visible bias, which it leaves alone.
        """
        xp, inputs = arrays_of(self.weights), self.visible_input(hidden)
        if beta is None:
            visible = self.visible.sample(inputs, stream)
        else:
            visible = self.visible.at(beta).sample(xp.tempered(inputs, beta, shift), stream)
        if self.clamp:
            visible *= self.clamp.free
            visible += self.clamp.values
        inputs = self.hidden_input(visible)
        probabilities = xp.logistic(inputs if beta is None else xp.tempered(inputs, beta))
        hidden = stream.bernoulli(probabilities)
        if beta is None:
            return Step(visible, hidden, probabilities, None)
        goodness = xp.goodness(hidden, inputs, visible, self.visible_bias)
        return Step(visible, hidden, probabilities, self.visible.with_base(goodness, visible))

    def own_goodness(self, visible: Array) -> Array:
        """Return the part of the goodness that needs no hidden unit, of shape (n,)."""
        return (visible * self.visible_bias[:, None] + self.visible.log_base(visible)).sum(0)

    def free_energy(self, visible: Array) -> Array:
        """Return minus the log of exp(goodness) summed over all hidden states, of shape (n,)."""
        hidden_term = self.hidden.log_normaliser_sums(self.hidden_input(visible))
        return -(self.own_goodness(visible) + hidden_term)

    def swapped(self) -> "Model":
        """Return the same distribution with the layers' roles exchanged."""
        return Model(self.weights.T, self.hidden_bias, self.visible_bias, self.hidden, self.visible)

    def converted(self, convert: Callable[[Array], Array]) -> "Model":
        """Return the model with `convert` applied to each array that it computes with."""
        clamp = self.clamp and Clamp(*map(convert, self.clamp))
        others = self.visible.converted(convert), self.hidden, self.leaves_out, clamp, self.means
        return Model._make([*map(convert, self.parameters), *others])

    def astype(self, dtype: Any, xp: Any = NUMBA) -> "Model":
        """Return a copy in this dtype, among the arrays of `xp`."""
        return self.converted(lambda part: xp.put(part, dtype))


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
    return matrices.logistic_in_place(np.array(checks.numbers(x, "x")))[()]
