"""What `train` says when its hidden units end up the same for every case.

The R post's model has no biases, so its units must also stand in for the mean image. On bright,
dense images such as faces, the first few updates then switch them on or off for good.
"""

import argparse
from copy import deepcopy
from dataclasses import asdict, replace

import numpy as np

from rbm_course.cli.data_options import corrected_command
from rbm_course.comparison.calls import RbmSettings
from rbm_course.core import rbm, visible_state_to_hidden_probabilities
from rbm_course.data import Dataset
from rbm_course.streams import RStream
from rbm_course.support.checks import Array

LEAST_VARIATION = 0.01  # a unit is constant if its probability varies by less over the cases
FAILED_SHARE = 0.8  # training has failed if at least this share of the units is constant
N_CHECKED_CASES = 2000
LONGEST_TRIAL = 5000  # updates


def report_constant_units(
    weights: Array,
    data: Dataset,
    settings: RbmSettings,
    options: argparse.Namespace,
    rng: RStream,
) -> None:
    """If training failed, say so, and print a command that was tried and does not fail.

    `rng` must be in the state in which training began, so that a trial is the run that it suggests.
    """
    n_constant = count_constant_units(weights, data.inputs)
    if n_constant < FAILED_SHARE * len(weights):
        return
    print(
        f"Training failed: {n_constant} of the {len(weights)} hidden units are constant, which "
        "means that they respond to every case in the same way. Trying other settings...",
        flush=True,
    )
    changes = _changes_that_work(data, settings, rng, options.quiet)
    if changes is None:
        print(
            "A lower learning rate did not help. Check that the cases differ from each other and "
            "fill the range 0..1, or use rbm_course.RBM in Python, which has biases."
        )
        return
    typed = options.typed
    if options.out and not options.overwrite:
        typed = [*typed, "--overwrite"]
    print("This command keeps more of the units working:")
    print(corrected_command(typed, {**changes, "seed": options.seed}))


def count_constant_units(weights: Array, inputs: Array) -> int:
    """Count the hidden units whose probability is nearly the same for all of the p x n inputs."""
    step = inputs.shape[1] // N_CHECKED_CASES + 1
    probabilities = visible_state_to_hidden_probabilities(weights, inputs[:, ::step])
    return int(np.count_nonzero(np.ptp(probabilities, axis=1) < LEAST_VARIATION))


def _changes_that_work(
    data: Dataset, settings: RbmSettings, rng: RStream, quiet: bool
) -> dict[str, object] | None:
    """Train again with lower learning rates, and return the first options that do not fail."""
    changes: dict[str, object] = {}
    inputs = data.inputs
    if inputs.mean() > 0.5:  # then swapping dark and light makes the mean image fainter
        low, high = data.value_range
        changes["value_range"] = (high, low)
        inputs = 1 - inputs

    safe_rate = _safe_learning_rate(inputs, settings)
    for rate in (safe_rate, safe_rate / 5):
        rate = float(f"{rate:.1g}")
        n_iterations = min(settings.n_iterations, LONGEST_TRIAL)
        trial = replace(settings, learning_rate=rate, n_iterations=n_iterations)
        weights = rbm(training_data=inputs, **asdict(trial), quiet=quiet, rng=deepcopy(rng))
        if count_constant_units(weights, inputs) < FAILED_SHARE * len(weights):
            return changes | {"learning_rate": rate}
    return None


def _safe_learning_rate(inputs: Array, settings: RbmSettings) -> float:
    """Return a rate at which a unit's input changes about as fast as in the R post's run.

    An update changes that input in proportion to the squared length of the mean case, and
    momentum multiplies the change by 1 / (1 - momentum).
    """
    squared_length = max(float((inputs.mean(axis=1) ** 2).sum()), 1)
    return min(20 * (1 - settings.momentum) / squared_length, settings.learning_rate / 2)
