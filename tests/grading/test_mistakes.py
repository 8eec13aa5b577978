"""Each mistake is named in several spellings, and each right variation gets its marks.

The tasks are marked apart, so one file carries a spelling for each of them.
"""

import pytest
from grading.spellings import FILES, RIGHT, file_of
from grading.student_files import tags


@pytest.mark.parametrize(("assignment", "number"), FILES)
def test_spellings(marked, assignment, number):
    wanted = {task: name for task, (name, _) in FILES[assignment, number].items() if name != RIGHT}
    assert tags(marked(file_of(assignment, number), assignment)) == wanted
