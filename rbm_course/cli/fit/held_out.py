"""The score of an RBM on rows that it has not seen, beside that of independent columns."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone

from rbm_course.estimator import RBM
from rbm_course.support.checks import Array

HELD_OUT_SHARE = 1 / 5
MOST_HELD_OUT = 1000
FEWEST_ROWS = 10
PRIOR_COUNT = 0.5  # is added to each level's count, so that an unseen level is not impossible


class Scores(NamedTuple):
    """The log-likelihood of the known cells of each held-out row, under the two models."""

    rbm: Array
    independent: Array

    def __str__(self) -> str:
        gains = self.rbm - self.independent
        error = gains.std(ddof=1) / np.sqrt(len(gains))
        return (
            f"Mean log-likelihood of {len(gains):,} held-out cases (higher is better):\n"
            f"  RBM                  {self.rbm.mean():z10.2f}\n"
            f"  Independent columns  {self.independent.mean():z10.2f}\n"
            f"  Difference           {gains.mean():z10.2f} (standard error {error:.2f})"
        )


def held_out_rows(n_rows: int, seed: int) -> Array:
    """Mark a random fifth of the rows, or 1,000 if that is fewer."""
    n_held_out = min(int(HELD_OUT_SHARE * n_rows), MOST_HELD_OUT)
    return np.random.default_rng(seed).permutation(n_rows) < n_held_out


def held_out_scores(rbm: RBM, frame: pd.DataFrame, is_held_out: Array) -> Scores | None:
    """Fit both models to the other rows, and score the held-out ones.

    `rbm` has been fitted to `frame`, but only its settings and its kinds of unit are used. The
    answer is None if there is too little data.
    """
    frame, kinds = _with_fixed_kinds(frame, rbm)
    # Numbers that do not vary have no spread to estimate, and their density could be anything.
    is_constant = frame[~is_held_out].nunique() < 2
    numbers = [name for name in frame.select_dtypes("number") if kinds[name] != "binary"]
    frame = frame.drop(columns=[name for name in numbers if is_constant[name]])
    frame = frame.loc[:, frame[~is_held_out].notna().any()]
    training = frame[~is_held_out]
    held_out = frame[is_held_out].dropna(how="all")
    if len(frame) < FEWEST_ROWS or len(held_out) < 2:
        return None

    trial = clone(rbm)
    if rbm.visible == "auto" or isinstance(rbm.visible, dict):
        trial.set_params(visible={name: kinds[name] for name in frame})
    trial.fit(training)

    independent = np.zeros(len(held_out))
    units = trial.model_.visible_units
    for number, name in enumerate(frame):
        n_levels = units.of_feature(number).n_values
        is_known = held_out[name].notna().to_numpy()
        independent[is_known] += _column_scores(
            training[name].dropna(), held_out[name].dropna(), kinds[name], n_levels
        )
    return Scores(trial.log_likelihood(held_out), independent)


def _with_fixed_kinds(frame: pd.DataFrame, rbm: RBM) -> tuple[pd.DataFrame, dict[str, str]]:
    """Return the table in a form in which any of its rows give the same levels and ranges."""
    kinds = rbm.kinds_
    columns = {}
    for number, (name, column) in enumerate(frame.items()):
        low, high = rbm.model_.visible_units.of_feature(number).range
        is_numeric = column.dtype.kind in "iuf"
        if kinds[name] == "gaussian" or (is_numeric and rbm.visible == "categorical"):
            columns[name] = column
        elif kinds[name] == "binary" and is_numeric and _is_within(column, low, high):
            columns[name] = (column - low) / (high - low)
        else:
            columns[name] = column.astype("category")
            if column.nunique() != 2:
                kinds[name] = "categorical"
    return pd.DataFrame(columns), kinds


def _is_within(column: pd.Series, low: float, high: float) -> bool:
    return bool(column.dropna().between(low - 1e-6, high + 1e-6).all())


def _column_scores(training: pd.Series, values: pd.Series, kind: str, n_levels: float) -> Array:
    """Return the log probability, or density, of each value under a model of its column alone."""
    if kind == "gaussian":
        variance = training.var(ddof=0)
        squares = (values.to_numpy(float) - training.mean()) ** 2
        return -(squares / variance + np.log(2 * np.pi * variance)) / 2

    total = len(training) + PRIOR_COUNT * n_levels
    if kind == "binary" and training.dtype.kind == "f":
        # A grey value is the probability of a 1, as it is for the RBM.
        chance = (training.sum() + PRIOR_COUNT) / total
        greys = values.to_numpy(float)
        return greys * np.log(chance) + (1 - greys) * np.log1p(-chance)
    counts = training.value_counts().reindex(values, fill_value=0).to_numpy()
    return np.log((counts + PRIOR_COUNT) / total)
