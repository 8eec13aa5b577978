"""Measure or end a student's process, with all that it has started."""

import os
import signal
import sys
from contextlib import suppress

import psutil


def family(process: psutil.Process) -> list[psutil.Process]:
    """Return a living process and its descendants. On Windows, the real Python may be one."""
    with suppress(psutil.Error):
        if process.status() != psutil.STATUS_ZOMBIE:
            return [process, *process.children(recursive=True)]
    return []


def usage(processes: list[psutil.Process]) -> tuple[float, int]:
    """Return the processor seconds that they have used, and the bytes that they hold."""
    seconds, memory = 0.0, 0
    for process in processes:
        with suppress(psutil.Error):
            seconds += sum(process.cpu_times()[:2])
            memory += process.memory_info().rss
    return seconds, memory


def kill(process: psutil.Process) -> None:
    for member in family(process):
        with suppress(psutil.Error):
            member.kill()
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)  # which reaches orphans too
