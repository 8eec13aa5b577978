"""List what some code defines, in a form that comments, docstrings and spacing do not affect."""

import ast
import re
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from rbm_course.grading.source.cells import PARSING_ERRORS, WRITEFILE, as_python
from rbm_course.grading.source.parsing import Broken, body_of, is_stub, parse


class Definition(NamedTuple):
    """A top-level function, or an assignment to one name."""

    name: str
    text: str
    line: int
    is_function: bool = True
    is_stub: bool = False


@lru_cache(maxsize=256)  # the cells of one student are read several times
def definitions_in(cell: str) -> list[Definition]:
    found = []
    for node in parse(as_python(cell)):
        try:
            found += definitions_of(node)
        except PARSING_ERRORS:
            continue  # it is nested too deeply to write out again
    return found


def definitions_of(node: ast.stmt | Broken) -> list[Definition]:
    match node:
        case Broken():
            return [Definition(name, node.text, node.line) for name in node.function_names]
        case ast.FunctionDef(name):
            node.body = body_of(node)
            return [Definition(name, ast.unparse(node), node.lineno, is_stub=is_stub(node))]
        case ast.Assign([ast.Name(name)], value):
            return [Definition(name, ast.unparse(node), node.lineno, isinstance(value, ast.Lambda))]
    return []


def written_in(cells: Iterable[str]) -> list[Definition]:
    """Return the definitions that are not stubs, with those in files that `%%writefile` makes."""
    found = [one for cell in cells for one in definitions_in(WRITEFILE.sub("", cell))]
    return [one for one in found if not one.is_stub]


def functions_in(cells: Iterable[str]) -> dict[str, str]:
    """Return the text of each function that has been written. Of several, the last one counts."""
    return {one.name: one.text for one in written_in(cells) if one.is_function}


def used_by(names: Iterable[str], texts: Mapping[str, str]) -> dict[str, str]:
    """Return the definitions of these names, and all that they mention, directly or not."""
    used: dict[str, str] = {}
    waiting = list(names)
    while waiting:
        name = waiting.pop()
        if name in texts and name not in used:
            used[name] = texts[name]
            waiting += re.findall(r"\w+", texts[name])
    return used


def places_of_repeats(cells: Mapping[str, str]) -> dict[str, list[str]]:
    """Return where each function is defined, if it has several versions that are not stubs."""
    places: dict[str, list[str]] = {}
    versions: dict[str, set[str]] = {}
    for label, cell in cells.items():
        for one in definitions_in(cell):
            if one.is_function and not one.is_stub:
                places.setdefault(one.name, []).append(f"{label}, line {one.line}")
                versions.setdefault(one.name, set()).add(one.text)
    return {name: places[name] for name in places if len(versions[name]) > 1}


def repeat_warnings(
    cells: Mapping[str, str], tasks: Collection[str], wording: str
) -> dict[str, str]:
    """Return a warning for each task that is defined more than once, or whose helper is."""
    repeats = places_of_repeats(cells)
    functions = functions_in(cells.values())
    warnings = {}
    for task in tasks:
        helpers = [name for name in used_by([task], functions) if name not in tasks]
        repeated = [name for name in [task, *helpers] if name in repeats]
        sentences = [
            wording.format(name=name, places="; ".join(repeats[name])) for name in repeated
        ]
        if sentences:
            warnings[task] = " ".join(sentences)
    return warnings
