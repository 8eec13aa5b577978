"""Are the estimates right past 25 units? `python -m benchmarks.modes FOLDER`.

Small models are trained and solved exactly. Each then gets idle hidden units, which change none of
its answers but make it too large to enumerate. FOLDER holds mushrooms.npz, adult.npz and
ising8_T1.5.npz, each with an array called train that has one case a row.
"""

import argparse
import time
import warnings
from pathlib import Path

import numpy as np

from benchmarks.accuracy import header, row
from rbm_course import RBM, load_digits, rbm

TRAINERS = ["rbm", "rbm", "rbm", "rbm", "tempering", "pcd", "cd", "annealing"]
PADDED_SIZE = 26
FILES = {"Mushrooms": "mushrooms.npz", "Adult": "adult.npz", "Spins": "ising8_T1.5.npz"}


def data_sets(folder):
    sets = {name: np.load(folder / file)["train"][:2000] > 0 for name, file in FILES.items()}
    sets["Digits"] = load_digits().inputs.T[:2000] > 0.5
    return {name: X.astype(float) for name, X in sets.items()}


def trained(X, seed):
    """The seed also chooses the trainer and the number of hidden units."""
    trainer = TRAINERS[seed % len(TRAINERS)]
    n_hidden = [20, 22, 18][seed % 3]
    if trainer == "rbm":
        whole_batches = X[: len(X) // 100 * 100]
        return RBM.from_weights(rbm(n_hidden, whole_batches.T, 0.09, 5000, quiet=True, rng=seed))
    n_iter = 10 if trainer == "annealing" else 100
    return RBM(n_hidden, sampler=trainer, n_iter=n_iter, random_state=seed).fit(X)


def solved(X, seed, file):
    """Return a model's parameters and exact answers, from the file if they are there."""
    if file and file.exists():
        return dict(np.load(file))
    model = trained(X, seed)
    answers = {
        "weights": model.components_,
        "visible_bias": model.intercept_visible_,
        "hidden_bias": model.intercept_hidden_,
        "log_z": model.log_partition(),
        "means": model.sample(5000, seed=0, probabilities=True).mean(axis=0),  # exact draws
    }
    if file:
        np.savez(file, **answers)
    return answers


def padded(weights, visible_bias, hidden_bias, **_):
    """Return the model with idle units, and what they add to log Z."""
    n_idle = PADDED_SIZE - len(weights)
    weights = np.pad(weights, [(0, n_idle), (0, 0)])
    model = RBM.from_weights(weights, visible_bias, np.pad(hidden_bias, (0, n_idle)))
    return model, n_idle * np.log(2)


def judge(answers):
    """Return whether the interval holds log Z, its width, and the errors of log Z and of means."""
    model, idle_log_z = padded(**answers)
    log_z = answers["log_z"] + idle_log_z
    estimate = model.estimate_log_partition(seed=0)
    means = model.sample(500, seed=0).mean(axis=0)
    return (
        estimate.low <= log_z <= estimate.high,
        estimate.high - estimate.low,
        abs(estimate.value - log_z),
        abs(means - answers["means"]).max(),
    )


def whole_models(sets, seeds, cache):
    header("Data", "Intervals that hold log Z", "Widest", "Worst log Z", "Worst mean of samples")
    for name, X in sets.items():
        files = [cache and cache / f"{name}{seed}.npz" for seed in seeds]
        results = [judge(solved(X, seed, file)) for seed, file in zip(seeds, files, strict=True)]
        holds, *errors = np.array(results).T
        row(name, f"{holds.sum():.0f} of {len(seeds)}", *(f"{max(error):.2f}" for error in errors))


def half_digits(X, seeds):
    """Fourteen hidden units are few enough for `fill_in` to be exact."""
    header("Trainer", "Worst of `fill_in`", "Worst of `transform`", "Worst free energy", "Seconds")
    halves = X[:400].copy()
    halves[:, 128:] = np.nan
    weights = rbm(14, X.T, 0.09, 5000, quiet=True, rng=seeds[0])
    fitted = RBM(14, n_iter=100, random_state=seeds[0]).fit(X)
    for name, exact in ("`rbm`", RBM.from_weights(weights)), ("`RBM`", fitted):
        model, idle_log_z = padded(*exact.model_.parameters)
        start = time.process_time()
        filled = model.fill_in(halves, seed=0)
        seconds = time.process_time() - start
        errors = [
            filled - exact.fill_in(halves),
            model.transform(halves)[:, :14] - exact.transform(halves),
            model.free_energy(halves) + idle_log_z - exact.free_energy(halves),
        ]
        row(name, *(f"{abs(error).max():.2f}" for error in errors), f"{seconds:.1f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--first-seed", type=int, default=100)
    parser.add_argument("--cache", type=Path, help="a folder in which to keep the solved models")
    parser.add_argument("--only", choices=["whole", "halves"])
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    sets = data_sets(options.folder)
    seeds = range(options.first_seed, options.first_seed + 16)
    if options.only != "halves":
        whole_models(sets, seeds, options.cache)
    if options.only != "whole":
        half_digits(sets["Digits"], seeds)


if __name__ == "__main__":
    main()
