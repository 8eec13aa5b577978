"""Warn a student in Jupyter or Colab if the notebook may earn other marks than `check` shows.

`check(globals())` sees each function as it was last run. A notebook that is handed in is read from
top to bottom. The two can differ only if a function is defined more than once.
"""

from collections.abc import Collection
from pathlib import Path

from rbm_course.grading.source.cells import read_cells
from rbm_course.grading.source.definitions import definitions_in, functions_in, repeat_warnings

IN_SAVED_NOTEBOOK = (
    "{name} is defined more than once in your saved notebook ({places}). When you hand it in, "
    "the lowest one is marked. Give the others another name."
)
IN_HISTORY = (
    "{name} has been defined more than once in this session ({places}). If your notebook still "
    "holds several, the lowest one is marked when you hand it in. Give the others another name."
)
STUB_RUN_LAST = (
    "The starter's empty {name} was run after yours, and has replaced it here. Delete it and run "
    "yours again. In a notebook that is handed in, yours is the one that is marked."
)


def session_warnings(history: list[str], tasks: Collection[str], is_final: bool) -> dict[str, str]:
    """Return a warning for some tasks. `history` is IPython's `In`: each cell that has been run."""
    saved = saved_notebook(history, tasks)
    if saved:
        warnings = repeat_warnings(saved, tasks, IN_SAVED_NOTEBOOK)
    elif is_final:
        # Editing a cell looks the same as adding one, so this is not said at every small check.
        cells = {f"In [{number}]": cell for number, cell in enumerate(history)}
        warnings = repeat_warnings(cells, tasks, IN_HISTORY)
    else:
        warnings = {}

    written = functions_in(history)
    run_last = {one.name: one for cell in history for one in definitions_in(cell)}
    for task in tasks:
        if task in written and task in run_last and run_last[task].is_stub:
            warnings[task] = STUB_RUN_LAST.format(name=task)
    return warnings


def saved_notebook(history: list[str], tasks: Collection[str]) -> dict[str, str]:
    """Return the cells of the newest notebook here that has the tasks as they were last run."""
    running = {text for name, text in functions_in(history).items() if name in tasks}
    paths = [path for path in Path().glob("*.ipynb") if path.is_file()]
    for path in sorted(paths, key=lambda path: path.stat().st_mtime, reverse=True):
        try:
            cells = read_cells(path)
        except (ValueError, OSError):
            continue
        saved = {one.text for cell in cells.values() for one in definitions_in(cell)}
        if running and running <= saved:
            return cells
    return {}
