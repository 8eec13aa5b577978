"""The model's array operations on NumPy arrays. Each calls NumPy or a loop in `rbm_course.loops`.

States have one case in each column. The loops want one case in each row, so they get transposes.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

import numpy as np

from rbm_course import loops
from rbm_course.loops import categories, matrices
from rbm_course.loops.conditioning import solve_free
from rbm_course.products import product
from rbm_course.streams import FastStream
from rbm_course.support.checks import Array

Update = Callable[[Array, float], bool]


def _rows(states: Array) -> Array:
    return np.ascontiguousarray(states.T)


class NumbaBackend:
    """Computes on the CPU, in float32 or float64."""

    lib: Any = np  # for the functions that have the same name in NumPy and PyTorch
    runs_at_once = 100  # annealing works on this many chains at a time, which fit the CPU's cache

    product = staticmethod(product)
    logistic = staticmethod(matrices.logistic_in_place)
    swaps = staticmethod(loops.swaps)
    respace = staticmethod(loops.respace)
    climb_bias = staticmethod(loops.climb_bias)

    def from_numpy(self, array: Array, dtype: Any) -> Array:
        """Return a copy of a NumPy array, for this backend to compute with."""
        return np.array(array, dtype, order="F")

    def to_numpy(self, array: Array) -> Array:
        """Return one of this backend's arrays as a NumPy array. It may not be a copy."""
        return array

    def stream(self, source: FastStream) -> FastStream:
        """Return this backend's source of random numbers, seeded by `source`."""
        return source

    def normal(self, like: Array, stream: FastStream) -> Array:
        """Return standard normal numbers, in the shape and dtype of `like`."""
        return stream.generator.standard_normal(like.shape[::-1], like.dtype).T

    def tempered(self, inputs: Array, beta: Any, shift: Array | None = None) -> Array:
        """Return `inputs * beta + shift[:, None]`. `beta` is a float, or one for each column."""
        betas = np.array([beta], inputs.dtype) if type(beta) is float else beta
        if shift is None:
            shift = betas[:0]  # the loop takes an empty array to mean no shift
        return loops.tempered(_rows(inputs), betas, shift).T

    def goodness(self, hidden: Array, inputs: Array, visible: Array, visible_bias: Array) -> Array:
        """Return `(hidden * inputs).sum(axis=0) + visible_bias @ visible`."""
        return loops.goodness_of_each(_rows(hidden), _rows(inputs), _rows(visible), visible_bias)

    def softmax(self, inputs: Array) -> Array:
        """Return the probabilities of the levels, for inputs (cases, levels, features)."""
        return categories.softmax(np.ascontiguousarray(inputs))

    def choose_levels(self, probabilities: Array, uniforms: Array) -> Array:
        """Return states with one level on, given a uniform for each case and feature."""
        probabilities = np.ascontiguousarray(probabilities)
        return categories.choose_levels(probabilities, np.ascontiguousarray(uniforms))

    def solve_free(self, precision: Array, free: Array, pull: Array) -> Array:
        """Solve `precision @ x = pull` for each case, in only the units where `free` is 1."""
        if free.shape != pull.shape or free.dtype != pull.dtype:
            free = np.broadcast_to(free, pull.shape).astype(pull.dtype)
        precision = np.ascontiguousarray(precision, pull.dtype)
        return solve_free(precision, _rows(free), _rows(pull)).T

    def statistics(self, visible: Array, hidden: Array, out: Array) -> Array:
        """Set `out` to the mean over the n cases of hidden x visible: `hidden @ visible.T / n`."""
        return product(hidden, visible.T, None, visible.shape[1], out)

    def subtract_statistics(self, visible: Array, hidden: Array, out: Array) -> Array:
        """Do `out -= hidden @ visible.T / n`, without a temporary matrix."""
        return product(hidden, visible.T, None, -visible.shape[1], out, add=True)

    def bias_gradient(self, data: Array, samples: Array, offset: Array, fraction: float) -> Array:
        """Return each unit's mean in the data minus its mean in the samples.

        The same pass over the data moves `offset` this fraction of the way to the data's mean.
        """
        return loops.mean_gap(_rows(data), _rows(samples), offset, fraction)

    def climb_centred(
        self,
        weights: Array,
        velocity: Array,
        gradient: Array,
        bias_gradients: tuple[Array, Array],
        offsets: tuple[Array, Array] | None,
        settings: tuple[float, float, float],
    ) -> bool:
        """Step the weights; see `loops.climb_centred`. With no offsets there is no centring."""
        if offsets is None:
            empty = np.empty(0, weights.dtype)
            offsets = (empty, empty)
        return loops.climb_centred(
            weights.T, velocity.T, gradient.T, bias_gradients, offsets, settings
        )

    def carry_over(self, old: Any, new: Any) -> Any:
        """Return a sampler's `new` chains, stored where the next update will look for them."""
        return new

    def speed_up(self, update: Update, stream: FastStream) -> Update:
        """Return the fastest way to call `update(batch, learning_rate)` many times."""
        return update

    def working(self) -> AbstractContextManager[Any]:
        """Return the context for a long job. Such jobs check for overflow themselves."""
        return np.errstate(all="ignore")
