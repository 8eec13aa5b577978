"""`compare`: gets both sides' outcomes, and reports on them."""

import os
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from importlib import import_module
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from rbm_course import checks
from rbm_course.checks import Array
from rbm_course.comparison.calls import Answer, Call, call_core, fastest, seven_calls
from rbm_course.comparison.examination import Examination, Pairing
from rbm_course.comparison.languages import COUNTERPART, R
from rbm_course.comparison.mismatch import mismatch
from rbm_course.comparison.program import Program
from rbm_course.comparison.recording import DEFAULT_SEED, replay
from rbm_course.comparison.settings import POST, RbmSettings
from rbm_course.data import Dataset, read_data
from rbm_course.data.digits import default_digits
from rbm_course.files import PathLike, refuse_to_overwrite
from rbm_course.streams import RStream

if TYPE_CHECKING:
    import pandas as pd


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
    """Run the seven functions of a script and of this package on the same data and seed.

    It prints a report. Without R, it uses R's recorded output for the defaults. The stream of
    `set_seed` is left alone.

    Parameters
    ----------
    data : array of shape (p, n), Dataset or path, optional
        By default, 1,000 of the stand-in digits.
    seed : int
    num_hidden, learning_rate, n_iterations, mini_batch_size, momentum
        As for `rbm`. The defaults are the R post's.
    script : path, optional
        Your own functions: an .R, .Rmd, .py or .m file, or a folder of .m files. By default, the
        package's R counterpart.
    weights : array of shape (num_hidden, p) or path, optional
        The result of `rbm` in R, to check in place of running R.
    timeout : float, optional
        Seconds for one call in the script. By default 10, and more for a larger job.
    shape : (height, width), optional
        Of one image, if it is not square.
    out : path, optional
        A folder for comparison.png: both weight plots and their difference.
    overwrite, quiet : bool

    Returns
    -------
    DataFrame
        A row for each function that is there. `r_value` and `python_value` are the means of the
        script's and the package's results; the other columns are `largest_difference`, `r_seconds`,
        `python_seconds` and `agrees`. Its `attrs` hold `source`, `verdict`, `missing`, and
        `first_function` and `first_update`, which are None if all agree.
    """
    say: Callable[[str], Any] = (lambda text: None) if quiet else print
    if script is not None and weights is not None:
        raise ValueError("Both a script and weights were given. Check one at a time.")
    if timeout is not None:
        checks.number(timeout, "timeout", least=0.01, below=100_000)
    picture = None if out is None else Path(out, "comparison.png").expanduser()
    refuse_to_overwrite([picture] if picture else [], overwrite)
    settings = RbmSettings(num_hidden, learning_rate, n_iterations, mini_batch_size, momentum)
    is_live = weights is None and (script is not None or R.find())

    sides, first_update, missing, notes = R.sides, None, [], []
    with Program(Path(script or COUNTERPART).expanduser()) if is_live else nullcontext() as program:
        inputs, shape = _inputs_and_shape(data, shape)  # the script is loading meanwhile
        calls = seven_calls(inputs, settings, seed)
        if program:
            say(f"Running {program.language.name}...")
            program.load()
            examination = Examination(program, timeout)
            examination.run(calls, meanwhile=partial(_while_it_trains, say))
            trials, first_update = examination.trials, examination.first_update
            sides, missing = program.language.sides, [name for name in calls if name not in trials]
            notes = examination.notes + _notes_on_loading(program, missing)
            version, ran = program.about["version"][0], script or "the counterpart of core.py"
            source = f"{program.language.name} {version} ran {ran}."
        elif weights is not None:
            from rbm_course.plots.weights import weights_matrix

            trials = {"rbm": _against(Answer(weights_matrix(weights)), calls["rbm"])}
            source = "R's side is the weights that you gave."
            if trials["rbm"].fault:
                notes = ["Use the data, settings and seed of the run in R, set just before rbm."]
        else:
            recorded, version = replay(calls["rbm"])
            trials = {name: _against(recorded[name], call) for name, call in calls.items()}
            source = (
                f"Rscript was not found, so R's side is output recorded with R {version}. "
                "Its times are from another computer."
            )

    table = _tabulate(trials)
    first = next((name for name, trial in trials.items() if trial.fault), None)
    verdict = f"{sides[0][0].upper()}{sides[0][1:]} and {sides[1]} agree"
    verdict += " on the functions that are there." if missing else "."
    if first:
        verdict = f"The first function that differs is {first}.\n{trials[first].fault}"
    verdict = "\n".join([verdict, *notes])
    table.attrs = {
        "source": source,
        "verdict": verdict,
        "first_function": first,
        "first_update": first_update,
        "missing": missing,
    }
    say(f"{source}\n\n{_as_text(table, sides)}\n\n{verdict}")
    if picture:
        say(_write_picture(picture, trials.get("rbm"), sides, shape, overwrite))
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


def _while_it_trains(say: Callable[[str], Any], seconds: float) -> None:
    if seconds > 60:
        say(f"rbm may take {seconds / 60:.0f} min. To shorten that, ask for fewer iterations.")
    for slow_to_import in "pandas", "rbm_course.plots":
        import_module(slow_to_import)


def _against(theirs: Answer, call: Call) -> Pairing:
    ours = fastest(lambda: call_core(call, RStream(call.seed)))
    return Pairing(call, theirs, ours, mismatch(theirs, ours, R.sides))


def _notes_on_loading(program: Program, missing: list[str]) -> list[str]:
    notes = [*program.about["failed"]]
    if missing:
        notes.append(f"Not there, so not checked: {', '.join(missing)}.")
        notes[-1] += " Where they are called, ours stood in." * (missing != ["rbm"])
    skipped = [place.split(" ", 1) for place in dict.fromkeys(program.about["skipped"])]
    for file, places in groupby(skipped, key=lambda place: place[1]):
        notes.append(f"Skipped top-level lines of {file}: {', '.join(n for n, _ in places)}.")
    if skipped:
        notes.append("The data, settings and seed were those of compare, not the script's own.")
    return notes


def _tabulate(trials: dict[str, Pairing]) -> "pd.DataFrame":
    import pandas as pd

    rows = {
        name: {
            "r_value": theirs.value.mean() if theirs.value.size else np.nan,
            "python_value": ours.value.mean(),
            "largest_difference": ours.distance(theirs),
            "r_seconds": theirs.seconds,
            "python_seconds": ours.seconds,
            "agrees": not fault,
        }
        for name, (_, theirs, ours, fault) in trials.items()
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("function")


def _as_text(table: "pd.DataFrame", sides: tuple[str, str]) -> str:
    value, time = "{:.9f}".format, lambda seconds: f"{1000 * seconds:.3f}"
    they, we = ("your", "our") if sides[1] != "Python" else sides
    return table.rename_axis(None).to_string(
        header=[f"{they} mean", f"{we} mean", "largest diff", f"{they} ms", f"{we} ms", "agrees"],
        formatters=[value, value, "{:.1e}".format, time, time, {True: "yes", False: "NO"}.get],
        na_rep="-",
    )


def _write_picture(
    path: Path, rbm: Pairing | None, sides: tuple[str, str], shape: tuple[int, int], overwrite: bool
) -> str:
    if not (rbm and rbm.has_result and np.isfinite(rbm.theirs.value).all()):
        if overwrite:
            path.unlink(missing_ok=True)  # an earlier run's picture would pass for this one's
        return f"There is no picture, because {sides[0]} gave no trained weights to draw."
    from rbm_course.plots import save_figure
    from rbm_course.plots.weights import MOST_FACETS, plot_weights_difference, scale_note

    theirs, ours = rbm.theirs.value[:MOST_FACETS], rbm.ours.value[:MOST_FACETS]
    figure = plot_weights_difference(
        theirs, ours, shape=shape, tolerance=rbm.ours.tolerance, titles=sides
    )
    save_figure(figure, path, overwrite=overwrite)
    return f"{scale_note(ours)}\nWrote {path}".strip()
