"""Records R's answers again, for computers without R: `python -m figures.record_r`."""

import numpy as np

from rbm_course.comparison.calls import POST, seven_calls
from rbm_course.comparison.comparing import RECORDING
from rbm_course.comparison.examination import Examination
from rbm_course.comparison.program import COUNTERPART, Program
from rbm_course.comparison.report import Report
from rbm_course.data.digits import default_digits
from rbm_course.support.files import whole_file


def record() -> None:
    """Run the R counterpart with the defaults, and save its answers."""
    with Program(COUNTERPART) as r:
        calls, report = seven_calls(default_digits().inputs, POST, seed=1), Report(quiet=False)
        Examination(r, report, timeout=None).run(calls)
    if not report.table()["agrees"].all():
        raise ValueError("Nothing was recorded, because R and Python differ.")
    values: dict = {name: each.theirs.value for name, each in report.pairings.items()}
    seconds = [each.theirs.seconds for each in report.pairings.values()]
    with whole_file(RECORDING, overwrite=True) as draft:
        np.savez_compressed(draft, seconds=seconds, r_version=r.about["version"][0], **values)


if __name__ == "__main__":
    record()
