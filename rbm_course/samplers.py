"""Ways to draw the states that a model believes in, for the negative phase of training."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np

from rbm_course import arithmetic, checks
from rbm_course.checks import Array
from rbm_course.model import Model
from rbm_course.streams import Stream


class Draw(NamedTuple):
    """Visible states (p, m), their hidden states or probabilities (h, m), and the next `chains`."""

    visible: Array
    hidden: Array
    chains: Array


@runtime_checkable
class Sampler(Protocol):
    """What `RBM(sampler=...)` needs. A sampler holds settings only, so it can be shared."""

    def draw(self, model: Model, data_hidden: Array, chains: Array, stream: Stream) -> Draw:
        """Draw from `model`.

        Parameters
        ----------
        model : Model
        data_hidden : ndarray of shape (h, n)
            The hidden probabilities of the mini-batch.
        chains : ndarray of shape (h, m)
            What the last draw handed on. At first, zeros for a mini-batch of chains.
        stream : Stream
        """


def _gibbs_steps(model: Model, hidden: Array, k: int, stream: Stream) -> tuple[Array, Array]:
    visible, probabilities = model.gibbs(hidden, stream)
    for _ in range(k - 1):
        visible, probabilities = model.gibbs(stream.bernoulli(probabilities), stream)
    return visible, probabilities


@dataclass
class ContrastiveDivergence:
    """CD-k: `k` Gibbs steps away from the data."""

    k: int = 1

    def __post_init__(self) -> None:
        self.k = checks.count(self.k, "k")

    def draw(self, model: Model, data_hidden: Array, chains: Array, stream: Stream) -> Draw:
        return Draw(*_gibbs_steps(model, stream.bernoulli(data_hidden), self.k, stream), chains)


@dataclass
class PersistentCD:
    """PCD-k: chains that live on between updates take `k` more Gibbs steps."""

    k: int = 1

    def __post_init__(self) -> None:
        self.k = checks.count(self.k, "k")

    def draw(self, model: Model, data_hidden: Array, chains: Array, stream: Stream) -> Draw:
        visible, probabilities = _gibbs_steps(model, chains, self.k, stream)
        return Draw(visible, probabilities, stream.bernoulli(probabilities))


@dataclass
class ParallelTempering:
    """Persistent chains at `n_temperatures` inverse temperatures from 1 down to 0.

    Hot chains move freely, and swaps between neighbours carry their states to the cold ones.
    """

    n_temperatures: int = 10

    def __post_init__(self) -> None:
        self.n_temperatures = checks.count(self.n_temperatures, "n_temperatures", least=2)

    def draw(self, model: Model, data_hidden: Array, chains: Array, stream: Stream) -> Draw:
        n_hidden, n_chains = len(model.weights), chains.shape[1]
        ladder = np.linspace(1, 0, self.n_temperatures, dtype=chains.dtype)
        betas = np.tile(ladder, n_chains)
        # A column of `chains` stacks one chain's hidden states, the coldest first.
        chains = np.resize(chains, (n_hidden * len(ladder), n_chains))
        hidden = chains.reshape(n_hidden, -1, order="F")
        visible = stream.bernoulli(
            arithmetic.logistic(model.swapped().hidden_input(hidden) * betas)
        )
        inputs = model.hidden_input(visible)
        hidden = stream.bernoulli(arithmetic.logistic(inputs * betas))
        goodness = np.einsum("ij,ij->j", hidden, inputs)
        goodness += np.einsum("i,ij", model.visible_bias, visible)

        order = np.arange(len(betas)).reshape(n_chains, -1)
        for first in 0, 1:  # even pairs of neighbours, then odd ones
            colder, hotter = order[:, first:-1:2], order[:, first + 1 :: 2]
            log_odds = (ladder[0] - ladder[1]) * (goodness[hotter] - goodness[colder])
            swap = stream.uniform(colder.shape) < np.exp(np.minimum(log_odds, 0))
            colder[swap], hotter[swap] = hotter[swap], colder[swap]
        coldest = order[:, 0]
        chains = hidden[:, order.ravel()].reshape(-1, n_chains, order="F")
        return Draw(visible[:, coldest], arithmetic.logistic(inputs[:, coldest]), chains)


@dataclass
class SimulatedAnnealing:
    """Fresh chains that cool from noise in `n_steps` Gibbs steps, a constant factor each.

    Ending at temperature 1 gives nearly Boltzmann samples. Ending near 0 makes it an optimiser,
    which returns low-energy states instead. `n_chains` defaults to the size of a mini-batch.
    """

    n_steps: int = 50
    start_temperature: float = 10.0
    end_temperature: float = 1.0
    n_chains: int | None = None

    def __post_init__(self) -> None:
        self.n_steps = checks.count(self.n_steps, "n_steps")
        self.end_temperature = checks.number(self.end_temperature, "end_temperature", 1e-9)
        self.start_temperature = checks.number(
            self.start_temperature, "start_temperature", self.end_temperature
        )
        if self.n_chains is not None:
            self.n_chains = checks.count(self.n_chains, "n_chains")

    def draw(self, model: Model, data_hidden: Array, chains: Array, stream: Stream) -> Draw:
        shape = len(model.weights), self.n_chains or chains.shape[1]
        hidden = stream.bernoulli(np.full(shape, 0.5, chains.dtype, "F"))
        factor = (self.start_temperature / self.end_temperature) ** (1 / max(self.n_steps - 1, 1))
        for steps_left in reversed(range(self.n_steps)):
            temperature = self.end_temperature * factor**steps_left
            visible, probabilities = model.gibbs(hidden, stream, temperature)
            hidden = stream.bernoulli(probabilities)
        return Draw(visible, hidden, chains)


@dataclass
class CheckedSampler:
    """Stands between a user's own sampler and the kernels, which trust shapes and dtypes."""

    sampler: Sampler

    def draw(self, model: Model, data_hidden: Array, chains: Array, stream: Stream) -> Draw:
        visible, hidden, chains = self.sampler.draw(model, data_hidden, chains, stream)
        visible = checks.layer(visible, "Draw.visible", model.weights, axis=1)
        hidden = checks.layer(hidden, "Draw.hidden", model.weights, axis=0)
        checks.same_cases(visible, hidden)
        dtype = model.weights.dtype
        return Draw(visible.astype(dtype), hidden.astype(dtype), np.asarray(chains, dtype))


SAMPLERS: dict[str, Any] = {
    "pcd": PersistentCD,
    "cd": ContrastiveDivergence,
    "tempering": ParallelTempering,
    "annealing": SimulatedAnnealing,
}
