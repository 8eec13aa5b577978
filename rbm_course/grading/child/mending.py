"""Name a mistake by undoing it: if a few edits of one kind make a function right, that was it."""

import ast
import inspect
import textwrap
from collections.abc import Iterator
from itertools import combinations
from types import CodeType, FunctionType
from typing import Any

from rbm_course.grading.child.statements import compiled

Edit = tuple[ast.AST, str, Any]  # a node, one of its fields and the new value
MOST_PLACES, MOST_EDITS = 10, 3


def matrix_products(node: ast.AST) -> Iterator[Edit]:
    match node:
        case ast.BinOp(op=ast.Mult()):
            yield node, "op", ast.MatMult()
        case ast.Attribute(attr="multiply"):
            yield node, "attr", "matmul"


def other_axes(node: ast.AST) -> Iterator[Edit]:
    match node:
        case (
            ast.Subscript(ast.Attribute(attr="shape"), ast.Constant(0 | 1 as axis) as number)
            | ast.keyword("axis", ast.Constant(0 | 1 as axis) as number)
            | ast.Call(
                ast.Attribute(attr="sum" | "mean"), [*_, ast.Constant(0 | 1 as axis) as number]
            )
        ):
            yield number, "value", 1 - axis
        case ast.Call(ast.Name("len"), [array]):
            yield node, "args", [transposed(array)]
        case ast.Assign([ast.Tuple(names) as pair], ast.Attribute(attr="shape")):
            yield pair, "elts", names[::-1]


def transpositions(node: ast.AST) -> Iterator[Edit]:
    match node:
        case ast.BinOp(left, ast.MatMult(), right):
            yield node, "left", transposed(left)
            yield node, "right", transposed(right)
        case ast.BinOp(left, ast.Sub(), right):
            yield node, "right", transposed(right)
        case ast.Call(ast.Attribute(attr="dot" | "matmul"), [left, right]):
            yield node, "args", [transposed(left), right]
            yield node, "args", [left, transposed(right)]
            yield node, "args", [right, left]
        case ast.Return(ast.expr() as result):
            yield node, "value", transposed(result)


def other_signs(node: ast.AST) -> Iterator[Edit]:
    match node:
        case ast.UnaryOp(ast.USub(), operand) if not isinstance(operand, ast.Constant):
            yield node, "op", ast.UAdd()
        case (
            ast.BinOp(op=ast.Add() | ast.Sub() as sign)
            | ast.AugAssign(op=ast.Add() | ast.Sub() as sign)
        ):
            yield node, "op", ast.Sub() if isinstance(sign, ast.Add) else ast.Add()
        case ast.Attribute(attr="argmax"):
            yield node, "attr", "argmin"


def transposed(node: ast.expr) -> ast.expr:
    return ast.copy_location(ast.Attribute(node, "T", ast.Load()), node)


CURES = {
    "elementwise-product": matrix_products,
    "wrong-axis": other_axes,
    "transposed": transpositions,
    "wrong-sign": other_signs,
}


def mended_copies(function: FunctionType) -> Iterator[tuple[str, FunctionType]]:
    """Yield edited copies of the function, each with the mistake that its edits would undo."""
    try:
        definition = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    except (OSError, SyntaxError):
        return
    if not isinstance(definition, ast.FunctionDef) or function.__closure__:
        return
    definition.decorator_list, definition.args.defaults = [], []
    for count in range(1, MOST_EDITS + 1):
        for mistake, cure in CURES.items():
            edits = [edit for node in ast.walk(definition) for edit in cure(node)]
            for chosen in combinations(edits[:MOST_PLACES], count):
                undo = [(node, field, getattr(node, field)) for node, field, _ in chosen]
                for edit in chosen:
                    setattr(*edit)
                constants = compiled(definition, "mended").co_consts
                for edit in undo:
                    setattr(*edit)
                code = [value for value in constants if isinstance(value, CodeType)][-1]
                yield mistake, FunctionType(code, function.__globals__, None, function.__defaults__)
