"""Make one notebook from an assignment's sheet, starter and experiment."""

import ast
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from rbm_course.grading.handouts.package import ARCHIVE, git_address
from rbm_course.grading.rubrics import ASSIGNMENTS
from rbm_course.grading.rubrics.sheets import is_headed, numbered_items, sections_of

ANSWER_PROMPT = "*Your answer:*"
# A notebook that is saved as a script has its %pip commented out. The print keeps the `if` valid.
SETUP = """# Colab starts without rbm_course, so this installs it if it is missing.
from importlib.util import find_spec

if not find_spec("rbm_course"):
    print("{message}")
    %pip install -q {source}

import rbm_course"""
# A lecturer's own file holds the solutions, so students may not have been given it.
OWN_CHECK = """from pathlib import Path


def check_my_work(task=None):
    if Path({file!r}).exists():
        return rbm_course.check(globals(), assignment={file!r}, task=task)
    print("Your work is checked when you hand it in.")"""
RUN_EXPERIMENT = """


try:
    main()
{show_pictures}except NotImplementedError:
    print("Not done yet. Finish the tasks above, then run this cell again.")"""
ONLY_FOR_SCRIPTS = re.compile(r"```text\nrbm-course .*\n```\n|from starter import \*\n")


class Cell(NamedTuple):
    kind: str  # "markdown" or "code"
    text: str


def handout_notebook(assignment: str, sheet: str, starter: str, experiment: str) -> str:
    cells = []
    has_tasks = False
    for section in sections_of(ONLY_FOR_SCRIPTS.sub("", sheet)):
        if is_headed(section, "tasks") and not has_tasks:
            has_tasks = True
            cells.append(Cell("markdown", section))
            cells += task_cells(assignment, starter)
        elif is_headed(section, "questions"):
            cells += question_cells(section, experiment)
        else:
            cells.append(Cell("markdown", section))
    cells.append(check_cell(assignment))
    return notebook(cells)


def task_cells(assignment: str, starter: str) -> Iterator[Cell]:
    address = git_address()
    if address:
        yield Cell("code", SETUP.format(message="Installing rbm_course.", source=address))
    else:
        message = f"Installing {ARCHIVE}, from your lecturer. Upload it first, in the Files panel."
        yield Cell("code", SETUP.format(message=message, source=f"./{ARCHIVE}"))
    if assignment not in ASSIGNMENTS:
        yield Cell("code", OWN_CHECK.format(file=Path(assignment).name))

    code = without_docstring(starter)
    yield Cell("code", code.partition("\ndef ")[0])  # the imports
    for node in ast.parse(code).body:
        if isinstance(node, ast.FunctionDef):
            yield Cell("code", ast.get_source_segment(code, node) or "")
            yield check_cell(assignment, node.name)


def check_cell(assignment: str, task: str | None = None) -> Cell:
    if assignment not in ASSIGNMENTS:
        return Cell("code", f'check_my_work("{task}")' if task else "check_my_work()")
    option = f', task="{task}"' if task else ""
    return Cell("code", f'rbm_course.check(globals(), assignment="{assignment}"{option})')


def question_cells(section: str, experiment: str) -> Iterator[Cell]:
    opening, questions = numbered_items(section)
    if experiment:
        yield Cell("markdown", opening.replace("Run `python experiment.py`", "Run the next cell"))
        yield experiment_cell(experiment)
    else:
        yield Cell("markdown", opening)
    for question in questions:
        yield Cell("markdown", question)
        yield Cell("markdown", ANSWER_PROMPT)


def experiment_cell(script: str) -> Cell:
    """Make the script call the notebook's own functions, and show the pictures that it saves."""
    code = without_docstring(script).partition("\n\n\nif __name__")[0]
    code = re.sub(r"import starter\n|\bstarter\.", "", code)
    pictures = re.findall(r'savefig\(("[\w.]+")', code)
    if pictures:
        code = f"from IPython.display import Image\n{code}"
    show_pictures = "".join(f"    display(Image({picture}))\n" for picture in pictures)
    return Cell("code", code + RUN_EXPERIMENT.format(show_pictures=show_pictures))


def without_docstring(script: str) -> str:
    _, _, code = script.split('"""', 2)
    return code.strip()


def notebook(cells: Iterable[Cell]) -> str:
    """Return the text of a notebook that has not been run."""
    stored = []
    for number, cell in enumerate(cells, 1):
        one: dict[str, Any] = {
            "cell_type": cell.kind,
            "id": f"cell-{number}",
            "metadata": {},
            "source": cell.text.strip(),
        }
        if cell.kind == "code":
            one.update(execution_count=None, outputs=[])
        stored.append(one)
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    whole = {"cells": stored, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(whole, indent=1) + "\n"
