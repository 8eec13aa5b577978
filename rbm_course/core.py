"""A Restricted Boltzmann Machine trained with CD-1: the seven R functions, in R's order.

    rbm_w          (h, p)  a row for each hidden unit, a column for each visible unit
    visible_state  (p, n)  a column for each case
    hidden_state   (h, n)

`matrix_product(a, b)` is a @ b, and the logistic function is 1 / (1 + exp(-x)). The loops under
these formulas are in `rbm_course.loops`. Each decorator only checks the arguments.
`set_seed(k)` and `rng=None` give R's own random numbers, and so R's own results.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from rbm_course import core_checks
from rbm_course.loops import goodness
from rbm_course.loops.matrices import climb, logistic_in_place
from rbm_course.products import matrix_product
from rbm_course.streams import Rng, stream
from rbm_course.support import checks
from rbm_course.support.checks import Array
from rbm_course.support.progress import counting_from_one

Matrix = Array | Any  # an array, or what converts to one: nested lists, a data frame
Callback = Callable[[int, Array], object]


@core_checks.weights_and_visible_state
def visible_state_to_hidden_probabilities(rbm_w: Matrix, visible_state: Matrix) -> Array:
    """Return each hidden unit's probability of being on, of shape (h, n)."""
    return logistic_in_place(matrix_product(rbm_w, visible_state))


@core_checks.weights_and_hidden_state
def hidden_state_to_visible_probabilities(rbm_w: Matrix, hidden_state: Matrix) -> Array:
    """Return each visible unit's probability of being on, of shape (p, n)."""
    return logistic_in_place(matrix_product(rbm_w.T, hidden_state))


@core_checks.weights_and_both_states
def configuration_goodness(rbm_w: Matrix, visible_state: Matrix, hidden_state: Matrix) -> float:
    """Return the mean over cases i of hidden_state[:, i] @ rbm_w @ visible_state[:, i]."""
    n = visible_state.shape[1]
    return goodness(hidden_state, matrix_product(rbm_w, visible_state)) / n


@core_checks.both_states
def configuration_goodness_gradient(visible_state: Matrix, hidden_state: Matrix) -> Array:
    """Return the gradient of the mean goodness with respect to the weights, of shape (h, p)."""
    n = visible_state.shape[1]
    return matrix_product(hidden_state, visible_state.T, divisor=n)


@core_checks.matrix_or_vector
def sample_bernoulli(mat: Matrix, *, rng: Rng = None) -> Array:
    """Return zeros and ones in the shape of `mat`, each 1 with the probability that it gives."""
    return stream(rng).bernoulli(mat)


@core_checks.weights_and_data
def cd1(rbm_w: Matrix, visible_data: Matrix, *, rng: Rng = None) -> Array:
    """Return the CD-1 estimate, of shape (h, p), of the gradient of the log-likelihood."""
    visible_data = sample_bernoulli(visible_data, rng=rng)
    H0 = sample_bernoulli(visible_state_to_hidden_probabilities(rbm_w, visible_data), rng=rng)
    vh0 = configuration_goodness_gradient(visible_data, H0)
    V1 = sample_bernoulli(hidden_state_to_visible_probabilities(rbm_w, H0), rng=rng)
    H1 = visible_state_to_hidden_probabilities(rbm_w, V1)
    vh1 = configuration_goodness_gradient(V1, H1)
    return vh0 - vh1


@core_checks.data_and_settings
def rbm(
    num_hidden: int,
    training_data: Matrix,
    learning_rate: float,
    n_iterations: int,
    mini_batch_size: int = 100,
    momentum: float = 0.9,
    quiet: bool = False,
    *,
    rng: Rng = None,
    callback: Callback | None = None,
) -> Array:
    """Train a model that is one matrix of weights, and return it.

    Parameters
    ----------
    num_hidden : int
    training_data : array of shape (p, n)
        Values in 0..1, one case a column.
    learning_rate, momentum : float
    n_iterations : int
        The number of updates, one for each mini-batch.
    mini_batch_size : int
        It must divide n. The batches are taken in order.
    quiet : bool
        Show no progress bar.
    rng : None, int, numpy.random.Generator or Stream
        None is the stream that `set_seed` seeds; an int seeds a separate one.
    callback : callable
        Called as `callback(iteration_number, model)` after each update.

    Returns
    -------
    ndarray of shape (num_hidden, p)
    """
    p, n = training_data.shape
    model = np.asfortranarray((stream(rng).uniform((num_hidden, p)) * 2 - 1) * 0.1)
    momentum_speed = np.zeros_like(model)

    start_of_next_mini_batch = 0
    for iteration_number in counting_from_one(n_iterations, "update", quiet):
        end = start_of_next_mini_batch + mini_batch_size
        mini_batch = training_data[:, start_of_next_mini_batch:end]
        start_of_next_mini_batch = end % n
        gradient = cd1(model, mini_batch, rng=rng)
        if not climb(model, momentum_speed, gradient, momentum, learning_rate):
            raise checks.diverged(iteration_number)
        if callback:
            callback(iteration_number, model.copy())
    return model
