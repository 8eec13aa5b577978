"""Test accuracy beside BernoulliRBM: `python -m benchmarks.accuracy`. It takes several minutes.

Every setting here was fixed beforehand on validation data, apart from BernoulliRBM's rate on the
other data sets, which this script chooses on their validation cases.
"""

import argparse
from pathlib import Path

import numpy as np
from sklearn.base import clone
from sklearn.neural_network import BernoulliRBM
from sklearn.pipeline import make_pipeline

from rbm_course import RBM, estimate_log_partition, log_likelihood, read_data
from rbm_course.data import read_course_sets
from rbm_course.tutorial import Split, default_rbm, split_digits, tutorial_rbm
from rbm_course.tutorial.experiment import timed_fit
from rbm_course.tutorial.models import logistic_regression, untrained

OURS = RBM(128)
THEIRS = BernoulliRBM(128, learning_rate=0.1, batch_size=32, n_iter=20)


def accuracy(features, split):
    model = make_pipeline(features, logistic_regression())
    timed_fit(model, split)
    return model.score(split.X_test, split.y_test)


def mean_log_likelihood(rbm, split):
    rbm.fit(split.X_train)
    rbm = RBM.from_weights(rbm.components_, rbm.intercept_visible_, rbm.intercept_hidden_)
    log_z = estimate_log_partition(rbm, data=split.X_train.T, seed=0)
    return log_likelihood(rbm, split.X_test.T, log_z=log_z).mean()


def with_seeds(rbm, split, n_seeds=3, score=accuracy):
    return [score(clone(rbm).set_params(random_state=seed), split) for seed in range(n_seeds)]


def row(*cells):
    texts = (cell if isinstance(cell, str) else f"{cell:.4f}" for cell in cells)
    print(f"| {' | '.join(texts)} |", flush=True)


def header(*names):
    print(f"\n| {' | '.join(names)} |\n{'|---' * len(names)}|")


def the_tutorials_split():
    split = split_digits(shift_first=True)
    header("Features", "Mean", "Seeds 0, 1, ...")
    row("Raw pixels", accuracy("passthrough", split), "")
    scores = [accuracy(untrained(128, split.X_train, seed)[0], split) for seed in range(3)]
    row("Untrained weights", np.mean(scores), ", ".join(f"{score:.4f}" for score in scores))
    for name, rbm, n_seeds in [
        ("`tutorial_rbm()`", tutorial_rbm(), 3),
        ("`BernoulliRBM`, tuned", THEIRS, 3),
        ("`RBM(128)`", OURS, 3),
        ("`default_rbm()`", default_rbm(), 3),
    ]:
        scores = with_seeds(rbm, split, n_seeds)
        row(name, np.mean(scores), ", ".join(f"{score:.4f}" for score in scores))


def other_splits():
    header("Order", "Split seed", "Raw pixels", "`BernoulliRBM`, tuned", "`RBM(128)`")
    for order, seeds in ("Shift first", (1, 2)), ("Split first", (42, 1)):
        for seed in seeds:
            split = split_digits(shift_first=order == "Shift first", random_state=seed)
            scores = (with_seeds(rbm, split, 1)[0] for rbm in (THEIRS, OURS))
            row(order, str(seed), accuracy("passthrough", split), *scores)


def other_data(name, training, validation, test, score=accuracy):
    """Print a row for one data set, given as three pairs of inputs (n, p) and labels."""
    choosing, testing = (
        Split(training[0].astype(np.float32), X.astype(np.float32), training[1], y)
        for X, y in (validation, test)
    )
    peers = [clone(THEIRS).set_params(learning_rate=rate) for rate in (0.003, 0.01, 0.03, 0.1)]
    best = max(peers, key=lambda peer: with_seeds(peer, choosing, 1, score))
    theirs, ours = (with_seeds(rbm, testing, 1, score)[0] for rbm in (best, OURS))
    raw = accuracy("passthrough", testing) if score is accuracy else ""
    row(name, raw, theirs, str(best.learning_rate), ours)


def cases(data, chosen=slice(None)):
    return data.inputs.T[chosen], None if data.labels is None else data.labels[chosen]


def main():
    parser = argparse.ArgumentParser(description="Any data set left out is skipped.")
    parser.add_argument("--usps", type=Path, help="a file laid out as the course's data_set.mat")
    parser.add_argument("--mnist", type=Path, help="10,000 binary 28 x 28 digits")
    parser.add_argument("--fashion", type=Path, help="the folder of Fashion-MNIST's IDX files")
    options = parser.parse_args()
    the_tutorials_split()
    other_splits()
    header("Data", "Raw pixels", "`BernoulliRBM`", "Its rate", "`RBM(128)`")
    if options.usps:
        sets = read_course_sets(options.usps)
        other_data("USPS", *(cases(sets[name]) for name in ("training", "validation", "test")))
    if options.fashion:
        training = read_data(options.fashion / "train-images-idx3-ubyte.gz")
        test = read_data(options.fashion / "t10k-images-idx3-ubyte.gz")
        parts = cases(training, slice(5000)), cases(training, slice(50_000, 55_000)), cases(test)
        other_data("Fashion-MNIST", *parts)
    if options.mnist:
        data = read_data(options.mnist)
        parts = np.split(np.random.default_rng(0).permutation(10_000), [6000, 8000])
        other_data("MNIST", *(cases(data, part) for part in parts), score=mean_log_likelihood)


if __name__ == "__main__":
    main()
