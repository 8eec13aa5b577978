"""How the numba assignment is marked."""

from numpy.random import Generator

from rbm_course.grading import Size, Task
from rbm_course.grading.rubrics.inputs import grey_visible
from rbm_course.support.checks import Array

from . import numba_solution as solution
from .cd1_marking import GOODNESS_MISTAKES


def some_uniforms(rng: Generator, size: Size) -> Array:
    """Return even numbers of hundredths. The probabilities are odd ones, so the two never tie."""
    return (grey_visible(rng, size) - 0.01).round(2)


# `py_func` is the loop before it is compiled. On such small inputs, compiling would not pay.
TASKS = [
    Task(
        solution.goodness_loop.py_func,
        marks=5,
        given=[],
        mistakes=GOODNESS_MISTAKES,
        must_be_compiled=True,
    ),
    Task(
        solution.sample_loop.py_func,
        marks=5,
        inputs={"probabilities": grey_visible, "uniforms": some_uniforms},
        given=[],
        mistakes={"uniforms-not-used": [lambda probabilities, uniforms: probabilities > 0.5]},
        must_be_compiled=True,
    ),
]
