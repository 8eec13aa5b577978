"""Telling a table's pixels from its other columns."""

import re
from collections import defaultdict
from typing import Any

import numpy as np

from rbm_course.checks import SLACK
from rbm_course.data.labels import label_columns, read_labels
from rbm_course.data.layout import to_number
from rbm_course.data.orientation import cases_direction
from rbm_course.data.refusals import Refusal, option
from rbm_course.data.table import MISSING, Table, is_label_name, is_square, is_whole

NOT_A_PIXEL = re.compile(
    r"(.*[ _.]|image|case|sample|user|student)?(id|idx|index)|unnamed: \d+|(row|file)?[ _.]?names?"
    r"|remarks?|notes?|comments?|description|.*(?-i:[a-z]I[Dd])",
    re.IGNORECASE,
)
TOTAL = re.compile(r"((grand )?totals?|sum|mean|average):?", re.IGNORECASE)


def split_table(table: Table, labels: Any, way: Any, shape: Any, label_column: Any) -> tuple:
    """Return the pixels as n x p, and the labels: the table's own, or else those passed."""
    for words in table.text.values():
        last = words.get(table.lines[-1], "")
        if TOTAL.fullmatch(last) and [*words.values()].count(last) == 1:
            raise Refusal(f"Row {table.lines[-1]} ({last}) is not a case. Remove it.")
    own = label_columns(table, label_column)
    positions = value_columns(table, own)
    pixels = positions if way == "columns" else _patterned(table, positions)
    for edge in {*pixels[:1], *pixels[-1:]}:
        cells = list(table.text.get(edge, {}).values())
        if len(cells) == len(table.values) > 1 and not MISSING.fullmatch(cells[0]):
            _doubt_columns(table, [edge], f"hold text, such as {cells[0]!r:.40}", not own)
            own, pixels = [edge], [one for one in pixels if one != edge]
    if own and way == "columns":
        table.doubt("It has a label column, so each row is a case.", cases="rows")
    labels, way = (read_labels(table, own), "rows") if own else (labels, way)
    if way != "rows" and (row := next(filter(is_label_name, table.row_names), None)):
        raise Refusal(f"It has a row called {row!r}. Transpose it, so that labels are a column.")
    cases = table.numbers(pixels)
    way, ends = cases_direction(cases, way, shape, labels, table)
    or_else = f" If they are pixels, give {option('shape', (1, cases.shape[way == 'rows']))}."
    if way == "columns":
        for end in ends[:1]:
            place = "last" if end else "first"
            table.doubt(f"The {place} row of values looks like labels. Remove it.{or_else}")
        return (cases if pixels == positions else table.numbers(positions)).T, labels
    _note_choice(table, positions, pixels)
    far = [] if shape or cases[:1000].max() <= 1 else _outliers(cases)
    if odd := far if far and is_square(len(pixels) - len(far)) else sorted({*far, *ends}):
        finding = "look like labels" if odd == [*ends] else "are unlike the other columns"
        can_be_labels = labels is None and (odd == [*ends] or len(odd) == 1)
        _doubt_columns(table, [pixels[one] for one in odd], finding, can_be_labels, or_else)
    return np.delete(cases, odd, axis=1) if odd else cases, labels


def _doubt_columns(table: Table, odd: list[int], how: str, as_labels: bool, end: str = "") -> None:
    guess = odd[0] if len(odd) == 1 else range(odd[0], odd[-1] + 1)
    fix = f"give {option('label_column', guess)}" if as_labels else "delete them"
    problem = f"The cells of {table.describe(*odd)} {how}. To keep them out of training, {fix}."
    table.doubt(problem + end, **{"label_column": guess} if as_labels else {})


def value_columns(table: Table, labels: list[int]) -> list[int]:
    """Return the positions of all columns but labels, a margin, row names, ids and remarks."""
    positions = [one for one in range(table.values.shape[1]) if one not in labels]
    if not table.names and not table.lines:  # a plain array has no such columns
        return positions
    used = {*table.text, *(position for position, name in enumerate(table.names) if name)}
    while positions and positions[0] not in used and np.isnan(table.column(positions[0])).all():
        del positions[0]
    left_out = {one for one in positions if table.names and NOT_A_PIXEL.fullmatch(table.names[one])}
    for inwards in (positions[:-1], positions[:0:-1] if any(table.names) else []):
        for position in inwards:
            if position not in left_out and not _holds_row_names(table, position):
                break
            left_out.add(position)
    table.row_names += [cell for one in left_out for cell in table.text.get(one, {}).values()]
    return _note_choice(table, positions, [one for one in positions if one not in left_out])


def _note_choice(table: Table, positions: list[int], kept: list[int]) -> list[int]:
    if others := sorted({*positions} - {*kept}):
        table.notes.append(f"Left out {table.describe(*others)}, as not pixels.")
    table.notes += ["Put the columns in the order of their pixel numbers."] * (kept != sorted(kept))
    return kept


def _holds_row_names(table: Table, position: int) -> bool:
    column, name = table.column(position), table.names[position] if table.names else None
    # R's cbind(x, y) leaves all the pixels without names.
    is_corner = name == "" and any(table.names[position + 1 :][:1]) and table.names.count("") < 4
    if column.dtype.kind == "U":
        return is_corner or len(set(table.text[position].values())) == len(column) > 1
    # pandas and R write a counter, and R calls it X, or X.1, when it has read that back.
    counts = len(column) > 2 and column[0] in (0, 1) and (np.diff(column.astype(float)) == 1).all()
    may_count = name is not None and not re.fullmatch(r"(?!X\.).*\d", name)
    is_index = is_corner and len(set(column)) >= min(3, len(column))  # so not a binary pixel
    return is_whole(column) and (is_index or (may_count and bool(counts)))


def _patterned(table: Table, positions: list[int]) -> list[int]:
    """Return the columns that share a pattern of names, such as p1, p2..., or else all of them."""
    families = defaultdict(list)
    for position in positions if table.names else []:
        name = table.names[position].lower()
        if "0" in (pattern := re.sub(r"\d+", "0", name) if to_number(name) is None else "0"):
            families[pattern].append(position)
    size = max(map(len, families.values()), default=0)
    kept = sorted(one for family in families.values() if len(family) == size for one in family)
    patterns = [pattern for pattern in families if len(families[pattern]) == size]
    is_plain = len(patterns) == 1 and bool(re.fullmatch(r"(pixel|px)\D?0", patterns[0]))
    if size < 3 or (2 * len(kept) <= len(positions) and not is_plain):
        return positions
    numbers = {one: int(re.sub(r"\D", "", table.names[one]) or 0) for one in kept}
    is_count = len({*numbers.values()}) == len(kept) >= max(numbers.values())
    # A sort by name puts p10 before p2.
    return sorted(kept, key=numbers.__getitem__) if is_count or is_plain else kept


def _outliers(cases: np.ndarray) -> list[int]:
    """Return the few columns of an n x p matrix that break a usual range which the others fill."""
    tops = cases.max(axis=0)
    for usual in (1, 255):
        beyond = tops > usual * (1 + SLACK)
        if 0 < beyond.sum() <= len(tops) // 4 and 2 * float(tops[~beyond].max()) > usual:
            return np.flatnonzero(beyond & (tops >= 2)).tolist()
    return []
