"""The options that `train` and `compare` share: the data, the settings of `rbm`, and the output."""

import argparse

from rbm_course import checks
from rbm_course.cli.data_options import add_data_options, read_chosen_data
from rbm_course.cli.output_options import add_output_options
from rbm_course.comparison.settings import POST, RbmSettings
from rbm_course.data import Dataset

# Each is spelled as in R, and some also as people say it.
SETTINGS = {
    "num_hidden": (["--num-hidden", "--hidden"], "hidden units"),
    "learning_rate": (["--learning-rate"], "step size"),
    "n_iterations": (["--n-iterations", "--iterations"], "updates, one for each mini-batch"),
    "mini_batch_size": (["--mini-batch-size", "--batch-size"], "must divide the number of cases"),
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


def read_training_options(options: argparse.Namespace) -> tuple[Dataset, RbmSettings]:
    """Read the data and print what it is. Return it with settings that are known to suit it."""
    data = read_chosen_data(options)
    if options.first is not None:
        data = data.first(checks.count(options.first, "--first"))
        print(f"Using the first {data.inputs.shape[1]} cases")
    n_pixels, n_cases = data.inputs.shape
    _refuse_uneven_batches(n_cases, checks.count(options.mini_batch_size, "--mini-batch-size"))
    settings = RbmSettings(**{name: getattr(options, name) for name in SETTINGS})
    settings.rbm_arguments(data.inputs)
    if data.shape is None:
        print(
            f"{n_pixels} pixels do not make a square, so each unit is drawn as one row. "
            "For images, give their height and width with --shape."
        )
    return data, settings


def _refuse_uneven_batches(n_cases: int, size: int) -> None:
    if n_cases % size:
        divisors = (divisor for divisor in range(1, n_cases + 1) if n_cases % divisor == 0)
        nearest = min(divisors, key=lambda divisor: max(divisor / size, size / divisor))
        cure = f"Pass --mini-batch-size {nearest}"
        if n_cases > size:
            left_over = n_cases % size
            cure += f", or leave out the last {left_over} with --first {n_cases - left_over}"
        raise ValueError(
            f"The data has {n_cases} cases, which a mini-batch of {size} does not divide. {cure}."
        )
