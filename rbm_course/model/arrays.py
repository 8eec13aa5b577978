"""The few operations beneath the model, on NumPy arrays. `tensors.py` has them on PyTorch's.

Code above them calls them through `xp = arrays_of(some_array)`, and otherwise uses only what both
kinds of array can do: arithmetic, slices, `.T`, `.reshape`, `.sum` and `.mean`.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

import numpy as np

from rbm_course import loops
from rbm_course.loops import matrices
from rbm_course.products import product
from rbm_course.streams import FastStream
from rbm_course.support.checks import Array


def _rows(states: Array) -> Array:
    return np.ascontiguousarray(states.T)


class NumbaArrays:
    """Each operation is a loop of `rbm_course.loops`, or NumPy's own. Cases are columns."""

    lib = np  # for the functions that NumPy and PyTorch spell alike
    product = staticmethod(product)
    logistic = staticmethod(matrices.logistic_in_place)
    swaps, respace = staticmethod(loops.swaps), staticmethod(loops.respace)
    climb_bias = staticmethod(loops.climb_bias)
    runs_at_once = 100

    def put(self, array: Any, dtype: Any) -> Array:
        """Return a copy of a NumPy array, to compute with."""
        return np.array(array, dtype, order="F")

    def get(self, array: Array) -> Array:
        """Return a NumPy array."""
        return array

    def stream(self, source: FastStream) -> Any:
        """Return random numbers for these arrays, fixed by `source`."""
        return source

    def normal(self, like: Array, stream: Any) -> Array:
        return stream.generator.standard_normal(like.shape[::-1], like.dtype).T

    def tempered(self, inputs: Array, beta: Any, shift: Array | None = None) -> Array:
        """Return `inputs * beta + shift[:, None]`, for one beta or one a column."""
        betas = np.array([beta], inputs.dtype) if type(beta) is float else beta
        return loops.tempered(_rows(inputs), betas, betas[:0] if shift is None else shift).T

    def goodness(self, hidden: Array, inputs: Array, visible: Array, visible_bias: Array) -> Array:
        """Return `(hidden * inputs).sum(axis=0) + visible_bias @ visible`."""
        return loops.goodness_of_each(_rows(hidden), _rows(inputs), _rows(visible), visible_bias)

    def mean_gap(self, data: Array, dream: Array, offset: Array, pull: float) -> Array:
        return loops.mean_gap(_rows(data), _rows(dream), offset, pull)

    def climb_centred(
        self, weights: Array, speed: Array, gradient: Array, gaps: Any, offsets: Any, how: Any
    ) -> bool:
        """Step the weights, about the two layers' `offsets` if there are any."""
        offsets = offsets or (gaps[0][:0], gaps[1][:0])
        return loops.climb_centred(weights.T, speed.T, gradient.T, gaps, offsets, how)

    def kept(self, old: Array, new: Array) -> Array:
        """Return what to carry over to the next update."""
        return new

    def repeating(self, update: Callable[..., bool], stream: Any) -> Callable[..., bool]:
        """Return the fastest way to call `update(batch, rate)` many times."""
        return update

    def working(self) -> AbstractContextManager[Any]:
        """Return the context for a long job. It checks for overflow itself."""
        return np.errstate(all="ignore")


NUMBA = NumbaArrays()


def arrays_on(device: Any) -> Any:
    """Return the operations for `RBM(device=...)`, or say why that device cannot be used."""
    if device is None:
        return NUMBA
    try:
        from rbm_course.model.tensors import tensors_on
    except ImportError as error:
        raise ValueError(
            f"device is {device!r}, which needs PyTorch ({error}). Run pip install torch, "
            "or use device=None."
        ) from None
    return tensors_on(str(device))


def arrays_of(array: Any) -> Any:
    """Return the operations for this array or tensor."""
    return NUMBA if isinstance(array, np.ndarray) else arrays_on(array.device)
