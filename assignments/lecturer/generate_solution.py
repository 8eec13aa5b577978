"""The generate assignment: a full solution, and then how it is marked."""

from functools import partial

import numpy as np

from rbm_course import logistic, sample_bernoulli
from rbm_course.grading import Task
from rbm_course.grading.rubrics import INPUTS, PARTS, sizes


def hidden_probabilities(model, visible_state):
    rbm_w, _, hidden_bias = model
    return logistic(rbm_w @ visible_state + hidden_bias[:, None])


def visible_probabilities(model, hidden_state):
    rbm_w, visible_bias, _ = model
    return logistic(rbm_w.T @ hidden_state + visible_bias[:, None])


def gibbs_step(model, chains):
    hidden = sample_bernoulli(hidden_probabilities(model, chains))
    return sample_bernoulli(visible_probabilities(model, hidden))


def gradients(model, data, chains):
    from_data, from_chains = hidden_probabilities(model, data), hidden_probabilities(model, chains)
    return (
        from_data @ data.T / data.shape[1] - from_chains @ chains.T / chains.shape[1],
        np.mean(data, axis=1) - np.mean(chains, axis=1),
        np.mean(from_data, axis=1) - np.mean(from_chains, axis=1),
    )


def train(model, batches, chains, learning_rate):
    rbm_w, visible_bias, hidden_bias = model
    for batch in batches:
        chains = gibbs_step(model, chains)
        for_weights, for_visible, for_hidden = gradients(model, batch, chains)
        rbm_w = rbm_w + learning_rate * for_weights
        visible_bias = visible_bias + learning_rate * for_visible
        hidden_bias = hidden_bias + learning_rate * for_hidden
        model = rbm_w, visible_bias, hidden_bias
    return model


def generate(model, chains, n_steps):
    for _ in range(n_steps):
        chains = gibbs_step(model, chains)
    hidden = sample_bernoulli(hidden_probabilities(model, chains))
    return visible_probabilities(model, hidden)


# Marking


def train_afresh(model, batches, chains, learning_rate):
    """As `train`, but each update starts from the same chains, or with none from its batch."""
    for batch in batches:
        model = train(model, [batch], batch if chains is None else chains, learning_rate)
    return model


def a_model(rng, size):
    """In a tiny model each layer hangs on the last. In the tiniest, a chain drifts one way."""
    rbm_w = INPUTS["rbm_w"](rng, size)
    visible, hidden = INPUTS["visible_bias"](rng, size), INPUTS["hidden_bias"](rng, size)
    if not size.is_tiny:
        return rbm_w, visible, hidden
    drift = 4 * (size == (1, 1, 1))
    return rbm_w / 5 - 7, visible / 5 + 4 * (size.visible == 1) + drift, hidden / 5 + drift


def some_chains(rng, size):
    """Fewer than the cases. In a tiny model they start blank, which leaves every unit in doubt."""
    return (rng.random((size.visible, (size.cases + 1) // 2)) < 0.5 * (not size.is_tiny)) * 1.0


OWN_INPUTS = {
    "model": a_model,
    "chains": some_chains,
    "batches": lambda rng, size: [INPUTS["data"](rng, size), 1 - INPUTS["data"](rng, size)],
    "n_steps": lambda _, size: 1 + (size.cases > 1),
    "learning_rate": lambda rng, _: round(rng.uniform(0.4, 0.8), 2),
}
STEP_MISTAKES = {
    "hidden-not-sampled": [
        lambda m, v: sample_bernoulli(visible_probabilities(m, hidden_probabilities(m, v)))
    ],
    "reconstruction-not-sampled": [partial(generate, n_steps=0)],
}
TRAIN_MISTAKES = {
    "chains-restarted": [lambda m, b, _, rate: train_afresh(m, b, None, rate), train_afresh]
}
GENERATE_MISTAKES = {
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
