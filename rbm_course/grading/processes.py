"""Measure or end a student's process, with all that it has started."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import suppress

import psutil


def family(process: psutil.Process) -> Iterator[psutil.Process]:
    with suppress(psutil.Error):
        yield from [process, *process.children(recursive=True)]


def usage(process: psutil.Process) -> tuple[float, int]:
    """Return the processor seconds that it and its descendants have used, and the bytes held."""
    seconds, memory = 0.0, 0
    for member in family(process):
        with suppress(psutil.Error):
            seconds += sum(member.cpu_times()[:2])
            memory += member.memory_info().rss
    return seconds, memory


def kill(process: psutil.Process) -> None:
    for member in family(process):
        with suppress(psutil.Error):
            member.kill()
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)  # which reaches orphans too
