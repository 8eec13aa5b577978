"""Name a mistake by undoing it: if a few edits of one kind make a function right, that was it."""

import ast
import inspect
import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from types import CodeType, FunctionType

MOST_PLACES, MOST_EDITS = 10, 3
BRACKETS = reduce(lambda inner, _: rf"[(\[](?:[^()\[\]]|{inner})*[)\]]", range(4), "(?!)")
ARGUMENT = rf"((?:[^,()\[\]]|{BRACKETS})+)"
DOT = rf"(dot|matmul)\({ARGUMENT}, {ARGUMENT}\)"
AXES = (r"(shape\[|axis=)", r"((?:sum|mean)\((?:.*?, )?)")
CURES = {  # each a pattern in the source, as `ast.unparse` spaces it, and what to put there
    "elementwise-product": [(r" \* ", " @ "), (r"\bmultiply\b", "matmul")],
    "wrong-axis": [
        *((rf"{start}{axis}(?=[,)\]])", rf"\g<1>{1 - axis}") for start in AXES for axis in (0, 1)),
        (rf"\blen\({ARGUMENT}\)", r"len((\1).T)"),
        (r"(\w+), (\w+)(?=\)? = .*\.shape\n)", r"\2, \1"),
    ],
    "transposed": [
        ("return (.+)", r"return (\1).T"),
        (rf"(?<= - )(?:[\w.]| [@*/] |{BRACKETS})+", r"(\g<0>).T"),
        (" @ ", ".T @ "),
        (rf"(?<= @ )(?:[\w.]|{BRACKETS})+", r"(\g<0>).T"),
        *((DOT, rf"\1({pair})") for pair in (r"(\2).T, \3", r"\2, (\3).T", r"\3, \2")),
    ],
    "wrong-sign": [(r"-(?![\d>])", "+"), (r" \+", " -"), ("argmax", "argmin")],
}


def edited(source: str, mistake: str) -> list[str]:
    return [
        (source[: match.start()] + match.expand(cure) + source[match.end() :]).replace(".T.T", "")
        for pattern, cure in CURES[mistake]
        for match in re.finditer(pattern, source)
    ][:MOST_PLACES]


def mended_copies(function: FunctionType) -> Iterator[tuple[str, FunctionType]]:
    """Yield edited copies of the function, each with the mistake that its edits would undo."""
    with suppress(OSError, SyntaxError, IndexError):  # the source is lost, or is no whole function
        source = ast.unparse(ast.parse(textwrap.dedent(inspect.getsource(function))))
        latest = [(mistake, re.sub(r'(?s)""".*?"""', "''", source)) for mistake in CURES]
        for _ in range(MOST_EDITS):
            latest = [*{(name, new): 0 for name, old in latest for new in edited(old, name)}]
            for mistake, text in latest:
                constants = compile(text, "mended", "exec").co_consts
                code = [value for value in constants if isinstance(value, CodeType)][-1]
                yield mistake, FunctionType(code, function.__globals__, None, function.__defaults__)
