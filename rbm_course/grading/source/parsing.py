"""Parse code into top-level statements, so that a syntax error spoils only its own statement."""

import ast
import re
from typing import NamedTuple

from rbm_course.grading.source.cells import PARSING_ERRORS, as_python

# The start of a line that is not indented, and does not continue the statement above it.
STARTS_STATEMENT = re.compile(r"^(?=(?!(?:else|elif|except|finally)\b)[^\s#)\]}])", re.MULTILINE)
MOST_BLOCKS = 50  # in one statement


class Broken(NamedTuple):
    """A statement that Python cannot read."""

    text: str
    line: int
    error: BaseException

    @property
    def function_names(self) -> list[str]:
        return re.findall(r"\bdef\s+(\w+)", self.text)


def parse(text: str) -> list[ast.stmt | Broken]:
    """Return the top-level statements, in order and with their line numbers."""
    try:
        return list(ast.parse(text).body)
    except PARSING_ERRORS:
        blocks = STARTS_STATEMENT.split(as_python(text))

    found: list[ast.stmt | Broken] = []
    lines_before = 0
    while blocks:
        statements, n_blocks = parse_start(blocks, lines_before)
        found += statements
        lines_before += "".join(blocks[:n_blocks]).count("\n")
        blocks = blocks[n_blocks:]
    return found


def parse_start(blocks: list[str], lines_before: int) -> tuple[list[ast.stmt | Broken], int]:
    """Parse as few blocks as make whole statements. Return those, and the number of blocks.

    One block may not be enough, since a long string can hold lines that look like new statements.
    """
    errors = []
    for n_blocks in range(1, min(len(blocks), MOST_BLOCKS) + 1):
        try:
            module = ast.parse("\n" * lines_before + "".join(blocks[:n_blocks]))
            return list(module.body), n_blocks
        except PARSING_ERRORS as error:
            errors.append(error)
    line = getattr(errors[0], "lineno", None) or lines_before + 1
    return [Broken(blocks[0], line, errors[0])], 1


def body_of(function: ast.FunctionDef) -> list[ast.stmt]:
    """Return a function's statements without its docstring."""
    if ast.get_docstring(function) is None:
        return function.body
    return function.body[1:]


def is_stub(node: ast.AST | None) -> bool:
    """Whether this is a function as the starter has it, which only raises NotImplementedError."""
    if not isinstance(node, ast.FunctionDef):
        return False
    match body_of(node):
        case [
            ast.Raise(ast.Name("NotImplementedError") | ast.Call(ast.Name("NotImplementedError")))
        ]:
            return True
    return False
