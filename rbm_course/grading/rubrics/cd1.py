"""The cd1 assignment, whose answers are in `plain_rbm.py`."""

from collections import defaultdict
from functools import partial
from itertools import product

import numpy as np

from rbm_course.grading.rubrics import plain_rbm
from rbm_course.grading.rubrics.plain_rbm import contrast, counted_unsampled, sampled, unsampled
from rbm_course.grading.rubrics.task import INPUTS, Function, Mistakes, Task
from rbm_course.grading.sampling import sample_bernoulli
from rbm_course.names import R_FUNCTIONS

PARTS = [*R_FUNCTIONS[:5], "logistic"]  # all that comes before cd1
goodness, gradient = plain_rbm.configuration_goodness, plain_rbm.configuration_goodness_gradient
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
}
GRADIENT_MISTAKES: Mistakes = {
    "mean-over-all-pairs": [lambda v, h: np.outer(h.mean(axis=1), v.mean(axis=1))]
}


def contrast_mistakes(*, samples_last: bool) -> Mistakes:
    """Return the wrong versions of CD-k, with its last hidden layer sampled or not."""
    last: Function = sample_bernoulli if samples_last else np.asarray
    other_last: Function = np.asarray if samples_last else sample_bernoulli
    other_name = "hidden-not-sampled" if samples_last else "last-hidden-sampled"
    right = partial(contrast, last=last)
    names = ["input-not-sampled", "hidden-not-sampled", "reconstruction-not-sampled"]
    mistakes: Mistakes = defaultdict(list)
    for layers in product([sampled, unsampled, counted_unsampled], repeat=3):
        made = [name for name, layer in zip(names, layers, strict=True) if layer is not sampled]
        mistakes[" ".join(made)].append(partial(right, layers=layers))
        with_last = " ".join(dict.fromkeys([*made, other_name]))
        mistakes[with_last].append(partial(right, layers=layers, last=other_last))
    del mistakes[""]

    for layers in product([sampled, lambda p: (sampled(p)[0], sampled(p)[0])], repeat=3):
        if set(layers) != {sampled}:
            mistakes["sampled-twice"].append(partial(right, layers=layers))
    for place, name in enumerate(names):
        for layer in (lambda p: (p, sampled(p)[0]), lambda p: (p.round(), p.round())):
            layers = tuple(layer if other == place else sampled for other in range(3))
            mistakes[name].append(partial(right, layers=layers))
    mistakes["transposed"] = [partial(right, gradient=lambda v, h: gradient(h, v))]
    mistakes["sum-not-mean"] = [
        lambda w, v, k=1: right(w, v, k, combine=lambda a, b: a * v.shape[1] - b),
        lambda w, v, k=1: right(w, v, k, combine=lambda a, b: a - b * v.shape[1]),
    ]
    mistakes["weights-in-gradient"] = [
        lambda w, v, k=1: w * right(w, v, k),
        lambda w, v, k=1: right(w, v, k, gradient=partial(goodness, w)),
        *(lambda w, v, k=1, r=rate: w + r * right(w, v, k) for rate in (1, 0.1, 0.09, 0.01)),
    ]
    return dict(sorted(mistakes.items(), key=lambda item: item[0].count(" ")))  # fewest faults


binary_data = {"visible_data": INPUTS["data"]}
TASKS = [
    Task(plain_rbm.visible_state_to_hidden_probabilities, 1),
    Task(plain_rbm.hidden_state_to_visible_probabilities, 1),
    Task(goodness, 2, mistakes=GOODNESS_MISTAKES),
    Task(gradient, 2, mistakes=GRADIENT_MISTAKES),
    Task(plain_rbm.cd1_sampled, 2, binary_data, PARTS, contrast_mistakes(samples_last=True)),
    Task(plain_rbm.cd1, 2, given=PARTS, mistakes=contrast_mistakes(samples_last=False)),
]
