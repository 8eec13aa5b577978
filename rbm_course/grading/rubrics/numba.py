"""The numba assignment."""

from rbm_course.grading.rubrics.cd1 import GOODNESS_MISTAKES, goodness
from rbm_course.grading.rubrics.task import Array, Task, grey_visible


def goodness_loop(rbm_w: Array, visible_state: Array, hidden_state: Array) -> float:
    return goodness(rbm_w, visible_state, hidden_state)


def sample_loop(probabilities: Array, uniforms: Array) -> Array:
    return (uniforms < probabilities).astype(float)


SAMPLE_INPUTS = {
    "probabilities": grey_visible,
    "uniforms": lambda rng, size: (grey_visible(rng, size) - 0.01).round(2),  # which never tie
}
TASKS = [
    Task(goodness_loop, 5, given=[], mistakes=GOODNESS_MISTAKES, must_be_compiled=True),
    Task(sample_loop, 5, SAMPLE_INPUTS, given=[], must_be_compiled=True),
]
