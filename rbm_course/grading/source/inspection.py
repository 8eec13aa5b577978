"""Look inside a student's function: at its source, and at the helpers and values that it uses."""

import ast
import inspect
import linecache
import os
import textwrap
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from rbm_course.grading.rubrics import Function
from rbm_course.grading.rubrics.catalogue import PACKAGE

STANDARD_LIBRARY = Path(inspect.__file__).parent
INSTALLED_PACKAGES = Path(np.__file__).parents[1]
LIBRARIES = tuple(f"{home}{os.sep}" for home in (PACKAGE, STANDARD_LIBRARY, INSTALLED_PACKAGES))


def own_function(value: Any) -> FunctionType | None:
    """Return the Python function under any decorators, such as @njit, if the student wrote it."""
    plain = inspect.unwrap(value) if callable(value) else None
    if isinstance(plain, FunctionType) and not plain.__code__.co_filename.startswith(LIBRARIES):
        return plain
    return None


def names_in(code: CodeType) -> set[str]:
    """Return the global names and attributes that code mentions, also in functions inside it."""
    inner = [names_in(value) for value in code.co_consts if isinstance(value, CodeType)]
    return set(code.co_names).union(*inner)


def values_named_by(function: FunctionType) -> list[Any]:
    names = sorted(names_in(function.__code__))
    values = [function.__globals__.get(name) for name in names]
    modules = [value for value in values if isinstance(value, ModuleType)]
    values += [vars(module).get(name) for module in modules for name in names]
    values += function.__defaults__ or ()
    if function.__closure__:
        values += inspect.getclosurevars(function).nonlocals.values()
    return [value for value in values if value is not None]


def reachable(function: Function) -> list[Any]:
    """Return the function, and then all that it names, directly or through its helpers."""
    found = {id(function): function}
    waiting = [function]
    while waiting:
        plain = own_function(waiting.pop(0))
        if plain is None:
            continue
        for value in values_named_by(plain):
            if id(value) not in found:
                found[id(value)] = value
                waiting.append(value)
    return list(found.values())


def own_functions(function: Function) -> list[FunctionType]:
    """Return the function and its helpers, as far as the student wrote them."""
    functions = [own_function(value) for value in reachable(function)]
    return list(dict.fromkeys(one for one in functions if one))


def tree_of(function: FunctionType) -> ast.stmt | None:
    """Return the statement that defines a function, or None if its source is not at hand."""
    code = function.__code__
    lines = linecache.getlines(code.co_filename)[code.co_firstlineno - 1 :]
    try:
        return ast.parse(textwrap.dedent("".join(inspect.getblock(lines)))).body[0]
    except Exception:  # the lines are missing, or are only a part of a statement
        return None


def nodes_in(function: Function) -> list[ast.AST]:
    """Return every node in the source of a function and of its helpers."""
    trees = [tree_of(one) for one in own_functions(function)]
    return [node for tree in trees if tree for node in ast.walk(tree)]
