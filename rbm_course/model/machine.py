"""An RBM with biases: the conditionals of `core.py` with a bias added, and the Gibbs step.

*Goodness* is Hinton's word for minus the energy. A state's probability is exp(goodness) / Z.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rbm_course.model.backends import NUMBA, Backend, backend_of
from rbm_course.model.units import BINARY, Units
from rbm_course.support.checks import Array


class Step(NamedTuple):
    """Where a Gibbs step ends: both layers' states, and the hidden units' probabilities."""

    visible: Array
    hidden: Array
    probabilities: Array


class TemperedStep(NamedTuple):
    """The same, with the part of each chain's goodness that its inverse temperature multiplies."""

    visible: Array
    hidden: Array
    probabilities: Array
    goodness: Array


class Model(NamedTuple):
    """An RBM with p visible and h hidden units. Its methods take one case in each column.

    Attributes
    ----------
    weights, visible_bias, hidden_bias : arrays of shape (h, p), (p,) and (h,)
        They have one float dtype, and the biases are contiguous.
    visible_units, hidden_units : Units
        The kind of unit in each layer.
    omits_unknown : bool
        True for a model of ratings. Each case then has an RBM of its own, which shares these
        weights but has only the visible units that are known in that case.
    data_means : array of shape (p,), or None
        The visible units' means in the training data, which are a good start for annealing.
    has_levels : bool
        Some features are categories, which the estimator has numbered from 0.
    """

    weights: Array
    visible_bias: Array
    hidden_bias: Array
    visible_units: Units = BINARY
    hidden_units: Units = BINARY
    omits_unknown: bool = False
    data_means: Array | None = None
    has_levels: bool = False

    @property
    def parameters(self) -> tuple[Array, Array, Array]:
        return self.weights, self.visible_bias, self.hidden_bias

    @property
    def n_hidden(self) -> int:
        return len(self.hidden_bias)

    @property
    def n_features(self) -> int:
        """The number of columns in the data. A feature may need several visible units."""
        return self.visible_units.n_features(len(self.visible_bias))

    def hidden_input(self, visible: Array) -> Array:
        """Return `weights @ visible + hidden_bias`, of shape (h, n)."""
        return backend_of(self.weights).product(self.weights, visible, self.hidden_bias)

    def visible_input(self, hidden: Array) -> Array:
        """Return `weights.T @ hidden + visible_bias`, of shape (p, n)."""
        return backend_of(self.weights).product(self.weights.T, hidden, self.visible_bias)

    def hidden_probabilities(self, visible: Array) -> Array:
        """Return each hidden unit's mean, of shape (h, n): for a binary unit, its probability."""
        return self.hidden_units.mean(self.hidden_input(visible))

    def visible_probabilities(self, hidden: Array) -> Array:
        """Return each visible unit's mean, of shape (p, n): for a binary unit, its probability."""
        return self.visible_units.mean(self.visible_input(hidden))

    def sample_hidden(self, visible: Array, stream: Any) -> Array:
        """Return random hidden states (h, n), given the visible ones."""
        return self.hidden_units.sample(self.hidden_input(visible), stream)

    def gibbs(self, hidden: Array, stream: Any) -> Step:
        """Sample the visible units given `hidden`, and then the hidden units given those."""
        visible = self.visible_units.sample(self.visible_input(hidden), stream)
        probabilities = self.hidden_probabilities(visible)
        hidden = self.hidden_units.draw(probabilities, stream)
        return Step(visible, hidden, probabilities)

    def tempered_gibbs(
        self, hidden: Array, stream: Any, beta: Any, shift: Array | None = None
    ) -> TemperedStep:
        """Take a Gibbs step in which every input is multiplied by an inverse temperature.

        `beta` is a float, or has one value for each chain. `shift` is a further visible bias, which
        `beta` does not multiply.
        """
        backend = backend_of(self.weights)
        visible_units = self.visible_units.at(beta)
        hidden_units = self.hidden_units.at(beta)

        visible_input = backend.tempered(self.visible_input(hidden), beta, shift)
        visible = visible_units.sample(visible_input, stream)
        hidden_input = self.hidden_input(visible)
        probabilities = hidden_units.mean(backend.tempered(hidden_input, beta))
        hidden = hidden_units.draw(probabilities, stream)

        goodness = backend.goodness(hidden, hidden_input, visible, self.visible_bias)
        goodness = self.visible_units.add_tempered_base(goodness, visible)
        goodness = self.hidden_units.add_tempered_base(goodness, hidden)
        return TemperedStep(visible, hidden, probabilities, goodness)

    def visible_goodness(self, visible: Array) -> Array:
        """Return the part of the goodness that involves no hidden unit, of shape (n,)."""
        return (visible * self.visible_bias[:, None] + self.visible_units.log_base(visible)).sum(0)

    def free_energy(self, visible: Array) -> Array:
        """Return minus the log of exp(goodness) summed over all hidden states, of shape (n,)."""
        hidden_term = self.hidden_units.log_normaliser_sums(self.hidden_input(visible))
        return -(self.visible_goodness(visible) + hidden_term)

    def given(self, states: Array) -> "Model":
        """Return the model with the known visible states (p, n) held fixed. NaN means unknown."""
        return self._replace(visible_units=self.visible_units.given(states))

    def swapped(self) -> "Model":
        """Return the same distribution, with the visible and hidden layers exchanged."""
        return Model(
            weights=self.weights.T,
            visible_bias=self.hidden_bias,
            hidden_bias=self.visible_bias,
            visible_units=self.hidden_units,
            hidden_units=self.visible_units,
        )

    def converted(self, convert: Callable[[Array], Array]) -> "Model":
        """Return the model with `convert` applied to each array that it computes with."""
        return self._replace(
            weights=convert(self.weights),
            visible_bias=convert(self.visible_bias),
            hidden_bias=convert(self.hidden_bias),
            visible_units=self.visible_units.converted(convert),
            hidden_units=self.hidden_units.converted(convert),
        )

    def astype(self, dtype: Any, backend: Backend = NUMBA) -> "Model":
        """Return a copy in this dtype, for a backend to compute with."""
        return self.converted(lambda array: backend.from_numpy(array, dtype))


def mean_model(models: list[Model]) -> Model:
    """Return the model whose arrays are the means of those of some models with the same layers."""
    arrays_of_each = [_arrays_of(model) for model in models]
    means = (np.mean(arrays, axis=0) for arrays in zip(*arrays_of_each, strict=True))
    return models[-1].converted(lambda _: np.asfortranarray(next(means)))


def _arrays_of(model: Model) -> list[Array]:
    """Return the arrays that `converted` converts, in its order."""
    arrays = []

    def keep(array: Array) -> Array:
        arrays.append(array)
        return array

    model.converted(keep)
    return arrays
