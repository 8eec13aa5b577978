"""The options that `train` and `compare` share: the data, the settings of `rbm`, and the output."""

import argparse

import numpy as np

from rbm_course.cli import add_output_options
from rbm_course.cli.data_options import add_data_options, read_chosen_data
from rbm_course.comparison.calls import POST, RbmSettings
from rbm_course.data import Dataset
from rbm_course.streams import RStream
from rbm_course.streams.draws import sample
from rbm_course.support import checks

# Each is spelled as in R, and some also as people say it.
SETTINGS = {
    "num_hidden": (["--num-hidden", "--hidden"], "hidden units"),
    "learning_rate": (["--learning-rate"], "step size"),
    "n_iterations": (["--n-iterations", "--iterations"], "updates, one for each mini-batch"),
    "mini_batch_size": (["--mini-batch-size", "--batch-size"], "cases for each update"),
    "momentum": (["--momentum"], "share of the last step that is kept"),
}


def add_training_options(parser: argparse.ArgumentParser) -> None:
    """Add the options for the data, for each setting and for the output."""
    add_data_options(parser)
    group = parser.add_argument_group("training (the defaults are the R post's)")
    for name, (flags, meaning) in SETTINGS.items():
        default = getattr(POST, name)
        text = f"{meaning} (default: {default})"
        group.add_argument(*flags, type=type(default), default=default, metavar="N", help=text)
    group.add_argument("--first", type=int, metavar="N", help="use only the first N cases")
    add_output_options(parser)


def read_training_options(
    options: argparse.Namespace, shuffler: RStream | None = None
) -> tuple[Dataset, RbmSettings]:
    """Read the data and print what it is. Return it with settings that are known to suit it."""
    chosen = {name: getattr(options, name) for name in SETTINGS}
    size = checks.count(options.mini_batch_size, "--mini-batch-size")
    data = read_chosen_data(options)
    if options.first is not None:
        data = data.first(checks.count(options.first, "--first"))
        print(f"Using the first {data.inputs.shape[1]} cases")
    n_cases = data.inputs.shape[1]
    if shuffler and data.labels is not None and _are_sorted(data.labels):
        data = data.take(sample(n_cases, rng=shuffler) - 1)
        print(f"The cases are sorted by label, so they are shuffled with R's sample({n_cases}).")
    if n_cases < size:
        chosen["mini_batch_size"] = n_cases
        print(f"There are fewer cases than {size}, so each mini-batch has all {n_cases}.")
    elif left_over := n_cases % size:
        data = data.first(n_cases - left_over)
        print(f"Left out the last {left_over} of the cases, so that mini-batches of {size} fit.")
    settings = RbmSettings(**chosen)
    settings.rbm_arguments(data.inputs)
    if data.shape is None:
        print("The pixels make no square, so each unit is drawn as one row. Images need --shape.")
    return data, settings


def _are_sorted(labels: np.ndarray) -> bool:
    """Say whether each class is in one run, or the label changes half as often as by chance."""
    counts = np.unique(labels, return_counts=True)[1]
    by_chance = len(labels) - (counts**2).sum() / len(labels)
    n_changes = np.count_nonzero(labels[1:] != labels[:-1])
    return 1 < len(counts) < len(labels) and bool(n_changes < max(len(counts), by_chance / 2))
