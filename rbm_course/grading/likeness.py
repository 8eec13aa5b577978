"""Find work that is word for word the same as other work, or as this package's own files."""

import ast
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from rbm_course.grading.code_files import UNREADABLE, WRITEFILE, as_python
from rbm_course.grading.journal import digest

PACKAGE = Path(__file__).parents[1]
SOLUTIONS = Path(__file__).with_name("solutions.txt")  # the fingerprints of the lecturer's files


def fingerprint(cells: Collection[str], tasks: Collection[str]) -> set[str]:
    """Return a digest of each task that is begun, without its comments, docstring or spacing."""
    functions = {}
    for cell in cells:
        with suppress(*UNREADABLE):
            for node in ast.parse(as_python(WRITEFILE.sub("", cell))).body:
                if isinstance(node, ast.FunctionDef) and node.name in tasks:
                    node.body = node.body[bool(ast.get_docstring(node)) :]
                    functions[node.name] = ast.unparse(node)
    begun = (text for text in functions.values() if not text.endswith("NotImplementedError"))
    return {digest(text.encode(errors="replace"))[:12] for text in begun}


def likenesses(work: dict[str, set[str]], assignment: str, tasks: Collection[str]) -> list[str]:
    """Given each student's fingerprint, describe those that are alike."""
    ours = {"the lecturer's solution": set(SOLUTIONS.read_text("utf-8").split())}
    for path in [*PACKAGE.rglob("*.py"), Path(assignment)]:
        text = path.read_text("utf-8", "replace") if path.suffix else ""
        if any(f"def {name}(" in text for name in tasks):
            ours[f"{path.parent.name}/{path.name}"] = fingerprint([text], tasks)
    copies, groups = [], defaultdict(list)
    for student, own in work.items():
        groups[frozenset(own)].append(student)
        for file, prints in ours.items():
            if (count := len(own & prints)) > len(tasks) / 2:
                copies.append(f"{student}: {count} of {len(tasks)} functions are as in {file}")
    same = [group for prints, group in groups.items() if prints and len(group) > 1]
    return [f"Identical functions: {', '.join(group)}" for group in same] + copies
