"""The passes over the data behind `RBM.fit` and `RBM.partial_fit`."""

import math
import multiprocessing
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils import check_random_state

from rbm_course.estimator.inputs import Cases, float_dtype
from rbm_course.estimator.kinds import known_means
from rbm_course.estimator.settings import Plan
from rbm_course.loops.matrices import reuse_freed_memory
from rbm_course.model.arrays import NUMBA
from rbm_course.model.machine import Model
from rbm_course.model.measures import pseudo_likelihood, reconstruction_errors
from rbm_course.model.training import Memory, Trainer, imputed, starting_point
from rbm_course.streams import FastStream
from rbm_course.support import checks
from rbm_course.support.checks import Array
from rbm_course.support.progress import counting_from_one

HISTORY_COLUMNS = [
    *("epoch", "updates", "learning_rate", "reconstruction_error"),
    *("mean_weight", "largest_weight", "mean_bias", "largest_bias"),
    *("pseudo_likelihood", "validation_pseudo_likelihood"),
]
_MONITORED_CASES = 100
_MOSTLY_UNKNOWN = 0.4  # below this share of known entries, imputing the rest mixes too slowly
_FIRST_PROCESS = os.getpid()


class State(NamedTuple):
    """What lets training go on where it stopped. `owner` names the sampler that made the chains."""

    memory: Memory
    chains: Array = np.zeros((0, 0))
    owner: str = ""
    history: Sequence[tuple[float, ...]] = ()


def new_stream(random_state: Any) -> FastStream:
    """Return the stream that a `random_state` fixes."""
    if isinstance(random_state, float):  # as R passes every number
        random_state = checks.count(random_state, "random_state", least=0)
    seed = check_random_state(random_state).randint(2**31 - 1, size=4)
    is_worker = os.getpid() != _FIRST_PROCESS or multiprocessing.parent_process()
    # Forked workers all inherit NumPy's one global state.
    return FastStream(None if random_state is None and is_worker else seed)


def first_model(cases: Cases, plan: Plan, stream: FastStream) -> tuple[Model, State]:
    """Return the model and state from which training on these cases starts."""
    dtype, n_units = float_dtype(cases.X), cases.X.shape[1] * cases.units.width
    n_hidden = checks.model_size(plan.n_hidden, "n_components", n_units)
    means, known_share = known_means(cases, lambda rows: cases.states(rows, dtype))
    leaves_out = known_share < _MOSTLY_UNKNOWN
    means *= known_share if leaves_out else 1
    model, memory = starting_point(n_hidden, means, plan.rule.centering, stream, cases.units)
    return model._replace(leaves_out=leaves_out).astype(dtype), State(memory)


class Run:
    """Trains a copy of a model on some cases, and keeps its history."""

    def __init__(self, model: Model, state: State, cases: Cases, plan: Plan, stream: FastStream):
        self.cases, self.plan, self.source, xp = cases, plan, stream, plan.xp
        self.dtype, self.history = model.weights.dtype, [*state.history]
        rule, chains = plan.rule_for(model, cases), state.chains
        self.owner = type(getattr(rule.sampler, "sampler", rule.sampler)).__name__
        if state.owner != self.owner:
            n_chains = min(plan.batch_size, max(cases.X.shape[0], 100))
            chains = np.zeros((len(model.weights), n_chains))
        reuse_freed_memory(8 * plan.batch_size * sum(model.weights.shape))
        self.trainer = Trainer(model, state.memory, chains, rule, stream, xp)
        self.update = xp.repeating(self.trainer.update, self.trainer.stream)
        self.n_updates, self.rate = int(self.history[-1][1]) if self.history else 0, 0.0
        self.watched = cases.states(cases.evenly_spaced(_MONITORED_CASES), self.dtype)
        self.watched_there, self.whole = xp.put(self.watched, self.dtype), None
        if xp is not NUMBA:  # the device holds all the data
            pieces = (cases.states(rows, np.float32) for rows in cases.pieces(1024))
            self.whole = xp.lib.concatenate([xp.put(piece).T for piece in pieces]).T

    def batches(self, order: Array | None) -> Iterator[Array]:
        """Yield the mini-batches of one pass over these rows, or over all in order."""
        size, whole = self.plan.batch_size, self.whole
        for rows in self.cases.pieces(size if whole is None else 128 * size, order):
            states = self.cases.states(rows, self.dtype) if whole is None else whole.T[rows].T
            for start in range(0, states.shape[1], size):
                yield states[:, start : start + size]

    def train(self, batches: Iterable[Array], rates: Iterable[float]) -> None:
        """Make an update for each batch, while there are rates."""
        for batch, self.rate in zip(batches, rates, strict=False):
            self.n_updates += 1
            if not self.update(batch, self.rate):
                raise checks.diverged(self.n_updates)

    def passes(
        self, n_iter: int, rate: float, held: Cases | None, stops: Callable[["Run"], bool]
    ) -> None:
        """Make shuffled passes at a rate that falls from `rate`, until `stops` says so."""
        n_cases, validation = self.cases.X.shape[0], None
        if held:
            rows = held.evenly_spaced(_MONITORED_CASES)
            validation = held.as_kind(self.cases.units).states(rows, float)
        rates = self.plan.falling_rates(rate, n_iter * -(-n_cases // self.plan.batch_size))
        for _ in counting_from_one(n_iter, "epoch", self.plan.quiet):
            self.train(self.batches(self.source.generator.permutation(n_cases)), rates)
            self.record(validation)
            if stops(self):
                break

    def record(self, validation: Array | None = None) -> None:
        """Add a row to the history, which also catches an overflow that the updates did not."""
        model, xp = self.trainer.model, self.plan.xp
        weights, biases = abs(model.weights), abs(xp.lib.concatenate(model.parameters[1:]))
        if self.cases.has_unknown:
            errors = reconstruction_errors(self.model(), *self.filled())
        else:
            errors = reconstruction_errors(model, self.watched_there)
        sizes = weights.mean(), weights.max(), biases.mean(), biases.max()
        row = [float(errors.mean()), *map(float, sizes)]
        if not math.isfinite(sum(row)):
            raise checks.diverged(self.n_updates)
        for states in self.watched, validation:
            row.append(np.nan if validation is None else self.pseudo_likelihoods(states).mean())
        self.history.append((len(self.history) + 1, self.n_updates, self.rate, *row))

    def filled(self, states: Array | None = None) -> tuple[Array, Array]:
        """Guess the unknown entries, with random numbers that training does not miss."""
        states = NUMBA.put(self.watched if states is None else states, self.dtype)
        means = self._fetched(self.trainer.memory.visible_offset)
        return imputed(self.model(), states, means, FastStream(0))

    def pseudo_likelihoods(self, states: Array | None) -> Array:
        """Score states (p, n): grey ones by the same black-and-white draw each time."""
        states, known = self.filled(states)
        if self.cases.units.name == "binary":
            states = FastStream(1).bernoulli(states)
        return pseudo_likelihood(self.model(), states, known)

    def model(self) -> Model:
        """Return the model as it stands, in NumPy arrays."""
        return self.trainer.model.converted(self._fetched)

    def result(self) -> tuple[Model, State, Array]:
        """Return the model, the state and the last gradient."""
        memory, chains = map(self._fetched, self.trainer.memory), self._fetched(self.trainer.chains)
        state = State(Memory(*memory), chains, self.owner, self.history)
        gradient = self._fetched(self.trainer.gradient).copy()  # a callback may keep what it sees
        return self.model().astype(self.dtype), state, gradient

    def _fetched(self, array: Array) -> Array:
        return np.asarray(self.plan.xp.get(array), self.dtype)
