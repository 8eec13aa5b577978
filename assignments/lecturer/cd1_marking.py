"""How the cd1 assignment is marked. In the wrong versions, w, v and h are the task's arguments."""

import numpy as np

from rbm_course.grading import Task
from rbm_course.grading.rubrics.inputs import binary_visible
from rbm_course.grading.rubrics.task import PARTS, Mistakes

from . import cd1_solution as solution
from .cd_mistakes import Variant, mistakes_of, sampled

HIDDEN_MISTAKES: Mistakes = {"no-logistic": [lambda w, v: w @ v]}
VISIBLE_MISTAKES: Mistakes = {"no-logistic": [lambda w, h: w.T @ h]}
GOODNESS_MISTAKES: Mistakes = {
    "mean-over-all-pairs": [
        lambda w, v, h: np.mean(h.T @ w @ v),
        lambda w, v, h: np.sum(h.T @ w @ v) / v.shape[1],
        lambda w, v, h: np.sum(h.T @ w @ v),
    ],
    "wrong-axis": [
        lambda w, v, h: np.mean(h * (w @ v), axis=1),
        lambda w, v, h: np.sum(h * (w @ v), axis=1),
        lambda w, v, h: np.mean(h * (w @ v), axis=0),
    ],
    "no-mean": [lambda w, v, h: np.sum(h * (w @ v), axis=0)],
}
GRADIENT_MISTAKES: Mistakes = {
    "mean-over-all-pairs": [lambda v, h: np.outer(h.mean(axis=1), v.mean(axis=1))],
}

TASKS = [
    Task(solution.visible_state_to_hidden_probabilities, marks=1, mistakes=HIDDEN_MISTAKES),
    Task(solution.hidden_state_to_visible_probabilities, marks=1, mistakes=VISIBLE_MISTAKES),
    Task(solution.configuration_goodness, marks=2, mistakes=GOODNESS_MISTAKES),
    Task(solution.configuration_goodness_gradient, marks=2, mistakes=GRADIENT_MISTAKES),
    Task(
        solution.cd1_sampled,
        marks=2,
        inputs={"visible_data": binary_visible},
        given=PARTS,
        mistakes=mistakes_of(Variant(last_hidden=sampled)),
    ),
    Task(solution.cd1, marks=2, given=PARTS, mistakes=mistakes_of(Variant())),
]
