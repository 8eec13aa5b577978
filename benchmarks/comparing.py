"""What `rbm-course compare` adds to a port's own training: `python -m benchmarks.comparing`.

The whole command is timed, start-up and picture included, with the post's settings.
"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

PORTS = Path(__file__).parents[1] / "tests/comparison/ports"


def seconds(script, *options):
    """Return the time that the script's rbm took, and that the whole command did."""
    with TemporaryDirectory() as out:
        command = [sys.executable, "-m", "rbm_course", "compare", "--out", out, *options]
        start = perf_counter()
        report = subprocess.check_output([*command, "--script", script], text=True)
        whole = perf_counter() - start
    (row,) = (line.split() for line in report.splitlines() if line.startswith("rbm  "))
    return float(row[4]) / 1000, whole


def main():
    print("| Port | Its `rbm`, s | `compare`, s | Added, s |\n|---|--:|--:|--:|")
    for language, suffix in ("R", "R"), ("Python", "py"), ("Octave", "m"):
        seconds(PORTS / f"port.{suffix}", "--iterations", "2")  # compiles, the first time
        own, whole = seconds(PORTS / f"port.{suffix}")
        print(f"| {language} | {own:.1f} | {whole:.1f} | {whole - own:.1f} |")


if __name__ == "__main__":
    main()
