"""Right work in untidy forms gets its marks, and wrong work that looks right does not."""

import json

from grading.student_files import (
    ASSIGNMENTS,
    CD1,
    GRADIENT,
    UP,
    failed,
    folder_of,
    notebook,
    solution,
    tags,
)

from rbm_course.grading.handouts.writing import texts_of
from rbm_course.grading.solution_files import solution_file
from rbm_course.grading.source.session import session_warnings

STARTER = (ASSIGNMENTS / "cd1/starter.py").read_text()
RIGHT_UP = f"def {UP}(w, v):\n    return 1 / (1 + np.exp(-w @ v))"
OTHER_UP = f"def {UP}(w, v):\n    return np.tanh(w @ v)"


def test_a_task_is_tried_on_what_later_tasks_give_it(marked):
    counts_ones = "return (h == 1) * 1.0 @ (v == 1).T / v.shape[1]"
    assert tags(marked(solution(**{GRADIENT: counts_ones}))) == {GRADIENT: "binary-only"}


def test_functions_that_are_right_alone_must_work_together(marked):
    bodies = {
        "free_energy": "return -np.logaddexp(0, w @ v).sum(0, keepdims=True)",
        "log_partition": "return np.logaddexp.reduce(-free_energy(w, all_states(len(w.T))))",
    }
    report = marked(solution("likelihood", **bodies), "likelihood", only="log_partition")
    assert tags(report) == {"log_partition": "not-together"}


def test_the_packages_functions_take_all_their_usual_arguments(marked):
    body = "import rbm_course\nstates = all_states(w.shape[1])\n"
    body += "return np.logaddexp.reduce(-rbm_course.free_energy(w, visible_state=states))"
    text = solution("likelihood", log_partition=body)
    assert marked(text, "likelihood", only="log_partition").score == 2


def test_a_stub_never_wins_and_a_second_definition_is_named(marked):
    report = marked(notebook("import numpy as np", RIGHT_UP, STARTER), name="a.ipynb", only=UP)
    assert (report.score, report.verdicts[UP].advice) == (1, "")
    report = marked(notebook(STARTER, RIGHT_UP, OTHER_UP), name="a.ipynb", only=UP)
    assert report.score == 0
    assert "more than once (cell 3, line 1; cell 4, line 1)" in report.verdicts[UP].advice


def test_the_notebooks_own_check_warns_of_a_second_definition(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    history = ["", OTHER_UP, RIGHT_UP]
    assert "In [1], line 1; In [2]" in session_warnings(history, [UP], is_final=True)[UP]
    (tmp_path / "mine.ipynb").write_text(notebook(RIGHT_UP))
    assert session_warnings(history, [UP], is_final=True) == {}  # one cell, which was edited
    (tmp_path / "mine.ipynb").write_text(notebook(RIGHT_UP, OTHER_UP))
    assert "cell 2, line 1; cell 3" in session_warnings(["", RIGHT_UP], [UP], is_final=False)[UP]
    assert "run after yours" in session_warnings([RIGHT_UP, STARTER], [UP], is_final=False)[UP]


def test_helpers_data_files_and_input_cost_nothing(marked, tmp_path):
    folder_of(tmp_path, {"lib/mine.py": "ONE = 1", "data/two.txt": "2"})
    setup = (
        "import sys\nsys.path.append('lib')\nfrom mine import ONE\n"
        "TWO = np.loadtxt('data/two.txt')\nrng = np.random.default_rng(int(input('Seed? ')))\n"
    )
    body = "rng.random()\nopen('log.txt', 'w').close()\nreturn ONE / (1 + np.exp(-w @ v * TWO / 2))"
    assert failed(marked(solution(**{UP: body}) + setup, only=UP)) == []
    assert not (tmp_path / "log.txt").exists()


def test_a_notebook_beside_its_own_export_is_the_one_marked(tmp_path):
    stored = json.loads(texts_of("cd1")["cd1.ipynb"])["cells"]
    cells = [cell["source"] for cell in stored if cell["cell_type"] == "code"] + [solution()]
    export = "\n\n".join(cells).replace("    %pip", "#     %pip")
    compile(export, "cd1.py", "exec")
    older_export = export.replace('    print("Installing', '#   print("Installing')
    code = {tmp_path / "cd1.py": {"": older_export}, tmp_path / "cd1.ipynb": dict(enumerate(cells))}
    assert solution_file(code, "cd1").name == "cd1.ipynb"


def test_code_that_seeds_our_sampler_at_every_call_is_not_random(marked):
    text = solution().replace("    v0 = ", "    set_seed(1)\n    v0 = ")
    assert failed(marked(f"from rbm_course import set_seed\n{text}", only=CD1)) == [CD1]


def test_a_second_mistake_is_named_in_code_that_undoes_its_helpers_mistake(marked):
    text = solution(**{GRADIENT: "return v @ h.T / v.shape[1]"})
    text = text.replace("sample_bernoulli(visible_data)", "visible_data")
    text = text.replace("(v0, h0) -", "(v0, h0).T -").replace("(v1, h1)", "(v1, h1).T")
    assert tags(marked(text, only=CD1)) == {CD1: "input-not-sampled"}
