"""The child's messages to the supervisor: one line of JSON each, in a file."""

import json
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rbm_course.grading.child.probes import Probe
from rbm_course.grading.job import EVENTS_FILE

CALLS_AT_A_TIME = 20  # the time limit is for so many calls


class Channel:
    def __init__(self) -> None:
        self.file = Path(EVENTS_FILE).open("ab", buffering=0)  # noqa: SIM115

    def send(self, kind: str, value: Any = None) -> None:
        self.file.write(json.dumps([kind, value]).encode() + b"\n")

    @contextmanager
    def step(self, name: str) -> Iterator[None]:
        """Run a student's code, which takes the blame if this process ends or hangs meanwhile."""
        self.send("step", name)
        yield
        self.send("step", None)

    def watch_progress(self, own_folders: list[str]) -> None:
        """Keep restarting the clock while calls return, Python imports or Numba compiles."""

        def is_in_a_library() -> bool:
            innermost = sys._current_frames()[threading.main_thread().ident or 0]
            for frame, _ in traceback.walk_stack(innermost):
                if str(frame.f_globals.get("__name__")).startswith(("importlib.", "numba.")):
                    return True
                if str(Path(frame.f_code.co_filename).parent) in own_folders:
                    break
            return False

        def watch(calls: int) -> None:
            while True:
                time.sleep(0.05)
                if Probe.calls >= calls + CALLS_AT_A_TIME or is_in_a_library():
                    calls = Probe.calls
                    self.send("waiting")

        threading.Thread(target=watch, args=[Probe.calls], daemon=True).start()
