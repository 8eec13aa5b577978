"""Split source into top-level statements, and find those that some functions depend on."""

import __future__

import ast
import dis
import re
from collections.abc import Collection, Iterator
from copy import copy
from dataclasses import dataclass, field
from types import CodeType

import rbm_course
from rbm_course.grading.job import UNREADABLE, as_python

STARTS_STATEMENT = re.compile(r"^(?=(?!(?:else|elif|except|finally)\b)[^\s#)\]}])", re.MULTILINE)
CHANGES = re.compile(r"^ *(\w+)[.\[]", re.MULTILINE)  # as in `table[0] = 1` or `table.append(1)`


@dataclass
class Statement:
    place: str
    sets: set[str]
    uses: set[str] = field(default_factory=set)
    code: CodeType | None = None
    node: ast.stmt | None = None
    problem: str = ""  # why there is no code


def codes_in(code: CodeType) -> list[CodeType]:
    """Return the code, and all code that is written inside it."""
    inner = [codes_in(value) for value in code.co_consts if isinstance(value, CodeType)]
    return [code, *(one for codes in inner for one in codes)]


def names_in(code: CodeType, *operations: str) -> list[set[str]]:
    """Return the names that each kind of operation acts on, such as LOAD_GLOBAL."""
    steps = [step for one in codes_in(code) for step in dis.get_instructions(one)]
    return [{step.argval for step in steps if step.opname in kind.split()} for kind in operations]


def statements(text: str, label: str, filename: str) -> list[Statement]:
    """Return the statements of a file or a cell. A syntax error spoils only its own."""
    try:
        return list(parsed(text, label, filename))
    except UNREADABLE:
        blocks, found, line = STARTS_STATEMENT.split(as_python(text)), [], 0
    while blocks:
        errors = []
        for n in range(1, 50):  # a long string can hold lines that only look like new statements
            try:
                found += [*parsed("\n" * line + "".join(blocks[:n]), label, filename)]
                break
            except UNREADABLE as error:
                errors.append(error)
        else:
            n, place = 1, f"{label}, line {getattr(errors[0], 'lineno', None) or line + 1}"
            why = f"{type(errors[0]).__name__} in {place}: {getattr(errors[0], 'msg', errors[0])}"
            found += [Statement(place, {*re.findall(r"\bdef\s+(\w+)", blocks[0])}, problem=why)]
        line, blocks = line + "".join(blocks[:n]).count("\n"), blocks[n:]
    return found


def parsed(text: str, label: str, filename: str) -> Iterator[Statement]:
    flags = __future__.annotations.compiler_flag | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT  # as in IPython
    for node in (one for whole in ast.parse(text).body for one in one_name_each(whole)):
        code = compile(ast.Module([node], []), filename, "exec", flags, dont_inherit=True)
        sets, uses = names_in(code, "STORE_NAME STORE_GLOBAL", "LOAD_NAME LOAD_GLOBAL")
        yield Statement(f"{label}, line {node.lineno}", sets, uses, code, node)


def one_name_each(node: ast.stmt) -> Iterator[ast.stmt]:
    """Split `import a, b`, so that a slow or missing b is left out unless it is needed."""
    if not isinstance(node, ast.Import | ast.ImportFrom):
        yield node
        return
    is_all_ours = ast.unparse(node) == "from rbm_course import *"
    for alias in map(ast.alias, dir(rbm_course)) if is_all_ours else node.names:
        (one := copy(node)).names = [ast.copy_location(alias, node)]
        yield one


def needed(found: list[Statement], tasks: Collection[str]) -> list[Statement]:
    """Return, in order, the broken statements and those that the tasks' functions depend on."""
    effects: list[tuple[Statement, set[str]]] = []  # each with the names that it sets or changes
    imported: set[str] = set()
    globals_set_by: dict[str, set[str]] = {}
    for statement in found:
        node, names = statement.node, {*statement.sets}
        if isinstance(node, ast.FunctionDef) and statement.code:
            (globals_set_by[node.name],) = names_in(statement.code, "STORE_GLOBAL")
        elif isinstance(node, ast.Import | ast.ImportFrom):
            if names & {*globals_set_by} & {*tasks}:  # ours, imported to compare with theirs
                continue
            imported |= names
            names = names or {*tasks}  # `import *` may set any
        elif not node or "exec" in statement.uses:
            names |= {*tasks}
        elif not isinstance(node, ast.ClassDef):
            names |= {*CHANGES.findall(ast.unparse(node))} - imported
            names.update(*(globals_set_by.get(name, ()) for name in statement.uses))
        effects.append((statement, names))

    wanted, uses = set[str](), set(tasks)
    while not uses <= wanted:
        wanted |= uses
        uses = uses.union(*(statement.uses for statement, names in effects if names & wanted))
    return [statement for statement, names in effects if names & wanted]
