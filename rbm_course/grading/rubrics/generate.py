"""The generate assignment. A model is a tuple: weights, visible biases, hidden biases."""

from functools import partial

import numpy as np
from numpy.random import Generator

from rbm_course.grading.rubrics.cd1 import PARTS, gradient
from rbm_course.grading.rubrics.plain_rbm import logistic
from rbm_course.grading.rubrics.task import INPUTS, Array, Function, Mistakes, Size, Task, sizes
from rbm_course.grading.sampling import sample_bernoulli

Model = tuple[Array, ...]


def hidden_probabilities(model: Model, visible_state: Array) -> Array:
    return logistic(model[0] @ visible_state + model[2][:, None])


def visible_probabilities(model: Model, hidden_state: Array) -> Array:
    return logistic(model[0].T @ hidden_state + model[1][:, None])


def gibbs_step(model: Model, chains: Array) -> Array:
    hidden = sample_bernoulli(hidden_probabilities(model, chains))
    return sample_bernoulli(visible_probabilities(model, hidden))


def gradients(model: Model, data: Array, chains: Array) -> Model:
    def statistics(visible: Array) -> Model:
        hidden = hidden_probabilities(model, visible)
        return gradient(visible, hidden), visible.mean(axis=1), hidden.mean(axis=1)

    return tuple(map(np.subtract, statistics(data), statistics(chains)))


def train(model: Model, batches: list[Array], chains: Array, learning_rate: float) -> Model:
    return climb(model, batches, chains, learning_rate, start=lambda chains, batch: chains)


def climb(model: Model, batches: list[Array], chains: Array, rate: float, start: Function) -> Model:
    for batch in batches:
        chains = gibbs_step(model, start(chains, batch))
        steps = zip(model, gradients(model, batch, chains), strict=True)
        model = tuple(part + rate * slope for part, slope in steps)
    return model


def generate(model: Model, chains: Array, n_steps: int) -> Array:
    for _ in range(n_steps):
        chains = gibbs_step(model, chains)
    return visible_probabilities(model, sample_bernoulli(hidden_probabilities(model, chains)))


def a_model(rng: Generator, size: Size) -> Model:
    """In a tiny model each layer hangs on the last. In the tiniest, a chain drifts one way."""
    rbm_w = INPUTS["rbm_w"](rng, size)
    visible, hidden = INPUTS["visible_bias"](rng, size), INPUTS["hidden_bias"](rng, size)
    if not size.is_tiny:
        return rbm_w, visible, hidden
    drift = 4 * (size == (1, 1, 1))
    return rbm_w / 5 - 7, visible / 5 + 4 * (size.visible == 1) + drift, hidden / 5 + drift


def some_chains(rng: Generator, size: Size) -> Array:
    """Fewer than the cases. In a tiny model they start blank, which leaves every unit in doubt."""
    return (rng.random((size.visible, (size.cases + 1) // 2)) < 0.5 * (not size.is_tiny)) * 1.0


OWN_INPUTS = {
    "model": a_model,
    "chains": some_chains,
    "batches": lambda rng, size: [INPUTS["data"](rng, size), 1 - INPUTS["data"](rng, size)],
    "n_steps": lambda _, size: 1 + (size.cases > 1),
    "learning_rate": lambda rng, _: round(rng.uniform(0.4, 0.8), 2),
}
STEP_MISTAKES: Mistakes = {
    "hidden-not-sampled": [
        lambda m, v: sample_bernoulli(visible_probabilities(m, hidden_probabilities(m, v)))
    ],
    "reconstruction-not-sampled": [partial(generate, n_steps=0)],
}
TRAIN_MISTAKES: Mistakes = {
    "chains-restarted": [
        partial(climb, start=lambda chains, batch: batch),
        lambda model, batches, chains, rate: climb(model, batches, chains, rate, lambda *_: chains),
    ],
}
GENERATE_MISTAKES: Mistakes = {
    "wrong-step-count": [lambda m, v, n, more=more: generate(m, v, n + more) for more in (-1, 1)]
}
task = partial(Task, inputs=OWN_INPUTS, given=PARTS)
chain_task = partial(task, sizes=sizes("1x1x1 1x2x1 2x1x1 1x1x3 2x2x1 1x2x3 4x3x4 3x5x64"))
TASKS = [
    task(hidden_probabilities, 1),
    task(visible_probabilities, 1),
    chain_task(gibbs_step, 2, mistakes=STEP_MISTAKES),
    task(gradients, 2),
    chain_task(train, 3, mistakes=TRAIN_MISTAKES),
    chain_task(generate, 1, mistakes=GENERATE_MISTAKES),
]
