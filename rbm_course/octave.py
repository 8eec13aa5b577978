"""Programming assignment 4 of Hinton's course, with the Octave code's own answers.

The assignment's functions are the ordinary ones in `rbm_course`: pass them `rng=a4_init().rng`.
"""

import math
import os
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_softmax, softmax

from rbm_course.core import rbm, sample_bernoulli, visible_state_to_hidden_probabilities
from rbm_course.data import load_digits, read_course_sets
from rbm_course.loops.matrices import climb
from rbm_course.streams import CourseTable
from rbm_course.support import checks
from rbm_course.support.checks import Array
from rbm_course.support.files import PathLike

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

_N_CLASSES, _BATCH_SIZE, _MOMENTUM = 10, 100, 0.9
_STAND_IN_SETS = slice(1000), slice(1000, 2000), slice(2000, None)
_TEST_CASES = slice(0, 1), slice(99, 109), slice(199, 236)


class Cases(NamedTuple):
    """Inputs of shape (p, n) and one-hot targets of shape (10, n)."""

    inputs: Array
    targets: Array


class DataSets(NamedTuple):
    """The three parts of the course's `data_set.mat`."""

    training: Cases
    validation: Cases
    test: Cases


class Workspace(NamedTuple):
    """The variables that the course's `a4_init` makes, and `rng` for drawing from its table."""

    data_sets: DataSets
    rng: CourseTable
    test_rbm_w: Array
    small_test_rbm_w: Array
    data_1_case: Array
    data_10_cases: Array
    data_37_cases: Array
    test_hidden_state_1_case: Array
    test_hidden_state_10_cases: Array
    test_hidden_state_37_cases: Array

    def __repr__(self) -> str:
        return f"<Workspace with {', '.join(self._fields)}>"


class Outcome(NamedTuple):
    """The RBM's weights (n_hid, p), the softmax layer's (10, n_hid), and how they did."""

    rbm_w: Array
    hid_to_class: Array
    results: "pd.DataFrame"

    def __repr__(self) -> str:
        return repr(self.results)

    def _repr_html_(self) -> str:
        return self.results.to_html()


def a4_rand(shape: Any, seed: float) -> Array:
    """Return the course's fixed "random" numbers.

    Parameters
    ----------
    shape : (rows, columns)
    seed : float
        Rounded as in Octave, it picks where in the table to start.

    Returns
    -------
    ndarray of that shape, filled column by column

    Examples
    --------
    >>> a4_rand((2, 2), 0).round(4)
    array([[0.5488, 0.6028],
           [0.7152, 0.5449]])
    """
    sides = tuple(checks.count(side, "a side of shape", 0) for side in np.ravel(shape).tolist())
    return CourseTable().look_up(sides, checks.number(seed, "seed")).copy("F")


def a4_init(path: PathLike | None = None) -> Workspace:
    """Load the data and make the assignment's test matrices.

    Parameters
    ----------
    path : path, optional
        The course's `data_set.mat`. Without it, MNIST digits stand in for the course's,
        so figures that depend on the data are not the course's.

    Returns
    -------
    Workspace
    """
    if path is None:
        digits: Any = load_digits()
        sets = [(digits.inputs[:, cases], digits.labels[cases]) for cases in _STAND_IN_SETS]
    else:
        read = read_course_sets(path)
        sets = [(read[name].inputs, read[name].labels) for name in DataSets._fields]
    classes = np.arange(max(_N_CLASSES, *(labels.max() + 1 for _, labels in sets)))[:, None]
    data_sets = DataSets(*(Cases(inputs, 1.0 * (labels == classes)) for inputs, labels in sets))
    inputs, rng = data_sets.training.inputs, CourseTable()
    if inputs.shape[1] < (needed := _TEST_CASES[-1].stop):
        raise ValueError(
            f"{path} has {inputs.shape[1]} training cases, but the assignment takes its test "
            f"matrices from the first {needed}. Use a file with more, such as the course's."
        )
    return Workspace(
        data_sets,
        rng,
        *(a4_rand((n_hid, len(inputs)), 0) * 2 - 1 for n_hid in (100, 10)),
        *(sample_bernoulli(inputs[:, cases], rng=rng) for cases in _TEST_CASES),
        *(sample_bernoulli(a4_rand((100, n), seed), rng=rng) for seed, n in enumerate((1, 10, 37))),
    )


def a4_main(
    n_hid: int,
    lr_rbm: float,
    lr_classification: float,
    n_iterations: int,
    *,
    data: PathLike | Workspace | None = None,
) -> Outcome:
    """Train an RBM, then a classifier on its hidden units, and print how well that does.

    Parameters
    ----------
    n_hid : int
    lr_rbm, lr_classification : float
        The two learning rates.
    n_iterations : int
        Updates for each of the two, on batches of 100.
    data : path or Workspace, optional
        The course's `data_set.mat`, or what `a4_init` returned. By default, the stand-in digits.

    Returns
    -------
    Outcome
        `.rbm_w`, `.hid_to_class`, and `.results`: `loss` and `error_rate` on the three sets.
    """
    import pandas as pd

    checks.count(n_hid, "n_hid")
    checks.number(lr_rbm, "lr_rbm")
    lr_classification = checks.number(lr_classification, "lr_classification")
    n_iterations = checks.count(n_iterations, "n_iterations", least=0)
    if not isinstance(data, Workspace | str | os.PathLike | None):
        raise ValueError(f"data is a {type(data).__name__}. Pass a path, or what a4_init returned.")
    workspace = data if isinstance(data, Workspace) else a4_init(data)
    sets, rng = workspace.data_sets, workspace.rng

    inputs, targets = sets.training
    rbm_w = rbm(n_hid, inputs, lr_rbm, n_iterations, _BATCH_SIZE, _MOMENTUM, quiet=True, rng=rng)
    features = [visible_state_to_hidden_probabilities(rbm_w, cases.inputs) for cases in sets]
    hid_to_class = _train_softmax(features[0], targets, lr_classification, n_iterations)
    if data is None:
        print("No data given: MNIST digits stand in for the course's.")
    results = pd.DataFrame(index=list(sets._fields), columns=["loss", "error_rate"], dtype=float)
    for name, hidden, (_, targets) in zip(sets._fields, features, sets, strict=True):
        log_p = log_softmax(hid_to_class @ hidden, axis=0)
        loss = -(log_p * targets).sum(axis=0).mean()
        error_rate = np.mean(log_p.argmax(axis=0) != targets.argmax(axis=0))
        results.loc[name] = loss, error_rate
        print(f"{name + ':':<11} cross-entropy loss {loss:.6f}, error rate {error_rate:.6f}")
    return Outcome(rbm_w, hid_to_class, results)


def _train_softmax(features: Array, targets: Array, rate: float, n_iterations: int) -> Array:
    """Ascend the mean log probability of one-hot targets (k, n); return weights (k, h)."""
    hid_to_class = (CourseTable().uniform((len(targets), len(features))) * 2 - 1) * 0.1
    momentum_speed = np.zeros_like(hid_to_class)
    for update in range(n_iterations):
        start = update * _BATCH_SIZE % features.shape[1]
        batch, wanted = (part[:, start : start + _BATCH_SIZE] for part in (features, targets))
        surprise = wanted - softmax(hid_to_class @ batch, axis=0)
        gradient = (batch @ (surprise.T / _BATCH_SIZE)).T
        if not climb(hid_to_class, momentum_speed, gradient, _MOMENTUM, rate):
            raise checks.diverged(update + 1)
    return hid_to_class


def describe_matrix(matrix: ArrayLike) -> None:
    """Print the size, mean and sum by which the course checks an answer.

    Examples
    --------
    >>> describe_matrix([[1, 2, 3], [4, 5, 6]])
    Size 2 by 3, mean 3.500000, sum 21.000000
    """
    values = checks.matrix([matrix] if np.ndim(matrix) == 0 else matrix, "matrix")
    rows, columns = values.shape
    print(f"Size {rows} by {columns}, mean {values.mean():.6f}, sum {values.sum():.6f}")


def show_rbm(rbm_w: ArrayLike | PathLike, *, shape: tuple[int, int] | None = None) -> "Figure":
    """Tile the filters upright, on a grey scale centred on zero: white is positive.

    Parameters
    ----------
    rbm_w : array of shape (h, p), the path of saved weights, or a fitted RBM
    shape : (height, width), optional
        Needed if p is not a square.

    Returns
    -------
    matplotlib.figure.Figure
    """
    from rbm_course.plots import new_figure, tile_images
    from rbm_course.plots.weights import weights_matrix

    weights = checks.finite(weights_matrix(rbm_w), "rbm_w")
    mosaic = tile_images(weights.T, shape, math.ceil(math.sqrt(len(weights))))
    extreme = np.abs(weights).max() or 1.0
    figure = new_figure(figsize=(7, 7), layout="constrained")
    axes = figure.add_subplot(title="Hidden units of the RBM")
    axes.imshow(mosaic, cmap="gray", vmin=-extreme, vmax=extreme, interpolation="nearest")
    axes.set_axis_off()
    return figure
