"""Make a starter and a sheet from a lecturer's own tasks.

Of each solution, only its name, the names of its arguments and its docstring are used.
"""

import ast
import inspect
import textwrap
from pathlib import Path

import rbm_course
from rbm_course.grading.rubrics import Task, tasks_of
from rbm_course.grading.rubrics.catalogue import assignments_folder, lecturer_folder
from rbm_course.grading.rubrics.sheets import is_headed, sections_of, sheet_of
from rbm_course.grading.source.inspection import names_in

TASKS_HEADING = """## Tasks

Write these functions. They must work for any sizes, and leave their arguments unchanged.

| Function | Returns | Marks |
|---|---|---|
"""


def header_of(task: Task) -> str:
    return f"{task.name}({', '.join(task.parameters)})"


def description_of(task: Task) -> str:
    """Return a solution's docstring. A built-in task has its docstring in its starter."""
    file = Path(inspect.unwrap(task.right).__code__.co_filename)
    if file.parent == lecturer_folder() and file.name.endswith("_solution.py"):
        path = assignments_folder() / file.name.removesuffix("_solution.py") / "starter.py"
        for node in ast.parse(path.read_text("utf-8")).body:
            if isinstance(node, ast.FunctionDef) and node.name == task.name:
                return ast.get_docstring(node) or ""
    return inspect.getdoc(task.right) or ""


def starter(assignment: str) -> str:
    tasks = tasks_of(assignment)
    opening = '"""Replace each `raise NotImplementedError` with your own code."""\n\n'
    opening += "import numpy as np\n"
    if any(task.must_be_compiled for task in tasks.values()):
        opening += "from numba import njit\n"

    called = {name for task in tasks.values() for name in names_in(task.right.__code__)}
    given = {name for task in tasks.values() for name in task.given}
    imports = sorted((called & given & set(dir(rbm_course))) - tasks.keys())
    if imports:
        opening += f"\nfrom rbm_course import {', '.join(imports)}\n"
    return "\n\n".join([opening, *map(stub, tasks.values())])


def stub(task: Task) -> str:
    body = "raise NotImplementedError"
    description = description_of(task).replace("\\", "\\\\").replace('"""', "'''")
    if "\n" in description or description.endswith('"'):
        description += "\n"
    if description:
        body = f'"""{description}"""\n{body}'
    return f"def {header_of(task)}:\n{textwrap.indent(body, '    ')}\n"


def sheet(assignment: str) -> str:
    """Return the lecturer's sheet. If it has no section on the tasks, add a table of them."""
    tasks = tasks_of(assignment)
    sections = sections_of(sheet_of(assignment)) or [f"# {Path(assignment).stem}\n"]
    if not any(is_headed(section, "tasks") for section in sections):
        table = TASKS_HEADING
        for task in tasks.values():
            first_line = description_of(task).partition("\n")[0].replace("|", "\\|")
            table += f"| `{header_of(task)}` | {first_line} | {task.marks:g} |\n"
        questions = [n for n, section in enumerate(sections) if is_headed(section, "questions")]
        sections.insert(questions[0] if questions else len(sections), table)
    return "\n\n".join(section.strip() for section in sections) + "\n"
