"""The built-in digits, which stand in for the course's USPS digits."""

from pathlib import Path

import numpy as np

from rbm_course.data.dataset import Dataset


def load_digits(size: int = 16) -> Dataset:
    """Return handwritten digits. Nothing is downloaded.

    They stand in for the course's USPS digits, so they give other numbers than the course does.

    Parameters
    ----------
    size : {16, 8}
        16 gives 5,000 MNIST digits (LeCun and Cortes, CC BY-SA 3.0), in the order 0, 1... 9, 0...
        8 gives scikit-learn's 1,797.

    Returns
    -------
    Dataset
        `inputs` of shape (size * size, n) in 0..1, and n `labels` from 0 to 9.
    """
    if size == 8:
        from sklearn import datasets

        pixels, labels = datasets.load_digits(return_X_y=True)
        return Dataset(pixels.T / 16, labels, (8, 8), ("These are scikit-learn's 8 x 8 digits.",))
    if size != 16:
        raise ValueError(f"size is {size!r}. Give 16 for MNIST's digits, or 8 for scikit-learn's.")
    with np.load(Path(__file__).with_name("digits.npz")) as saved:
        pixels = saved["images"].reshape(-1, 256)
        labels = saved["labels"].astype(np.int64)
    note = "MNIST digits, at 16 x 16, stand in for the USPS digits."
    return Dataset(pixels.T / 255, labels, (16, 16), (note,))


def default_digits() -> Dataset:
    """Return the digits (256 x 1000) that `train` and `compare` take when given no data."""
    return load_digits().first(1000)
