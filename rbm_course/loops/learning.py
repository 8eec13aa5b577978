"""The two plain loops under `core.py`: the goodness, and the update of the weights."""

import numpy as np

from rbm_course.loops.compiling import njit
from rbm_course.support.checks import Array


@njit(fastmath={"reassoc", "contract"}, _nrt=False)  # the terms may be added in any order
def goodness(hidden_state: Array, hidden_input: Array) -> float:
    """Return the goodness of all cases together: each hidden unit's state times its input."""
    if hidden_state.shape != hidden_input.shape:
        raise ValueError("Each hidden state needs one input.")
    total = 0.0
    for case in range(hidden_state.shape[1]):
        for unit in range(hidden_state.shape[0]):
            total += hidden_state[unit, case] * hidden_input[unit, case]
    return total


@njit(_nrt=False)
def climb(
    model: Array, momentum_speed: Array, gradient: Array, momentum: float, learning_rate: float
) -> bool:
    """Take one step uphill, in place. Tell whether the model is still finite."""
    finite = True
    for cell in range(model.size):
        momentum_speed[cell] = momentum * momentum_speed[cell] + gradient[cell]
        model[cell] = model[cell] + momentum_speed[cell] * learning_rate
        finite &= abs(model[cell]) < np.inf
    return finite
