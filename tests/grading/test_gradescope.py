import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from grading.student_files import DOWN, GOODNESS, UP, solution

from rbm_course.cli import main
from rbm_course.grading import Size
from rbm_course.grading.rubrics import tasks_of

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(os.name != "posix", reason="Gradescope runs Linux"),
]


def autograder(root, *options):
    """Lay out the zip as Gradescope does, and return a function that submits some text to it."""
    assert main(["grade", "--gradescope", *options, f"--out={root}"]) == 0
    with zipfile.ZipFile(root / "autograder.zip") as archive:
        archive.extractall(root / "source")
        for script in ("setup.sh", "run_autograder"):
            assert archive.getinfo(script).external_attr >> 16 & 0o111 == 0o111
        assert b"numpy" in archive.read("requirements.txt")
    shutil.copy(root / "source/run_autograder", root)
    (root / "submission").mkdir()
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    results = root / "results/results.json"

    def submit(text):
        if text:
            (root / "submission/a.py").write_text(text)
        results.unlink(missing_ok=True)
        subprocess.run(["bash", root / "run_autograder"], env=os.environ | {"PATH": path})
        return json.loads(results.read_text()) if results.exists() else None

    return submit


def test_the_autograder_runs_from_its_own_copy_of_the_package(tmp_path):
    submit = autograder(tmp_path, "--assignment=cd1")
    assert "No .py file or notebook" in submit("")["output"]
    marked = submit(solution(**{UP: "return 1 / (1 + np.exp(w @ v))"}))
    assert (marked["score"], marked["tests"][0]["tags"]) == (9, ["wrong-sign"])

    rubric = tmp_path / "source/assignments/lecturer/cd1_solution.py"
    rubric.write_text(rubric.read_text().replace("np.exp(-rbm_w @ visible_state)", "1 / 0"))
    assert submit("") is None  # a fault in the grader gives no score


def test_nothing_of_the_secret_seed_is_shown_and_root_is_given_up(tmp_path):
    own = tmp_path / "mine.py"
    own.write_text("from rbm_course.grading import with_marks\nTASKS = with_marks('cd1', cd1=0)")
    submit = autograder(tmp_path, f"--assignment={own}", "--seed=2718")
    bodies = {
        UP: "raise ValueError(f'{w[0, 0]} {v[0, 0]}')",
        DOWN: "import os\nraise ValueError(f'user {os.getuid()}.')",
        GOODNESS: "kept = []\nwhile True:\n    kept.append(np.ones(10**6))",
    }
    marked = submit(solution(**bodies))
    outputs = [test["output"] for test in marked["tests"]]
    public, secret = (tasks_of("cd1")[UP].arguments(s, Size(1, 1, 1))[0].item() for s in (0, 2718))
    assert f"{public} 1.0" in outputs[0] and str(secret) not in json.dumps(marked)
    assert "user " in outputs[1] and "user 0." not in outputs[1]
    assert "limit of" in outputs[2]
    assert (marked["score"], len(outputs)) == (4, 5)
    assert (tmp_path / "source/secret").stat().st_mode & 0o077 == 0
