"""What the defaults learn of real values, ratings and gaps: `python -m benchmarks.kinds`."""

import argparse
from pathlib import Path
from time import perf_counter

import numpy as np
from scipy.stats import norm
from sklearn.datasets import load_breast_cancer, load_digits, load_wine
from sklearn.model_selection import train_test_split

from benchmarks.accuracy import header, row
from rbm_course import RBM


def span(values, digits=1):
    return f"{min(values):.{digits}f} to {max(values):.{digits}f}"


def fits(X, n_hidden, **settings):
    return (RBM(n_hidden, random_state=seed, **settings).fit(X) for seed in range(3))


def movielens(folder):
    """The split u1: the first 20,000 lines of u.data are the test."""
    viewers, films, stars, _ = np.loadtxt(folder / "u.data", int).T
    X, test = np.full((films.max(), viewers.max()), np.nan), slice(20_000)
    X[films[20_000:] - 1, viewers[20_000:] - 1] = stars[20_000:]

    def error(guesses):
        return np.sqrt(np.mean((guesses[films[test] - 1, viewers[test] - 1] - stars[test]) ** 2))

    mean, known = np.nanmean(X), np.isfinite(X)
    means = mean + np.nansum(X - mean, 1, keepdims=True) / (known.sum(1, keepdims=True) + 3)
    means = means + np.nansum(X - means, 0) / (known.sum(0) + 3)
    for n_hidden in 50, 256:
        start = perf_counter()
        errors = [error(model.fill_in(X)) for model in fits(X, n_hidden, visible="categorical")]
        name = (
            f"MovieLens 100K, a film as a case, {n_hidden} ({(perf_counter() - start) / 3:.0f} s)"
        )
        row(name, "Error in stars (RMSE)", span(errors, 3), f"Means: {error(means):.3f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--movielens", type=Path, help="the folder that holds u.data")
    options = parser.parse_args()
    header("Data, hidden units", "On held-out cases", "`RBM`", "Beside")
    for name, load in ("Wine", load_wine), ("Breast cancer", load_breast_cancer):
        X, test = train_test_split(load().data, random_state=42)
        bells = norm(X.mean(0), X.std(0)).logpdf(test).sum(1).mean()
        scores = span([model.score(test) for model in fits(X, 12)])
        row(f"{name}, 12", "Log density", scores, f"Independent Gaussians: {bells:.1f}")
    X, test = train_test_split(np.float32(load_digits().data > 7), random_state=42)
    gaps = np.where(np.random.default_rng(0).random(X.shape) < 0.4, np.nan, X)
    some, whole = (span([model.score(test) for model in fits(data, 16)]) for data in (gaps, X))
    row("8 x 8 digits, 40% unknown, 16", "Log-likelihood", some, f"None unknown: {whole}")
    if options.movielens:
        movielens(options.movielens)


if __name__ == "__main__":
    main()
