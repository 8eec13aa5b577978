"""Check your gradient, train on digits with your own cd1, and draw weights.png."""

import numpy as np
import starter

from rbm_course import load_digits, plot_weights, runif, set_seed


def gradient_error(step=0.001):
    """The largest gap between your gradient and the measured slope of your goodness."""
    rng = np.random.default_rng(1)
    rbm_w = rng.normal(size=(3, 4))
    states = rng.random((4, 5)).round(), rng.random((3, 5)).round()
    slopes = np.zeros_like(rbm_w)
    for index in np.ndindex(rbm_w.shape):
        change = np.zeros_like(rbm_w)
        change[index] = step
        above = starter.configuration_goodness(rbm_w + change, *states)
        below = starter.configuration_goodness(rbm_w - change, *states)
        slopes[index] = np.squeeze(above - below) / (2 * step)
    return np.abs(slopes - starter.configuration_goodness_gradient(*states)).max()


def train(data, n_hidden=30, learning_rate=0.09, n_updates=2000, batch_size=100, momentum=0.9):
    n_visible, n_cases = data.shape
    rbm_w = (runif(n_hidden * n_visible).reshape(n_hidden, n_visible, order="F") * 2 - 1) * 0.1
    speed = np.zeros_like(rbm_w)
    for update in range(n_updates):
        start = update * batch_size % n_cases
        speed = momentum * speed + starter.cd1(rbm_w, data[:, start : start + batch_size])
        rbm_w = rbm_w + learning_rate * speed
    return rbm_w


def reconstruction_error(rbm_w, data):
    hidden = starter.visible_state_to_hidden_probabilities(rbm_w, data)
    return np.mean((starter.hidden_state_to_visible_probabilities(rbm_w, hidden) - data) ** 2)


def main():
    print(f"Gradient check, largest gap: {gradient_error():.6f}")
    set_seed(1)
    digits = load_digits().inputs
    training, held_out = digits[:, :4000], digits[:, 4000:]
    rbm_w = train(training)
    print(f"Reconstruction error, training: {reconstruction_error(rbm_w, training):.4f}")
    print(f"Reconstruction error, held out: {reconstruction_error(rbm_w, held_out):.4f}")
    plot_weights(rbm_w, centered=True, robust=True, colorbar=True).savefig("weights.png")


if __name__ == "__main__":
    main()
