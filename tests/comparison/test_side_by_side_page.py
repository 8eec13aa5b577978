"""Keeps the listing in docs/r-comparison.md in step. Run this file to rewrite the listing."""

import inspect
import re
from pathlib import Path

from rbm_course import core
from rbm_course.comparison.languages import COUNTERPART
from rbm_course.names import R_FUNCTIONS

PAGE = Path(__file__).parents[2] / "docs/r-comparison.md"


def r_source(name):
    pattern = rf"^{name} <- function(\(x\)[^\n]*|.*?^}})"
    return re.search(pattern, COUNTERPART.read_text(), re.M | re.S)[0]


def python_source(name):
    source = inspect.getsource(getattr(core, name))
    return re.sub(r' *""".*?"""\n', "", source, count=1, flags=re.S).strip()


def page_with_current_listing():
    rows = []
    for name in R_FUNCTIONS:
        r, python = r_source(name), python_source(name)
        if name == R_FUNCTIONS[0]:
            r = f"{r_source('logistic')}\n\n{r}"
        cells = f"<td>\n\n```r\n{r}\n```\n\n</td><td>\n\n```py\n{python}\n```\n\n</td>"
        rows.append(f'<tr valign="top">{cells}</tr>\n')
    table = f"<table>\n<tr><th>R</th><th>Python</th></tr>\n{''.join(rows)}</table>"
    before, _, after = re.split("</?table>", PAGE.read_text())
    return before + table + after


def test_the_page_shows_the_real_sources():
    assert PAGE.read_text() == page_with_current_listing(), f"Run python {__file__}"


if __name__ == "__main__":
    PAGE.write_text(page_with_current_listing())
