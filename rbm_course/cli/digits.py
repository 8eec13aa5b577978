"""`rbm-course digits`: logistic regression on an RBM's features, against raw pixels."""

import argparse

from rbm_course import checks
from rbm_course.cli.output_options import add_output_options, output_folder
from rbm_course.files import refuse_to_overwrite, whole_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options of `digits`."""
    parser.add_argument(
        "--tutorial",
        action="store_true",
        help="use the tutorial's split, penalties and annealing, and show its published accuracy",
    )
    for flag, meaning in {
        "--hidden": "hidden units (default: 512, or the tutorial's 128)",
        "--epochs": "passes over the training set (default: 300, or the tutorial's 5)",
    }.items():
        parser.add_argument(flag, type=int, metavar="N", help=meaning)
    parser.add_argument(
        "--seed", type=int, default=0, metavar="N", help="of the RBM, not the split (default: 0)"
    )
    parser.add_argument(
        "--format",
        type=str.lower,
        choices=["png", "pdf"],
        default="png",
        help="of the figures (default: png)",
    )
    parser.add_argument("--device", help="train through PyTorch, on cuda, mps or cpu")
    parser.add_argument("--quiet", action="store_true", help="show no progress bar")
    add_output_options(parser)


def run(options: argparse.Namespace) -> None:
    """Train both classifiers, print their reports, and write those and the figures."""
    from rbm_course.model.arrays import arrays_on
    from rbm_course.plots import save_figure
    from rbm_course.tutorial import classify_digits, default_rbm, tutorial_rbm
    from rbm_course.tutorial.figures import FIGURES

    checks.count(options.seed, "--seed", least=0, most=2**32 - 1)
    rbm = (tutorial_rbm if options.tutorial else default_rbm)(options.seed)
    rbm.set_params(verbose=not options.quiet, device=options.device)
    arrays_on(options.device)  # a missing device is named before any work
    if options.hidden is not None:
        rbm.n_components = checks.count(options.hidden, "--hidden")
    if options.epochs is not None:
        rbm.n_iter = checks.count(options.epochs, "--epochs")
    figures = {f"{name}.{options.format}": plot for name, plot in FIGURES.items()}
    folder = output_folder(options)
    refuse_to_overwrite([folder / name for name in ["report.txt", *figures]], options.overwrite)

    order = "Shifted before splitting, as in the tutorial" if options.tutorial else "Split first"
    heading = f"{order}. Hidden units {rbm.n_components}, epochs {rbm.n_iter}, seed {options.seed}"
    print(heading, flush=True)
    result = classify_digits(rbm, tutorial=options.tutorial)
    print(f"\n{result.report()}\n", flush=True)

    folder = output_folder(options)  # another run may have taken the numbered folder meanwhile
    with whole_file(folder / "report.txt", overwrite=options.overwrite) as draft:
        draft.write_text(f"{heading}\n\n{result.report()}\n", encoding="utf-8")
    for name, plot in figures.items():
        save_figure(plot(result), folder / name, overwrite=options.overwrite)
    print(f"Wrote report.txt and {len(figures)} figures in {folder}")
