"""Write a Gradescope autograder, and be the program that it runs."""

import json
import os
import sys
import zipfile
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from rbm_course.grading.archives import files_in
from rbm_course.grading.handouts.package import dependencies, package_files
from rbm_course.grading.job import TIME_LIMIT, Rules, checked_rules
from rbm_course.grading.report import HINTS, PASS, Report
from rbm_course.grading.rubrics.catalogue import ASSIGNMENTS, PACKAGE
from rbm_course.grading.solution_files import copy_files, job_for_folder
from rbm_course.grading.supervisor import Supervisor
from rbm_course.support.files import PathLike, whole_file

MOST_MEMORY = 450_000_000  # the default container has 768 MB, for the grader as well
NOBODY = 65534  # the Unix user who owns no files
RULES_FILE = "secret/rules.json"
OWN_ASSIGNMENT = "secret/assignment.py"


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
    with (
        whole_file(path, overwrite=overwrite) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive,
    ):
        add_script(archive, "setup.sh", PACKAGE / "grading/setup.sh")
        add_script(archive, "run_autograder", PACKAGE / "grading/run_autograder.sh")
        archive.writestr("requirements.txt", "\n".join(dependencies()) + "\n")
        for name, file in package_files().items():
            archive.write(file, name)

        settings = {
            "assignment": rules.assignment,
            "seed": rules.seed,
            "time_limit": rules.time_limit,
        }
        if rules.assignment not in ASSIGNMENTS:
            archive.write(rules.assignment, OWN_ASSIGNMENT)
            settings["assignment"] = OWN_ASSIGNMENT
        archive.writestr(RULES_FILE, json.dumps(settings))


def add_script(archive: zipfile.ZipFile, name: str, source: Path) -> None:
    entry = zipfile.ZipInfo(name)
    entry.create_system = 3  # Unix
    entry.external_attr = 0o100755 << 16  # executable
    archive.writestr(entry, source.read_text("utf-8"))  # reading as text undoes any CRLF from Git


def secret_rules() -> Rules:
    return checked_rules(**json.loads(Path(RULES_FILE).read_bytes()))


def compile_loops() -> None:
    """Compile what marking needs while the image is built, and not again for each submission."""
    from rbm_course.grading.child.running import prepare

    prepare(secret_rules())


def run_autograder() -> None:
    """Mark Gradescope's one submission. A fault in the grader leaves no results, and so no zero."""
    root = Path(sys.argv[1])
    user = NOBODY if os.getuid() == 0 else None
    rules = secret_rules()._replace(most_memory=MOST_MEMORY, user=user)
    submission = root / "submission"
    with TemporaryDirectory() as scratch:
        Path(scratch).chmod(0o755)
        folder = Path(scratch, "submission")
        try:
            copy_files({path: submission / path for path in files_in(submission)}, folder)
            results = report_without_secrets(folder, rules).to_gradescope()
        except ValueError as error:
            results = {"score": 0, "output": f"Not marked. {error} Then submit again."}
    with whole_file(root / "results/results.json", overwrite=True) as draft:
        draft.write_text(json.dumps(results))


def report_without_secrets(folder: Path, rules: Rules) -> Report:
    """Take the marks from the secret seed, and all the text from seed 0, which `check` uses.

    A student's error message could hold the secret inputs. Seed 0 is run first, so the code cannot
    save those inputs in a file and show them later.
    """
    with Supervisor() as supervisor:
        public = supervisor.mark(job_for_folder(folder, rules._replace(seed=0)))
        secret = supervisor.mark(job_for_folder(folder, rules)) if rules.seed else public
    for name, verdict in secret.verdicts.items():
        if verdict.status != public.verdicts[name].status:
            tags = [tag for tag in verdict.tags if tag in HINTS]
            detail = "" if verdict.status == PASS else "It fails on inputs that check does not try."
            public.verdicts[name] = replace(verdict, tags=tags, detail=detail)
    return public
