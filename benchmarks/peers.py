"""The same jobs in R, PyTorch and plain NumPy, written as a careful user would write them."""

import os
import subprocess
from importlib.resources import files
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.racing import Measured

COUNTERPART = files("rbm_course.comparison") / "counterpart.R"
RANDOM = np.random.default_rng(0)
R_PLOT = """
library(ggplot2)
cells <- expand.grid(unit = 1:30, x = 1:16, y = 16:1)
cells$weight <- c(weights)
ggsave("weights.png", width = 7, height = 7, dpi = 110,
  ggplot(cells, aes(x, y, fill = weight)) + geom_tile(show.legend = FALSE) + coord_fixed() +
  scale_fill_gradient(low = "white", high = "black") + facet_wrap(vars(unit), nrow = 5))
"""


def r_rbm(data, num_hidden, n_iterations, batch_size, n_threads, then=""):
    """Return the seconds of R's `rbm` alone, and its weights."""
    program = f"""
        source(commandArgs(TRUE))
        data <- matrix(readBin("data", "double", {data.size}), {len(data)})
        set.seed(1)
        time <- system.time(
            weights <- rbm({num_hidden}, data, .09, {n_iterations}, {batch_size}, quiet = TRUE))
        writeBin(c(time[["elapsed"]], weights), "result")
        {then}
    """
    with TemporaryDirectory() as folder:
        data.ravel("F").tofile(Path(folder, "data"))
        Path(folder, "run.R").write_text(program)
        environment = os.environ | {"OPENBLAS_NUM_THREADS": str(n_threads)}
        subprocess.run(["Rscript", "run.R", COUNTERPART], cwd=folder, env=environment, check=True)
        result = np.fromfile(Path(folder, "result"))
    return Measured(result[0]), result[1:].reshape(num_hidden, -1, order="F")


def r_deepnet(x, hidden, numepochs, batchsize, cd, n_threads):
    """Return the seconds of deepnet's `rbm.train` alone, and its weights."""
    program = f"""
        library(deepnet)
        x <- matrix(readBin("x", "double", {x.size}), {len(x)})
        set.seed(1)
        time <- system.time(model <- rbm.train(x, {hidden}, {numepochs}, {batchsize}, cd = {cd}))
        writeBin(c(time[["elapsed"]], model$W), "result")
    """
    with TemporaryDirectory() as folder:
        x.ravel("F").tofile(Path(folder, "x"))
        Path(folder, "run.R").write_text(program)
        environment = os.environ | {"OPENBLAS_NUM_THREADS": str(n_threads)}
        subprocess.run(["Rscript", "run.R"], cwd=folder, env=environment, check=True)
        result = np.fromfile(Path(folder, "result"))
    return Measured(result[0]), result[1:].reshape(hidden, -1, order="F")


def torch_pcd(X, n_hidden, batch_size, n_iter, n_threads, rate=0.1, device="cpu"):
    import torch

    torch.set_num_threads(n_threads)
    with torch.inference_mode():
        data = torch.from_numpy(X).to(device)
        w = 0.01 * torch.randn(n_hidden, data.shape[1], device=device)
        b, c = data.new_zeros(data.shape[1]), data.new_zeros(n_hidden)
        chains, step = data.new_zeros(batch_size, n_hidden), rate / batch_size
        for _ in range(n_iter):
            for v in data.split(batch_size):
                h = torch.addmm(c, v, w.T).sigmoid_()
                dream = torch.addmm(b, chains, w).sigmoid_()
                dream.gt_(torch.rand_like(dream))
                chains = torch.addmm(c, dream, w.T).sigmoid_()
                w.addmm_(h.T, v, alpha=step).addmm_(chains.T, dream, alpha=-step)
                b.add_(v.sum(0) - dream.sum(0), alpha=step)
                c.add_(h.sum(0) - chains.sum(0), alpha=step)
                chains.gt_(torch.rand_like(chains))
        return w.cpu()


def logistic(x):
    return 1 / (1 + np.exp(-x))


def softplus(x):
    return np.maximum(x, 0) + np.log1p(np.exp(-np.abs(x)))  # much faster than np.logaddexp


def sample(p):
    return (RANDOM.random(p.shape, p.dtype) < p).astype(p.dtype)


def gradient(v, h):
    return h @ v.T / v.shape[1]


def cd1(w, data, sample=sample):
    v0 = sample(data)
    h0 = sample(logistic(w @ v0))
    v1 = sample(logistic(w.T @ h0))
    return gradient(v0, h0) - gradient(v1, logistic(w @ v1))


def a4_main(sets, n_hid=300, n_iterations=1000):
    table = np.random.RandomState(0).rand(350381)

    def rand(shape, seed):
        start = int(seed + 0.5) % 35038
        return table[start : start + shape[0] * shape[1]].reshape(shape, order="F")

    def optimize(shape, gradient_at, rate):
        model = 0.1 * (2 * rand(shape, shape[0] * shape[1]) - 1)
        speed = np.zeros(shape)
        for update in range(n_iterations):
            start = update * 100 % inputs.shape[1]
            speed = 0.9 * speed + gradient_at(model, slice(start, start + 100))
            model = model + rate * speed
        return model

    def draw(p):
        return (p > rand(p.shape, p.sum())).astype(float)

    def softmax(x):
        odds = np.exp(x - x.max(axis=0))
        return odds / odds.sum(axis=0)

    inputs, targets = sets.training
    w = optimize((n_hid, len(inputs)), lambda w, cases: cd1(w, inputs[:, cases], draw), 0.02)
    h = logistic(w @ inputs)
    top = optimize(
        (10, n_hid), lambda u, i: gradient(h[:, i], targets[:, i] - softmax(u @ h[:, i])), 0.005
    )
    return [-(t * np.log(softmax(top @ logistic(w @ x)))).sum(axis=0).mean() for x, t in sets]


def gibbs_chain(model, n_chains, temperatures):
    w, b, c = model
    h = sample(np.full((len(c), n_chains), 0.5, w.dtype))
    for temperature in temperatures:
        v_input = w.T @ h + b[:, None]
        v = sample(logistic(v_input if temperature == 1 else v_input / temperature))
        h_input = w @ v + c[:, None]
        h = sample(logistic(h_input if temperature == 1 else h_input / temperature))
    return v


def ais_log_weights(model, start_bias, n_runs, n_steps):
    w, b, c = model
    v = sample(logistic(np.tile(start_bias[:, None], n_runs)))
    x, h = w @ v + c[:, None], sample(np.full((len(c), n_runs), 0.5, w.dtype))
    log_weights = np.zeros(n_runs)
    for before, beta in pairwise((1 - np.linspace(1, 0, n_steps + 1) ** 2).tolist()):
        log_weights += (beta - before) * (np.einsum("ij,ij->j", h, x) + (b - start_bias) @ v)
        v = sample(logistic(beta * (w.T @ h) + (beta * b + (1 - beta) * start_bias)[:, None]))
        x = w @ v + c[:, None]
        h = sample(logistic(beta * x))
    return log_weights


def log_partition(w, chunk=128):
    bits = np.arange(len(w))
    terms = [
        softplus((np.arange(start, start + chunk)[:, None] >> bits & 1).astype(float) @ w).sum(1)
        for start in range(0, 2 ** len(w), chunk)
    ]
    return np.logaddexp.reduce(np.concatenate(terms))
