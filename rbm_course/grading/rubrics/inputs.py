"""The sizes at which a task is tried, and the random inputs that are made at each size."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from rbm_course.support.checks import Array


class Size(NamedTuple):
    """The numbers of hidden units, visible units and cases in one set of inputs."""

    hidden: int
    visible: int
    cases: int

    @property
    def is_tiny(self) -> bool:
        """Whether the model is small enough to list every result of a random function."""
        return self.hidden * self.visible * self.cases <= 3


InputMaker = Callable[[Generator, Size], Any]


def sizes(text: str) -> list[Size]:
    """Read sizes that are written as hidden x visible x cases, such as "1x1x1 2x3x4"."""
    return [Size(*map(int, size.split("x"))) for size in text.split()]


# Smallest first. Single units, square shapes and oblong shapes each show different mistakes.
SMALL_SIZES = sizes("1x1x1 2x2x1 1x3x2 2x3x1 2x2x2 3x1x4 2x3x4 4x3x2 4x4x4 4x4x7 3x5x12")
SIZES = SMALL_SIZES + sizes("6x6x6 101x3x2 2x3x101 3x257x2")
RANDOM_SIZES = sizes("1x1x1 1x2x1 1x1x2 3x1x1 2x2x1 1x2x2 2x1x2 4x3x2 3x5x64")


def weights(rng: Generator, size: Size) -> Array:
    rbm_w = rng.uniform(-1.5, 1.5, (size.hidden, size.visible))
    if size.hidden == 1:
        # Strong weights make each step of a chain depend on the step before.
        signs = (-1) ** np.arange(size.visible)
        rbm_w = rbm_w / 5 - 4 * signs
    elif size.is_tiny:
        # Weak weights keep probabilities near a half, where a faulty sampler shows most.
        rbm_w = rbm_w / 5
    return rbm_w.round(2)


def visible_bias(rng: Generator, size: Size) -> Array:
    return rng.uniform(-1, 1, size.visible).round(2)


def hidden_bias(rng: Generator, size: Size) -> Array:
    return rng.uniform(-1, 1, size.hidden).round(2)


def binary_states(rng: Generator, n_units: int, size: Size) -> Array:
    states = rng.random((n_units, size.cases)) < 0.6
    if size.hidden == 1 or size.visible * size.cases == 1:
        # In a model this small, chance alone could leave them all off, or all the cases equal.
        states[:, 0] = True
        states[0, 1:] = False
    return states.astype(float)


def binary_visible(rng: Generator, size: Size) -> Array:
    return binary_states(rng, size.visible, size)


def binary_hidden(rng: Generator, size: Size) -> Array:
    return binary_states(rng, size.hidden, size)


def grey_visible(rng: Generator, size: Size) -> Array:
    """Return odd numbers of hundredths, so that no pixel is exactly 0, 0.5 or 1."""
    shape = (size.visible, size.cases)
    if size.visible * size.cases <= 2:
        return (2 * rng.integers(17, 33, shape) + 1) / 100  # near a half, so that sampling matters
    return (2 * rng.integers(0, 50, shape) + 1) / 100


def step_count(rng: Generator, size: Size) -> int:
    """Return 1, 2 or 3, by a rule that gives the tiny sizes both one step and two."""
    n_steps = 2 if size.visible % 2 else 1
    return n_steps + 1 if size.hidden > 3 else n_steps


# An argument with one of these names needs no input of its own in a `Task`.
INPUTS: dict[str, InputMaker] = {
    "rbm_w": weights,
    "visible_bias": visible_bias,
    "hidden_bias": hidden_bias,
    "hidden_state": binary_hidden,
    "visible_state": binary_visible,
    "data": binary_visible,
    "visible_data": grey_visible,
    "images": grey_visible,
    "k": step_count,
    "n_steps": step_count,
}
