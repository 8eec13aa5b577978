"""`compare`: gets both languages' outcomes, and reports on them."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from rbm_course import checks
from rbm_course.checks import Array
from rbm_course.comparison import mismatch
from rbm_course.comparison.calls import Call, Outcome, seven_calls, time_in_python
from rbm_course.comparison.r_process import COUNTERPART, RScript, r_is_installed
from rbm_course.comparison.recording import DEFAULT_SEED, replay
from rbm_course.comparison.settings import POST, RbmSettings
from rbm_course.data import Dataset, read_data
from rbm_course.data.digits import default_digits
from rbm_course.files import PathLike, refuse_to_overwrite

if TYPE_CHECKING:
    import pandas as pd

Outcomes = dict[str, Outcome]
HINTS = {
    "sample_bernoulli": "Even a correct sampler differs unless it draws with rbinom, in R's order.",
    "cd1": "Check its arithmetic, and that it samples the data, H0 and V1 in turn, but not H1.",
}


def compare(
    data: ArrayLike | Dataset | PathLike | None = None,
    *,
    seed: int = DEFAULT_SEED,
    num_hidden: int = POST.num_hidden,
    learning_rate: float = POST.learning_rate,
    n_iterations: int = POST.n_iterations,
    mini_batch_size: int = POST.mini_batch_size,
    momentum: float = POST.momentum,
    script: PathLike | None = None,
    weights: ArrayLike | PathLike | None = None,
    timeout: float | None = None,
    shape: tuple[int, int] | None = None,
    out: PathLike | None = None,
    overwrite: bool = False,
    quiet: bool = False,
) -> "pd.DataFrame":
    """Run the seven functions in R and in Python on the same data and seed, and print a report.

    Without R, it uses R's recorded output for the defaults. The stream of `set_seed` is left alone.

    Parameters
    ----------
    data : array of shape (p, n), Dataset or path, optional
        By default, 1,000 of the stand-in digits.
    seed : int
    num_hidden, learning_rate, n_iterations, mini_batch_size, momentum
        As for `rbm`. The defaults are the R post's.
    script : path, optional
        An R file with your own seven functions. By default, the package's R counterpart.
    weights : array of shape (num_hidden, p) or path, optional
        The result of `rbm` in R, to check in place of running R.
    timeout : float, optional
        Seconds for one call in R. By default, 5 plus 300 times what Python takes.
    shape : (height, width), optional
        Of one image, if it is not square.
    out : path, optional
        A folder for comparison.png: both weight plots and their difference.
    overwrite, quiet : bool

    Returns
    -------
    DataFrame
        A row for each function. `r_value` and `python_value` are the means of the results; the
        other columns are `largest_difference`, `r_seconds`, `python_seconds` and `agrees`. Its
        `attrs` hold `source`, `verdict`, `first_function` and `first_update` (None if all agree).
    """
    say: Callable[[str], Any] = (lambda text: None) if quiet else print
    if script is not None and weights is not None:
        raise ValueError("Both a script and weights were given. Check one at a time.")
    script = None if script is None else Path(script).expanduser()
    if script is not None and not script.is_file():
        raise FileNotFoundError(f"There is no file {script}. Give the path of your R script.")
    if script is not None and not r_is_installed():
        raise FileNotFoundError(
            f"{script} needs R, but Rscript is not on the PATH. Install R (on Debian, r-base-core)."
        )
    if timeout is not None:
        checks.number(timeout, "timeout", least=0.01, below=100_000)
    inputs, shape = _inputs_and_shape(data, shape)
    picture = None if out is None else Path(out, "comparison.png").expanduser()
    refuse_to_overwrite([picture] if picture else [], overwrite)
    settings = RbmSettings(num_hidden, learning_rate, n_iterations, mini_batch_size, momentum)
    calls = seven_calls(inputs, settings, seed)

    r_script = None
    if weights is not None:
        r, source = {"rbm": _saved_outcome(weights)}, "R's side is the weights that you gave."
        calls = {"rbm": calls["rbm"]}
    elif not r_is_installed():
        r, version = replay(calls["rbm"])
        source = (
            f"Rscript was not found, so R's side is output recorded with R {version}. "
            "Its times are from another computer."
        )
    python = {name: time_in_python(call) for name, call in calls.items()}
    if weights is None and r_is_installed():
        limits = {name: timeout or 5 + 300 * run.seconds for name, run in python.items()}
        r_script = RScript(script or COUNTERPART, limits)
        say("Running R...")
        r = r_script.run(list(calls.values()))
        source = f"R {r_script.r_version} ran {script or 'the counterpart of core.py'}."

    table = _tabulate(r, python)
    say(f"{source}\n\n{_as_text(table)}\n")
    table.attrs = {"source": source, **_judge(r, python, calls["rbm"], r_script)}
    say(table.attrs["verdict"])
    if picture:
        say(_write_picture(picture, r["rbm"].value, python["rbm"].value, shape, overwrite))
    return table


def _inputs_and_shape(data: Any, shape: tuple[int, int] | None) -> tuple[Array, tuple[int, int]]:
    from rbm_course.plots.tiles import drawable_shape

    if data is None:
        data = default_digits()
    elif isinstance(data, str | os.PathLike):
        data = read_data(data, shape=shape)
    if isinstance(data, Dataset):
        data, shape = data.inputs, shape or data.shape
    inputs = checks.matrix(data, "data")
    return inputs, drawable_shape(len(inputs), shape)


def _saved_outcome(weights: ArrayLike | PathLike) -> Outcome:
    from rbm_course.plots.weights import weights_matrix

    return Outcome(weights_matrix(weights))


def _tabulate(r: Outcomes, python: Outcomes) -> "pd.DataFrame":
    import pandas as pd

    rows = {
        name: {
            "r_value": r[name].value.mean() if r[name].value.size else np.nan,
            "python_value": python[name].value.mean(),
            "largest_difference": mismatch.largest_difference(r[name], python[name]),
            "r_seconds": r[name].seconds,
            "python_seconds": python[name].seconds,
            "agrees": mismatch.agree(r[name], python[name]),
        }
        for name in python
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("function")


def _as_text(table: "pd.DataFrame") -> str:
    value, time = "{:.9f}".format, lambda seconds: f"{1000 * seconds:.3f}"
    return table.rename_axis(None).to_string(
        header=["R mean", "Python mean", "largest diff", "R ms", "Python ms", "agrees"],
        formatters=[value, value, "{:.1e}".format, time, time, {True: "yes", False: "NO"}.get],
        na_rep="-",
    )


def _judge(r: Outcomes, python: Outcomes, call: Call, script: RScript | None) -> dict[str, Any]:
    name = next((name for name in python if not mismatch.agree(r[name], python[name])), None)
    update = None
    lines = ["R and Python agree."]
    if name:
        lines = [f"The first function that differs is {name}."]
        lines.append(mismatch.describe_mismatch(r[name], python[name]))
        if name in HINTS and not r[name].error:
            lines.append(HINTS[name])
        if len(r) == 1:  # saved weights
            lines.append("Use the data, settings and seed of the run in R, set just before rbm.")
    if script and not r["rbm"].error and not mismatch.agree(r["rbm"], python["rbm"]):
        hint = mismatch.updates_until_trail_parts(call, r["rbm"].trail)
        update = mismatch.first_update_that_differs(script, call, hint)
        lines.append(f"The first update that differs is update {update}.")
        if hint == 0:
            lines.append("The initial weights, as rbm first hands them to cd1, already differ.")
    return {"verdict": "\n".join(lines), "first_function": name, "first_update": update}


def _write_picture(
    path: Path, r: Array, python: Array, shape: tuple[int, int], overwrite: bool
) -> str:
    from rbm_course.plots import save_figure
    from rbm_course.plots.weights import MOST_FACETS, plot_weights_difference

    if r.shape != python.shape or not np.isfinite(r).all():
        if overwrite:
            path.unlink(missing_ok=True)  # an earlier run's picture would pass for this one's
        return "There is no picture, because R gave no finite weights of the right shape."
    figure = plot_weights_difference(
        r[:MOST_FACETS],
        python[:MOST_FACETS],
        shape=shape,
        tolerance=mismatch.tolerance(python),
        titles=("R", "Python"),
    )
    save_figure(figure, path, overwrite=overwrite)
    return f"Wrote {path}"
