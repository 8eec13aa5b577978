"""`compare`: gets both sides' answers, and reports on them."""

import os
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rbm_course.comparison.calls import POST, Answer, Call, RbmSettings, seven_calls
from rbm_course.comparison.examination import Examination
from rbm_course.comparison.program import COUNTERPART, Program, R
from rbm_course.comparison.report import Report
from rbm_course.data import Dataset, read_data
from rbm_course.data.digits import default_digits
from rbm_course.support import checks
from rbm_course.support.files import PathLike, refuse_to_overwrite

RECORDING = Path(__file__).with_name("recorded.npz")  # of R's answers with the defaults


def compare(
    data: ArrayLike | Dataset | PathLike | None = None,
    *,
    seed: int = 1,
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
) -> pd.DataFrame:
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
    if script is not None and weights is not None:
        raise ValueError("Both a script and weights were given. Check one at a time.")
    if timeout is not None:
        checks.number(timeout, "timeout", least=0.01, below=100_000)
    pictures = [] if out is None else [Path(out, "comparison.png").expanduser()]
    refuse_to_overwrite(pictures, overwrite)
    settings = RbmSettings(num_hidden, learning_rate, n_iterations, mini_batch_size, momentum)
    is_live = weights is None and (script is not None or R.find())
    with Program(Path(script or COUNTERPART).expanduser()) if is_live else nullcontext() as program:
        from rbm_course.plots.tiles import drawable_shape  # the script is loading meanwhile
        from rbm_course.plots.weights import weights_matrix

        if data is None or isinstance(data, str | os.PathLike):
            data = default_digits() if data is None else read_data(data, shape=shape)
        if isinstance(data, Dataset):
            data, shape = data.inputs, shape or data.shape
        inputs = checks.matrix(data, "data")
        shape = drawable_shape(len(inputs), shape)
        calls, report = seven_calls(inputs, settings, seed), Report(quiet)
        if program:
            Examination(program, report, timeout).run(calls)
        elif weights is not None:
            report.source = "R's side is the weights that you gave."
            report.add_given(calls["rbm"], Answer(weights_matrix(weights)))
            if report.faults["rbm"]:
                report.notes = ["Use the data, settings and seed of R's run, set just before rbm."]
        elif (settings, seed) == (POST, 1) and np.array_equal(inputs, default_digits().inputs):
            _replay(calls, report)
        else:
            cause = "R's output is recorded only for the default data, settings and seed"
            cure = "Install R (on Debian, r-base-core), or leave those as they are."
            raise FileNotFoundError(f"Rscript was not found, and {cause}. {cure}")
    table = report.table()
    for picture in pictures:
        report.draw(picture, shape, overwrite)
    return table


def _replay(calls: dict[str, Call], report: Report) -> None:
    with np.load(RECORDING) as file:
        recorded = f"R's side is output recorded with R {file['r_version']}"
        report.source = f"Rscript was not found, so {recorded}. Its times are another computer's."
        for call, seconds in zip(calls.values(), file["seconds"], strict=True):
            report.add_given(call, Answer(file[call.name], seconds))
