"""Ways to draw the states that a model believes in, for the negative phase of training."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np

from rbm_course.model.arrays import arrays_of
from rbm_course.model.machine import Model
from rbm_course.streams import Stream
from rbm_course.support import checks
from rbm_course.support.checks import Array

_SWAP_RATE, _PULL = 0.4, 0.01  # how often neighbours should swap, and how fast their gap follows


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
            What the last draw handed on. At first, zeros for a mini-batch of chains. A sampler
            may hand on any matrix; `RBM.h_samples_` shows its first h rows.
        stream : Stream
        """


@dataclass
class _GibbsSteps:
    k: int = 1

    def __post_init__(self) -> None:
        self.k = checks.count(self.k, "k")

    def _from(self, hidden: Array, model: Model, stream: Stream) -> Draw:
        for _step in range(self.k):
            visible, hidden, probabilities, _ = model.gibbs(hidden, stream)
        return Draw(visible, probabilities, hidden)


class ContrastiveDivergence(_GibbsSteps):
    """CD-k: `k` Gibbs steps away from the data."""

    def draw(self, model: Model, data_hidden: Array, chains: Array, stream: Stream) -> Draw:
        return Draw(*self._from(stream.bernoulli(data_hidden), model, stream)[:2], chains)


class PersistentCD(_GibbsSteps):
    """PCD-k: chains that live on between updates take `k` more Gibbs steps."""

    def draw(self, model: Model, data_hidden: Array, chains: Array, stream: Stream) -> Draw:
        return self._from(chains, model, stream)


@dataclass
class ParallelTempering:
    """Persistent chains at `n_temperatures` inverse temperatures from 1 down towards 0.

    Hot chains move freely, and swaps between neighbours carry their states to the cold ones.
    The temperatures space themselves so that all neighbours swap about as often.
    Each temperature has `n_chains`, which defaults to the size of a mini-batch.
    """

    n_temperatures: int = 10
    n_chains: int | None = None

    def __post_init__(self) -> None:
        self.n_temperatures = checks.count(self.n_temperatures, "n_temperatures", least=2)
        if self.n_chains is not None:
            self.n_chains = checks.count(self.n_chains, "n_chains")

    def draw(self, model: Model, data_hidden: Array, chains: Array, stream: Stream) -> Draw:
        xp, n_hidden, n_rungs = arrays_of(chains), len(model.weights), self.n_temperatures
        n_chains = self.n_chains or chains.shape[1]
        # A column of `chains` is a ladder: its hidden states, the coldest first, then their betas.
        if chains.shape != ((n_hidden + 1) * n_rungs, n_chains):
            ladder = np.append(np.zeros(n_hidden * n_rungs), np.linspace(1, 0, n_rungs))
            chains = xp.put(np.tile(ladder[:, None], n_chains), chains.dtype)
        hidden, betas = chains.T[:, :-n_rungs].reshape(-1, n_hidden).T, chains.T[:, -n_rungs:] * 1
        step = model.gibbs(hidden, stream, betas.reshape(-1))
        order, shares = xp.swaps(step.goodness, betas, stream.uniform(betas.shape))
        xp.respace(betas, shares * _PULL + (1 - _PULL * _SWAP_RATE))
        hidden = step.hidden.T[order].reshape(n_chains, -1)
        chains = xp.lib.concatenate((hidden, betas), 1).T
        return Draw(step.visible[:, ::n_rungs], step.probabilities[:, ::n_rungs], chains)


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
        checks.number(self.start_temperature, "start_temperature", self.end_temperature)
        if self.n_chains is not None:
            self.n_chains = checks.count(self.n_chains, "n_chains")

    def draw(self, model: Model, data_hidden: Array, chains: Array, stream: Stream) -> Draw:
        if (n_chains := self.n_chains or chains.shape[1]) != chains.shape[1]:
            chains = arrays_of(chains).put(np.zeros((len(chains), n_chains)), chains.dtype)
        hidden = stream.bernoulli(0 * chains + 0.5)
        factor = (self.start_temperature / self.end_temperature) ** (1 / max(self.n_steps - 1, 1))
        for steps_left in reversed(range(self.n_steps)):
            beta = float(1 / (self.end_temperature * factor**steps_left))
            visible, hidden, _, _ = model.gibbs(hidden, stream, beta)
        return Draw(visible, hidden, chains)


@dataclass
class CheckedSampler:
    """Stands between a user's own sampler and the loops, which trust shapes and dtypes."""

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
