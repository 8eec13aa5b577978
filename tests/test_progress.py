"""Bars appear only where a person is waiting for them."""

import io
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from rbm_course.support import progress as module
from rbm_course.support.progress import progress, quietly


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
    assert shown(quietly()(two_jobs), monkeypatch) == ""
    with ThreadPoolExecutor() as pool:
        assert shown(lambda: pool.submit(two_jobs).result(), monkeypatch) == ""
