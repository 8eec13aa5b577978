"""Serves the requests that program.py describes, for a Python script."""

import ast
import inspect
import io
import os
import platform
import sys
import traceback
from collections.abc import Callable
from functools import wraps
from importlib.util import decode_source
from itertools import count
from pathlib import Path
from time import perf_counter
from types import ModuleType
from typing import Any

import numpy as np

from rbm_course import core, set_seed
from rbm_course.comparison.program import read_matrix, write_matrix
from rbm_course.grading.child.loading import needed
from rbm_course.grading.child.statements import statements
from rbm_course.names import R_FUNCTIONS

SCRIPT = Path(os.environ["RBM_COURSE_SCRIPT"]).absolute()
GENERATORS: dict[str, Callable] = {
    "rng": np.random.default_rng,
    "generator": np.random.default_rng,
    "random_state": np.random.RandomState,
}
module = sys.modules["script"] = ModuleType("script")
as_written: dict[str, Any] = {}
handed_to_cd1: dict[str, Any] = {}
drawn: set[float] = set()
kinds: dict[str, Any] = {}  # the dtype that each function gave: `@` does not add up booleans


def describe(error: BaseException) -> str:
    frames = traceback.walk_tb(error.__traceback__)
    places = [f" on line {n}" for frame, n in frames if frame.f_code.co_filename == str(SCRIPT)]
    return f"{type(error).__name__}{''.join(places[-1:])}: {error}".removesuffix(": ")


def trains(node: Any) -> bool:
    """Return whether running the statement calls one of the seven functions."""
    if isinstance(node, ast.FunctionDef | ast.Lambda):
        return False
    called = getattr(getattr(node, "func", None), "id", None)
    return called in R_FUNCTIONS or any(map(trains, ast.iter_child_nodes(node)))


def load(folder: Path) -> None:
    text = decode_source(SCRIPT.read_bytes()).replace("\N{NO-BREAK SPACE}", " ")
    found, about = statements(text, SCRIPT.name, str(SCRIPT)), []
    if problems := [statement.problem for statement in found if statement.problem]:
        raise ValueError(problems[0])
    module.__file__ = str(SCRIPT)
    sys.path.insert(0, str(SCRIPT.parent))
    wanted = needed([each for each in found if not trains(each.node)], R_FUNCTIONS)
    for statement in found:
        node: Any = statement.node
        if statement.code and statement in wanted:
            try:
                exec(statement.code, vars(module))
            except Exception as error:
                line = ast.unparse(node).splitlines()[0]
                about.append(f"failed In {statement.place}, {line} failed: {error}")
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            continue  # a docstring
        elif not isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom):
            about.append(f"skipped {node.lineno} {SCRIPT.name}")
    for name in R_FUNCTIONS:
        own = getattr(module, name, None)
        if callable(own) and own is not getattr(core, name):
            # Numba would not see what is lent to the two that call the others.
            as_written[name] = getattr(own, "py_func", own) if name in ("cd1", "rbm") else own
            replace(name, as_written[name])
            parameters = inspect.signature(own).parameters.values()
            words = ["..." if p.kind is p.VAR_POSITIONAL else p.name for p in parameters]
            about.append(" ".join(["function", name, *words]))
    about.append(f"version {platform.python_version()}")
    (folder / "about").write_text("\n".join(about), "utf-8")


def replace(name: str, function: Callable) -> None:
    """Set the name in the script, and in any other module that its functions come from."""
    for own in module, *as_written.values():
        getattr(own, "__globals__", vars(module))[name] = function


def picked(name: str, places: list[int], args: tuple, kwargs: dict) -> list:
    bound = inspect.signature(as_written.get(name) or getattr(core, name)).bind(*args, **kwargs)
    bound.apply_defaults()
    return [[*bound.args, *bound.kwargs.values()][place - 1] for place in places]


def lend(name: str, places: list[int]) -> None:
    def ours(*args: Any, **kwargs: Any) -> Any:
        passed = [each for each in (*args, *kwargs.values()) if hasattr(each, "random")]
        for generator in np.random, *passed:  # the script's own function would suffer from this
            if (number := generator.random()) in drawn:
                raise ValueError("it seeds the generator again, so the same numbers come back")
            drawn.add(number)
        value = getattr(core, name)(*picked(name, places, args, kwargs))
        return np.asarray(value, kinds.get(name))

    replace(name, ours)


def watch(name: str, places: list[int]) -> None:
    own = getattr(module, name)

    @wraps(own)
    def watched(*args: Any, **kwargs: Any) -> Any:
        weights = np.array(picked(name, places, args, kwargs)[0])
        handed_to_cd1.setdefault("initial", weights)
        handed_to_cd1.setdefault("trail", []).append(np.abs(weights).sum())
        return own(*args, **kwargs)

    replace(name, watched)


def call(folder: Path, name: str, seed: int, times: int, keys: list[str]) -> None:
    inputs = [read_matrix(folder / str(n + 1)) for n in range(len(keys))]
    parameters = inspect.signature(as_written[name]).parameters
    options: dict[str, Any] = {"quiet": True} if "quiet" in parameters else {}
    for key, kind in GENERATORS.items():
        if key in parameters and parameters[key].default is inspect.Parameter.empty:
            options[key] = kind(seed % 2**31)
    for n, parameter in enumerate([*parameters.values()][: keys.count("-")]):
        keys[n] = parameter.name if parameter.kind is parameter.KEYWORD_ONLY else "-"
    set_seed(seed)
    np.random.seed([seed % 2**32, 1])  # unlike any seed that the script will set
    handed_to_cd1.clear()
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
    results: dict = {
        "value": np.column_stack(values),
        "seconds": seconds,
        "initial": [],
        "trail": [],
    }
    for part, value in (results | handed_to_cd1).items():
        write_matrix(folder / part, np.atleast_2d(value))


def serve(folder: Path) -> None:
    action, name, *words = (folder / "request").read_text("utf-8").split()
    if action == "call":
        call(folder, name, int(words[0]), int(words[1]), words[2:])
    else:
        {"lend": lend, "watch": watch}[action](name, [*map(int, words)])


if __name__ == "__main__":
    bell, sys.stdin, sys.dont_write_bytecode = sys.stdin, io.StringIO(), True
    core.sample_bernoulli([0.5])  # loads Numba while the other process is doing the same
    for step in count():
        folder = Path(os.environ["RBM_COURSE_FOLDER"], str(step))
        try:
            (serve if step else load)(folder)
        except (Exception, SystemExit) as error:
            (folder / "error").write_text(describe(error).removeprefix("ValueError: "), "utf-8")
        (folder / "done").touch()
        if not bell.readline():
            break
