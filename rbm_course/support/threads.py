"""Shares coarse work between threads. None outlives a call, so forking is safe."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numba

from rbm_course.support.progress import progress

Result = TypeVar("Result")
N_THREADS: int = vars(numba.config)["NUMBA_NUM_THREADS"]
MANY_CELLS = 4_000_000  # from here on, starting threads costs little beside the work
_NAME = "rbm_course"


def in_watched_threads(
    description: str, function: Callable[[Any], Result], items: Iterable[Any]
) -> list[Result]:
    """Do as `in_threads` does, with a progress bar that counts the items."""
    items = list(items)
    with progress(description, len(items)) as advance:

        def counted(item: Any) -> Result:
            result = function(item)
            advance(1)
            return result

        return in_threads(counted, items)


def in_threads(function: Callable[[Any], Result], items: Iterable[Any]) -> list[Result]:
    """Return `[function(item) for item in items]`, on up to NUMBA_NUM_THREADS threads.

    Each item should take a millisecond or more, in loops that release the GIL. Work that is
    already in one of these threads stays there.
    """
    items = list(items)
    n_threads = min(N_THREADS, len(items))
    if n_threads < 2 or threading.current_thread().name.startswith(_NAME):
        return [function(item) for item in items]
    with ThreadPoolExecutor(n_threads, _NAME) as pool:
        return list(pool.map(function, items))  # an error or Ctrl-C cancels the items still waiting
