"""Train on digits with your own loop, and draw samples from your model in samples.png."""

import numpy as np
import starter

from rbm_course import load_digits, plot_images, rnorm, sample_bernoulli, set_seed

N_HIDDEN = 100
SCHEDULE = [(0.1, 30), (0.01, 10), (0.002, 5)]  # a learning rate, and its passes over the data
N_STEPS = 1000


def first_model(data):
    """Tiny weights, and visible biases that already give each pixel its share of ink."""
    ink = data.mean(axis=1).clip(0.01, 0.99)
    rbm_w = rnorm(N_HIDDEN * len(data), 0, 0.01).reshape(N_HIDDEN, len(data))
    return rbm_w, np.log(ink / (1 - ink)), np.zeros(N_HIDDEN)


def main():
    set_seed(1)
    data = load_digits().inputs.round()
    batches = np.hsplit(data, 100)  # of 50 cases each
    model = first_model(data)
    for learning_rate, n_passes in SCHEDULE:
        model = starter.train(model, batches * n_passes, batches[0], learning_rate)

    noise = sample_bernoulli(np.tile(data.mean(axis=1, keepdims=True), 100))
    samples = starter.generate(model, noise, N_STEPS)
    print(f"Ink, in the data: {data.mean():.2f}")
    print(f"Ink, in the samples: {samples.mean():.2f}")
    plot_images(np.hstack([noise[:, :10], samples[:, :90]]).T).savefig("samples.png")


if __name__ == "__main__":
    main()
