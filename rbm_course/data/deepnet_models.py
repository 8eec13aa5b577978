"""Models of R's package deepnet: from `rbm_train`, from reticulate, or in a file that R saved."""

import os
from typing import Any

from rbm_course import deepnet_checks
from rbm_course.data.formats import read_variables
from rbm_course.data.refusals import Refusal, naming_the_file
from rbm_course.data.table import Table, Variables
from rbm_course.support.checks import Array


def weights_variable(variables: Variables) -> str | None:
    """Return the name of W, such as "model.W", if a file holds exactly one deepnet model."""
    prefixes = [name.removesuffix("W") for name in variables if name.rpartition(".")[2] == "W"]
    found = [prefix for prefix in prefixes if {f"{prefix}B", f"{prefix}C"} <= variables.keys()]
    return f"{found[0]}W" if len(found) == 1 else None


def weights_and_biases(
    weights: Any, visible_bias: Any = None, hidden_bias: Any = None
) -> tuple[Any, Any, Any]:
    """If `weights` is a deepnet model or its path, return its three parts. Else change nothing."""
    is_path = isinstance(weights, str | os.PathLike)
    if not is_path and not deepnet_checks.is_model(weights):
        return weights, visible_bias, hidden_bias
    if visible_bias is not None or hidden_bias is not None:
        raise ValueError("A deepnet model has its own biases. Pass it alone.")
    return deepnet_checks.model(_read_model(weights) if is_path else weights)


def _read_model(path: Any) -> dict[str, Array]:
    with naming_the_file(path):
        variables = read_variables(path)
        name = weights_variable(variables)
        if name is None:
            raise Refusal(
                "It does not hold one deepnet model, with W, B and C. "
                "For a matrix of weights use load_weights, and for a saved RBM use RBM.load."
            )
        tables = {part: variables[name.removesuffix("W") + part] for part in "WBC"}
        parts = {part: table.values for part, table in tables.items() if isinstance(table, Table)}
        if len(parts) < len(tables):
            raise Refusal("Its W, B and C are not all numbers. Save the result of rbm.train.")
        return parts
