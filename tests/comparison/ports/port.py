"""A port as a student might write it, with NumPy's own random numbers."""

import numpy as np

SPREAD = 0.1
generator = np.random.default_rng()


def logistic(x):
    return 1 / (1 + np.exp(-x))


def visible_state_to_hidden_probabilities(rbm_w, visible_state):
    return logistic(rbm_w @ visible_state)


def hidden_state_to_visible_probabilities(rbm_w, hidden_state):
    return logistic(rbm_w.T @ hidden_state)


def configuration_goodness(w, v, h):
    return (h * (w @ v)).sum(axis=0).mean()


def configuration_goodness_gradient(v, h):
    return h @ v.T / v.shape[1]


def sample_bernoulli(p):
    return 1.0 * (generator.random(p.shape) < p)


def cd1(rbm_w, visible_data):
    draw = sample_bernoulli
    v0 = draw(visible_data)
    h0 = draw(visible_state_to_hidden_probabilities(rbm_w, v0))
    v1 = draw(hidden_state_to_visible_probabilities(rbm_w, h0))
    h1 = visible_state_to_hidden_probabilities(rbm_w, v1)
    return configuration_goodness_gradient(v0, h0) - configuration_goodness_gradient(v1, h1)


def rbm(num_hidden, data, learning_rate, n_iterations, mini_batch_size=100, momentum=0.9):
    model = generator.uniform(-SPREAD, SPREAD, (num_hidden, len(data)))
    speed = 0
    for update in range(n_iterations):
        start = update * mini_batch_size % data.shape[1]
        speed = momentum * speed + cd1(model, data[:, start : start + mini_batch_size])
        model += learning_rate * speed
    return model
