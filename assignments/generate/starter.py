"""Assignment 5: generate. Replace each `raise NotImplementedError` with your own code.

Check your work with:  rbm-course check starter.py --assignment generate

A model is a tuple: (rbm_w, visible_bias, hidden_bias). The biases are vectors. States, data and
chains are binary, with one case in each column.
"""

import numpy as np

from rbm_course import logistic, sample_bernoulli


def hidden_probabilities(model, visible_state):
    """Return the probability that each hidden unit is on, of shape (hidden units, cases)."""
    raise NotImplementedError


def visible_probabilities(model, hidden_state):
    """Return the probability that each visible unit is on, of shape (visible units, cases)."""
    raise NotImplementedError


def gibbs_step(model, chains):
    """Return the chains' next visible states, with the shape of `chains`."""
    raise NotImplementedError


def gradients(model, data, chains):
    """Return a tuple of three gradients, with the order and the shapes of the model's parts."""
    raise NotImplementedError


def train(model, batches, chains, learning_rate):
    """Return a new model, after one update for each matrix in the list `batches`."""
    raise NotImplementedError


def generate(model, chains, n_steps):
    """Run the chains for n_steps, then return their next visible probabilities."""
    raise NotImplementedError
