"""Keep what a lecturer has typed into marks.csv, such as marks for written answers."""

import re
from pathlib import Path

from rbm_course.grading.gradebook import Gradebook, is_written, maximum_of
from rbm_course.grading.journal import Journal, closed, digest
from rbm_course.grading.sheets import Sheet, number_in


def read_rows(path: Path) -> list[dict[str, str]]:
    sheet = Sheet(closed(path))
    header = [cell.strip() for cell in sheet.header]
    places = [n for n, name in enumerate(header) if name or any(row[n] for row in sheet.rows)]
    return [{header[n] or f"column {n + 1}": row[n].strip() for n in places} for row in sheet.rows]


def essence(cell: object) -> object:
    """Return what survives Excel, which drops zeros and may save accents in another code."""
    text = "" if cell is None else str(cell)
    return re.sub(r"[^a-zA-Z0-9]", "", text) or text if number_in(text) is None else number_in(text)


def key_of(row: dict) -> tuple[object, object]:
    return essence(row.get("name")), essence(row.get("id"))


def keep_typed_cells(marks: Path, book: Gradebook, journal: Journal) -> None:
    """Take over the lecturer's columns. If nothing else was edited, the file may be replaced."""
    rows, now = read_rows(marks) if marks.is_file() else [], book.rows
    if not rows or not book.tasks.keys() & rows[0].keys():
        return  # it is not for this assignment
    table = journal.facts.get(journal.run, [])  # the grader's own cells, as it last wrote them
    ours = {*(table or now)[0], *now[0]} - {*book.entries[0].typed}
    typed = {key_of(row): {h: cell for h, cell in row.items() if h not in ours} for row in rows}
    blank = {header: "" for cells in typed.values() for header in cells} or {"written": ""}
    keys, before = [key_of(row) for row in now], {key_of(row): row for row in table}
    for key, entry in zip(keys, book.entries, strict=True):
        entry.typed = blank | typed.get(key, {})
        for header, cell in entry.typed.items():
            mark, most = number_in(cell), maximum_of(header)
            if cell and is_written(header) and (mark is None or (most and mark > most)):
                raise ValueError(
                    f"{marks} has {cell!r} for {entry.label} under {header!r}. Type a number "
                    f"there{f', at most {most:g}' if most else ''}, or leave it empty."
                )

    def loses_nothing(row: dict[str, str]) -> bool:
        key, old = key_of(row), before.get(key_of(row), {})
        parts = [cell for header, cell in row.items() if header in book.tasks or is_written(header)]
        is_sum = number_in(row.get("total", "")) == round(sum(number_in(p) or 0 for p in parts), 2)
        compared = (old.keys() & row.keys()) - {"out_of", "total" if is_sum else ""}
        is_kept = old and (keys.count(key) == 1 or not any(typed[key].values()))
        return bool(is_kept) and all(essence(row[name]) == essence(old[name]) for name in compared)

    if all(map(loses_nothing, rows)):
        journal.record(digest(marks.read_bytes()), journal.run)
