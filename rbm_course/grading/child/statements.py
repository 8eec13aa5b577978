"""Split source into top-level statements, and find those that some functions depend on."""

import __future__

import ast
import re
import symtable
from collections.abc import Collection, Iterator
from copy import copy
from dataclasses import dataclass, field
from types import CodeType

import rbm_course
from rbm_course.grading.source.cells import PARSING_ERRORS
from rbm_course.grading.source.parsing import Broken, is_stub, parse

# Annotations are not evaluated, and `await` may stand at the top level, as it may in IPython.
FLAGS = __future__.annotations.compiler_flag | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
CHANGES = re.compile(r"^ *(\w+)[.\[]", re.MULTILINE)  # as in `table[0] = 1` or `table.append(1)`
CHANGES_PATH = re.compile(r"^ *sys\.path\b", re.MULTILINE)


@dataclass
class Statement:
    place: str  # such as "cell 3, line 1"
    sets: set[str]  # global names
    uses: set[str] = field(default_factory=set)
    code: CodeType | None = None
    node: ast.stmt | None = None
    problem: str = ""  # why there is no code


def statements(text: str, label: str, filename: str) -> list[Statement]:
    """Return the statements of a file or a cell. A syntax error spoils only its own statement."""
    found = []
    for node in parse(text):
        if isinstance(node, Broken):
            found.append(spoiled(label, node.line, set(node.function_names), node.error))
            continue
        try:
            found += [compiled(part, label, filename) for part in split_imports(node)]
        except PARSING_ERRORS as error:  # such as a `return` outside any function
            line = getattr(error, "lineno", None) or node.lineno
            names = {node.name} if isinstance(node, ast.FunctionDef) else set()
            found.append(spoiled(label, line, names, error))
    return found


def spoiled(label: str, line: int, names: set[str], error: BaseException) -> Statement:
    place = f"{label}, line {line}"
    problem = f"{type(error).__name__} in {place}: {getattr(error, 'msg', error)}"
    return Statement(place, names, problem=problem)


def compiled(node: ast.stmt, label: str, filename: str) -> Statement:
    code = compile(ast.Module([node], []), filename, "exec", FLAGS, dont_inherit=True)
    return Statement(f"{label}, line {node.lineno}", names_set(node), names_used(node), code, node)


def split_imports(node: ast.stmt) -> Iterator[ast.stmt]:
    """Split `import a, b`, so that a slow or missing b is left out unless it is needed."""
    if not isinstance(node, ast.Import | ast.ImportFrom):
        yield node
        return
    aliases = node.names
    if ast.unparse(node) == "from rbm_course import *":
        aliases = [ast.alias(name) for name in dir(rbm_course)]
    for alias in aliases:
        single = copy(node)
        single.names = [ast.copy_location(alias, node)]
        yield single


def names_set(node: ast.AST) -> set[str]:
    """Return the global names to which a statement gives a value."""
    match node:
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            return {name}
        case ast.Name(name, ast.Store()):
            return {name}
        case ast.alias(name, other_name) if name != "*":
            return {other_name or name.partition(".")[0]}
        case ast.Lambda() | ast.comprehension():  # their variables are their own
            return set()
    return {name for child in ast.iter_child_nodes(node) for name in names_set(child)}


def names_used(node: ast.stmt) -> set[str]:
    """Return the global names that a statement reads, also inside the functions that it defines."""
    source = f"from __future__ import annotations\n{ast.unparse(node)}"
    try:
        top = symtable.symtable(source, "statement", "exec")
    except SyntaxError:
        return set()  # a top-level `await`, which does nothing here
    used = {symbol.get_name() for symbol in top.get_symbols() if symbol.is_referenced()}
    scopes = top.get_children()
    while scopes:
        scope = scopes.pop()
        used |= {symbol.get_name() for symbol in scope.get_symbols() if symbol.is_global()}
        scopes += scope.get_children()
    return used


def needed(found: list[Statement], tasks: Collection[str]) -> list[Statement]:
    """Return, in order, the broken statements and those that the tasks' functions depend on."""
    effects = list(effects_of(found, set(tasks)))
    wanted = set(tasks)
    while True:
        chosen = [statement for statement, affected in effects if affected & wanted]
        used = {name for statement in chosen for name in statement.uses}
        if used <= wanted:
            return chosen
        wanted |= used


def effects_of(found: list[Statement], tasks: set[str]) -> Iterator[tuple[Statement, set[str]]]:
    """Yield each statement with the names that it sets, or whose values it may change."""
    imported: set[str] = set()
    functions: dict[str, ast.FunctionDef] = {}
    for statement in found:
        node = statement.node
        if node is None or ("exec" in statement.uses and not isinstance(node, ast.FunctionDef)):
            yield statement, tasks  # it may affect any of them
        elif isinstance(node, ast.FunctionDef):
            if not (is_stub(node) and node.name in functions):
                functions[node.name] = node
            yield statement, statement.sets
        elif isinstance(node, ast.Import | ast.ImportFrom):
            replaced = [functions[name] for name in statement.sets & tasks if name in functions]
            if not any(is_for_comparing(node, function) for function in replaced):
                imported |= statement.sets
                yield statement, statement.sets or tasks  # `import *` may set any name
        elif isinstance(node, ast.ClassDef):
            yield statement, statement.sets
        elif CHANGES_PATH.search(ast.unparse(node)):
            yield statement, statement.sets | tasks  # any later import may need it
        else:
            changed = set(CHANGES.findall(ast.unparse(node))) - imported
            for name in statement.uses & functions.keys():
                changed |= declared_global(functions[name])
            yield statement, statement.sets | changed


def is_for_comparing(node: ast.Import | ast.ImportFrom, own: ast.FunctionDef) -> bool:
    """Whether an import that replaces a student's function only fetches one to compare it with."""
    return not is_stub(own) or "rbm_course" in ast.unparse(node)


def declared_global(function: ast.FunctionDef) -> set[str]:
    declarations = [node for node in ast.walk(function) if isinstance(node, ast.Global)]
    return {name for declaration in declarations for name in declaration.names}
