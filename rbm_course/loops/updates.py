"""The update of a model with biases. Its matrices come transposed, so that a row is contiguous."""

import numpy as np

from rbm_course.loops.compiling import njit
from rbm_course.loops.learning import climb
from rbm_course.support.checks import Array


@njit
def mean_gap(data: Array, dream: Array, offset: Array, pull: float) -> Array:
    """Return each unit's mean in the data less its mean in the dream. Cases are rows.

    `offset` moves a little towards the data's mean.
    """
    data_sum, gap = np.zeros_like(offset), np.zeros_like(offset)
    for case in range(len(data)):
        for unit in range(offset.size):
            data_sum[unit] += data[case, unit]
    for case in range(len(dream)):
        for unit in range(offset.size):
            gap[unit] += dream[case, unit]
    for unit in range(offset.size):
        mean = data_sum[unit] / len(data)
        gap[unit] = mean - gap[unit] / len(dream)
        offset[unit] += pull * (mean - offset[unit])
    return gap


@njit(fastmath={"reassoc", "contract"})  # the terms of a sum may be added in any order
def climb_centred(
    weights: Array,
    speed: Array,
    gradient: Array,
    gaps: tuple[Array, Array],
    offsets: tuple[Array, Array],
    settings: tuple[float, float, float],
) -> bool:
    """Climb the gradient, taken about the offsets unless they are empty. Rows are visible units.

    `gaps` come in as the gradients of the two biases, and go out making up for the weights' step.
    Tell whether the weights are still finite.
    """
    (visible_gap, hidden_gap), (visible_offset, hidden_offset) = gaps, offsets
    rate, momentum, decay = np.array(settings, weights.dtype)
    hidden_gap_before, step, finite = hidden_gap.copy(), np.empty_like(hidden_gap), True
    for i in range(len(weights)):
        for j in range(step.size):
            step[j] = gradient[i, j] - decay * weights[i, j]
        if hidden_offset.size:
            gap, offset, along_offsets = visible_gap[i], visible_offset[i], weights.dtype.type(0)
            for j in range(step.size):
                step[j] -= gap * hidden_offset[j] + offset * hidden_gap_before[j]
                along_offsets += step[j] * hidden_offset[j]
                hidden_gap[j] -= step[j] * offset
            visible_gap[i] -= along_offsets
        for j in range(step.size if momentum else 0):
            step[j] = speed[i, j] = momentum * speed[i, j] + step[j]
        for j in range(step.size):
            weights[i, j] += rate * step[j]
            finite &= abs(weights[i, j]) < np.inf
    return finite


@njit
def climb_bias(bias: Array, speed: Array, gap: Array, settings: tuple[float, float, float]) -> bool:
    """Take one step with decay. Tell whether the bias is still finite."""
    rate, momentum, decay = settings
    for unit in range(bias.size):
        gap[unit] -= decay * bias[unit]
    return climb(bias, speed, gap, momentum, rate)
