"""The handouts, the lecturer's solutions, and the grader's right answers."""

import re
from itertools import product

import nbformat
import numpy as np
import pytest
from grading.student_files import ASSIGNMENTS, NAMES, solution
from hypothesis import given
from hypothesis import strategies as st

import rbm_course
from rbm_course.cli import main
from rbm_course.grading import Size
from rbm_course.grading.child.choosing import probes_for
from rbm_course.grading.child.probes import Trial
from rbm_course.grading.handouts.writing import SOURCES
from rbm_course.grading.report import HINTS
from rbm_course.grading.rubrics import tasks_of

seeds = st.integers(0, 10**9)


@pytest.mark.parametrize("name", NAMES)
def test_the_solution_gets_every_mark_and_the_starter_none(marked, name):
    solved = marked(solution(name), name)
    report = marked((ASSIGNMENTS / name / "starter.py").read_bytes(), name)
    assert solved.score == 10
    assert {verdict.status for verdict in report.verdicts.values()} == {"not started"}
    assert (report.score, report.max_score) == (0, 10)


@pytest.mark.parametrize("name", NAMES)
def test_the_sheet_lists_the_marks_and_its_example_is_right(name):
    sheet = (ASSIGNMENTS / name / "README.md").read_text("utf-8")
    for task in tasks_of(name).values():
        assert re.search(rf"\| `{task.name}\(.*\| {task.marks} \|$", sheet, re.MULTILINE)
        assert {tag for tags in task.mistakes for tag in tags.split()} <= HINTS.keys()
    (example,) = re.findall(r"```python\n(.*?)```", sheet, re.DOTALL)
    exec(solution(name).replace("@njit", "") + example.replace("from starter import *", ""), {})


@given(seeds)
def test_the_answers_are_the_packages_own(seed):
    for name, task in (tasks_of("cd1") | tasks_of("likelihood")).items():
        if name in rbm_course.__all__ and name != "cd1":
            arguments = task.arguments(seed, Size(3, 5, 4))
            ours = getattr(rbm_course, name)(*arguments)
            np.testing.assert_allclose(task.right(*arguments), ours, atol=1e-9)


def test_the_enumeration_of_cd1_is_the_law_of_the_packages_cd1():
    rbm_course.set_seed(1)
    for probe in probes_for(tasks_of("cd1")["cd1"], 0)[:5]:
        exact = probe.rights[0].distribution
        assert exact.draws == 0 and exact.shares.sum() == pytest.approx(1)
        assert Trial(probe, rbm_course.cd1, False, 2000).is_like(probe.rights[0])


def test_the_handouts_leave_out_the_solutions_and_replace_nothing(tmp_path):
    assert main(["assignment", "all", f"--out={tmp_path}"]) == 0
    files = {path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.*")}
    assert files == {f"{n}/{file}" for n in NAMES for file in (*SOURCES, f"{n}.ipynb")} | {
        "rbm_course.zip"
    }
    (tmp_path / "cd1/starter.py").write_text("mine")
    nbformat.validate(nbformat.read(tmp_path / "cd1/cd1.ipynb", as_version=4))
    assert main(["assignment", "cd1", f"--out={tmp_path}"]) == 1
    assert (tmp_path / "cd1/starter.py").read_text() == "mine"


@given(seeds)
def test_the_exact_gradient_is_the_slope_of_an_enumerated_likelihood(seed):
    rng = np.random.default_rng(seed)
    rbm_w, step, data = *rng.normal(size=(2, 2, 3)), rng.integers(2, size=(3, 4))

    def mean_log_likelihood(w):
        def mass(v):
            return sum(np.exp(np.array(h) @ w @ v) for h in product([0, 1], repeat=2))

        return np.mean(np.log(mass(data) / sum(map(mass, product([0, 1], repeat=3)))))

    rise = mean_log_likelihood(rbm_w + 1e-5 * step) - mean_log_likelihood(rbm_w - 1e-5 * step)
    slope = np.sum(tasks_of("likelihood")["exact_gradient"].right(rbm_w, data) * step)
    assert rise / 2e-5 == pytest.approx(slope, abs=1e-6)
