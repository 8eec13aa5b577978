import subprocess

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from rbm_course import rnorm, runif, sample, set_seed
from rbm_course.streams import CourseTable

# Each line is valid in both languages, and all of them share one stream.
CALLS = """
    rnorm(100000)
    runif(100000, -0.1, 0.3)
    sample(100000)
    rnorm(7, c(1, 2, 3), c(0, 0.01))
    runif(5, c(0, 2), 2)
    runif(0)
    sample(1)
    sample(65536, 100)
    sample(65537, 100)
    sample(32769, 100)
    sample(6, 100000, TRUE)
    sample(70000, 1000, TRUE)
    sample(10000000, 9000)
    sample(10000001, 9000)
    sample(5e9, 50)
    sample(1e12, 50, TRUE)
    sample(c(2.5, 7, -1, 0))
    sample(c(0.5), 3, TRUE)
    sample(c(0, 1), 1000, TRUE)
    sample(5, 0, TRUE)
    sample(1797, 0.8 * 1797)
    sample(100, 0.29 * 100)
    runif(2.7)
    rnorm(1.5)
    sample(20000000, 50, TRUE)
    runif(1)
""".strip().splitlines()


def test_live_r_draws_the_same_numbers(rscript, tmp_path):
    lines = [f"writeBin(as.double({call}), '{number}')" for number, call in enumerate(CALLS)]
    (tmp_path / "run.R").write_text("\n".join(["set.seed(7)", *lines]))
    subprocess.run([rscript, "run.R"], cwd=tmp_path, check=True)
    names = {"rnorm": rnorm, "runif": runif, "sample": sample, "c": lambda *x: x, "TRUE": True}
    set_seed(7)
    for number, call in enumerate(CALLS):
        expected = np.fromfile(tmp_path / str(number))
        assert_allclose(eval(call.strip(), names), expected, rtol=0, atol=1e-15, err_msg=call)


def test_numbers_that_r_users_know():
    assert_array_equal(sample(10, rng=123), [3, 10, 2, 8, 6, 9, 1, 7, 5, 4])
    assert_allclose(rnorm(3, rng=123), [-0.56047565, -0.23017749, 1.55870831], atol=5e-9)
    assert_allclose(runif(2, 10, 20, rng=1), [12.655087, 13.721239], atol=5e-7)
    assert_array_equal(sample(10.0, 8.0, rng=123), sample(10, rng=123)[:8])


def test_a_fractional_size_is_rounded_down_as_in_r():
    assert_array_equal(sample(1797, 0.8 * 1797, rng=1), sample(1797, 1437, rng=1))


@given(st.lists(st.text("ab", min_size=1), max_size=20), st.integers(0, 99))
def test_a_shuffle_keeps_every_element(words, seed):
    assert sorted(sample(words, rng=seed)) == sorted(words)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sample(3, 4), "replace=True"),
        (lambda: sample([], 1, True), "0 elements"),
        (lambda: sample(3, rng=CourseTable()), "another rng"),
        (lambda: runif(1, 2, 1), "greater"),
        (lambda: rnorm(1, sd=-1), "0 or more"),
        (lambda: rnorm(1, np.nan), "finite"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_weights_are_refused_and_never_taken_for_the_generator():
    with pytest.raises(TypeError, match="prob"):
        sample(2, prob=[1, 3])
    with pytest.raises(TypeError, match="positional"):
        sample(2, 1, True, [1, 3])
