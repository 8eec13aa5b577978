"""The numba assignment: a full solution, and then how it is marked."""

import numpy as np
from numba import njit

from rbm_course.grading import Task
from rbm_course.grading.rubrics import grey_visible, tasks_of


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


# Marking


GOODNESS_MISTAKES = tasks_of("cd1")["configuration_goodness"].mistakes
SAMPLE_INPUTS = {
    "probabilities": grey_visible,
    "uniforms": lambda rng, size: (grey_visible(rng, size) - 0.01).round(2),  # which never tie
}
TASKS = [
    Task(goodness_loop, 5, given=[], mistakes=GOODNESS_MISTAKES, must_be_compiled=True),
    Task(sample_loop, 5, SAMPLE_INPUTS, given=[], must_be_compiled=True),
]
