"""Serves the requests that program.py describes, for a Python script."""

import ast
import io
import os
import platform
import re
import sys
from collections.abc import Callable, Iterator
from functools import wraps
from importlib.util import decode_source
from inspect import Parameter, signature
from itertools import count
from pathlib import Path
from time import perf_counter
from traceback import walk_tb
from types import ModuleType
from typing import Any

import numpy as np
from numpy.random import Generator, RandomState, default_rng

from rbm_course import core, set_seed
from rbm_course.comparison.program import PARTS, read_matrix, write_matrix
from rbm_course.grading.child.statements import needed, statements
from rbm_course.support.names import R_FUNCTIONS

SCRIPT = Path(os.environ["RBM_COURSE_SCRIPT"]).absolute()
GENERATORS: dict = {"rng": default_rng, "generator": default_rng, "random_state": RandomState}
module = sys.modules["script"] = ModuleType("script")
as_written: dict[str, Any] = {}
kinds: dict[str, Any] = {}  # the dtype that each function gave: `@` does not add up booleans
watched: dict[str, Any] = {}
drawn: set[tuple[int, float]] = set()


def describe(error: BaseException) -> str:
    frames = walk_tb(error.__traceback__)
    places = [f" on line {n}" for frame, n in frames if frame.f_code.co_filename == str(SCRIPT)]
    return " ".join(f"{type(error).__name__}{''.join(places[-1:])}: {error}".split())


def trains(node: Any) -> bool:
    """Return whether running the statement calls one of the seven functions."""
    if node is None or isinstance(node, ast.FunctionDef | ast.Lambda):
        return False
    called = getattr(getattr(node, "func", None), "id", None)
    return called in R_FUNCTIONS or any(map(trains, ast.iter_child_nodes(node)))


def load() -> Iterator[str]:
    """Run what the seven functions depend on, and yield the lines of `about`."""
    text = decode_source(SCRIPT.read_bytes()).replace("\N{NO-BREAK SPACE}", " ")
    found = statements(text, SCRIPT.name, str(SCRIPT))
    module.__file__ = str(SCRIPT)
    sys.path.insert(0, str(SCRIPT.parent))
    wanted = needed([each for each in found if not trains(each.node)], R_FUNCTIONS)
    for statement in found:
        if not (statement.node and statement.code):
            raise ValueError(statement.problem)
        if statement in wanted:
            try:
                exec(statement.code, vars(module))
            except Exception as error:
                yield f"failed In {SCRIPT.name}, {describe(error)}"
        elif not re.match(r"""(def|class|import|from) |[@'"]""", ast.unparse(statement.node)):
            yield f"skipped {statement.node.lineno} {SCRIPT.name}"
    for name in R_FUNCTIONS:
        if callable(own := getattr(module, name, None)) and own is not getattr(core, name):
            # Numba would not see what is lent to the two that call the others.
            as_written[name] = getattr(own, "py_func", own) if name in ("cd1", "rbm") else own
            replace(name, as_written[name])
            parameters = signature(own).parameters.values()
            words = ["..." if p.kind is p.VAR_POSITIONAL else p.name for p in parameters]
            yield " ".join(["function", name, *words])
    yield f"version {platform.python_version()}"


def replace(name: str, function: Callable) -> None:
    """Set the name in the script, and in any other module that its functions come from."""
    for own in module, *as_written.values():
        getattr(own, "__globals__", vars(module))[name] = function


def change(action: str, name: str, places: list[int]) -> None:
    """Put a function in the script's place that lends it ours, or that watches it."""
    own = getattr(module, name, None) or getattr(core, name)
    bind = signature(own).bind

    @wraps(own)
    def changed(*args: Any, **kwargs: Any) -> Any:
        (bound := bind(*args, **kwargs)).apply_defaults()
        given = [*bound.args, *bound.kwargs.values()]
        inputs = [given[place - 1] for place in places]
        if action == "watch":
            watched.setdefault("initial", np.array(inputs[0]))
            watched.setdefault("trail", []).append(np.abs(inputs[0]).sum())
            return own(*args, **kwargs)
        known = (*given, *vars(module).values())
        generators = [np.random, *(one for one in known if type(one) in (Generator, RandomState))]
        if drawn & (numbers := {*enumerate(one.random() for one in generators)}):
            raise ValueError("it seeds the generator again, so the same numbers come back")
        drawn.update(numbers)
        return np.asarray(getattr(core, name)(*inputs), kinds.get(name))

    replace(name, changed)


def call(folder: Path, name: str, seed: int, times: int, keys: list[str]) -> None:
    inputs = [read_matrix(folder / str(n + 1)) for n in range(len(keys))]
    parameters = signature(as_written[name]).parameters
    options: dict[str, Any] = {"quiet": True} if "quiet" in parameters else {}
    for key in parameters.keys() & GENERATORS:
        if parameters[key].default is Parameter.empty:
            options[key] = GENERATORS[key]([step, 2])
    for n, parameter in enumerate([*parameters.values()][: keys.count("-")]):
        keys[n] = parameter.name if parameter.kind is Parameter.KEYWORD_ONLY else "-"
    set_seed(seed)
    np.random.seed([step, 1])  # unlike any earlier seed, or one that the script will set
    watched.clear()
    if name == "rbm":  # which alone may seed a generator, once
        drawn.clear()
    values, seconds = [], 0.0
    for _ in range(times):
        given = [value.copy() if np.ndim(value) else value for value in inputs]
        named = {key: value for key, value in zip(keys, given, strict=True) if key != "-"}
        start = perf_counter()
        value = getattr(module, name)(*given[: keys.count("-")], **named, **options)
        seconds += perf_counter() - start
        values.append(np.array(value, ndmin=1))
        if not all(map(np.array_equal, inputs, given)):
            raise ValueError("it changes an array that it was given, which its caller still needs")
    if values[0].dtype.kind not in "biuf" or values[0].ndim > 2:
        raise ValueError("it does not return a numeric matrix")
    kinds[name] = values[0].dtype
    answer: dict = {"value": np.column_stack(values), "seconds": seconds} | watched
    for part in PARTS:
        write_matrix(folder / part, np.atleast_2d(answer.get(part, [])))


def serve(folder: Path) -> None:
    action, name, *words = (folder / "request").read_text("utf-8").split()
    if action == "call":
        call(folder, name, int(words[0]), int(words[1]), words[2:])
    else:
        change(action, name, [*map(int, words)])


if __name__ == "__main__":
    bell, sys.stdin, sys.dont_write_bytecode = sys.stdin, io.StringIO(), True
    core.sample_bernoulli([0.5])  # loads Numba while the other process is doing the same
    for step in count():
        folder = Path(os.environ["RBM_COURSE_FOLDER"], str(step))
        try:
            serve(folder) if step else (folder / "about").write_text("\n".join(load()), "utf-8")
        except (Exception, SystemExit) as error:
            (folder / "error").write_text(describe(error).removeprefix("ValueError: "), "utf-8")
        (folder / "done").touch()
        if not bell.readline():
            break
