"""The work that is timed, each job beside the other ways of doing it."""

import io
import subprocess
import sys
from contextlib import redirect_stdout
from functools import partial
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.neural_network import BernoulliRBM

import rbm_course as ours
from benchmarks import peers
from benchmarks.racing import THREAD_COUNTS, Race, on_each_thread_count
from rbm_course.deepnet import rbm_train
from rbm_course.model.annealing import anneal
from rbm_course.model.machine import Model
from rbm_course.octave import a4_init, a4_main
from rbm_course.samplers import PersistentCD, SimulatedAnnealing
from rbm_course.streams import FastStream

PLAIN = {"sampler": "pcd", "centering": False, "learning_rate": 0.3}


def against_r(data):
    inputs = a4_init(data.course).data_sets.training.inputs

    def race(work, num_hidden, batch_size, n_iterations):
        train = partial(ours.rbm, num_hidden, inputs, 0.09, n_iterations, batch_size, 0.9, True)

        def r(n_threads):
            seconds, weights = peers.r_rbm(inputs, num_hidden, n_iterations, batch_size, n_threads)
            assert np.abs(weights - train(rng=1)).max() < 1e-9
            return seconds

        variants = [partial(r, n_threads) for n_threads in THREAD_COUNTS]
        return Race(work, partial(train, rng=1), {"R": variants})

    yield race("The post's run", 30, 100, 5000)
    for size in (10, 10, 5000), (10, 500, 200), (100, 50, 1000), (500, 10, 500), (500, 500, 60):
        yield race("`rbm`, {} hidden, batch {}".format(*size), *size)


def against_deepnet(data):
    """These need R's package deepnet: install.packages("deepnet")."""
    digits = a4_init(data.course).data_sets.training.inputs.T

    def race(name, x, hidden, numepochs, batchsize, cd):
        train = partial(rbm_train, x, hidden, numepochs, batchsize, cd=cd, rng=1)

        def r(n_threads):
            seconds, weights = peers.r_deepnet(x, hidden, numepochs, batchsize, cd, n_threads)
            assert np.abs(weights - train().W).max() < 1e-6
            return seconds

        work = f"`rbm_train`, {name}, {x.shape[1]} x {hidden}, batch {batchsize}, CD-{cd}"
        return Race(work, train, {"R's deepnet": [partial(r, n) for n in THREAD_COUNTS]})

    yield race("digits", digits, 30, 100, 100, 1)
    yield race("digits", digits, 10, 20, 10, 1)
    yield race("digits", digits, 100, 20, 100, 3)
    yield race("binary digits", data.mnist[:5000], 100, 3, 100, 1)


def whole_process(data):
    inputs = a4_init(data.course).data_sets.training.inputs

    def command():
        file = [str(data.course.resolve())] if data.course else []
        with TemporaryDirectory() as folder:
            arguments = [sys.executable, "-m", "rbm_course", "train", *file, "--seed", "1"]
            subprocess.run(arguments, cwd=folder, capture_output=True, check=True)

    script = [partial(peers.r_rbm, inputs, 30, 5000, 100, n, peers.R_PLOT) for n in THREAD_COUNTS]
    yield Race("`rbm-course train`, whole process", command, {"R with ggplot": script})


def default_fitting(data):
    return fitting(data, {}, "Default `RBM.fit`")


def fitting(data, rule=PLAIN, job="`RBM.fit`"):
    def race(name, X, n_hidden, batch_size, n_iter):
        X = np.ascontiguousarray(X, np.float32)
        settings = {"batch_size": batch_size, "n_iter": n_iter, "random_state": 0}
        torch = partial(peers.torch_pcd, X, n_hidden, batch_size, n_iter)
        rivals = {
            "`BernoulliRBM`": on_each_thread_count(
                partial(BernoulliRBM(n_hidden, **settings).fit, X)
            ),
            "PyTorch": [partial(torch, n_threads) for n_threads in THREAD_COUNTS],
        }
        work = f"{job}, {name}, {X.shape[1]} x {n_hidden}, batch {batch_size}"
        return Race(work, partial(ours.RBM(n_hidden, **settings, **rule).fit, X), rivals)

    yield race("digits", a4_init(data.course).data_sets.training.inputs.T, 30, 100, 200)
    yield race("digits", ours.load_digits(8).inputs.T[:1792], 128, 32, 100)
    yield race("digits", data.mnist[:10_000], 500, 100, 4)
    yield race("Fashion", data.fashion[:10_000], 500, 100, 4)
    yield race("Fashion", data.fashion[:5000, 200:533], 77, 37, 20)
    yield race("Fashion", data.fashion[:5000, :777], 259, 65, 8)


def course(data):
    workspace = a4_init(data.course)

    def quietly():
        with redirect_stdout(io.StringIO()):
            a4_main(300, 0.02, 0.005, 1000, data=workspace)

    numpy = on_each_thread_count(partial(peers.a4_main, workspace.data_sets))
    yield Race("`a4_main(300, .02, .005, 1000)`", quietly, {"NumPy": numpy})


def sampling(data):
    rbm = ours.RBM(500, n_iter=5, batch_size=100, random_state=0, **PLAIN).fit(
        np.float32(data.mnist)
    )
    model = Model(rbm.components_, rbm.intercept_visible_, rbm.intercept_hidden_)
    chains = np.zeros((500, 100), np.float32)

    def race(work, job, numpy):
        return Race(work, job, {"NumPy": on_each_thread_count(numpy)})

    yield race(
        "Gibbs sampling, 100 chains",
        partial(PersistentCD(300).draw, model, chains, chains, FastStream(0)),
        partial(peers.gibbs_chain, model.parameters, 100, [1] * 300),
    )
    yield race(
        "Annealing, 100 chains",
        partial(SimulatedAnnealing(300).draw, model, chains, chains, FastStream(0)),
        partial(peers.gibbs_chain, model.parameters, 100, np.geomspace(10, 1, 300).tolist()),
    )
    means = np.float32(data.mnist.mean(axis=0)).clip(0.01, 0.99)
    start_bias = np.log(means / (1 - means))
    yield race(
        "AIS, 200 runs",
        partial(anneal, model, start_bias, 200, 300, FastStream(0)),
        partial(peers.ais_log_weights, model.parameters, start_bias, 200, 300),
    )
    weights = np.float64(rbm.components_[:18])
    yield race(
        "Exact log Z, 18 x 784",
        partial(ours.log_partition, weights),
        partial(peers.log_partition, weights),
    )


def single_calls(data):
    images = a4_init(data.course).data_sets.training.inputs
    rbm = ours.RBM(30, n_iter=5, random_state=0).fit(images.T)
    w, c = np.ascontiguousarray(rbm.components_), rbm.intercept_hidden_
    for n in 1, 100, 60_000:
        v = np.tile(images, 60)[:, :n].copy()
        h, X = ours.sample_bernoulli(peers.logistic(w @ v)), v.T.copy()
        calls = [
            (ours.visible_state_to_hidden_probabilities, lambda w, v: peers.logistic(w @ v), w, v),
            (
                ours.hidden_state_to_visible_probabilities,
                lambda w, h: peers.logistic(w.T @ h),
                w,
                h,
            ),
            (ours.configuration_goodness, lambda w, v, h: np.vdot(w @ v, h) / len(h.T), w, v, h),
            (ours.configuration_goodness_gradient, peers.gradient, v, h),
            (ours.sample_bernoulli, peers.sample, v),
            (ours.cd1, peers.cd1, w, v),
            (rbm.transform, lambda X: peers.logistic(X @ w.T + c), X),
        ]
        for function, plain, *arguments in calls:
            numpy = on_each_thread_count(partial(plain, *arguments))
            work = f"`{function.__name__}`"
            yield Race(work, partial(function, *arguments), {"NumPy": numpy})
