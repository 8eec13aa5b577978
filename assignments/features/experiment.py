"""Put RBMs to three uses on digits, and draw the completed images in completed.png."""

import numpy as np
import starter
from matplotlib.figure import Figure

from rbm_course import load_digits, rbm
from rbm_course.tutorial import logistic_regression


def train(data, n_updates):
    return rbm(100, data, learning_rate=0.01, n_iterations=n_updates, quiet=True, rng=1)


def main():
    digits = load_digits()
    images, test_images = np.split(digits.inputs, [4000], axis=1)
    labels, test_labels = np.split(digits.labels, [4000])

    rbm_w = train(images, 1000)
    features = [starter.hidden_features(rbm_w, part) for part in (images, test_images)]
    inputs = {"raw pixels": (images.T, test_images.T), "RBM features": features}
    for n_labels in (50, 4000):
        for name, (known, unseen) in inputs.items():
            classifier = logistic_regression(C=10).fit(known[:n_labels], labels[:n_labels])
            print(f"{n_labels} labels, {name}: {classifier.score(unseen, test_labels):.3f}")

    with_labels = train(starter.attach_labels(images, labels, 10), 3000)
    guesses = starter.classify(with_labels, test_images, 10)
    print(f"4000 labels, free energy: {np.mean(np.ravel(guesses) == test_labels):.3f}")

    damaged = test_images.copy()
    damaged[160:] = np.nan  # the bottom six rows of sixteen
    completed = starter.complete(rbm_w, damaged, 5)
    for name, guess in [
        ("mean image", images.mean(axis=1, keepdims=True)),
        ("RBM, 1 step", starter.complete(rbm_w, damaged, 1)),
        ("RBM, 5 steps", completed),
    ]:
        print(f"Error in the gap, {name}: {np.mean((guess - test_images)[160:] ** 2):.4f}")

    rows = {"Original": test_images, "Given": damaged, "Completed": completed}
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    for panel, (name, shown) in zip(figure.subplots(3), rows.items(), strict=True):
        strip = np.hstack(shown.T[:12].reshape(12, 16, 16))
        panel.imshow(strip, cmap="gray_r", vmin=0, vmax=1)
        panel.set(title=name, xticks=[], yticks=[], facecolor="lightblue")
    figure.savefig("completed.png")


if __name__ == "__main__":
    main()
