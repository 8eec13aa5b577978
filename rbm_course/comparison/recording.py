"""R's output for the default data and settings, kept for computers without R.

Record it again with `python -m rbm_course.comparison`.
"""

from functools import partial
from pathlib import Path

import numpy as np

from rbm_course.checks import Array
from rbm_course.comparison.calls import Answer, Call, fastest, seven_calls
from rbm_course.comparison.languages import COUNTERPART
from rbm_course.comparison.program import Program
from rbm_course.comparison.settings import POST
from rbm_course.data.digits import default_digits
from rbm_course.files import whole_file
from rbm_course.names import R_FUNCTIONS

RECORDING = Path(__file__).with_name("recorded.npz")
DEFAULT_SEED = 1


def _fingerprint(call: Call) -> Array:
    """Return numbers that tell this call of `rbm` from others, whatever the machine's rounding."""
    num_hidden, data, *others = call.arguments.values()
    sums = data @ np.sqrt(np.arange(1, data.shape[1] + 1))
    return np.array([call.seed, num_hidden, *others, *data.shape, *sums])


def replay(rbm_call: Call) -> tuple[dict[str, Answer], str]:
    """Return R's recorded outcomes and R's version, if they were recorded for this run."""
    with np.load(RECORDING) as file:
        recorded, wanted = file["fingerprint"], _fingerprint(rbm_call)
        if recorded.shape != wanted.shape or not np.allclose(recorded, wanted, rtol=1e-12, atol=0):
            raise FileNotFoundError(
                "Rscript was not found, and R's output is recorded only for the default data, "
                "settings and seed. Install R (on Debian, r-base-core), or leave those as they are."
            )
        times = zip(R_FUNCTIONS, file["seconds"], strict=True)
        return {name: Answer(file[name], time) for name, time in times}, str(file["r_version"])


def record(path: Path = RECORDING) -> None:
    """Run the R counterpart with the defaults, and save what it gives."""
    calls = seven_calls(default_digits().inputs, POST, DEFAULT_SEED)
    with Program(COUNTERPART) as r:
        r.load()
        outcomes = {name: fastest(partial(r.call, call, 600)) for name, call in calls.items()}
    if errors := [outcome.error for outcome in outcomes.values() if outcome.error]:
        raise ValueError(f"Nothing was recorded, because R failed: {errors[0]}")
    contents: dict = {name: outcome.value for name, outcome in outcomes.items()}
    contents["seconds"] = [outcome.seconds for outcome in outcomes.values()]
    contents |= {"fingerprint": _fingerprint(calls["rbm"]), "r_version": r.about["version"][0]}
    with whole_file(path, overwrite=True) as draft:
        np.savez_compressed(draft, **contents)
