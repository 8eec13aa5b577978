"""`rbm-course train`: the R post's run, from a data file to the weights and their picture."""

import argparse
import secrets
from dataclasses import asdict

from rbm_course.cli import output_folder
from rbm_course.cli.training_options import add_training_options, read_training_options
from rbm_course.core import rbm
from rbm_course.data.weights import SUFFIXES, save_weights
from rbm_course.streams import RStream
from rbm_course.support.files import refuse_to_overwrite


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options of `train`."""
    add_training_options(parser)
    add, formats = parser.add_argument, [suffix[1:] for suffix in SUFFIXES]
    add("--seed", type=int, metavar="N", help="as in R's set.seed (default: picked and printed)")
    add("--format", type=str.lower, choices=formats, default="npz", help="for weights; default npz")
    add("--quiet", action="store_true", help="show no progress bar")


def run(options: argparse.Namespace) -> None:
    """Train, and write the weights and their picture."""
    from rbm_course.plots import plot_weights, save_figure
    from rbm_course.plots.tiles import drawable_shape
    from rbm_course.plots.weights import MOST_FACETS, scale_note

    seed = secrets.randbelow(1_000_000) if options.seed is None else options.seed
    rng = RStream(seed)
    names, overwrite = [f"weights.{options.format}", "weights.png"], options.overwrite
    refuse_to_overwrite([output_folder(options) / name for name in names], overwrite)
    data, settings = read_training_options(options, shuffler=rng)
    shape = drawable_shape(len(data.inputs), data.shape)
    print(f"Seed {seed}", flush=True)

    weights = rbm(training_data=data.inputs, **asdict(settings), quiet=options.quiet, rng=rng)

    folder = output_folder(options)  # another run may have taken the numbered folder meanwhile
    weights_path, picture_path = (folder / name for name in names)
    save_weights(weights_path, weights, settings=asdict(settings), seed=seed, overwrite=overwrite)
    print(f"Wrote {weights_path}")
    if note := scale_note(weights[:MOST_FACETS]):
        print(note)
    figure = plot_weights(weights[:MOST_FACETS], shape=shape, nrow=None, robust=bool(note))
    save_figure(figure, picture_path, overwrite=overwrite)
    shown = f", of the first {MOST_FACETS:,} units" if len(weights) > MOST_FACETS else ""
    print(f"Wrote {picture_path}{shown}")
