"""Turns the arrays of a file that an earlier release saved into those of today's format."""

import json
from typing import Any

import numpy as np

from rbm_course.estimator.history import Epoch
from rbm_course.samplers import SAMPLERS, ParallelTempering

Arrays = dict[str, Any]


def upgraded(arrays: Arrays, version: int) -> Arrays:
    """Return the arrays as today's `RBM.save` would have written them."""
    if version <= 1:
        arrays = _from_format_1(arrays)
    if version <= 2:
        arrays = _from_format_2(arrays)
    return {name: np.asarray(value) for name, value in arrays.items()}


def _from_format_1(old: Arrays) -> Arrays:
    """Format 1 had only binary units, and the first four columns of the history."""
    settings = json.loads(old["settings"].item()) | {"visible": "binary"}
    sampler = settings["sampler"]
    sampler_name = sampler["name"] if isinstance(sampler, dict) else sampler

    new = dict(old)
    new["settings"] = json.dumps(settings)
    new["visible"] = "binary"
    new["leaves_out"] = False
    new["chains_owner"] = sampler_name
    if sampler_name in SAMPLERS:
        new["chains_owner"] = SAMPLERS[sampler_name].__name__
    new["history"] = [Epoch(*row) for row in np.reshape(old.get("history", []), (-1, 4))]
    if sampler_name == "tempering" and "chains" in old:  # its temperatures were evenly spaced
        chains = old["chains"]
        betas = np.linspace(1, 0, len(chains) // len(old["weights"]), dtype=chains.dtype)
        new["chains"] = np.vstack([chains, np.tile(betas[:, None], chains.shape[1])])
    return new


def _from_format_2(old: Arrays) -> Arrays:
    """Format 2 had other names, and kept each ladder of tempered chains in one column."""
    new_names = {
        "leaves_out": "omits_unknown",
        "chains_owner": "sampler_name",
        "weight_speed": "weight_velocity",
        "visible_speed": "visible_velocity",
        "hidden_speed": "hidden_velocity",
        "data_range": "units_range",
        "centre": "units_centre",
        "spread": "units_spread",
        "variance": "units_variance",
    }
    new = {new_names.get(name, name): value for name, value in old.items()}
    new["units_class"] = str(old["visible"]).capitalize()
    new["columns"] = "[]"

    n_hidden = len(old["weights"])
    is_tempered = "chains" in old and old["chains_owner"] == ParallelTempering.__name__
    if is_tempered and len(old["chains"]) > n_hidden:
        ladders = old["chains"].T  # in each: the hidden states, coldest first, and then the betas
        n_temperatures = ladders.shape[1] // (n_hidden + 1)
        new["chains"] = ladders[:, :-n_temperatures].reshape(-1, n_hidden).T
        new["betas"] = ladders[:, -n_temperatures:]
    return new
