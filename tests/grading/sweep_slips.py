"""One slip in a right solution must fail its task, and be named.

It runs only when named: pytest tests/grading/sweep_slips.py
"""

import pytest
from grading.student_files import solution, tags

STEP = "        chains = gibbs_step(model, chains)\n"
UPDATE = "        model = rbm_w, visible_bias, hidden_bias\n"
GOODNESS = """total = 0.0
for n in range(v.shape[1]):
    for j in range(len(h)):
        if h[j, n] == 0:
            continue
        inputs = 0.0
        for i in range(len(v)):
            inputs += w[j, i] * v[i, n]
        total += inputs * h[j, n]
return total / v.shape[1]"""
SAMPLE = """rows, columns = probabilities.shape
states = np.zeros((rows, columns))
for row in range(rows):
    for column in range(columns):
        if uniforms[row, column] < probabilities[row, column]:
            states[row, column] = 1
return states"""
LOOPS = solution("numba", goodness_loop=GOODNESS, sample_loop=SAMPLE)
LIKELIHOOD = solution("likelihood")
GENERATE = solution("generate")


def edited(text, old, new):
    assert old in text
    return text.replace(old, new, 1)


NOT_RESET = edited(
    edited(LOOPS, "inputs = 0.0", "pass"), "    for n in", "    inputs = 0\n    for n in"
)
MOVED_LAST = edited(edited(GENERATE, STEP, ""), UPDATE, UPDATE + STEP)
SLIPS = [
    ("likelihood", "free_energy", "missing-function", edited(LIKELIHOOD, "np.abs", "")),
    ("likelihood", "log_partition", "missing-function", edited(LIKELIHOOD, "+ np.log(", "+ (")),
    ("generate", "train", "outside-loop", edited(GENERATE, UPDATE, UPDATE[4:])),
    ("generate", "train", "wrong-order", MOVED_LAST),
    (
        "generate",
        "train",
        "biases-not-updated",
        edited(GENERATE, " + learning_rate * for_hidden", ""),
    ),
    (
        "generate",
        "train",
        "biases-not-updated",
        edited(GENERATE, " + learning_rate * for_visible", ""),
    ),
    ("numba", "goodness_loop", "break-not-continue", edited(LOOPS, "continue", "break")),
    ("numba", "goodness_loop", "not-reset", NOT_RESET),
    ("numba", "sample_loop", "comparison-not-assignment", edited(LOOPS, "] = 1", "] == 1")),
    ("numba", "sample_loop", "not-initialised", edited(LOOPS, "np.zeros", "np.empty")),
    (
        "numba",
        "sample_loop",
        "shape-not-tuple",
        edited(LOOPS, "((rows, columns))", "(rows, columns)"),
    ),
]


@pytest.mark.parametrize(
    ("assignment", "task", "mistake", "text"), SLIPS, ids=[slip[2] for slip in SLIPS]
)
def test_a_slip_is_named(marked, assignment, task, mistake, text):
    assert tags(marked(text, assignment, only=task)) == {task: mistake}


def test_a_result_of_zeros_is_not_taken_for_a_wrong_sign(marked):
    text = edited(LOOPS, "states[row, column] = 1", "on = 1")
    assert tags(marked(text, "numba", only="sample_loop")) == {"sample_loop": ""}


def test_a_loop_that_fails_with_and_without_numba_gets_pythons_error(marked):
    text = edited(solution("numba"), "(probabilities.shape)", "(*probabilities.shape)")
    detail = marked(text, "numba", only="sample_loop").verdicts["sample_loop"].detail
    assert "TypeError" in detail and "nopython" not in detail
