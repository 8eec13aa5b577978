"""A full solution of the numba assignment, as a student would write it."""
# mypy: allow-untyped-defs

import numpy as np
from numba import njit


@njit
def goodness_loop(rbm_w, visible_state, hidden_state):
    n_hidden, n_visible = rbm_w.shape
    n_cases = visible_state.shape[1]
    total = 0.0
    for j in range(n_hidden):
        for i in range(n_visible):
            for case in range(n_cases):
                total += hidden_state[j, case] * rbm_w[j, i] * visible_state[i, case]
    return total / n_cases


@njit
def sample_loop(probabilities, uniforms):
    states = np.empty(probabilities.shape)
    for unit in range(states.shape[0]):
        for case in range(states.shape[1]):
            states[unit, case] = uniforms[unit, case] < probabilities[unit, case]
    return states
