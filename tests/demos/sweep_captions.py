"""The tests of test_captions.py on more seeds. They are too slow for plain `pytest`."""

import pytest
from demos.test_captions import *  # noqa: F403


@pytest.fixture(scope="module", params=range(2, 7))
def seed(request):
    return request.param
