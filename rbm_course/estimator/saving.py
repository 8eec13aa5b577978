"""The estimator's file: an `.npz` of plain arrays, with the settings as JSON."""

import json
import zlib
from dataclasses import asdict
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from rbm_course.estimator.fitting import HISTORY_COLUMNS, State
from rbm_course.model.machine import Model
from rbm_course.model.training import Memory
from rbm_course.model.units import KINDS
from rbm_course.samplers import SAMPLERS
from rbm_course.streams import FastStream
from rbm_course.support.checks import Array
from rbm_course.support.files import PathLike, whole_file
from rbm_course.support.scaling import Scaling

FORMAT_VERSION = 2
_OF_A_GAUSSIAN = {"centre", "spread", "variance"}
_OPTIONAL = {"gradient", "n_iter", "learning_rate"}  # fitted attributes, without their underscore


def write(
    rbm: Any, state: State | None, stream: FastStream, path: PathLike, overwrite: bool
) -> None:
    """Save all but code: a callback is dropped, and of an outside sampler only its name is kept."""
    model, settings = rbm.model_, rbm.get_params(deep=False) | {"callback": None}
    settings |= {"sampler": _described(rbm.sampler), "device": rbm.device and str(rbm.device)}
    if not isinstance(rbm.random_state, int | float | np.integer):
        settings["random_state"] = None  # the stream itself is saved
    arrays: dict[str, Any] = {
        **dict(zip(Model._fields, model.parameters, strict=False)),
        **{key: getattr(rbm, f"{key}_") for key in _OPTIONAL if hasattr(rbm, f"{key}_")},
        **{key: value for key, value in vars(model.visible).items() if key in _OF_A_GAUSSIAN},
        "estimator_format_version": FORMAT_VERSION,
        "settings": json.dumps(settings, default=np.generic.item),
        "visible": model.visible.name,
        "data_range": model.visible.range,
        "leaves_out": model.leaves_out,
        "stream_words": stream.words,
        "stream_state": json.dumps(stream.generator.bit_generator.state),
    }
    if hasattr(rbm, "feature_names_in_"):
        arrays["feature_names"] = rbm.feature_names_in_.astype(str)
    if state:
        arrays |= state.memory._asdict()
        arrays |= {"chains": state.chains, "chains_owner": state.owner, "history": state.history}
    with whole_file(path, overwrite=overwrite) as draft, draft.open("wb") as file:
        np.savez(file, **arrays)


def _described(sampler: Any) -> Any:
    for name, kind in SAMPLERS.items():
        if type(sampler) is kind:
            return {"name": name} | asdict(sampler)
    return sampler if isinstance(sampler, str) else type(sampler).__name__


def read(rbm: Any, path: PathLike) -> tuple[Model, State | None, FastStream]:
    """Give a new estimator a file's settings and plain attributes, and return the rest."""
    try:
        with Path(path).expanduser().open("rb") as file:
            arrays = dict(np.lib.npyio.NpzFile(file))
        version = int(arrays["estimator_format_version"])
        if version <= FORMAT_VERSION:
            return _restored(rbm, _from_format_1(arrays) if version == 1 else arrays)
    except (KeyError, ValueError, TypeError, EOFError, BadZipFile, zlib.error) as error:
        raise ValueError(
            f"{path} is not a whole file from RBM.save ({type(error).__name__}: {error}). "
            "Bare weights open with load_weights."
        ) from None
    raise ValueError(f"{path} is in model format {version}. Upgrade rbm_course to read it.")


def _from_format_1(arrays: dict[str, Array]) -> dict[str, Array]:
    """It had binary units only, and the first four columns of the history."""
    settings = json.loads(arrays["settings"].item()) | {"visible": "binary"}
    sampler = settings["sampler"]
    name = sampler["name"] if isinstance(sampler, dict) else sampler
    history = np.reshape(arrays.get("history", []), (-1, 4))
    added: dict[str, Any] = {
        "settings": json.dumps(settings),
        "visible": "binary",
        "leaves_out": False,
        "chains_owner": SAMPLERS[name].__name__ if name in SAMPLERS else name,
        "history": np.pad(history, ((0, 0), (0, len(HISTORY_COLUMNS) - 4)), constant_values=np.nan),
    }
    if name == "tempering" and "chains" in arrays:  # its temperatures were evenly spaced
        chains = arrays["chains"]
        betas = np.linspace(1, 0, len(chains) // len(arrays["weights"]), dtype=chains.dtype)
        added["chains"] = np.vstack([chains, np.tile(betas[:, None], chains.shape[1])])
    return arrays | {key: np.asarray(value) for key, value in added.items()}


def _restored(rbm: Any, arrays: dict[str, Any]) -> tuple[Model, State | None, FastStream]:
    settings = json.loads(arrays["settings"].item())
    if isinstance(sampler := settings["sampler"], dict):
        settings["sampler"] = SAMPLERS[sampler.pop("name")](**sampler)
    rbm.set_params(**settings)
    extras = {key: arrays[key] for key in _OF_A_GAUSSIAN if key in arrays}
    units = KINDS[arrays["visible"].item()](Scaling(*arrays["data_range"].tolist()), **extras)
    parameters = arrays["weights"], arrays["visible_bias"], arrays["hidden_bias"]
    model, state = Model(*parameters, units, leaves_out=arrays["leaves_out"].item()), None
    stream = FastStream()
    stream.words[:] = arrays["stream_words"]
    stream.generator.bit_generator.state = json.loads(arrays["stream_state"].item())
    if "chains" in arrays:
        # The loops check no bounds, so these must prove their shapes.
        shapes = [part.shape for part in Memory.blank(model)]
        memory = Memory(*map(np.reshape, (arrays[name] for name in Memory._fields), shapes))
        history = [*map(tuple, arrays["history"].tolist())]
        state = State(memory, arrays["chains"], arrays["chains_owner"].item(), history)
    if "feature_names" in arrays:
        rbm.feature_names_in_ = arrays["feature_names"].astype(object)
    for key in _OPTIONAL & arrays.keys():
        setattr(rbm, f"{key}_", arrays[key][()])
    return model, state, stream
