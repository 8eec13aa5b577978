"""Cases that each take seconds, so they run only when named: pytest tests/grading/sweep_*.py"""

import pytest
from grading.student_files import DOWN, UP, folder_of, solution, with_own_generator

from rbm_course import grade

STACK = """
from rbm_course import logistic, sample_bernoulli
from rbm_course.grading import Task

def dream(rbm_w, top_w, hidden_state, n_steps):
    for _ in range(n_steps):
        top = sample_bernoulli(logistic(top_w @ hidden_state))
        hidden_state = sample_bernoulli(logistic(top_w.T @ top))
    return logistic(rbm_w.T @ hidden_state)

def top_weights(rng, size):
    return rng.normal(size=(size.hidden + 1, size.hidden))

TASKS = [Task(dream, 2, inputs={"top_w": top_weights})]
"""


@pytest.mark.parametrize("seed", [0, 2, 2718])
def test_default_inputs_show_the_number_of_steps(marked, tmp_path, seed):
    (tmp_path / "stack.py").write_text(STACK)
    for steps, score in [("n_steps", 2), ("1", 0), ("n_steps + 1", 0)]:
        text = "import numpy as np\n" + STACK.replace("range(n_steps)", f"range({steps})")
        assert (
            marked(
                with_own_generator(text), tmp_path / "stack.py", seed=seed, marks_only=True
            ).score
            == score
        )


def test_right_loops_that_numba_cannot_compile_earn_the_marks_for_loops(marked):
    text = solution("numba").replace("(probabilities.shape)", "(list(probabilities.shape))")
    verdict = marked(text, "numba", only="sample_loop").verdicts["sample_loop"]
    assert (verdict.score, verdict.tags) == (3, ["does-not-compile"])


def test_right_helpers_that_are_too_slow_together_cost_nothing(marked):
    bodies = {
        UP: "import time\ntime.sleep(0.01)\nreturn 1 / (1 + np.exp(-w @ v))",
        DOWN: f"return [{UP}(w.T, h) for _ in range(20)][0]",
    }
    assert marked(solution(**bodies), time_limit=0.3, only=DOWN).score == 1


def test_numbas_generator_is_seeded(marked):
    body = "import numba\nraise ValueError(numba.njit(lambda: np.random.rand())())"
    first, second = (str(marked(solution(**{UP: body}), only=UP)) for _ in "ab")
    assert first == second and ": 0." in first


def test_a_class_with_helpers_in_other_files(tmp_path):
    text = f"from helpers import sigmoid\ndef {UP}(w, v):\n    return sigmoid(w @ v)"
    helper = "import numpy as np\nSIGN = np.loadtxt('sign.txt')\n"
    helper += "def sigmoid(x):\n    return 1 / (1 + np.exp(SIGN * x))"
    files = {}
    for name, own in {"ann": helper, "bo": helper, "cy": helper.replace("* x", "* -x")}.items():
        files |= {f"{name}/a.py": text, f"{name}/lib/helpers.py": own, f"{name}/sign.txt": "-1"}
    book = grade(folder_of(tmp_path / "class", files), assignment="cd1", out=tmp_path / "out")
    assert [row["total"] for row in book.rows] == [1, 1, 0]
    assert "Identical functions: ann, bo\n" in f"{book}\n"
