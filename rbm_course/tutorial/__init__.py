"""The digits tutorial: logistic regression on an RBM's features, against raw pixels.

The pictures are in `rbm_course.tutorial.figures`.
"""

from rbm_course.tutorial.experiment import classify_digits
from rbm_course.tutorial.models import default_rbm, logistic_regression, tutorial_rbm
from rbm_course.tutorial.result import Result
from rbm_course.tutorial.splitting import Split, split_digits, with_shifts

__all__ = [
    "Result",
    "Split",
    "classify_digits",
    "default_rbm",
    "logistic_regression",
    "split_digits",
    "tutorial_rbm",
    "with_shifts",
]
