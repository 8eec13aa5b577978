import pytest

from rbm_course.grading.job import checked_rules, job_for_file
from rbm_course.grading.supervisor import Supervisor


@pytest.fixture(scope="session")
def supervisor():
    """One for all the tests, as for a class, since starting it is most of the work."""
    with Supervisor() as supervisor:
        yield supervisor


@pytest.fixture
def marked(tmp_path, supervisor):
    """Check some text as a student's file."""

    def run(text, assignment="cd1", name="work.py", seed=0, time_limit=1, **limits):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        rules = checked_rules(assignment, seed, time_limit)._replace(**limits)
        return supervisor.mark(job_for_file(tmp_path / name, rules))

    return run
