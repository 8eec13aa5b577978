"""Write a Gradescope autograder, and be the program that it runs."""

import json
import os
import sys
import zipfile
from dataclasses import replace
from importlib.metadata import requires
from pathlib import Path
from tempfile import TemporaryDirectory

from rbm_course.grading.job import TIME_LIMIT, Rules, checked_rules, job_for_file
from rbm_course.grading.report import HINTS, PASS, Report
from rbm_course.grading.rubrics.catalogue import ASSIGNMENTS, PACKAGE, lecturer_folder
from rbm_course.grading.submissions import files_in, solution_file
from rbm_course.grading.supervisor import Supervisor
from rbm_course.support.files import PathLike, whole_file

MOST_MEMORY = 550_000_000  # the default container has 768 MB, for the grader as well
NOBODY = 65534


def write_autograder(
    path: PathLike,
    *,
    assignment: PathLike,
    seed: int = 0,
    time_limit: float = TIME_LIMIT,
    overwrite: bool = False,
) -> None:
    """Write a zip to upload to Gradescope. It carries this package. The options are `check`'s."""
    rules = checked_rules(assignment, seed, time_limit)
    needs = [line for line in requires("rbm_course") or [] if "extra ==" not in line]
    with (
        whole_file(path, overwrite=overwrite) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive,
    ):
        for name in ("setup.sh", "run_autograder"):
            script = zipfile.ZipInfo(name)
            script.create_system, script.external_attr = 3, 0o100755 << 16  # Unix, executable
            source = (PACKAGE / "grading" / name).with_suffix(".sh")
            archive.writestr(script, source.read_text("utf-8"))  # which also undoes Git's CRLF
        if rules.assignment not in ASSIGNMENTS:
            archive.write(rules.assignment, inside := "secret/assignment.py")
            rules = rules._replace(assignment=inside)
        archive.writestr("secret/rules.json", json.dumps(rules[:3]))
        archive.writestr("requirements.txt", "\n".join(needs) + "\n")
        for file in files_in(PACKAGE):
            archive.write(PACKAGE / file, PACKAGE.name / file)
        for file in lecturer_folder().glob("*.py"):
            archive.write(file, f"assignments/lecturer/{file.name}")


def run_autograder() -> None:
    """Mark Gradescope's one submission. A fault in the grader leaves no results, and so no zero."""
    root = Path(sys.argv[1])
    rules = checked_rules(*json.loads(Path("secret/rules.json").read_bytes()))
    rules = rules._replace(most_memory=MOST_MEMORY, user=NOBODY if os.getuid() == 0 else None)
    folder = root / "submission"
    files = {path: folder / path for path in files_in(folder)}
    with TemporaryDirectory() as scratch:
        Path(scratch).chmod(0o755)
        try:
            path = solution_file(files, rules.assignment, Path(scratch))
            results = discreet_report(path, rules).to_gradescope()
        except ValueError as error:
            results = {"score": 0, "output": f"Not marked. {error} Then submit again."}
    with whole_file(root / "results/results.json", overwrite=True) as draft:
        draft.write_text(json.dumps(results))


def discreet_report(path: Path, rules: Rules) -> Report:
    """Take the marks from the secret seed, and every word from seed 0, which `check` uses.

    An error message could hold the inputs. Seed 0 goes first, so that no note can be left for it.
    """
    with Supervisor() as supervisor:
        public = supervisor.mark(job_for_file(path, rules._replace(seed=0)))
        secret = supervisor.mark(job_for_file(path, rules)) if rules.seed else public
    for name, hidden in secret.verdicts.items():
        if hidden.status != public.verdicts[name].status:
            tags = [tag for tag in hidden.tags if tag in HINTS]
            detail = "" if hidden.status == PASS else "It fails on inputs that check does not try."
            public.verdicts[name] = replace(hidden, tags=tags, detail=detail)
    return public
