"""Runs the benchmarks, and rewrites the tables of docs/speed.md and their chart."""

import argparse
import runpy
import subprocess
import sys
import warnings
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from benchmarks import races, racing
from rbm_course import load_digits, read_data

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs/speed.md"


def duration(seconds):
    factor, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{float(f'{seconds * factor:.3g}'):g} {unit}"


def peers_table(data):
    yield "| Work | Ours | Fastest peer | Its time | Times faster | Must, goal |"
    yield "|---|--:|---|--:|--:|--:|"
    for group in races.against_r, races.whole_process, races.fitting, races.course, races.sampling:
        for race in group(data):
            result = racing.run(race)
            cells = race.work, duration(result.ours), result.peer, duration(result.theirs)
            yield f"| {' | '.join(cells)} | **{result.ratio:.1f}** | {race.must}, {race.goal} |"


def calls_table(data):
    cells = {}
    for race in races.single_calls(data):
        result = racing.run(race)
        cells.setdefault(race.work, []).append(f"{duration(result.ours)}, {result.ratio:.1f} x")
    yield "| Call | 1 case | 100 cases | 60,000 cases |"
    yield "|---|--:|--:|--:|"
    yield from (f"| {work} | {' | '.join(row)} |" for work, row in cells.items())


def printed_by(module, data):
    command = [sys.executable, "-m", f"benchmarks.{module}"]
    return subprocess.check_output(command, cwd=ROOT, text=True).strip().splitlines()


TABLES = {"peers": peers_table, "calls": calls_table} | {
    module: partial(printed_by, module)
    for module in ("conditions", "plotting", "comparing", "reading", "grading", "demos")
}


def main():
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks", description=f"{__doc__} Data left out is the stand-in digits."
    )
    parser.add_argument("--course", type=Path, help="a file like the course's data_set.mat")
    parser.add_argument("--mnist", type=Path, help="a stack of binary 28 x 28 digits")
    parser.add_argument("--fashion", type=Path, help="Fashion-MNIST's IDX file of images")
    parser.add_argument("--only", nargs="+", choices=TABLES, help="the tables to rewrite")
    options = parser.parse_args()
    warnings.simplefilter("ignore")

    def images(path):
        if path:
            return read_data(path).inputs.T
        digits = load_digits().inputs.T.reshape(-1, 16, 16)
        return np.pad(digits, [(0, 0), (6, 6), (6, 6)]).reshape(-1, 28 * 28)

    data = SimpleNamespace(
        course=options.course, mnist=images(options.mnist), fashion=images(options.fashion)
    )
    for name in options.only or TABLES:
        lines = []
        for line in TABLES[name](data):
            print(line, flush=True)
            lines.append(line)
        before, start, rest = PAGE.read_text("utf-8").partition(f"<!-- {name} -->")
        _, end, after = rest.partition("<!-- end -->")
        PAGE.write_text("\n".join([before + start, "", *lines, "", end + after]), "utf-8")
    runpy.run_path(str(ROOT / "figures/__main__.py"))["speed"]()


if __name__ == "__main__":
    main()
