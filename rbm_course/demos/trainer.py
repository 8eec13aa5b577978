"""The package's own training, set up for the demos whose models have biases."""

from collections.abc import Iterator, Sequence

import numpy as np

from rbm_course.checks import Array
from rbm_course.model import Model
from rbm_course.model.training import Rule, Trainer, starting_point
from rbm_course.samplers import ContrastiveDivergence, PersistentCD
from rbm_course.streams import FastStream

BATCH_SIZE = 100


def trained(
    n_hidden: int,
    data: Array,
    rate: float,
    updates: Sequence[int],
    seed: int,
    *,
    weight_decay: float = 0.0,
    persistent: bool = False,
) -> Iterator[Model]:
    """Yield a float64 model of `data` (p, n) after each number of `updates`, with no momentum.

    The rule is CD-1 or, if `persistent`, centred PCD-1 with a rate that falls to zero.
    """
    stream, size = FastStream(seed), min(data.shape[1], BATCH_SIZE)
    model, memory = starting_point(n_hidden, data.mean(axis=1), persistent, stream)
    sampler = PersistentCD() if persistent else ContrastiveDivergence()
    rule = Rule(sampler, weight_decay=weight_decay, centering=persistent)
    trainer = Trainer(model.astype(data.dtype), memory, np.zeros((n_hidden, size)), rule, stream)
    for update in range(updates[-1] + 1):
        if update in updates:
            yield trainer.model.astype(float)
        start = update * size % data.shape[1]
        trainer.update(
            data[:, start : start + size], rate * (1 - persistent * update / updates[-1])
        )


def reconstruction_error(model: Model, data: Array) -> float:
    """Return the squared error, averaged over the pixels, after one pass up and down."""
    there_and_back = model.visible_probabilities(model.hidden_probabilities(data))
    return float(np.square(there_and_back - data).mean())
