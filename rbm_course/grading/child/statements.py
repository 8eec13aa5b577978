"""Split source into top-level statements, so that a syntax error spoils only its own."""

import __future__

import ast
import dis
import re
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, field
from types import CodeType

import rbm_course
from rbm_course.grading.code_files import UNREADABLE, as_python

STARTS_STATEMENT = re.compile(r"(?!(else|elif|except|finally)\b)[^\s#)\]}]")


@dataclass
class Statement:
    place: str
    code: CodeType | None = None
    problem: str = ""  # why there is no code
    sets: set[str] = field(default_factory=set)
    changes: set[str] = field(default_factory=set)  # as in `table[0] = 1` or `table.append(1)`
    uses: set[str] = field(default_factory=set)
    node: ast.stmt | None = None


def codes_in(code: CodeType) -> list[CodeType]:
    """Return the code, and all code that is written inside it."""
    inner = [codes_in(value) for value in code.co_consts if isinstance(value, CodeType)]
    return [code, *(one for codes in inner for one in codes)]


def names_in(code: CodeType, *operations: str) -> set[str]:
    """Return the names that these operations act on."""
    steps = (step for one in codes_in(code) for step in dis.get_instructions(one))
    return {step.argval for step in steps if step.opname in operations}


def compiled(node: ast.stmt, filename: str) -> CodeType:
    flags = __future__.annotations.compiler_flag
    return compile(ast.Module([node], []), filename, "exec", flags, dont_inherit=True)


def statements(text: str, label: str, filename: str) -> list[Statement]:
    """Return the statements of a file or a cell, including those that are not valid Python."""
    try:
        return parsed(text, label, filename)
    except UNREADABLE:
        lines = as_python(text).split("\n")
    starts = [0, *(n for n, line in enumerate(lines) if n and STARTS_STATEMENT.match(line))]
    ends = [*starts[1:], len(lines)]
    found: list[Statement] = []
    index = 0
    while index < len(starts):
        start, errors = starts[index], []
        # A long string or a bracket can hold lines that only look like new statements.
        for last in range(index, min(index + 50, len(starts))):
            try:
                block = "\n" * start + "\n".join(lines[start : ends[last]]) + "\n"
                found += parsed(block, label, filename)
                index = last
                break
            except UNREADABLE as error:
                errors.append(error)
        else:
            found.append(broken(lines[start : ends[index]], start + 1, errors[0], label))
        index += 1
    return found


def broken(lines: list[str], first_line: int, error: Exception, label: str) -> Statement:
    place = f"{label}, line {getattr(error, 'lineno', None) or first_line}"
    problem = f"{type(error).__name__} in {place}: {getattr(error, 'msg', error)}"
    names = re.findall(r"^\s*def\s+(\w+)", "\n".join(lines), re.MULTILINE)
    return Statement(place, problem=problem, sets=set(names))


def parsed(text: str, label: str, filename: str) -> list[Statement]:
    found = []
    for whole in ast.parse(text).body:
        for node in one_name_each(whole):
            code = compiled(node, filename)
            sets = names_in(code, "STORE_NAME", "STORE_GLOBAL")
            uses = names_in(code, "LOAD_NAME", "LOAD_GLOBAL")
            place = f"{label}, line {node.lineno}"
            found.append(Statement(place, code, "", sets, set(changed_by(node)), uses, node))
    return found


def one_name_each(node: ast.stmt) -> list[ast.stmt]:
    """Split `import a, b`, so that a slow or missing b is left out unless it is needed."""
    if not isinstance(node, ast.Import | ast.ImportFrom):
        return [node]
    aliases = node.names
    if aliases[0].name == "*" and getattr(node, "module", None) == "rbm_course":
        aliases = [ast.copy_location(ast.alias(name), node) for name in dir(rbm_course)]
    copies = [copy(node) for _ in aliases]
    for one, alias in zip(copies, aliases, strict=True):
        one.names = [alias]
    return [*copies]


def changed_by(node: ast.AST) -> Iterator[str]:
    """Yield the names whose objects a statement may change in place."""
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return
    target = None
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        target = node.value.func
    elif isinstance(node, ast.Subscript | ast.Attribute) and isinstance(node.ctx, ast.Store):
        target = node
    while isinstance(target, ast.Subscript | ast.Attribute):
        target = target.value
        if isinstance(target, ast.Name):
            yield target.id
    for child in ast.iter_child_nodes(node):
        yield from changed_by(child)
