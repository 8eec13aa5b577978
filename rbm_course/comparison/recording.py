"""R's answers with the default data, settings and seed, kept for computers without R.

To record them again, run `python -m rbm_course.comparison.recording`.
"""

from pathlib import Path
from typing import Any

import numpy as np

from rbm_course.comparison.answers import Answer
from rbm_course.comparison.calls import BLOG_DEFAULTS, Call, RbmSettings, seven_calls
from rbm_course.comparison.examination import Examination
from rbm_course.comparison.program import Program
from rbm_course.comparison.report import Report
from rbm_course.comparison.scripts import COUNTERPART
from rbm_course.data.digits import default_digits
from rbm_course.support.checks import Array
from rbm_course.support.files import whole_file

RECORDING = Path(__file__).with_name("recorded.npz")
SEED = 1


def is_recorded(inputs: Array, settings: RbmSettings, seed: int) -> bool:
    """Return whether the recording is of this run."""
    return (
        settings == BLOG_DEFAULTS
        and seed == SEED
        and np.array_equal(inputs, default_digits().inputs)
    )


def replay(calls: dict[str, Call], report: Report) -> None:
    """Fill the report with the recorded answers, beside ours."""
    with np.load(RECORDING) as file:
        report.source = (
            f"Rscript was not found, so R's side is output recorded with R {file['r_version']}. "
            "Its times are another computer's."
        )
        for call, seconds in zip(calls.values(), file["seconds"], strict=True):
            report.add_given(call, Answer(file[call.name], seconds))


def record() -> None:
    """Run the R counterpart with the defaults, and save its answers."""
    report = Report(quiet=False)
    with Program(COUNTERPART) as program:
        calls = seven_calls(default_digits().inputs, BLOG_DEFAULTS, SEED)
        Examination(program, report, timeout=None).run(calls)
    report.show()
    if not all(report.agrees.values()):
        raise ValueError("Nothing was recorded, because R and Python differ.")

    answers = {name: pairing.theirs for name, pairing in report.pairings.items()}
    values: dict[str, Any] = {name: answer.value for name, answer in answers.items()}
    seconds = [answer.seconds for answer in answers.values()]
    with whole_file(RECORDING, overwrite=True) as draft:
        np.savez_compressed(draft, seconds=seconds, r_version=program.version, **values)


if __name__ == "__main__":
    record()
