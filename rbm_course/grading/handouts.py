"""Write a handout from `assignments/`: the sheet, the starter, the experiment and a notebook."""

import json
import re
from collections.abc import Iterable, Iterator
from importlib.metadata import distributions
from pathlib import Path

from rbm_course.grading.rubrics.catalogue import ASSIGNMENTS, assignments_folder, tasks_of
from rbm_course.support.files import PathLike, refuse_to_overwrite, whole_file

Cell = tuple[str, str]  # its kind and its text
SOURCES = ("README.md", "starter.py", "experiment.py")
SETUP = """# Colab starts without rbm_course, so this installs it if it is missing.
from importlib.util import find_spec

if not find_spec("rbm_course"):
    %pip install -q {}

import rbm_course"""
RUN = """

try:
    main()
{}except NotImplementedError:
    print("Not done yet. Finish the tasks above, then run this cell again.")"""


def write_assignment(name: str, out: PathLike, *, overwrite: bool = False) -> list[Path]:
    """Write a built-in assignment, or "all", each into its own folder in `out`; return those."""
    if name not in (*ASSIGNMENTS, "all"):
        raise ValueError(f"There is no {name!r}. Choose {', '.join(ASSIGNMENTS)} or all.")
    folders = [Path(out, one).expanduser() for one in ASSIGNMENTS if name in (one, "all")]
    texts: dict[Path, str] = {}
    for folder in folders:
        sources = [
            (assignments_folder() / folder.name / file).read_text("utf-8") for file in SOURCES
        ]
        texts |= {folder / file: text for file, text in zip(SOURCES, sources, strict=True)}
        texts[folder / f"{folder.name}.ipynb"] = notebook(cells_of(folder.name, *sources))
    refuse_to_overwrite(texts, overwrite)
    for path, text in texts.items():
        with whole_file(path, overwrite=True) as draft:
            draft.write_text(text, "utf-8")
    return folders


def requirement() -> str:
    """Return the Git address that the lecturer installed from, or else a file to upload."""
    for installed in distributions(name="rbm_course"):
        origin = json.loads(installed.read_text("direct_url.json") or "{}")
        if origin.get("url", "").startswith("https:") and "vcs_info" in origin:
            return f"git+{origin['url']}@{origin['vcs_info']['commit_id']}"
    return "./rbm_course.zip  # from your lecturer: upload it first, in the Files panel"


def cells_of(name: str, sheet: str, *scripts: str) -> Iterator[Cell]:
    starter, experiment = (text.split('"""', 2)[2].strip() for text in scripts)  # no docstrings
    sheet = re.sub(r"```text\nrbm-course .*\n```\n|from starter import \*\n", "", sheet)
    for section in re.split(r"\n(?=## )", sheet):
        if section.startswith("## Tasks"):
            imports, *functions = starter.split("\n\n\n")
            yield "markdown", section
            yield from (("code", code) for code in (SETUP.format(requirement()), imports))
            for task, function in zip(tasks_of(name), functions, strict=True):
                yield "code", function
                yield "code", f'rbm_course.check(globals(), assignment="{name}", task="{task}")'
        elif section.startswith("## Questions"):
            opening, *questions = re.split(r"\n(?=\d+\. )", section)
            yield "markdown", opening.replace("Run `python experiment.py`", "Run the next cell")
            yield "code", experiment_cell(experiment)
            for question in questions:
                yield from [("markdown", question), ("markdown", "*Your answer:*")]
        else:
            yield "markdown", section
    yield "code", f'rbm_course.check(globals(), assignment="{name}")'


def experiment_cell(script: str) -> str:
    code = re.sub(r"import starter\n|\bstarter\.", "", script.partition("\n\n\nif __name__")[0])
    pictures = re.findall(r'savefig\(("[\w.]+")', code)
    shown = "".join(f"    display(Image({picture}))\n" for picture in pictures)
    return "from IPython.display import Image\n" * bool(pictures) + code + "\n" + RUN.format(shown)


def notebook(cells: Iterable[Cell]) -> str:
    """Return the text of a notebook that has not been run."""
    unrun: dict = {"execution_count": None, "outputs": []}
    stored = [
        {"cell_type": kind, "id": f"cell-{number}", "metadata": {}, "source": text.strip()}
        | (unrun if kind == "code" else {})
        for number, (kind, text) in enumerate(cells, 1)
    ]
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    whole = {"cells": stored, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(whole, indent=1) + "\n"
