"""Keep what a lecturer has typed into marks.csv, such as marks for written answers."""

import re
from itertools import zip_longest
from pathlib import Path

from rbm_course.grading.gradebook import Gradebook, is_written, maximum_of
from rbm_course.grading.journal import Journal
from rbm_course.grading.sheets import Sheet, number_in

Row = dict[str, str]


def read_rows(path: Path) -> list[Row]:
    filled = [row for row in Sheet.read(path).rows if any(map(str.strip, row))]
    rows: list[Row] = [{} for _ in filled[1:]]
    for row, cells in zip(rows, filled[1:], strict=True):
        for place, (header, cell) in enumerate(zip_longest(filled[0], cells, fillvalue=""), 1):
            if (header := header.strip()) or cell:  # of two with one name, the filled one counts
                row[header or f"column {place}"] = cell.strip() or row.get(header, "")
    return rows


def essence(cell: object) -> object:
    """Return what survives Excel, which drops zeros and may save accents in another code."""
    text = "" if cell is None else str(cell)
    return re.sub(r"[^a-zA-Z0-9]", "", text) or text if number_in(text) is None else number_in(text)


def key_of(row: dict) -> tuple[object, object]:
    return essence(row.get("name")), essence(row.get("id"))


def keep_typed_cells(marks: Path, book: Gradebook, journal: Journal) -> None:
    """Take over the lecturer's columns. If nothing else was edited, the file may be replaced."""
    rows, now = read_rows(marks) if marks.is_file() else [], book.rows
    before = journal.table or now
    ours = {*before[0], *now[0]} - {*book.entries[0].typed}
    if not rows or not set(book.tasks) & {*rows[0]}:
        return  # it is not for this assignment
    typed = {key_of(row): {h: cell for h, cell in row.items() if h not in ours} for row in rows}
    blank = {header: "" for cells in typed.values() for header in cells} or {"written": ""}
    keys = [key_of(row) for row in now]
    for key, entry in zip(keys, book.entries, strict=True):
        entry.typed = blank | typed.get(key, {})
        for header, cell in entry.typed.items():
            mark, most = number_in(cell), maximum_of(header)
            if cell and is_written(header) and (mark is None or (most and mark > most)):
                raise ValueError(
                    f"{marks} has {cell!r} for {entry.label} under {header!r}. Type a number "
                    f"there{f', at most {most:g}' if most else ''}, or leave it empty."
                )

    def is_unedited(row: Row, old: dict) -> bool:
        """The total may have been brought up to date by hand."""
        parts = [cell for header, cell in row.items() if header in book.tasks or is_written(header)]
        is_sum = number_in(row.get("total", "")) == round(sum(number_in(p) or 0 for p in parts), 2)
        compared = (old.keys() & row.keys()) - {"out_of", "total" * is_sum}
        return all(essence(row[header]) == essence(old[header]) for header in compared)

    is_lost = any(any(cells.values()) and keys.count(key) != 1 for key, cells in typed.items())
    if not is_lost and all(any(is_unedited(r, old) for old in journal.table) for r in rows):
        journal.claim(marks.read_bytes())
