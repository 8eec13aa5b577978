"""List the students whose code is the same as each other's, or as ours."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from rbm_course.grading.classes.entries import Entry
from rbm_course.grading.rubrics.catalogue import ASSIGNMENTS, PACKAGE, solution_of, tasks_of
from rbm_course.grading.source.definitions import functions_in, used_by, written_in


def code_for_tasks(cells: Iterable[str], tasks: Collection[str]) -> dict[str, str]:
    """Return the tasks as a student wrote them, with the helpers and constants that they use."""
    return used_by(tasks, {definition.name: definition.text for definition in written_in(cells)})


def alike(entries: list[Entry], assignment: str) -> list[str]:
    return identical_groups(entries) + copies_of_ours(entries, assignment)


def identical_groups(entries: list[Entry]) -> list[str]:
    groups = defaultdict(list)
    for entry in entries:
        if entry.code:
            marks = tuple(entry.automatic_marks.values())
            groups[frozenset(entry.code.items()), marks].append(entry.label)
    return [f"Identical functions: {', '.join(one)}" for one in groups.values() if len(one) > 1]


def copies_of_ours(entries: list[Entry], assignment: str) -> list[str]:
    tasks = tasks_of(assignment)
    solutions = [solution_of(name) for name in dict.fromkeys([*ASSIGNMENTS, assignment])]
    ours = {}
    for path in [*sorted(PACKAGE.rglob("*.py")), *solutions]:
        text = path.read_text("utf-8", "replace")
        if sum(f"def {name}(" in text for name in tasks) > len(tasks) / 2:
            ours[f"{path.parent.name}/{path.name}"] = functions_in([text])

    copies = []
    for entry in entries:
        for file, functions in ours.items():
            count = sum(name in tasks for name, _ in entry.code.items() & functions.items())
            if count > len(tasks) / 2:
                copies.append(f"{entry.label}: {count} of {len(tasks)} functions are as in {file}")
    return copies
