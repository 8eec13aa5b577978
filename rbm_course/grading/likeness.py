"""Find work that is word for word the same as other work, or as this package's own files."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable

from rbm_course.grading.job import UNREADABLE, WRITEFILE, as_python
from rbm_course.grading.rubrics import ASSIGNMENTS, PACKAGE, file_of, tasks_of


def functions_in(cells: Iterable[str]) -> dict[str, str]:
    """Return each function that is begun, without its comments, docstring or spacing."""
    functions = {}
    for cell in cells:
        try:
            for node in ast.parse(as_python(WRITEFILE.sub("", cell))).body:
                if isinstance(node, ast.FunctionDef):
                    node.body = node.body[bool(ast.get_docstring(node)) :]
                    functions[node.name] = ast.unparse(node)
        except UNREADABLE:
            functions |= dict.fromkeys(re.findall(r"\bdef\s+(\w+)", cell), cell)
    return {name: f for name, f in functions.items() if not f.endswith("NotImplementedError")}


def likenesses(work: dict[str, dict[str, str]], assignment: str) -> list[str]:
    """Given each student's functions, describe those who are alike."""
    tasks, ours = tasks_of(assignment), {}
    for path in [*PACKAGE.rglob("*.py"), *map(file_of, dict.fromkeys([*ASSIGNMENTS, assignment]))]:
        if any(f"def {name}(" in (text := path.read_text("utf-8", "replace")) for name in tasks):
            ours[f"{path.parent.name}/{path.name}"] = functions_in([text]).items()
    copies, groups = [], defaultdict(list)
    for student, functions in work.items():
        own = frozenset(item for item in functions.items() if item[0] in tasks)
        groups[own].append(student)
        for file, items in ours.items():
            if (count := len(items & own)) > len(tasks) / 2:
                copies.append(f"{student}: {count} of {len(tasks)} functions are as in {file}")
    same = [group for own, group in groups.items() if own and len(group) > 1]
    return [f"Identical functions: {', '.join(group)}" for group in same] + copies
