"""The step that follows the gradient: momentum, weight decay and centring.

With centring (Melchior, Fischer and Wiskott 2016), the gradient is that of a model whose states
have *offsets* subtracted from them. The offsets are running means of the two layers. The stored
biases stay ordinary ones, because each step corrects them for the change in the weights.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rbm_course.model.backends import backend_of
from rbm_course.model.machine import Model
from rbm_course.support.checks import Array


class Gradient(NamedTuple):
    """The gradient of the log-likelihood with respect to each of the model's parameters."""

    weights: Array
    visible_bias: Array
    hidden_bias: Array


class OptimiserState(NamedTuple):
    """What the optimiser carries from one update to the next. Each step changes it in place."""

    weight_velocity: Array
    visible_velocity: Array
    hidden_velocity: Array
    visible_offset: Array
    hidden_offset: Array

    @classmethod
    def zeros(cls, model: Model) -> "OptimiserState":
        return cls(
            weight_velocity=np.zeros_like(model.weights),
            visible_velocity=np.zeros_like(model.visible_bias),
            hidden_velocity=np.zeros_like(model.hidden_bias),
            visible_offset=np.zeros_like(model.visible_bias),
            hidden_offset=np.zeros_like(model.hidden_bias),
        )

    def converted(self, convert: Callable[[Array], Array]) -> "OptimiserState":
        return OptimiserState(*map(convert, self))


class Optimiser(NamedTuple):
    """Gradient ascent. `RBM` describes the settings."""

    momentum: float = 0.0
    weight_decay: float = 0.0
    bias_decay: float = 0.0
    centering: bool = False

    def step(
        self, model: Model, state: OptimiserState, gradient: Gradient, learning_rate: float
    ) -> bool:
        """Change the model in place. Return False if one of its parameters has overflowed."""
        backend = backend_of(model.weights)
        offsets = (state.visible_offset, state.hidden_offset) if self.centering else None
        weight_settings = (learning_rate, self.momentum, self.weight_decay)
        bias_settings = (learning_rate, self.momentum, self.bias_decay)

        # The weights go first, because centring also corrects the two bias gradients.
        is_finite = backend.climb_centred(
            model.weights,
            state.weight_velocity,
            gradient.weights,
            (gradient.visible_bias, gradient.hidden_bias),
            offsets,
            weight_settings,
        )
        is_finite &= backend.climb_bias(
            model.visible_bias, state.visible_velocity, gradient.visible_bias, bias_settings
        )
        is_finite &= backend.climb_bias(
            model.hidden_bias, state.hidden_velocity, gradient.hidden_bias, bias_settings
        )
        return is_finite
