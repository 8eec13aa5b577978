"""Programming assignment 4 of Hinton's course, with the Octave code's own answers.

The assignment's functions are the ordinary ones in `rbm_course`: pass them `rng=a4_init().rng`.
"""

import math
import os
from typing import TYPE_CHECKING, NamedTuple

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

_N_CLASSES = 10
_BATCH_SIZE = 100
_MOMENTUM = 0.9
_FEWEST_TRAINING_CASES = 236  # the last test matrix ends at this case
_STAND_IN_SETS = {
    "training": slice(0, 1000),
    "validation": slice(1000, 2000),
    "test": slice(2000, None),
}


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


def a4_rand(shape: ArrayLike, seed: float) -> Array:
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
    data_sets = _read_data_sets(path)
    inputs = data_sets.training.inputs
    n_pixels, n_cases = inputs.shape
    if n_cases < _FEWEST_TRAINING_CASES:
        raise ValueError(
            f"{path} has {n_cases} training cases, but the assignment takes its test matrices "
            f"from the first {_FEWEST_TRAINING_CASES}. Use a file with more, such as the course's."
        )
    rng = CourseTable()
    return Workspace(
        data_sets=data_sets,
        rng=rng,
        test_rbm_w=a4_rand((100, n_pixels), 0) * 2 - 1,
        small_test_rbm_w=a4_rand((10, n_pixels), 0) * 2 - 1,
        data_1_case=sample_bernoulli(inputs[:, 0:1], rng=rng),
        data_10_cases=sample_bernoulli(inputs[:, 99:109], rng=rng),
        data_37_cases=sample_bernoulli(inputs[:, 199:236], rng=rng),
        test_hidden_state_1_case=sample_bernoulli(a4_rand((100, 1), 0), rng=rng),
        test_hidden_state_10_cases=sample_bernoulli(a4_rand((100, 10), 1), rng=rng),
        test_hidden_state_37_cases=sample_bernoulli(a4_rand((100, 37), 2), rng=rng),
    )


def _read_data_sets(path: PathLike | None) -> DataSets:
    """Read the three sets, and turn their labels into one-hot targets."""
    if path is None:
        digits = load_digits()
        sets = {name: digits.take(part) for name, part in _STAND_IN_SETS.items()}
    else:
        sets = read_course_sets(path)

    labels = {name: np.asarray(sets[name].labels) for name in DataSets._fields}
    n_classes = max(_N_CLASSES, *(int(part.max()) + 1 for part in labels.values()))
    classes = np.arange(n_classes)[:, None]
    cases = {name: Cases(sets[name].inputs, 1.0 * (labels[name] == classes)) for name in labels}
    return DataSets(**cases)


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
    checks.count(n_hid, "n_hid")
    checks.number(lr_rbm, "lr_rbm")
    lr_classification = checks.number(lr_classification, "lr_classification")
    n_iterations = checks.count(n_iterations, "n_iterations", least=0)
    if not isinstance(data, Workspace | str | os.PathLike | None):
        raise ValueError(f"data is a {type(data).__name__}. Pass a path, or what a4_init returned.")
    workspace = data if isinstance(data, Workspace) else a4_init(data)

    training = workspace.data_sets.training
    rbm_w = rbm(
        n_hid,
        training.inputs,
        lr_rbm,
        n_iterations,
        _BATCH_SIZE,
        _MOMENTUM,
        quiet=True,
        rng=workspace.rng,
    )
    features = visible_state_to_hidden_probabilities(rbm_w, training.inputs)
    hid_to_class = _train_softmax(features, training.targets, lr_classification, n_iterations)
    results = _evaluate(rbm_w, hid_to_class, workspace.data_sets)

    if data is None:
        print("No data given: MNIST digits stand in for the course's.")
    for name, loss, error_rate in results.itertuples():
        print(f"{name + ':':<11} cross-entropy loss {loss:.6f}, error rate {error_rate:.6f}")
    return Outcome(rbm_w, hid_to_class, results)


def _train_softmax(features: Array, targets: Array, rate: float, n_iterations: int) -> Array:
    """Ascend the mean log probability of one-hot targets (k, n); return weights (k, h)."""
    hid_to_class = (CourseTable().uniform((len(targets), len(features))) * 2 - 1) * 0.1
    momentum_speed = np.zeros_like(hid_to_class)
    for update in range(n_iterations):
        start = update * _BATCH_SIZE % features.shape[1]
        cases = slice(start, start + _BATCH_SIZE)
        batch = features[:, cases]
        error = targets[:, cases] - softmax(hid_to_class @ batch, axis=0)
        gradient = (batch @ (error.T / _BATCH_SIZE)).T  # column by column, as `climb` reads it
        if not climb(hid_to_class, momentum_speed, gradient, _MOMENTUM, rate):
            raise checks.diverged(update + 1)
    return hid_to_class


def _evaluate(rbm_w: Array, hid_to_class: Array, data_sets: DataSets) -> "pd.DataFrame":
    """Return the classifier's cross-entropy loss and its error rate on each set."""
    import pandas as pd

    rows = {}
    for name, cases in data_sets._asdict().items():
        features = visible_state_to_hidden_probabilities(rbm_w, cases.inputs)
        log_probabilities = log_softmax(hid_to_class @ features, axis=0)
        loss = -(log_probabilities * cases.targets).sum(axis=0).mean()
        is_wrong = log_probabilities.argmax(axis=0) != cases.targets.argmax(axis=0)
        rows[name] = {"loss": loss, "error_rate": is_wrong.mean()}
    return pd.DataFrame.from_dict(rows, orient="index")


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
