"""Read the code in a student's .py file or notebook, as Python or IPython would run it."""

import ast
import json
import re
import textwrap
from pathlib import Path

CODE_SUFFIXES = (".py", ".ipynb")
LARGEST_FILE = 50_000_000  # a notebook holds its pictures
LONGEST_CODE = 500_000
UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
CELL_MAGIC = re.compile(r"\s*%%(\w+).*")
WRITEFILE = re.compile(r"\s*%%(?:write)?file +(-a +|--append +)?(?:\./)?([\w-]+\.py) *\n")
LINE_MAGICS = {  # each with the Python that has the same effect on names
    r"(\w+ *= *)?%time +": r"\1\2",
    r"%run +(?:-i +)?(?:\./)?(\w+)(?:\.py)? *$": r"\1from \2 import *",
    r"%pylab\b.*": r"\1import numpy as np; from numpy import *",
    # As in `%timeit f()`, `!ls`, `files = !ls`, `?np.dot`, `np.dot?` and `pip install numba`.
    r"(?:(?:\w+ *= *)?(?:%[a-zA-Z]|!(?!=))|\?|[\w.]+\?+ *$|(?:pip|conda|cd) +\w)"
    r"(.*\\\n)*.*": r"\1pass",
}


def read_cells(path: Path) -> dict[str, str]:
    """Return the text in a file, under the names by which messages refer to its parts."""
    if not path.exists():
        raise FileNotFoundError(f"There is no file {path}. Give a .py file or a notebook.")
    if path.suffix.lower() not in CODE_SUFFIXES or path.is_dir():
        raise ValueError(f"{path.name} is not a .py file or a notebook. Give one of those.")
    if path.stat().st_size > LARGEST_FILE:
        raise ValueError(f"{path.name} is over {LARGEST_FILE // 10**6} MB. Keep only the code.")
    cells = {path.name: (text := path.read_text("utf-8-sig", "replace"))}
    if "\0" in text:
        raise ValueError(f"{path.name} is not UTF-8 text. Save it again as UTF-8.")
    if path.suffix.lower() == ".ipynb":
        try:
            cells = {
                f"cell {number}": "".join(cell["source"]).replace("\r\n", "\n")
                for number, cell in enumerate(json.loads(text)["cells"], 1)
                if cell["cell_type"] == "code"
            }
        except (ValueError, KeyError, TypeError, RecursionError):
            raise ValueError(f"{path.name} is not a valid notebook. Save it again.") from None
    if sum(map(len, cells.values())) > LONGEST_CODE:
        raise ValueError(f"{path.name} has over {LONGEST_CODE:,} characters of code. Shorten it.")
    return cells


def as_python(cell: str) -> str:
    """Return the Python in a cell that can define names, with every line where it was."""
    cell = cell.replace("\N{NO-BREAK SPACE}", " ")
    while magic := CELL_MAGIC.match(cell):
        if magic[1] not in ("time", "capture", "prun"):  # which alone run it as an ordinary cell
            return ""
        cell = "\n" * magic[0].count("\n") + cell[magic.end() :]
    cell = textwrap.dedent(cell)
    try:
        ast.parse(cell)  # in valid Python, a line that starts with % continues a formula
    except UNREADABLE:
        for pattern, python in LINE_MAGICS.items():
            cell = re.sub(rf"^([ \t]*){pattern}", python, cell, flags=re.MULTILINE)
    return cell
