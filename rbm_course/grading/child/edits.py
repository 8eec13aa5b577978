"""Small edits that undo common mistakes. `repairs.py` tries them on a student's function.

Each rule is given a node of the function's syntax tree, and the function itself. It yields source
text to put in that node's place.
"""

import ast
import re
from ast import unparse
from collections.abc import Callable, Iterator
from copy import copy
from typing import NamedTuple, TypeVar

REDUCTIONS = ("sum", "mean", "max", "min", "argmax", "argmin", "concatenate", "logsumexp")
TAKE_A_SHAPE = ("zeros", "ones", "empty", "random")
SAMPLER_NAME = re.compile("sampl|bernoulli|draw", re.IGNORECASE)
NUMPY = "__import__('numpy')"  # the student may have imported it under any name
Texts = Iterator[str]
Block = TypeVar("Block", bound=ast.For | ast.FunctionDef)


class Rule(NamedTuple):
    mistake: str
    replacements: Callable[[ast.AST, ast.FunctionDef], Texts]
    most_edits: int = 3  # a mistake is often repeated within one function


def name_of(call: ast.Call) -> str:
    """Return "sum" for each of sum(x), np.sum(x) and x.sum()."""
    return unparse(call.func).rpartition(".")[2]


def renamed(node: ast.AST, new_names: dict[str, str]) -> Texts:
    if isinstance(node, ast.Attribute) and node.attr in new_names:
        yield f"({unparse(node.value)}).{new_names[node.attr]}"


def transpose_of(node: ast.expr) -> str:
    if isinstance(node, ast.Attribute) and node.attr == "T":
        return f"({unparse(node.value)})"
    return f"({unparse(node)}).T"


def to_matrix_product(node: ast.AST, function: ast.FunctionDef) -> Texts:
    match node:
        case ast.BinOp(left, ast.Mult(), right):
            yield f"({unparse(left)}) @ ({unparse(right)})"
    yield from renamed(node, {"multiply": "matmul"})


def to_elementwise_product(node: ast.AST, function: ast.FunctionDef) -> Texts:
    match node:
        case ast.BinOp(left, ast.MatMult(), right):
            yield f"({unparse(left)}) * ({unparse(right)})"
    yield from renamed(node, {"dot": "multiply", "matmul": "multiply"})


def other_axis(node: ast.AST, function: ast.FunctionDef) -> Texts:
    match node:
        case ast.Subscript(ast.Attribute(array, "shape"), ast.Constant(int(axis))):
            yield f"({unparse(array)}).shape[{1 - axis}]"
        case ast.Call(ast.Name("len"), [array]):
            yield f"({unparse(array)}).shape[-1]"
        case ast.Attribute(array, "size"):
            yield f"({unparse(array)}).shape[-1]"
        case ast.Assign([ast.Tuple([first, second])], ast.Attribute(_, "shape") as shape):
            yield f"{unparse(second)}, {unparse(first)} = {unparse(shape)}"
        case ast.Call() if name_of(node) in REDUCTIONS:
            arguments = [unparse(one) for one in node.args if not isinstance(one, ast.Constant)]
            arguments += [unparse(keyword) for keyword in node.keywords if keyword.arg != "axis"]
            for axis_text in ("axis=0", "axis=1", "axis=None"):
                yield f"{unparse(node.func)}({', '.join([*arguments, axis_text])})"
    yield from renamed(node, {"hstack": "vstack", "vstack": "hstack"})


def transposed(node: ast.AST, function: ast.FunctionDef) -> Texts:
    match node:
        case ast.Return(ast.expr() as value):
            yield f"return {transpose_of(value)}"
        case ast.BinOp(left, ast.MatMult(), right):
            yield f"{transpose_of(left)} @ ({unparse(right)})"
            yield f"({unparse(left)}) @ {transpose_of(right)}"
            yield f"({unparse(right)}) @ ({unparse(left)})"
            yield transpose_of(node)
        case ast.BinOp(left, ast.Sub(), right):
            yield f"({unparse(left)}) - {transpose_of(right)}"
        case ast.Call(callee, [left, right]) if name_of(node) in ("dot", "matmul", "outer"):
            yield f"{unparse(callee)}({transpose_of(left)}, {unparse(right)})"
            yield f"{unparse(callee)}({unparse(left)}, {transpose_of(right)})"
            yield f"{unparse(callee)}({unparse(right)}, {unparse(left)})"
        case ast.Call(ast.Attribute(left, "dot"), [right]):
            yield f"{transpose_of(left)}.dot({unparse(right)})"
            yield f"({unparse(left)}).dot({transpose_of(right)})"
        case ast.Call(callee, [ast.List() | ast.Tuple() as pair], keywords) if len(pair.elts) == 2:
            first, second = pair.elts  # as in np.vstack([images, labels])
            options = "".join(f", {unparse(keyword)}" for keyword in keywords)
            yield f"{unparse(callee)}([{unparse(first)}, {transpose_of(second)}]{options})"
        case ast.Subscript(array, ast.Tuple([row, column])):
            yield f"({unparse(array)})[{unparse(column)}, {unparse(row)}]"


def other_sign(node: ast.AST, function: ast.FunctionDef) -> Texts:
    match node:
        case ast.UnaryOp(ast.USub(), operand) if not isinstance(operand, ast.Constant):
            yield unparse(operand)
        case ast.BinOp(left, ast.Add(), right):
            yield f"({unparse(left)}) - ({unparse(right)})"
        case ast.BinOp(left, ast.Sub(), right):
            yield f"({unparse(left)}) + ({unparse(right)})"
            yield f"({unparse(right)}) - ({unparse(left)})"
        case ast.AugAssign(target, ast.Add() | ast.Sub(), value):
            other = "-=" if isinstance(node.op, ast.Add) else "+="
            yield f"{unparse(target)} {other} {unparse(value)}"
        case ast.Compare(left, [ast.Lt() | ast.LtE()], [right]):
            yield f"({unparse(left)}) > ({unparse(right)})"
        case ast.Compare(left, [ast.Gt() | ast.GtE()], [right]):
            yield f"({unparse(left)}) < ({unparse(right)})"
        case ast.Call(callee, [argument]) if name_of(node) == "exp":
            yield f"{unparse(callee)}(-({unparse(argument)}))"
        case ast.Call() if "energy" in name_of(node):
            yield f"-{unparse(node)}"
    yield from renamed(node, {"argmax": "argmin", "argmin": "argmax"})


def as_floats(node: ast.AST, function: ast.FunctionDef) -> Texts:
    if isinstance(node, ast.Compare):
        yield f"1.0 * ({unparse(node)})"


def with_our_sampler(node: ast.AST, function: ast.FunctionDef) -> Texts:
    match node:
        case ast.Compare(left, _, [right]) if "rand" in unparse(node):
            yield f"sample_bernoulli({unparse(right if 'rand' in unparse(left) else left)})"
        case ast.Compare(left, _, [ast.Constant(0.5)]):
            yield f"sample_bernoulli({unparse(left)})"


def return_after_loop(node: ast.AST, function: ast.FunctionDef) -> Texts:
    if isinstance(node, ast.For | ast.While):
        # The return may be at the end of an inner loop.
        lines = unparse(node).splitlines()
        if lines[-1].strip().startswith("return "):
            yield "\n".join([*lines[:-1], lines[-1].strip()])


def last_statement_after_loop(node: ast.AST, function: ast.FunctionDef) -> Texts:
    if isinstance(node, ast.For) and len(node.body) > 1:
        shorter = with_statements(node, node.body[:-1])
        yield f"{unparse(shorter)}\n{unparse(node.body[-1])}"


def accumulated(node: ast.AST, function: ast.FunctionDef) -> Texts:
    if not isinstance(node, ast.For):
        return
    for statement in node.body:
        if isinstance(statement, ast.Assign):
            target = unparse(statement.targets[0])
            others = [one for one in node.body if one is not statement]
            if isinstance(statement.value, ast.Constant):  # set it before the loop instead
                yield f"{unparse(statement)}\n{unparse(with_statements(node, others))}"
            else:
                yield unparse(node).replace(
                    unparse(statement), f"{target} += {unparse(statement.value)}"
                )


def with_statements(block: Block, statements: list[ast.stmt]) -> Block:
    """Return a copy of a loop or a function, with another body."""
    changed = copy(block)
    changed.body = statements
    return changed


def next_statements_into_loop(node: ast.AST, function: ast.FunctionDef) -> Texts:
    """Indent the first statement after a loop, or the first two, and so on."""
    if not isinstance(node, ast.For | ast.FunctionDef):
        return
    for place, loop in enumerate(node.body):
        if isinstance(loop, ast.For):
            before = node.body[:place]
            after = node.body[place + 1 :]
            for n_moved, last_moved in enumerate(after, start=1):
                if isinstance(last_moved, ast.Return):
                    break
                longer = with_statements(loop, loop.body + after[:n_moved])
                yield unparse(with_statements(node, [*before, longer, *after[n_moved:]]))


def reset_in_loop(node: ast.AST, function: ast.FunctionDef) -> Texts:
    """Repeat a statement such as `total = 0` at the start of each pass of a loop."""
    if isinstance(node, ast.For):
        for statement in ast.walk(function):
            if isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Constant):
                yield unparse(with_statements(node, [statement, *node.body]))


def other_order(node: ast.AST, function: ast.FunctionDef) -> Texts:
    """Move one statement of a loop to the loop's start, or to its end."""
    if isinstance(node, ast.For):
        for statement in node.body:
            others = [one for one in node.body if one is not statement]
            yield unparse(with_statements(node, [statement, *others]))
            yield unparse(with_statements(node, [*others, statement]))


def to_continue(node: ast.AST, function: ast.FunctionDef) -> Texts:
    if isinstance(node, ast.Break):
        yield "continue"


def to_assignment(node: ast.AST, function: ast.FunctionDef) -> Texts:
    match node:
        case ast.Expr(ast.Compare(target, [ast.Eq()], [value])):
            yield f"{unparse(target)} = {unparse(value)}"


def filled_with_zeros(node: ast.AST, function: ast.FunctionDef) -> Texts:
    yield from renamed(node, {"empty": "zeros", "empty_like": "zeros_like"})


def shape_as_tuple(node: ast.AST, function: ast.FunctionDef) -> Texts:
    match node:
        case ast.Call(callee, [rows, columns]) if name_of(node) in TAKE_A_SHAPE:
            yield f"{unparse(callee)}(({unparse(rows)}, {unparse(columns)}))"


def with_missing_function(node: ast.AST, function: ast.FunctionDef) -> Texts:
    is_variable = isinstance(node, ast.Name) and node.id in variables_of(function)
    if is_variable or isinstance(node, ast.Call | ast.BinOp):
        for name in ("log", "exp", "abs"):
            yield f"{NUMPY}.{name}({unparse(node)})"


def other_step_count(node: ast.AST, function: ast.FunctionDef) -> Texts:
    match node:
        case ast.Call(ast.Name("range" | "prange"), [stop]):
            yield f"range({unparse(stop)} + 1)"
            yield f"range({unparse(stop)} - 1)"
        case ast.Call(ast.Name("range" | "prange"), [_, stop]):
            yield f"range({unparse(stop)})"


def other_count(node: ast.AST, function: ast.FunctionDef) -> Texts:
    counts = [f"{parameter.arg}.shape[1]" for parameter in function.args.args]
    match node:
        case ast.BinOp(left, ast.Div(), _):
            yield from (f"({unparse(left)}) / {count}" for count in counts)
            yield unparse(left)


def to_mean(node: ast.AST, function: ast.FunctionDef) -> Texts:
    yield from renamed(node, {"sum": "mean"})


def to_sum(node: ast.AST, function: ast.FunctionDef) -> Texts:
    yield from renamed(node, {"mean": "sum"})


def bias_as_column(node: ast.AST, function: ast.FunctionDef) -> Texts:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        yield f"({unparse(node.left)}) + ({unparse(node.right)}).reshape(-1, 1)"
        yield f"({unparse(node.left)}).reshape(-1, 1) + ({unparse(node.right)})"
    if isinstance(node, ast.AugAssign) and isinstance(node.op, ast.Add):
        yield f"{unparse(node.target)} += ({unparse(node.value)}).reshape(-1, 1)"


def for_arrays(node: ast.AST, function: ast.FunctionDef) -> Texts:
    match node:
        case ast.Attribute(ast.Name("math"), name):
            yield f"{NUMPY}.{name}"
        case ast.Call(ast.Name("exp" | "log" as name), [argument]):
            yield f"{NUMPY}.{name}({unparse(argument)})"
        case ast.Call(_, [first, second]) if name_of(node) in ("max", "min"):
            yield f"{NUMPY}.{name_of(node)}imum({unparse(first)}, {unparse(second)})"


def other_power(node: ast.AST, function: ast.FunctionDef) -> Texts:
    match node:
        case ast.BinOp(left, ast.Pow(), right):
            yield f"({unparse(right)}) ** ({unparse(left)})"
        case ast.BinOp(ast.Constant(2), ast.BitXor() | ast.Mult(), right):
            yield f"2 ** ({unparse(right)})"


def with_brackets(node: ast.AST, function: ast.FunctionDef) -> Texts:
    match node:
        case ast.BinOp(ast.BinOp(first, ast.Div(), second), ast.Add(), third):
            yield f"({unparse(first)}) / (({unparse(second)}) + ({unparse(third)}))"
        case ast.BinOp(first, ast.Sub(), ast.BinOp(second, ast.Div(), third)):
            yield f"(({unparse(first)}) - ({unparse(second)})) / ({unparse(third)})"


def without_statement(node: ast.AST, function: ast.FunctionDef) -> Texts:
    if isinstance(node, ast.Assign | ast.AugAssign):
        yield "pass"


def not_sampled(node: ast.AST, function: ast.FunctionDef) -> Texts:
    match node:
        case ast.Call(_, [probabilities, *_]) if SAMPLER_NAME.search(name_of(node)):
            yield unparse(probabilities)
        case ast.Call(_, [_, probabilities]) if name_of(node) == "binomial":
            yield unparse(probabilities)
        case ast.Compare(left, _, [right]) if "rand" in unparse(node):
            yield unparse(right if "rand" in unparse(left) else left)


def with_fractions(node: ast.AST, function: ast.FunctionDef) -> Texts:
    match node:
        case ast.BinOp(left, ast.FloorDiv(), right):
            yield f"({unparse(left)}) / ({unparse(right)})"
        case ast.Name("int") | ast.Attribute(_, "int32" | "int64"):
            yield "float"


def other_variable(node: ast.AST, function: ast.FunctionDef) -> Texts:
    if isinstance(node, ast.Name):
        variables = variables_of(function)
        if node.id in variables:
            yield from (name for name in variables if name != node.id)


def variables_of(function: ast.FunctionDef) -> list[str]:
    names = [parameter.arg for parameter in function.args.args]
    for node in ast.walk(function):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.append(node.id)
    return list(dict.fromkeys(names))


BOOLEAN_SAMPLES = Rule("boolean-samples", as_floats, most_edits=4)
# These are tried before the known wrong versions. Several mistakes can give the same results, and
# a wrong indentation is the one that a student can mend from its name.
INDENTATION_RULES = [
    Rule("return-in-loop", return_after_loop, most_edits=1),
    Rule("outside-loop", next_statements_into_loop, most_edits=1),
]
RULES = [
    Rule("not-initialised", filled_with_zeros),  # first, as np.empty can make any edit seem right
    Rule("shape-not-tuple", shape_as_tuple),
    Rule("comparison-not-assignment", to_assignment),
    Rule("break-not-continue", to_continue),
    BOOLEAN_SAMPLES,
    Rule("wrong-sampler", with_our_sampler),
    Rule("elementwise-product", to_matrix_product),
    Rule("wrong-axis", other_axis),
    Rule("transposed", transposed),
    Rule("wrong-sign", other_sign),
    Rule("bias-broadcast", bias_as_column),
    Rule("wrong-step-count", other_step_count),
    Rule("sum-not-mean", to_mean),
    Rule("mean-not-sum", to_sum),
    Rule("wrong-count", other_count, most_edits=1),
    Rule("needless-sampling", not_sampled),
    Rule("whole-numbers", with_fractions),
    Rule("matrix-product", to_elementwise_product, most_edits=1),
    Rule("not-accumulated", accumulated, most_edits=1),
    Rule("not-reset", reset_in_loop, most_edits=1),
    Rule("wrong-indentation", last_statement_after_loop, most_edits=1),
    Rule("not-for-arrays", for_arrays),
    Rule("wrong-power", other_power),
    Rule("missing-brackets", with_brackets, most_edits=1),
    Rule("needless-step", without_statement, most_edits=1),
    Rule("wrong-order", other_order, most_edits=1),
    Rule("wrong-variable", other_variable, most_edits=1),
    Rule("missing-function", with_missing_function, most_edits=1),
]
