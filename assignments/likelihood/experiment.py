"""Train with the exact gradient and with CD-k, and draw the log-likelihoods in likelihood.png."""

from functools import partial

import numpy as np
import starter
from matplotlib.figure import Figure

from rbm_course import set_seed

LEARNING_RATE = 0.5
N_UPDATES = 2000
METHODS = {
    "exact": starter.exact_gradient,
    "CD-1": partial(starter.cd_k, k=1),
    "CD-10": partial(starter.cd_k, k=10),
}


def xor():
    """Two bits and their exclusive or."""
    bits = starter.all_states(2)
    return np.vstack([bits, bits.sum(axis=0) % 2])


def bars_and_stripes(side=3):
    """Images whose rows, or whose columns, are each all on or all off."""
    lines = starter.all_states(side)
    return np.hstack([np.repeat(lines, side, axis=0), np.tile(lines, (side, 1))])


def best_possible(data):
    """The mean log-likelihood of a model that gives each case its share of the data."""
    _, counts = np.unique(data, axis=1, return_counts=True)
    return np.sum(counts * np.log(counts / counts.sum())) / counts.sum()


def learning_curve(gradient, data, n_hidden):
    """Return the mean log-likelihood after every 50 updates."""
    set_seed(1)
    rbm_w = np.random.default_rng(1).normal(0, 0.5, (n_hidden, len(data)))
    batch = np.tile(data, 64 // data.shape[1])  # more chains make CD less noisy
    curve = []
    for update in range(1, N_UPDATES + 1):
        rbm_w = rbm_w + LEARNING_RATE * gradient(rbm_w, batch)
        if update % 50 == 0:
            curve.append(np.mean(starter.log_likelihood(rbm_w, data)))
    return curve


def main():
    problems = {"XOR": (xor(), 6), "Bars and stripes": (bars_and_stripes(), 12)}
    figure = Figure(figsize=(9, 4), layout="constrained")
    panels = figure.subplots(1, 2)
    for panel, (name, (patterns, n_hidden)) in zip(panels, problems.items(), strict=True):
        data = np.vstack([patterns, np.ones(patterns.shape[1])])  # one more unit, always on
        print(f"{name}, best possible: {best_possible(data):.2f}")
        panel.axhline(best_possible(data), color="grey", linestyle=":", label="best possible")
        for method, gradient in METHODS.items():
            curve = learning_curve(gradient, data, n_hidden)
            print(f"{name}, {method}: {curve[-1]:.2f}")
            panel.plot(range(50, N_UPDATES + 1, 50), curve, label=method)
        panel.set(title=name, xlabel="Updates", ylabel="Mean log-likelihood")
        panel.legend()
    figure.savefig("likelihood.png")


if __name__ == "__main__":
    main()
