"""Read a .py file or a notebook as cells of code. A .py file is one cell."""

import ast
import json
import re
import textwrap
import warnings
from pathlib import Path
from typing import Any

CODE_SUFFIXES = (".py", ".ipynb")
LARGEST_FILE = 50_000_000  # bytes; a notebook holds its pictures
LONGEST_CODE = 500_000  # characters
PARSING_ERRORS = (SyntaxError, ValueError, RecursionError, MemoryError)

CELL_MAGIC = re.compile(r"\s*%%(?P<name>\w+).*")
MAGICS_THAT_RUN_THE_CELL = ("time", "capture", "prun")
WRITEFILE = re.compile(
    r"\s*%%(?:write)?file +(?P<append>-a +|--append +)?(?:\./)?(?P<file>[\w-]+\.py) *\n"
)
# IPython's special lines, each with the Python that defines the same names. \1 is the indentation.
LINE_MAGICS = {
    r"(\w+ *= *)?%time +": r"\1\2",
    r"%run +(?:-i +)?(?:\./)?(\w+)(?:\.py)? *$": r"\1from \2 import *",
    r"%pylab\b.*": r"\1import numpy as np; from numpy import *",
    r"(?:\w+ *= *)?(?:%[a-zA-Z]|!(?!=))(.*\\\n)*.*": r"\1pass",  # %timeit f(), !ls, files = !ls
    r"(?:\?.*|[\w.]+\?+ *$)": r"\1pass",  # ?np.dot, np.dot?
    r"(?:pip|conda|cd) +\w(.*\\\n)*.*": r"\1pass",  # pip install numba
}

# Parsing a student's code would otherwise warn the lecturer of things such as "\d" in a string.
warnings.filterwarnings("ignore", module="<unknown>")


def read_text(path: Path) -> str:
    if not path.exists():
        raise FileNotFoundError(f"There is no file {path}. Give a .py file or a notebook.")
    if path.suffix.lower() not in CODE_SUFFIXES or path.is_dir():
        raise ValueError(f"{path.name} is not a .py file or a notebook. Give one of those.")
    if path.stat().st_size > LARGEST_FILE:
        raise ValueError(f"{path.name} is over {LARGEST_FILE // 10**6} MB. Keep only the code.")
    text = path.read_text("utf-8-sig", "replace")
    if "\0" in text:
        raise ValueError(f"{path.name} is not UTF-8 text. Save it again as UTF-8.")
    return text


def read_notebook(path: Path) -> list[dict[str, Any]]:
    """Return a notebook's cells as it stores them, except that each source is one string."""
    text = read_text(path)
    try:
        cells = json.loads(text)["cells"]
        for cell in cells:
            cell["cell_type"] = str(cell["cell_type"])
            cell["source"] = "".join(cell.get("source", "")).replace("\r\n", "\n")
    except (ValueError, KeyError, TypeError, RecursionError):
        raise ValueError(f"{path.name} is not a valid notebook. Save it again.") from None
    return cells


def read_cells(path: Path) -> dict[str, str]:
    """Return the code in a file. Each cell is under the label by which messages refer to it."""
    if path.suffix.lower() == ".ipynb":
        numbered = enumerate(read_notebook(path), 1)
        cells = {f"cell {n}": cell["source"] for n, cell in numbered if cell["cell_type"] == "code"}
    else:
        cells = {path.name: read_text(path)}
    if sum(map(len, cells.values())) > LONGEST_CODE:
        raise ValueError(f"{path.name} has over {LONGEST_CODE:,} characters of code. Shorten it.")
    return cells


def as_python(cell: str) -> str:
    """Replace IPython's magics by Python that defines the same names, and keep the line numbers."""
    cell = cell.replace("\N{NO-BREAK SPACE}", " ")
    while magic := CELL_MAGIC.match(cell):
        if magic["name"] not in MAGICS_THAT_RUN_THE_CELL:
            return ""
        cell = "\n" * magic[0].count("\n") + cell[magic.end() :]
    cell = textwrap.dedent(cell)
    try:
        ast.parse(cell)  # valid Python is left alone: a line that starts with % may be in a formula
    except PARSING_ERRORS:
        for pattern, python in LINE_MAGICS.items():
            cell = re.sub(rf"^([ \t]*){pattern}", python, cell, flags=re.MULTILINE)
    return cell
