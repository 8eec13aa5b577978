"""Assignments that a lecturer changes or writes."""

import re

import nbformat
import pytest
from grading.student_files import UP, folder_of, solution, tags

from rbm_course import check, grade
from rbm_course.cli import main

OWN = """
import numpy as np
from rbm_course import logistic, sample_bernoulli
from rbm_course.grading import Task, with_marks

print("a lecturer's file may print")

def tempered(rbm_w, visible_state, temperature):
    return sample_bernoulli(logistic(rbm_w @ visible_state / temperature))

def gaussian(rbm_w, hidden_state):
    means = rbm_w.T @ hidden_state
    return means + np.random.normal(size=means.shape)

def ends(images):
    return images.min(axis=0), images.max()

TASKS = [
    Task(tempered, 2.5, inputs={"temperature": lambda rng, size: rng.uniform(2, 4)}),
    Task(gaussian, 2),
    Task(ends, 1, mistakes={"swapped": [lambda x: ends(x.T)]}),
]
"""


def test_a_lecturers_own_tasks(marked, tmp_path):
    (own := tmp_path / "quiz.py").write_text(OWN)
    assert marked(OWN, own).score == 5.5
    wrong = OWN.replace("/ temperature", "").replace("means +", "means + 2 *").replace("=0", "=1")
    assert tags(marked(wrong, own)) == {
        "tempered": "unused-argument",
        "gaussian": "",
        "ends": "swapped",
    }
    assert "swapped: " in str(marked(wrong, own, only="ends"))
    borrowed = marked("from quiz import ends", own)
    assert borrowed.verdicts["ends"].tags == ["calls-our-function"]


def test_new_marks_and_a_dropped_task_reach_a_rerun(tmp_path):
    source = folder_of(tmp_path / "class", {"ann.py": solution(**{UP: "return w"})})
    own = tmp_path / "ours.py"
    for changes, totals in [("cd1=5", (12, 13)), ("cd1=0.5, cd1_sampled=0", (5.5, 6.5))]:
        own.write_text(f"import rbm_course.grading as g\nTASKS = g.with_marks('cd1', {changes})")
        (row,) = grade(source, assignment=own, out=tmp_path / "out").rows
        assert (row["total"], row["out_of"]) == totals
    assert "cd1_sampled" not in row


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "must set TASKS"),
        ("TASKS = with_marks('cd1', cd2=1)", "cd1 has no task cd2"),
        ("TASKS = with_marks('cd1', cd1=-1)", "marks for cd1 is -1"),
        ("def f(x): pass\nTASKS = [Task(f, 1)]", "f needs inputs"),
        ("def f(rbm_w): return 1 / 0\nTASKS = [Task(f, 1)]", "ZeroDivisionError"),
        ("def f(rbm_w): return 'a'\nTASKS = [Task(f, 1)]", "must hold real numbers"),
    ],
)
def test_a_faulty_file_is_refused(tmp_path, text, message):
    (own := tmp_path / "quiz.py").write_text(f"from rbm_course.grading import *\n{text}")
    with pytest.raises(ValueError, match=message):
        check(own, assignment=own)


def test_a_handout_of_own_tasks_has_no_solution_or_answer(marked, tmp_path):
    text = OWN.replace("def ends(images):", 'def ends(images):\n    r"""The \\min and max."""')
    (tmp_path / "quiz.py").write_text(text + "TASKS += with_marks('numba', sample_loop=0)")
    sheet = "# Quiz\n\n## Questions\n\n1. Why is it hot?\n\n## Answers\n\n1. Secret.\n"
    (tmp_path / "quiz.md").write_text(sheet)
    assert main(["assignment", str(tmp_path / "quiz.py"), f"--out={tmp_path / 'out'}"]) == 0

    files = {path.name: path.read_text() for path in (tmp_path / "out/quiz").iterdir()}
    assert files.keys() == {"README.md", "starter.py", "quiz.ipynb"}
    for content in files.values():
        assert not re.search(r"Secret|rbm_w\.T|/ temperature|axis=0|total \+=", content)
        assert "tempered(rbm_w, visible_state, temperature)" in content
        assert "min and max." in content and "the mean goodness" in content
    nbformat.validate(nbformat.reads(files["quiz.ipynb"], as_version=4))
    assert "Why is it hot?" in files["quiz.ipynb"]
    report = marked(files["quiz.ipynb"], tmp_path / "quiz.py", name="a.ipynb")
    assert [verdict.detail for verdict in report.verdicts.values()] == ["Not done yet."] * 4
