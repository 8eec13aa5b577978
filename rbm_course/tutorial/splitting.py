"""The tutorial's data: scikit-learn's 8 x 8 digits, shifted, split and scaled."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import MinMaxScaler

from rbm_course.support.checks import Array

SIDE = 8
# Where each copy's window starts, as (row, column), in an image with a blank border.
SHIFTS = {"original": (1, 1), "up": (2, 1), "down": (0, 1), "left": (1, 2), "right": (1, 0)}


class Split(NamedTuple):
    """Images (n, 64) and labels (n,), in the order of `train_test_split`."""

    X_train: Array
    X_test: Array
    y_train: Array
    y_test: Array


def with_shifts(X: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
    """Follow each image by its copies moved one pixel up, down, left and right.

    Parameters
    ----------
    X : array of shape (n, 64)
    y : array of shape (n,)

    Returns
    -------
    ndarrays of shape (5 n, 64) and (5 n,)
    """
    X = np.asarray(X)
    y = np.asarray(y)
    if y.ndim != 1 or X.shape != (len(y), SIDE**2):
        raise ValueError(
            f"X has shape {X.shape} and y {y.shape}. "
            "Give one 8 x 8 image in each row of X, shape (n, 64), and its n labels as a vector."
        )
    framed = np.pad(X.reshape(-1, SIDE, SIDE), ((0, 0), (1, 1), (1, 1)))
    copies = [framed[:, top : top + SIDE, left : left + SIDE] for top, left in SHIFTS.values()]
    return np.stack(copies, axis=1).reshape(-1, SIDE**2), y.repeat(len(SHIFTS))


def split_digits(*, shift_first: bool = False, random_state: int = 42) -> Split:
    """Return the 8,985 shifted digits, a fifth of them for testing, scaled by the training set.

    Parameters
    ----------
    shift_first : bool
        Shift before splitting, as the tutorial does, so that copies of test images are trained on.
    random_state : int
        Chooses the split. The tutorial's is 42.

    Returns
    -------
    Split
        `X_train` and `X_test` of shape (n, 64), then `y_train` and `y_test`.
    """
    X, y = load_digits(return_X_y=True)
    if shift_first:
        X, y = with_shifts(X, y)
    X_train, X_test, y_train, y_test = train_test_split(
        X, y, test_size=0.2, random_state=random_state
    )
    if not shift_first:
        X_train, y_train = with_shifts(X_train, y_train)
        X_test, y_test = with_shifts(X_test, y_test)
    scaler = MinMaxScaler().fit(X_train)
    return Split(scaler.transform(X_train), scaler.transform(X_test), y_train, y_test)
