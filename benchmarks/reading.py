"""Reading a 60,000 x 785 CSV, beside a bare `pandas.read_csv`: `python -m benchmarks.reading`.

Each read runs three times in a fresh process, in turn with its peer, and the fastest counts.
Imports are left out. Memory is the growth of the process's peak (Linux), as a multiple of the
float64 inputs.
"""

import multiprocessing
import re
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from rbm_course import read_data

N_CASES, N_PIXELS = 60_000, 784
SPELLINGS = {
    "Whole numbers, 0..255": (str, "{}", "\n"),
    "The same, with text labels and CR LF": (str, "class {}", "\r\n"),
    "Three decimals": (lambda level: f"{level / 255:.3g}", "{}", "\n"),
    "Full precision": (lambda level: repr(level / 255), "{}", "\n"),
}


def write_table(path, spell, label, newline):
    """Write a label and 784 pixels a row, a fifth of them inked, as in MNIST."""
    rng = np.random.default_rng(0)
    cells = np.array([spell(level) for level in range(256)], object)
    with path.open("w", newline=newline) as file:
        print("label", *(f"pixel{index}" for index in range(N_PIXELS)), sep=",", file=file)
        for _ in range(N_CASES):
            levels = rng.integers(256, size=N_PIXELS) * (rng.random(N_PIXELS) < 0.2)
            print(label.format(rng.integers(10)), ",".join(cells[levels]), sep=",", file=file)


def peak_bytes():
    return 1024 * int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def measure(read, path):
    before, start = peak_bytes(), time.perf_counter()
    read(path)
    return time.perf_counter() - start, (peak_bytes() - before) / (8 * N_CASES * N_PIXELS)


def in_fresh_process(read, path):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(measure, read, path).result()


def main():
    print("| Cells | `read_data`, s | pandas, s | Ratio | `read_data`, memory | pandas, memory |")
    print("|---|---|---|---|---|---|")
    with TemporaryDirectory() as folder:
        path = Path(folder, "train.csv")
        for name, spelling in SPELLINGS.items():
            write_table(path, *spelling)
            readers = (read_data, pd.read_csv)
            runs = [[in_fresh_process(read, path) for read in readers] for _ in range(3)]
            (ours, our_peak), (theirs, their_peak) = map(min, zip(*runs, strict=True))
            print(
                f"| {name} | {ours:.2f} | {theirs:.2f} | {ours / theirs:.2f} "
                f"| {our_peak:.1f} | {their_peak:.1f} |"
            )


if __name__ == "__main__":
    main()
