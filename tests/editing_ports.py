"""Runs `compare` on edited copies of the ports in comparison/ports."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from rbm_course import compare

PORTS = Path(__file__).parent / "comparison/ports"
DATA = np.random.default_rng(0).random((6, 200))
PROGRAMS = {"R": "Rscript", "m": "octave-cli", "course": "octave-cli"}


def skip_without_program_for(port):
    if port in PROGRAMS and not shutil.which(PROGRAMS[port]):
        pytest.skip(f"{PROGRAMS[port]} is not installed")


def edited(code, replacements):
    for old, new in replacements.items():
        assert old in code
        code = code.replace(old, new)
    return code


def code_of(port, replacements=None):
    skip_without_program_for(port)
    return edited((PORTS / f"port.{port}").read_text(), replacements or {})


def compare_file(path, code=None, **options):
    if code is not None:
        path.write_text(code, "utf-8")
    return compare(DATA, script=path, **{"num_hidden": 3, "n_iterations": 30} | options)


def compare_port(folder, port, replacements, **options):
    """`port` is a suffix, or "course" for the folder, whose replacements are given by file."""
    if port != "course":
        return compare_file(folder / f"my.{port}", code_of(port, replacements), **options)
    skip_without_program_for(port)
    for file in (PORTS / "course").iterdir():
        (folder / file.name).write_text(edited(file.read_text(), replacements.get(file.stem, {})))
    return compare_file(folder, **options)


def notebook(language, *cells):
    """A notebook whose first cell is prose."""
    listed = [{"cell_type": "markdown", "source": ["# My RBM"]}]
    listed += [{"cell_type": "code", "source": cell.splitlines(keepends=True)} for cell in cells]
    return json.dumps({"metadata": {"kernelspec": {"language": language}}, "cells": listed})
