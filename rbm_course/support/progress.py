"""Progress bars, on standard error.

A job that may be long reports its work like this, and need not know whether anyone is watching:

    with progress("Annealing", total=n_steps) as advance:
        for step in range(n_steps):
            ...
            advance(1)
"""

import multiprocessing
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Advance = Callable[[int], object]  # reports that so many more units of the work are done

_DELAY = 1.0  # seconds; a job that ends sooner shows no bar
_PERCENT_AND_TIMES = "{l_bar}{bar}| [{elapsed}<{remaining}]"
_is_quiet: ContextVar[bool] = ContextVar("is_quiet", default=False)


@contextmanager
def progress(description: str, total: int, hide: bool = False) -> Iterator[Advance]:
    """Show a bar while a long job runs in a terminal or notebook, and erase it afterwards.

    Any thread may call the function that this yields. Jobs inside this one show no bars.
    """
    if hide or _is_quiet.get() or not _someone_is_watching():
        yield no_progress
        return
    from tqdm import tqdm

    bar = tqdm(
        desc=description,
        total=total,
        delay=_DELAY,
        leave=False,
        miniters=1,  # some units of work take much longer than others
        bar_format=_PERCENT_AND_TIMES,
    )
    with bar, quietly():
        yield bar.update


def no_progress(amount: int) -> None:
    """Stand in for the function that `progress` yields."""


@contextmanager
def quietly(is_quiet: bool = True) -> Iterator[None]:
    """Hide the bars of `progress` inside this block, if `is_quiet`."""
    token = _is_quiet.set(is_quiet or _is_quiet.get())
    try:
        yield
    finally:
        _is_quiet.reset(token)


def counting_from_one(total: int, unit: str, quiet: bool) -> Iterable[int]:
    """Count 1, 2, ..., total. Unless `quiet`, show a bar at once, anywhere, and leave it there."""
    steps = range(1, total + 1)
    if quiet:
        return steps
    from tqdm import tqdm

    return tqdm(steps, desc="Training", unit=unit)


def _someone_is_watching() -> bool:
    """The workers of a parallel search share one terminal, so they show nothing."""
    is_worker_thread = threading.current_thread() is not threading.main_thread()
    is_worker_process = multiprocessing.parent_process() is not None
    if is_worker_thread or is_worker_process or sys.stderr is None:
        return False
    is_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    return is_notebook or sys.stderr.isatty()
