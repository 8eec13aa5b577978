"""Check from its source that a function is made of loops, and that Numba has compiled them."""

import ast

import numpy as np

from rbm_course.grading.rubrics import Function
from rbm_course.grading.source.inspection import nodes_in, reachable

NUMPY_LOOPS = ("sum", "dot", "matmul", "einsum", "tensordot", "vdot", "inner")
LOOPS = (ast.For, ast.While, ast.ListComp, ast.GeneratorExp)


def loop_mistake(function: Function) -> str | None:
    """Name what a function lacks, if its results are right and it has already been called."""
    if uses_numpy_loops(function) or not has_own_loop(function):
        return "no-loops"
    compiled = [one for one in reachable(function) if getattr(one, "nopython_signatures", None)]
    if not any(has_own_loop(one) for one in compiled):
        return "not-compiled"
    return None


def uses_numpy_loops(function: Function) -> bool:
    for node in nodes_in(function):
        if isinstance(node, ast.MatMult):
            return True
        if isinstance(node, ast.Attribute) and node.attr in NUMPY_LOOPS:
            return True
    numpys = {id(getattr(np, name)) for name in NUMPY_LOOPS}  # as after `from numpy import dot`
    return any(id(value) in numpys for value in reachable(function))


def has_own_loop(function: Function) -> bool:
    nodes = nodes_in(function)
    if not nodes:
        return True  # there is no source to read, as at Python's own prompt
    return any(isinstance(node, LOOPS) and visits_cells(node) for node in nodes)


def visits_cells(loop: ast.AST) -> bool:
    """Whether a loop indexes an array, or unpacks values as in `for p, u in zip(...)`."""
    range_of_loop = set(ast.walk(loop.iter)) if isinstance(loop, ast.For) else set()
    for node in set(ast.walk(loop)) - range_of_loop:
        if isinstance(node, ast.Subscript):
            return True
        if isinstance(node, ast.Tuple) and isinstance(node.ctx, ast.Store):
            return True
    return False
