"""The estimator's file: an `.npz` of plain arrays, with the settings as JSON."""

import json
import zlib
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile

import numpy as np

from rbm_course.estimator.history import Epoch
from rbm_course.estimator.old_formats import Arrays, upgraded
from rbm_course.model.machine import Model
from rbm_course.model.optimiser import OptimiserState
from rbm_course.model.training import Checkpoint
from rbm_course.model.units import KINDS, Units
from rbm_course.samplers import SAMPLERS, TemperedChains
from rbm_course.streams import FastStream
from rbm_course.support.files import PathLike, whole_file
from rbm_course.support.scaling import Scaling

FORMAT_VERSION = 3
# Fitted attributes that a model may lack, and their names in the file.
OPTIONAL_ATTRIBUTES = {
    "gradient_": "gradient",
    "n_iter_": "n_iter",
    "learning_rate_": "learning_rate",
    "feature_names_in_": "feature_names",
}
_UNITS_PREFIX = "units_"


class Saved(NamedTuple):
    """All that a file holds. `checkpoint` is None for a model that this package did not train."""

    settings: dict[str, Any]
    model: Model
    checkpoint: Checkpoint | None
    history: list[Epoch]
    stream: FastStream
    attributes: dict[str, Any]


def write(saved: Saved, path: PathLike, overwrite: bool) -> None:
    """Write the file, whole or not at all."""
    model = saved.model
    arrays: Arrays = {
        "estimator_format_version": FORMAT_VERSION,
        "settings": _settings_as_json(saved.settings),
        "weights": model.weights,
        "visible_bias": model.visible_bias,
        "hidden_bias": model.hidden_bias,
        "omits_unknown": model.omits_unknown,
        "history": saved.history,
        "stream_words": saved.stream.words,
        "stream_state": json.dumps(saved.stream.generator.bit_generator.state),
    }
    arrays |= _arrays_of_units(model.visible_units)
    if saved.checkpoint is not None:
        arrays |= _arrays_of_checkpoint(saved.checkpoint)
    for attribute, value in saved.attributes.items():
        is_text = attribute == "feature_names_in_"  # an array of objects would need pickle
        arrays[OPTIONAL_ATTRIBUTES[attribute]] = value.astype(str) if is_text else value
    with whole_file(path, overwrite=overwrite) as draft, draft.open("wb") as file:
        np.savez(file, **arrays)


def _settings_as_json(settings: dict[str, Any]) -> str:
    """Code is not saved: a callback is dropped, and an outside sampler leaves only its name."""
    settings = dict(settings)
    settings["callback"] = None
    settings["sampler"] = _described(settings["sampler"])
    if settings["device"] is not None:
        settings["device"] = str(settings["device"])
    if not isinstance(settings["random_state"], int | float | np.integer):
        settings["random_state"] = None  # the stream itself is saved
    return json.dumps(settings, default=np.generic.item)


def _described(sampler: Any) -> Any:
    if isinstance(sampler, str):
        return sampler
    for name, kind in SAMPLERS.items():
        if type(sampler) is kind:
            return {"name": name} | asdict(sampler)
    return type(sampler).__name__


def _arrays_of_units(units: Units) -> Arrays:
    arrays: Arrays = {"visible": units.name, "data_range": units.range}
    for name, value in vars(units).items():
        if name != "range":
            arrays[_UNITS_PREFIX + name] = value
    return arrays


def _arrays_of_checkpoint(checkpoint: Checkpoint) -> Arrays:
    arrays: Arrays = checkpoint.optimiser_state._asdict()
    arrays["sampler_name"] = checkpoint.sampler_name
    if isinstance(checkpoint.chains, TemperedChains):
        arrays["chains"] = checkpoint.chains.hidden
        arrays["betas"] = checkpoint.chains.betas
    else:
        arrays["chains"] = checkpoint.chains
    return arrays


def read(path: PathLike) -> Saved:
    """Read a file of this format or an earlier one."""
    try:
        with Path(path).expanduser().open("rb") as file:
            arrays = dict(np.lib.npyio.NpzFile(file))
        version = int(arrays["estimator_format_version"])
        if version <= FORMAT_VERSION:
            return _saved_from(upgraded(arrays, version))
    except (KeyError, ValueError, TypeError, EOFError, BadZipFile, zlib.error) as error:
        raise ValueError(
            f"{path} is not a whole file from RBM.save ({type(error).__name__}: {error}). "
            "Bare weights open with load_weights."
        ) from None
    raise ValueError(f"{path} is in model format {version}. Upgrade rbm_course to read it.")


def _saved_from(arrays: Arrays) -> Saved:
    settings = json.loads(arrays["settings"].item())
    if isinstance(settings["sampler"], dict):
        options = settings["sampler"]
        settings["sampler"] = SAMPLERS[options.pop("name")](**options)

    model = Model(
        weights=arrays["weights"],
        visible_bias=arrays["visible_bias"],
        hidden_bias=arrays["hidden_bias"],
        visible_units=_units_from(arrays),
        omits_unknown=arrays["omits_unknown"].item(),
    )
    history = [Epoch(*row) for row in arrays.get("history", np.zeros(0)).tolist()]
    checkpoint = None
    if "chains" in arrays:
        n_updates = int(history[-1].updates) if history else 0
        checkpoint = _checkpoint_from(arrays, model, n_updates)
        model = checkpoint.model

    stream = FastStream()
    stream.words[:] = arrays["stream_words"]
    stream.generator.bit_generator.state = json.loads(arrays["stream_state"].item())

    attributes = {}
    for attribute, name in OPTIONAL_ATTRIBUTES.items():
        if name in arrays:
            is_text = arrays[name].dtype.kind == "U"
            attributes[attribute] = arrays[name].astype(object) if is_text else arrays[name][()]
    return Saved(settings, model, checkpoint, history, stream, attributes)


def _units_from(arrays: Arrays) -> Units:
    fields = {}
    for name, value in arrays.items():
        if name.startswith(_UNITS_PREFIX):
            fields[name.removeprefix(_UNITS_PREFIX)] = value[()]
    kind = KINDS[arrays["visible"].item()]
    return kind(Scaling(*arrays["data_range"].tolist()), **fields)


def _checkpoint_from(arrays: Arrays, model: Model, n_updates: int) -> Checkpoint:
    """The loops do not check bounds, so each array is reshaped to the shape that it must have."""
    state = OptimiserState.zeros(model)
    for name, part in state._asdict().items():
        part[:] = arrays[name].reshape(part.shape)
    chains = arrays["chains"]
    if "betas" in arrays:
        betas = arrays["betas"]
        chains = TemperedChains(chains.reshape(model.n_hidden, betas.size), betas)
    model = model._replace(data_means=state.visible_offset)
    return Checkpoint(model, state, chains, arrays["sampler_name"].item(), n_updates)
