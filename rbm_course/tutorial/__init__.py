"""The digits tutorial: logistic regression on an RBM's features, against raw pixels.

The pictures are in `rbm_course.tutorial.figures`.
"""

from rbm_course.tutorial.experiment import Result as Result
from rbm_course.tutorial.experiment import classify_digits as classify_digits
from rbm_course.tutorial.experiment import default_rbm as default_rbm
from rbm_course.tutorial.experiment import logistic_regression as logistic_regression
from rbm_course.tutorial.experiment import tutorial_rbm as tutorial_rbm
from rbm_course.tutorial.splitting import Split as Split
from rbm_course.tutorial.splitting import split_digits as split_digits
from rbm_course.tutorial.splitting import with_shifts as with_shifts
