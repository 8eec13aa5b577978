"""Measure or end a process together with all the processes that it has started."""

import os
import signal
import sys
from contextlib import suppress
from typing import NamedTuple

import psutil


class Usage(NamedTuple):
    seconds: float  # of processor time
    memory: int  # bytes


def family(process: psutil.Process) -> list[psutil.Process]:
    try:
        return [process, *process.children(recursive=True)]
    except psutil.Error:
        return []


def usage(process: psutil.Process) -> Usage:
    seconds = 0.0
    memory = 0
    for member in family(process):
        with suppress(psutil.Error):
            times = member.cpu_times()
            seconds += times.user + times.system
            memory += member.memory_info().rss
    return Usage(seconds, memory)


def kill(process: psutil.Process) -> None:
    for member in family(process):
        with suppress(psutil.Error):
            member.kill()
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)  # this also ends those whose parent has gone
