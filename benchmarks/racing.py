"""Times us and our peers in turns, so that the machine's noise falls on all alike."""

import os
import time
from collections.abc import Callable
from typing import NamedTuple

from threadpoolctl import threadpool_limits

ROUNDS = 3
THREAD_COUNTS = sorted({1, os.cpu_count()})


class Measured(float):
    """Seconds that a job timed for itself, to leave out its start-up."""


class Race(NamedTuple):
    work: str
    ours: Callable
    peers: dict[str, list[Callable]]  # each peer's variants: thread counts and dtypes


class Result(NamedTuple):
    race: Race
    ours: float
    peer: str
    theirs: float

    @property
    def ratio(self):
        return self.theirs / self.ours


def on_each_thread_count(*jobs):
    """Return a variant of each job for each size of the BLAS and OpenMP pools."""

    def limited(job, n_threads):
        def run():
            with threadpool_limits(n_threads):
                return Measured(seconds(job))

        return run

    return [limited(job, n_threads) for job in jobs for n_threads in THREAD_COUNTS]


def seconds(job):
    """Time one call or, if it is short, the mean of many."""
    start = time.perf_counter()
    outcome = job()
    elapsed = time.perf_counter() - start
    if isinstance(outcome, Measured) or elapsed > 0.03:
        return outcome if isinstance(outcome, Measured) else elapsed
    calls, start = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < 0.03:
        job()
        calls += 1
    return elapsed / calls


def rested(job):
    for _ in range(15):  # the last contender's idle threads may spin for a while
        before = time.process_time()
        time.sleep(0.01)
        if time.process_time() - before < 0.001:
            break
    return seconds(job)


def run(race):
    """Try every peer and variant, then take each side's best of several rounds.

    The peers' rounds go to the fastest variant, and to the next if it came within a quarter of it.
    """
    race.ours()  # loads the loops
    trials = [(rested(job), peer, job) for peer, jobs in race.peers.items() for job in jobs]
    trials.sort(key=lambda trial: trial[0])
    finalists = [trial for trial in trials[:2] if trial[0] < 1.25 * trials[0][0]]
    ours, theirs = [rested(race.ours)], [trials[0][:2]]
    for round_number in range(1, ROUNDS):
        _, peer, job = finalists[round_number % len(finalists)]
        theirs.append((rested(job), peer))
        ours.append(rested(race.ours))
    return Result(race, min(ours), min(theirs)[1], min(theirs)[0])


def duration(seconds):
    factor, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{float(f'{seconds * factor:.3g}'):g} {unit}"


def peers_table(results):
    yield "| Work | This package | Fastest other way | Its time | Times faster |"
    yield "|---|--:|---|--:|--:|"
    for result in results:
        cells = result.race.work, duration(result.ours), result.peer, duration(result.theirs)
        yield f"| {' | '.join(cells)} | **{result.ratio:.1f}** |"


def calls_table(results):
    rows = {}
    for result in results:
        cell = f"{duration(result.ours)}, {result.ratio:.1f} x"
        rows.setdefault(result.race.work, []).append(cell)
    yield "| Call | 1 case | 100 cases | 60,000 cases |"
    yield "|---|--:|--:|--:|"
    yield from (f"| {work} | {' | '.join(row)} |" for work, row in rows.items())
