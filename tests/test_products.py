import multiprocessing
import sys
import threading

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from rbm_course import products
from rbm_course.products import matrix_product, product
from rbm_course.support import threads

DTYPES = st.sampled_from([np.float32, np.float64])
SIZES = st.sampled_from([1, 2, 7, 8, 9, 16, 17, 31, 32, 33, 63, 64, 65, 100, 129, 257])
LAYOUTS = st.sampled_from(["C", "F", "strided", "reversed", "unaligned", "read-only"])


def laid_out(matrix, layout):
    if layout == "strided":
        return np.repeat(np.repeat(matrix, 2, axis=0), 3, axis=1)[::2, ::3]
    if layout == "reversed":
        return matrix[::-1, ::-1].copy()[::-1, ::-1]
    if layout == "unaligned":
        return np.frombuffer(b"x" + matrix.tobytes(), matrix.dtype, offset=1).reshape(matrix.shape)
    copy = matrix.copy("C" if layout == "C" else "F")
    copy.flags.writeable = layout != "read-only"
    return copy


def factors(rows, inner, columns, dtype=np.float64, grey=False, density=0.3):
    rng = np.random.default_rng(rows + inner + columns)
    sparse = (rng.random((inner, columns)) < density) * (rng.normal(size=columns) if grey else 1)
    return rng.normal(size=(rows, inner)).astype(dtype), sparse.astype(dtype)


def assert_close(found, expected):
    assert_allclose(found, expected, atol=2e-4 if found.dtype == np.float32 else 1e-11, rtol=1e-6)


@settings(max_examples=400)
@given(SIZES, SIZES, SIZES, DTYPES, LAYOUTS, LAYOUTS, st.sampled_from([0, 0.3, 1]), st.booleans())
def test_products_match_numpy(rows, inner, columns, dtype, first, second, grey, binary_dense):
    dense, sparse = factors(rows, inner, columns, dtype, grey > 0, density=grey or 0.3)
    dense = (dense > 0.5).astype(dtype) if binary_dense else dense
    exact, bias = dense.astype(float) @ sparse, np.linspace(-1, 1, rows, dtype=dtype)
    dense, sparse = laid_out(dense, first), laid_out(sparse, second)
    assert_close(product(dense, sparse, divisor=3), exact / 3)
    if dtype is np.float64:
        assert_close(matrix_product(dense, sparse, 3), exact / 3)
    assert product(dense, sparse).flags.f_contiguous
    assert_close(product(dense, sparse, bias, 2), (exact + bias[:, None]) / 2)
    total = np.ones((rows, columns), dtype, "F")
    product(dense, sparse, None, -4, total, add=True)
    assert_close(total, 1 - exact / 4)


@pytest.mark.parametrize(
    "shape",
    [(70, 4200, 300), (70, 90, 5000), (600, 700, 3), (300, 200, 1), (300, 130, 520), (3, 5000, 2)],
)
@pytest.mark.parametrize("order", "CF")
def test_large_products_with_one_late_grey_value(shape, order):
    dense, sparse = factors(*shape)
    binary = (1.0 * (dense > 0)).copy(order)
    for left, last in (
        (dense.copy(order), 0.5),
        (binary, 1),
        (binary, 0.5),
        (binary + np.eye(*binary.shape), 1),
    ):
        sparse[-1, -1] = last
        assert_close(product(left, sparse.copy(order)), left @ sparse)
    assert_close(product(dense, sparse, dense[:, 0], 3), (dense @ sparse + dense[:, :1]) / 3)


def test_counts_are_divided_exactly():
    counts = np.arange(1001.0)[:, None]
    for divisor in 3, 37, 100, 1000:
        assert_allclose(product(counts, np.ones((1, 1)), None, divisor), counts / divisor, 3e-16)


@given(SIZES, SIZES, SIZES, DTYPES, LAYOUTS, st.sampled_from([np.nan, np.inf]), st.integers(0))
@example(2, 1, 1, np.float64, "C", np.nan, 0)
def test_a_bad_weight_spoils_what_it_would_in_numpy(rows, inner, columns, dtype, layout, bad, at):
    dense, sparse = factors(rows, inner, columns, dtype)
    dense[at % rows, at % inner], sparse[at % inner, at % 2 :] = bad, 0
    with np.errstate(invalid="ignore"):
        expected = (dense[:, :, None] * sparse).sum(axis=1)
        assert_close(product(laid_out(dense, layout), sparse), expected)
        if dtype is np.float64:
            assert_close(matrix_product(laid_out(dense, layout), sparse), expected)


def test_an_infinite_sum_stays_infinite_when_divided():
    dense, sparse = factors(5, 20, 30)
    dense[1, 2], sparse[2] = np.inf, 1
    assert_close(matrix_product(dense, sparse, 30), dense @ sparse / 30)


@pytest.mark.parametrize("row", [0, 1, 64])
def test_an_infinite_state_gives_infinities(row):
    dense, sparse = factors(5, 70, 30)
    sparse[row] = np.inf
    assert_close(product(dense, sparse), dense @ sparse)


def test_a_missing_state_spoils_its_own_case():
    dense, sparse = factors(5, 20, 30)
    sparse[0, 4] = np.nan
    assert_array_equal(np.isnan(product(dense, sparse)), np.isnan(dense @ sparse))


@pytest.mark.parametrize("dtype", [np.int64, np.bool_, np.float32])
def test_states_of_another_dtype_are_converted(dtype):
    dense, sparse = factors(5, 20, 30)
    assert_close(product(dense, sparse.astype(dtype), np.arange(5)), (dense @ sparse) + np.c_[:5])


def test_shapes_that_do_not_fit_are_refused():
    dense, sparse = factors(5, 20, 30)
    for arguments in (sparse[1:],), (sparse, np.ones(4)), (sparse, None, 1, np.ones((5, 3)), True):
        with pytest.raises(ValueError):
            product(dense, *arguments)


def test_only_mostly_real_states_go_to_numpy(monkeypatch):
    calls = []
    monkeypatch.setattr(np, "matmul", lambda *arguments, **_: calls.append(arguments))
    for dtype in np.float32, np.float64:
        product(*factors(30, 256, 100, dtype))
        product(*factors(30, 256, 100, dtype, grey=True))
    assert not calls
    product(*factors(30, 256, 100, grey=True, density=1))
    assert calls


def many_cases(_=None):
    dense, sparse = factors(200, 20, 20_000, np.float32, grey=True)
    return product(dense, np.asfortranarray(sparse))


def test_many_cases_are_shared_between_threads_and_give_the_same_bits(monkeypatch):
    monkeypatch.setattr(threads, "N_THREADS", 1)
    alone = many_cases()
    assert_close(alone, np.matmul(*factors(200, 20, 20_000, np.float32, grey=True)))
    (multiply, no_bias), workers = products._kernel(alone.dtype), set()

    def watched(*arguments):
        workers.add(threading.current_thread())
        return multiply(*arguments)

    monkeypatch.setattr(products, "_kernel", lambda _: (watched, no_bias))
    monkeypatch.setattr(threads, "N_THREADS", 3)
    assert_array_equal(many_cases(), alone)
    assert workers and threading.current_thread() not in workers
    assert not any(worker.is_alive() for worker in workers)


def test_threads_run_at_once_keep_the_order_and_start_no_others(monkeypatch):
    monkeypatch.setattr(threads, "N_THREADS", 3)
    meeting = threading.Barrier(3, timeout=20)

    def meet(item):
        meeting.wait()
        return item, set(threads.in_threads(lambda _: threading.get_ident(), range(4)))

    items, inner_threads = zip(*threads.in_threads(meet, range(6)), strict=True)
    assert items == tuple(range(6))
    assert {len(found) for found in inner_threads} == {1}


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*multi-threaded")
def test_a_forked_child_can_compute():
    expected = many_cases()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_array_equal(pool.apply_async(many_cases).get(60), expected)
