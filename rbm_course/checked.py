"""Decorators that check the arguments of `core.py`, so that each body there is only its formula."""

from collections.abc import Callable
from functools import wraps
from inspect import getfullargspec, signature
from typing import Any, TypeVar, cast

import numpy as np

from rbm_course import checks
from rbm_course.arithmetic import reuse_freed_memory
from rbm_course.checks import DOUBLE, Array
from rbm_course.streams import stream
from rbm_course.threads import MANY_CELLS

Formula = TypeVar("Formula", bound=Callable[..., Any])
_MOST_UPDATES = 10**12


def matrices(formula: Formula) -> Formula:
    """Give the formula float64 matrices, and `rng` as a stream. If it fails, name the cause."""
    names = getfullargspec(formula).args

    @wraps(formula)
    def function(*given: Any, rng: Any = None, **named: Any) -> Any:
        ready = given = signature(formula).bind(*given, **named).args if named else given
        for x in given:
            if type(x) is not Array or x.dtype != DOUBLE or x.ndim != 2 or not x.size:
                ready = *map(checks.matrix, given, names), *given[len(names) :]
                break
        try:
            result = formula(*ready) if rng is None else formula(*ready, rng=stream(rng))
        except (ValueError, MemoryError) as error:  # transposed states can ask for a huge product
            failure = error
        else:  # a vector is one case, but its sample is a vector again
            is_vector = ready is not given and names == ["mat"] and np.ndim(given[0]) == 1
            return result[:, 0] if is_vector else result
        _find_fault(dict(zip(names, ready, strict=True)))
        raise failure

    return cast(Formula, function)


def _find_fault(given: dict[str, Array]) -> None:
    for name, axis in ("visible_state", 1), ("visible_data", 1), ("hidden_state", 0):
        if name in given and "rbm_w" in given:
            checks.layer(given[name], name, given["rbm_w"], axis)
    if "visible_state" in given and "hidden_state" in given:
        checks.same_cases(given["visible_state"], given["hidden_state"])
    if "visible_data" in given:
        checks.probabilities(given["visible_data"], "visible_data")
        checks.finite(given["rbm_w"], "rbm_w")


def training(formula: Formula) -> Formula:
    """Give `rbm` data in 0..1, settings of the right kinds, and `rng` as a stream."""

    @wraps(formula)
    def function(*args: Any, **kwargs: Any) -> Any:
        call = signature(formula).bind(*args, **kwargs)
        call.apply_defaults()
        given = call.arguments
        data = checks.matrix(given["training_data"], "training_data")
        checks.probabilities(data, "training_data")
        given.update(
            num_hidden=checks.model_size(given["num_hidden"], "num_hidden", len(data)),
            # A copy of small data makes each mini-batch quick to read.
            training_data=np.asfortranarray(data) if data.size < MANY_CELLS else data,
            learning_rate=checks.number(given["learning_rate"], "learning_rate"),
            n_iterations=checks.count(given["n_iterations"], "n_iterations", 0, _MOST_UPDATES),
            mini_batch_size=checks.batch_size(given["mini_batch_size"], data),
            momentum=checks.number(given["momentum"], "momentum"),
            rng=stream(given["rng"]),
        )
        n_hidden, n_cases = given["num_hidden"], given["mini_batch_size"]
        reuse_freed_memory(2 * (n_hidden * len(data) + n_cases * (n_hidden + len(data))))
        return formula(**given)

    return cast(Formula, function)
