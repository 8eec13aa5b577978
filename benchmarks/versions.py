"""Times the same races in two checkouts, in turns. Each runs its own `benchmarks/races.py`."""

import os
import pickle
import subprocess
import sys
import time
import warnings
from collections import Counter
from contextlib import ExitStack, contextmanager

ROUNDS = 5
ONE_THREAD = dict.fromkeys(["NUMBA_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"], "1")


def side_by_side(ours, other, groups, data):
    from benchmarks.racing import duration

    print(f"| Work | {other.name}, CPU time | Ours | Ratio | Default threads / one, wall time |")
    print("|---|--:|--:|--:|--:|")
    for group in groups:
        with ExitStack() as stack:
            settings = (other, ONE_THREAD), (ours, ONE_THREAD), (ours, {})
            workers = [stack.enter_context(worker(*setting)) for setting in settings]
            names = [ask((group, data)) for ask in workers]
            for name in filter(names[0].__contains__, names[1]):
                rounds = [[ask(name) for ask in workers] for _ in range(ROUNDS)]
                before, alone, shared = zip(*rounds, strict=True)
                old, new = (min(cpu for cpu, _ in times) for times in (before, alone))
                threads = min(wall for _, wall in shared) / min(wall for _, wall in alone)
                cells = name, duration(old), duration(new), f"{new / old:.2f}", f"{threads:.2f}"
                print(f"| {' | '.join(cells)} |", flush=True)


@contextmanager
def worker(checkout, threads):
    """Give a function that sends a request to `serve` in that checkout, and returns the answer."""
    environment = {name: value for name, value in os.environ.items() if name not in ONE_THREAD}
    environment |= threads | {"PYTHONPATH": str(checkout)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-P", __file__], env=environment, **pipes) as process:

        def ask(request):
            pickle.dump(request, process.stdin)
            process.stdin.flush()
            return pickle.load(process.stdout)

        yield ask


def cpu_time():
    return time.process_time() + sum(os.times()[2:4])  # with that of finished children


def best_times(job):
    """Return the least CPU time and wall time of a call, over runs of a millisecond or more."""
    times, calls, end = [], 1, time.perf_counter() + 0.1
    while time.perf_counter() < end:
        cpu, wall = cpu_time(), time.perf_counter()
        for _ in range(calls):
            job()
        cpu, wall = cpu_time() - cpu, time.perf_counter() - wall
        times.append((cpu / calls, wall / calls))
        calls *= 2 if wall < 1e-3 else 1
    return tuple(map(min, zip(*times, strict=True)))


def serve():
    from benchmarks import races

    def answer(value):
        pickle.dump(value, sys.stdout.buffer)
        sys.stdout.flush()

    warnings.simplefilter("ignore")
    group, data = pickle.load(sys.stdin.buffer)
    jobs, seen = {}, Counter()
    for race in vars(races)[group](data):
        seen[race.work] += 1
        jobs[race.work + f" ({seen[race.work]})" * (seen[race.work] > 1)] = race.ours
    answer(list(jobs))
    while sys.stdin.buffer.peek():
        answer(best_times(jobs[pickle.load(sys.stdin.buffer)]))


if __name__ == "__main__":
    serve()
