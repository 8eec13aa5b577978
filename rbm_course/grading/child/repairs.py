"""Find a mistake by undoing it: if a few edits of one kind make a function right, that was it."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from types import CodeType, FunctionType
from typing import NamedTuple

from rbm_course.grading.child.edits import Rule
from rbm_course.grading.child.probes import Probe, Trial, are_right, is_random, trials_of
from rbm_course.grading.rubrics import Function
from rbm_course.grading.source.inspection import own_function, own_functions, tree_of
from rbm_course.grading.source.parsing import body_of

# These keep the search short. They count work and not time, so its result is always the same.
MOST_VERSIONS = 400  # of one function, by one rule, with one edit
MOST_COMBINED_VERSIONS = 40  # the same, with each greater number of edits
MOST_CALLS = 40_000
QUICK_DRAWS = 12


class Repair(NamedTuple):
    mistake: str
    function_name: str  # of the task or of a helper
    line: str  # the first one that had to change, as the student wrote it apart from spacing


class Version(NamedTuple):
    """The source of the task or of a helper, after some edits by one rule."""

    function: Function
    rule: Rule
    original: str
    source: str


def find_repair(function: Function, probes: list[Probe], rules: list[Rule]) -> Repair | None:
    plain = own_function(function)
    if plain is None:
        return None
    last_call = Probe.calls + MOST_CALLS
    for version in versions_of(plain, rules):
        if Probe.calls > last_call:
            break
        if version.source and is_right_with(version, plain, probes):
            return Repair(version.rule.mistake, version.function.__name__, first_change(version))
    return None


def versions_of(task_function: FunctionType, rules: list[Rule]) -> Iterator[Version]:
    """Yield the versions with one edit, with the same edit everywhere, with two, and so on."""
    originals = {function: source_of(function) for function in own_functions(task_function)}
    # Each group holds the versions that one rule has made of one function so far.
    groups = [
        [Version(function, rule, source, source)]
        for rule in rules
        for function, source in originals.items()
        if source
    ]
    for n_edits in range(1, max(rule.most_edits for rule in rules) + 1):
        most = MOST_VERSIONS if n_edits == 1 else MOST_COMBINED_VERSIONS
        groups = [group for group in groups if group and n_edits <= group[0].rule.most_edits]
        for place, group in enumerate(groups):
            groups[place] = list(islice(edited_again(group), most))
            yield from groups[place]
        if n_edits == 1:
            for group in groups:
                if len(group) > 1 and group[0].rule.most_edits > 1:
                    yield from edited_everywhere(group[0])


def source_of(function: FunctionType) -> str:
    """Return a function's source with standard spacing, or "" if it cannot be edited."""
    tree = tree_of(function)
    if function.__closure__:
        return ""
    match tree:
        case ast.FunctionDef():
            tree.body = body_of(tree) or [ast.Pass()]
            tree.decorator_list = []
            return ast.unparse(tree)
        case ast.Assign([ast.Name(name)], ast.Lambda(parameters, body)):
            return f"def {name}({ast.unparse(parameters)}):\n    return {ast.unparse(body)}"
    return ""


def edited_again(group: list[Version]) -> Iterator[Version]:
    """Yield each different version that has one more edit than a version in the group."""
    seen = {group[0].original}
    for version in group:
        function = ast.parse(version.source).body[0]
        assert isinstance(function, ast.FunctionDef)
        for node in ast.walk(function):
            for text in version.rule.replacements(node, function):
                source = tidied(spliced(version.source, node, text))
                if source and source not in seen:
                    seen.add(source)
                    yield version._replace(source=source)


def edited_everywhere(version: Version) -> Iterator[Version]:
    """Yield versions of the original in which one edit is made wherever it can be."""
    function = ast.parse(version.original).body[0]
    assert isinstance(function, ast.FunctionDef)
    nodes = [node for node in ast.walk(function) if isinstance(node, ast.expr)]
    nodes.sort(key=lambda node: (node.lineno, node.col_offset), reverse=True)  # so places stay put

    # One rule has different edits for, say, a call and a subscript. Each kind is made by itself.
    edits: dict[tuple, list[tuple[ast.expr, str]]] = defaultdict(list)
    for node in nodes:
        texts = list(version.rule.replacements(node, function))
        for choice, text in enumerate(texts):
            edits[type(node), len(texts), choice].append((node, text))
    for same_edits in edits.values():
        source = version.original
        done: set[ast.AST] = set()
        for node, text in same_edits:
            if done.isdisjoint(ast.walk(node)):
                source = spliced(source, node, text)
                done.add(node)
        if len(done) > 1:
            yield version._replace(source=tidied(source))


def spliced(source: str, node: ast.AST, text: str) -> str:
    """Return the source with `text` in place of a node."""
    assert isinstance(node, ast.expr | ast.stmt) and node.end_lineno
    if isinstance(node, ast.expr):
        text = f"({text})"
    text = text.replace("\n", "\n" + " " * node.col_offset)
    lines = source.encode().splitlines(keepends=True)  # since the offsets count bytes
    before = b"".join(lines[: node.lineno - 1]) + lines[node.lineno - 1][: node.col_offset]
    after = lines[node.end_lineno - 1][node.end_col_offset :] + b"".join(lines[node.end_lineno :])
    return (before + text.encode() + after).decode()


def tidied(source: str) -> str:
    """Return the source with standard spacing and brackets, or "" if it is not valid Python."""
    try:
        return ast.unparse(ast.parse(source))
    except SyntaxError:
        return ""


def is_right_with(version: Version, task_function: FunctionType, probes: list[Probe]) -> bool:
    """Put the edited code into the student's function for a moment, and try the task."""
    try:
        constants = compile(version.source, "edited", "exec").co_consts
    except SyntaxError:
        return False
    codes = [value for value in constants if isinstance(value, CodeType)]
    original = version.function.__code__
    version.function.__code__ = codes[-1]
    try:
        return might_be_right(task_function, probes) and are_right(trials_of(task_function, probes))
    finally:
        version.function.__code__ = original


def might_be_right(function: Function, probes: list[Probe]) -> bool:
    """Rule out most versions of a random function cheaply, by shapes or impossible results."""
    if not is_random(probes[0].task):
        return True
    trials = [Trial(probe, function, can_enumerate=False, draws=QUICK_DRAWS) for probe in probes]
    if any(trial.result.form != trial.probe.rights[0].result.form for trial in reversed(trials)):
        return False
    return are_right(trials)


def first_change(version: Version) -> str:
    pairs = zip(version.original.splitlines(), version.source.splitlines(), strict=False)
    return next((old.strip() for old, new in pairs if old != new), "its last line")
