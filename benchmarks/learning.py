"""How good a model the defaults learn, and how soon: `python -m benchmarks.learning FOLDER`.

FOLDER holds mushrooms.npz, adult.npz, dna.npz and nips.npz. Each has the arrays train and valid,
and may have test, with one case a row.
"""

import argparse
import warnings
from itertools import product
from pathlib import Path
from time import process_time
from timeit import repeat

import numpy as np
from sklearn.base import clone
from sklearn.neural_network import BernoulliRBM
from threadpoolctl import threadpool_limits

from benchmarks.accuracy import header, row
from rbm_course import RBM

N_HIDDEN = 100
PASSES = [4, 8, 16, 32, 64, 128, 256]
NEAR = 0.1  # scores so close count as equal


def quality(sets):
    header("Data", "Training cases", "Independent bits", "`RBM(23)`", "`RBM()`", "Its passes")
    for name, parts in sets.items():
        X, test = parts["train"], parts.get("test", parts["valid"])
        means = (X.sum(axis=0) + 0.5) / (len(X) + 1)
        bits = np.mean(test @ np.log(means) + (1 - test) @ np.log(1 - means))
        cells = []
        for n_hidden in 23, 256:
            models = [RBM(n_hidden, random_state=seed).fit(X) for seed in range(3)]
            scores = [model.score(test) for model in models]
            cells.append(f"{min(scores):.1f} to {max(scores):.1f}")
        row(name, f"{len(X):,}", f"{bits:.1f}", *cells, str(models[0].n_iter_))


def held_out(model, parts):
    if isinstance(model, BernoulliRBM):
        model = RBM.from_weights(
            model.components_, model.intercept_visible_, model.intercept_hidden_
        )
    log_z = model.estimate_log_partition(parts["train"], seed=0, n_runs=100, n_steps=1000)
    return model.log_likelihood(parts["valid"], log_z=log_z).mean()


def seconds(model, X):
    """Return the least CPU time of two fits, on one thread."""
    with threadpool_limits(1):
        return min(repeat(lambda: model.fit(X), timer=process_time, number=1, repeat=2))


def tuned_peers(parts):
    """Yield BernoulliRBM's score for each rate, batch size and number of passes."""
    X = parts["train"]
    for rate, size in product((0.01, 0.03, 0.1), (10, 32, 100)):
        peer = BernoulliRBM(N_HIDDEN, learning_rate=rate, batch_size=size, random_state=0)
        for n_iter in PASSES:
            fitted = clone(peer).set_params(n_iter=n_iter).fit(X)
            yield held_out(fitted, parts), fitted


def race(sets):
    header("Data", "Its best score", "Its time", "Our score", "Our time", "Times sooner")
    for name, parts in sets.items():
        X = parts["train"]
        tried = list(tuned_peers(parts))
        best = max(score for score, _ in tried)
        theirs = min(seconds(peer, X) for score, peer in tried if score > best - NEAR)
        model = RBM(N_HIDDEN, random_state=0)
        ours = seconds(model, X)
        score = held_out(model, parts)
        cells = f"{best:.1f}", f"{theirs:.2f} s", f"{score:.1f}", f"{ours:.2f} s"
        row(name, *cells, f"**{theirs / ours:.1f}**")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=["quality", "race"])
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    sets = {}
    for name in "Mushrooms", "Adult", "DNA", "NIPS":
        file = np.load(options.folder / f"{name.lower()}.npz")
        sets[name] = {part: file[part].astype(np.float32) for part in file}
    if options.only != "race":
        quality(sets)
    if options.only != "quality":
        race({name: sets[name] for name in ("Mushrooms", "Adult", "DNA")})


if __name__ == "__main__":
    main()
