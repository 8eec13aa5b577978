"""Run each handout's notebook alone in an empty folder, as the starter and as the solution.

It takes minutes, so it runs only when named: pytest tests/grading/sweep_notebooks.py
"""

import pytest
from grading.notebooks import check_solution, check_starter
from grading.student_files import NAMES


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("check", [check_starter, check_solution])
def test_the_notebook_runs(check, name, tmp_path):
    check(name, tmp_path)
