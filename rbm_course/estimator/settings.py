"""Checks the estimator's settings, and says what each "auto" stands for."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from rbm_course import samplers
from rbm_course.estimator.inputs import Cases
from rbm_course.ising import IsingSampler, is_solver
from rbm_course.model.arrays import NUMBA, arrays_on
from rbm_course.model.machine import Model
from rbm_course.model.training import Rule
from rbm_course.samplers import SAMPLERS, CheckedSampler, ContrastiveDivergence
from rbm_course.support import checks


class Plan(NamedTuple):
    """Checked settings. A rate, a number of passes or a sampler that is "auto" is None."""

    n_hidden: int
    rate: float | None
    final_rate: float | None
    batch_size: int
    n_iter: int | None
    rule: Rule
    xp: Any
    quiet: bool

    def rule_for(self, model: Model, cases: Cases) -> Rule:
        """Return the rule of an update, once the model and the data are known."""
        tempering = samplers.ParallelTempering(n_chains=max(self.batch_size // 8, 8))
        sampler = self.rule.sampler or (ContrastiveDivergence() if model.leaves_out else tempering)
        kind = model.visible.name
        if isinstance(sampler, IsingSampler) and kind != "binary":
            raise ValueError(f"An Ising solver needs binary units, but these are {kind}.")
        if model.leaves_out and not isinstance(sampler, ContrastiveDivergence):
            raise ValueError(
                "Most entries of X are unknown, so each case has an RBM of its own, and no chain "
                "can live on between cases. Use sampler='auto' or 'cd'."
            )
        if type(sampler) not in SAMPLERS.values():
            if self.xp is not NUMBA:
                raise ValueError(f"{type(sampler).__name__} takes NumPy arrays: use device=None.")
            sampler = CheckedSampler(sampler)
        pieces = (cases.states(rows, model.weights.dtype) for rows in cases.pieces())
        is_grey = kind == "binary" and any((part > part * part).any() for part in pieces)
        rule = self.rule._replace(sampler=sampler, has_unknown=cases.has_unknown)
        return rule._replace(sample_data=rule.sample_data and is_grey)

    def highest_rate(self, model: Model) -> float:
        """Return the rate that was given, or the highest that this kind of model trains well at."""
        if self.rate is not None:
            return self.rate
        rate = 0.4
        if model.visible.name == "gaussian":  # nothing bounds real values, so long steps overshoot
            rate = min(0.05, 4 / len(model.weights))
        if model.leaves_out:  # few of a batch's cases move any one weight
            rate *= 3
        return rate * (1 - self.rule.momentum)

    def falling_rates(self, rate: float, n_updates: int) -> Iterator[float]:
        """Yield the rate of each update in `fit`."""
        final = rate if self.final_rate is None else self.final_rate
        for update in range(n_updates):
            left = 1 - update / n_updates
            if self.rate is None and left < 1 / 4:
                # The balance between modes follows the last few steps, unless they are very short.
                left *= math.exp(32 * (left - 1 / 4))
            yield final + (rate - final) * left


def checked_plan(rbm: Any) -> Plan:
    """Return the plan that an estimator's settings describe."""
    rule = Rule(
        _checked_sampler(rbm.sampler),
        checks.number(rbm.momentum, "momentum", least=0, below=1),
        checks.number(rbm.weight_decay, "weight_decay", least=0),
        checks.number(rbm.bias_decay, "bias_decay", least=0),
        bool(rbm.centering),
        bool(rbm.sample_data),
    )
    rate, final, n_iter = rbm.learning_rate, rbm.final_learning_rate, rbm.n_iter
    return Plan(
        checks.count(rbm.n_components, "n_components"),
        None if rate == "auto" else checks.number(rate, "learning_rate", least=0),
        None if final is None else checks.number(final, "final_learning_rate", least=0),
        checks.count(rbm.batch_size, "batch_size"),
        None if n_iter == "auto" else checks.count(n_iter, "n_iter", least=0),
        rule,
        arrays_on(rbm.device),
        not rbm.verbose,
    )


def _checked_sampler(sampler: Any) -> Any:
    if sampler == "auto":
        return None
    if isinstance(sampler, str) and sampler in SAMPLERS:
        return SAMPLERS[sampler]()
    if is_solver(sampler):
        return IsingSampler(sampler)
    if isinstance(sampler, type) or not isinstance(sampler, samplers.Sampler):
        raise ValueError(
            f"sampler is {sampler!r}, but must be one of 'auto', {', '.join(map(repr, SAMPLERS))}, "
            "a sampler such as PersistentCD(k=5), or an Ising solver."
        )
    return sampler
