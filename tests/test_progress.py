"""Bars appear only where a person is waiting for them."""

import io
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from rbm_course import RBM
from rbm_course.support import progress as module
from rbm_course.support.progress import one_call, progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


class Notebook(io.StringIO):
    __module__ = "ipykernel.iostream"


def shown(job, monkeypatch, screen=Terminal, delay=0):
    monkeypatch.setattr(module, "_DELAY", delay)
    monkeypatch.setattr(sys, "stderr", screen())
    job()
    return sys.stderr.getvalue()


def two_jobs():
    with progress("Outer", 2) as advance, progress("Inner", 2):
        advance(1)


@pytest.mark.parametrize("screen", [Terminal, Notebook])
def test_the_outer_job_shows_a_bar_and_erases_it(screen, monkeypatch):
    text = shown(two_jobs, monkeypatch, screen)
    assert "Outer:" in text and "Inner" not in text
    assert "\n" not in text and text.split("\r")[-2].isspace()


def test_logs_workers_and_short_or_quiet_jobs_show_nothing(monkeypatch):
    assert shown(two_jobs, monkeypatch, screen=io.StringIO) == ""
    assert shown(two_jobs, monkeypatch, delay=60) == ""
    assert shown(one_call(quiet=True)(two_jobs), monkeypatch) == ""
    with ThreadPoolExecutor() as pool:
        assert shown(lambda: pool.submit(two_jobs).result(), monkeypatch) == ""


X = np.random.default_rng(0).random((40, 30)).round()
GAPS = np.where(np.arange(30) < 20, np.nan, X[:2])
CALLS = {
    "Training": lambda rbm: rbm.fit(X),
    "Annealing": lambda rbm: rbm.estimate_log_partition(n_runs=2, n_steps=5),
    "Sampling": lambda rbm: rbm.sample(start=X, n_steps=3),
    "Unknown entries": lambda rbm: rbm.fill_in(GAPS, n_steps=5),
}


@pytest.mark.parametrize("description", CALLS)
def test_the_estimators_long_calls_show_a_bar_unless_quiet(description, monkeypatch):
    rbm = RBM(30, n_iter=1, random_state=0).fit(X)
    call = CALLS[description]
    assert description in shown(lambda: call(rbm), monkeypatch)
    assert shown(lambda: call(rbm.set_params(verbose=False)), monkeypatch) == ""
