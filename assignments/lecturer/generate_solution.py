"""A full solution of the generate assignment, as a student would write it."""
# mypy: allow-untyped-defs

import numpy as np

from rbm_course import logistic, sample_bernoulli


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
    from_data = hidden_probabilities(model, data)
    from_chains = hidden_probabilities(model, chains)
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
