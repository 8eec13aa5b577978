"""Checks the estimator's settings."""

from typing import Any, NamedTuple

from rbm_course.ising import IsingSampler, is_solver
from rbm_course.model.backends import Backend, backend_on
from rbm_course.model.optimiser import Optimiser
from rbm_course.samplers import SAMPLERS, Sampler
from rbm_course.support import checks

SMALL_BATCH = 32  # what "auto" means, unless `fit` also chooses how long to train


class Settings(NamedTuple):
    """An `RBM`'s settings, checked. Apart from the batch size, one that is "auto" is None."""

    n_hidden: int
    learning_rate: float | None
    final_learning_rate: float | None
    batch_size: int
    is_batch_size_auto: bool
    n_iter: int | None
    sampler: Sampler | None
    optimiser: Optimiser
    sample_data: bool
    backend: Backend
    always_shows_bar: bool


def checked_settings(rbm: Any) -> Settings:
    """Return an estimator's settings, or raise ValueError naming one that is not valid."""
    learning_rate = None
    if rbm.learning_rate != "auto":
        learning_rate = checks.number(rbm.learning_rate, "learning_rate", least=0)
    final_learning_rate = None
    if rbm.final_learning_rate is not None:
        final_learning_rate = checks.number(rbm.final_learning_rate, "final_learning_rate", least=0)
    n_iter = None
    if rbm.n_iter != "auto":
        n_iter = checks.count(rbm.n_iter, "n_iter", least=0)
    batch_size = SMALL_BATCH
    if rbm.batch_size != "auto":
        batch_size = checks.count(rbm.batch_size, "batch_size")

    optimiser = Optimiser(
        momentum=checks.number(rbm.momentum, "momentum", least=0, below=1),
        weight_decay=checks.number(rbm.weight_decay, "weight_decay", least=0),
        bias_decay=checks.number(rbm.bias_decay, "bias_decay", least=0),
        centering=bool(rbm.centering),
    )
    return Settings(
        n_hidden=checks.count(rbm.n_components, "n_components"),
        learning_rate=learning_rate,
        final_learning_rate=final_learning_rate,
        batch_size=batch_size,
        is_batch_size_auto=rbm.batch_size == "auto",
        n_iter=n_iter,
        sampler=_checked_sampler(rbm.sampler),
        optimiser=optimiser,
        sample_data=bool(rbm.sample_data),
        backend=backend_on(rbm.device),
        always_shows_bar=rbm.verbose != "auto" and bool(rbm.verbose),
    )


def _checked_sampler(sampler: Any) -> Sampler | None:
    if sampler == "auto":
        return None
    if isinstance(sampler, str) and sampler in SAMPLERS:
        return SAMPLERS[sampler]()
    if is_solver(sampler):
        return IsingSampler(sampler)
    if isinstance(sampler, type) or not isinstance(sampler, Sampler):
        raise ValueError(
            f"sampler is {sampler!r}, but must be one of 'auto', {', '.join(map(repr, SAMPLERS))}, "
            "a sampler such as PersistentCD(k=5), or an Ising solver."
        )
    return sampler
