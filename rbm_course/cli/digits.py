"""`rbm-course digits`: logistic regression on an RBM's features, against raw pixels."""

import argparse

from rbm_course.cli import add_output_options, output_folder
from rbm_course.support import checks
from rbm_course.support.files import refuse_to_overwrite, whole_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options of `digits`."""
    add, formats = parser.add_argument, ["png", "pdf"]
    recipe = "use the tutorial's split, penalties and annealing, and show its published accuracy"
    add("--tutorial", action="store_true", help=recipe)
    add("--hidden", type=int, metavar="N", help="hidden units (default: 512; the tutorial's: 128)")
    passes = "passes over the training set (default: 300; the tutorial's: 5)"
    add("--epochs", type=int, metavar="N", help=passes)
    add("--seed", type=int, default=0, metavar="N", help="of the RBM, not the split (default: 0)")
    add("--format", type=str.lower, choices=formats, default="png", help="for figures; default png")
    add("--device", help="train through PyTorch, on cuda, mps or cpu")
    add("--quiet", action="store_true", help="show no progress bar")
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
