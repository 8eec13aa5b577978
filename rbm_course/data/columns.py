"""Telling a table's pixels from its labels, ids, ratings and other columns."""

import re
from collections import defaultdict
from typing import Any

import numpy as np

from rbm_course.data.layout import to_number
from rbm_course.data.orientation import cases_direction, has_few_classes, odd_columns
from rbm_course.data.refusals import Refusal, option
from rbm_course.data.table import LABEL_NAME, MISSING, Table, is_label_name, is_one_hot, is_whole

NOT_A_PIXEL = re.compile(
    r"(.*[ _.]|image|case|sample|user|student)?(id|idx|index)|unnamed: \d+|(row|file)?[ _.]?names?"
    r"|remarks?|notes?|comments?|description|.*(?-i:[a-z]I[Dd])",
    re.IGNORECASE,
)
ONE_HOT_NAME = re.compile(rf"(?:{LABEL_NAME})(?:[ _.=]+|(?=\d))(.+)", re.IGNORECASE)
TOTAL = re.compile(r"((grand )?totals?|sum|mean|average):?", re.IGNORECASE)
RATING = ("user|customer|reviewer", "item|movie|film|product|book|isbn", "rating|score|stars")


def split_table(table: Table, labels: Any, way: Any, shape: Any, column: Any, skip: Any) -> tuple:
    """Return the pixels as n x p, and the labels: the table's own, or else those passed."""
    for words in table.text.values():
        last = words.get(table.lines[-1], "")
        if TOTAL.fullmatch(last) and [*words.values()].count(last) == 1:
            raise Refusal(f"Row {table.lines[-1]} ({last}) is not a case. Remove it.")
    own = _label_columns(table, column)
    positions = value_columns(table, [*own, *skip])
    pixels = positions if way == "columns" else _patterned(table, positions)
    for edge in {*pixels[:1], *pixels[-1:]}:
        cells = list(table.text.get(edge, {}).values())
        if len(cells) == len(table.values) > 1 and not MISSING.fullmatch(cells[0]):
            raise _not_pixels(table, [edge], f"hold text, such as {cells[0]!r:.40}", not own)
    if own and way == "columns":
        raise Refusal("It has a label column, so each row is a case.", cases="rows")
    labels, way = (_read_labels(table, own), "rows") if own else (labels, way)
    if way != "rows" and (row := next(filter(is_label_name, table.row_names), None)):
        raise Refusal(f"It has a row called {row!r}. Transpose it, so that labels are a column.")
    cases = table.numbers(pixels)
    way, ends = cases_direction(cases, way, shape, labels)
    or_else = f" If they are pixels, give {option('shape', (1, cases.shape[way == 'rows']))}."
    if way == "columns":
        for end in ends[:1]:
            place = "last" if end else "first"
            raise Refusal(f"The {place} row of values looks like labels. Remove it.{or_else}")
        return (cases if pixels == positions else table.numbers(positions)).T, labels
    _note_choice(table, positions, pixels)
    if odd := [*ends] if shape else odd_columns(cases, ends):
        finding = "look like labels" if odd == [*ends] else "are unlike the other columns"
        is_one = len(odd) == 1 and _may_be_labels(table, pixels[odd[0]])
        can_be_labels = labels is None and (odd == [*ends] or is_one)
        raise _not_pixels(table, [pixels[one] for one in odd], finding, can_be_labels, or_else)
    return cases, labels


def _not_pixels(table: Table, odd: list[int], how: str, as_labels: bool, end: str = "") -> Refusal:
    guess = odd[0] if len(odd) == 1 else range(odd[0], odd[-1] + 1)
    fix = f"give {option('label_column', guess)}" if as_labels else "delete them"
    problem = f"The cells of {table.describe(*odd)} {how}. To keep them out of training, {fix}."
    return Refusal(problem + end, **{"label_column": guess} if as_labels else {"skip": odd})


def value_columns(table: Table, labels: list[int]) -> list[int]:
    """Return the positions of all columns but labels, a margin, row names, ids and remarks."""
    positions = [one for one in range(table.width) if one not in labels]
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


def _label_columns(table: Table, given: Any) -> list[int]:
    """Return the positions that were given, or that the header names as labels."""
    names, width = [name.lower() for name in table.names], table.width
    fix = "Give a name or a position. Positions count from 0, and -1 is the last."
    if isinstance(given, str):
        if given.lower() not in names:
            raise Refusal(f"It has no column called {given!r}. {fix}", label_column=None)
        return [table.names.index(given) if given in table.names else names.index(given.lower())]
    if given is not None:
        if not all(-width <= one < width for one in np.ravel(given)):
            raise Refusal(f"It has {width} columns, so none at {given}. {fix}", label_column=None)
        first, *others = (np.ravel(given) % width).tolist()
        if not others and not _may_be_labels(table, first):
            raise Refusal(f"The {table.describe(first)} is not labels. {fix}", label_column=None)
        return [first, *others]
    ignored = "y" if "x" in names[1:] or names[:1] == ["x"] else None  # then y is a coordinate
    named = [n for n, name in enumerate(names) if is_label_name(name) and name != ignored]
    if len(named) > 1:
        fix = f"Choose one, such as {option('label_column', name := table.names[named[0]])}."
        raise Refusal(f"The {table.describe(*named)} look like labels. {fix}", label_column=name)
    group = [position for position, name in enumerate(names) if ONE_HOT_NAME.fullmatch(name)]
    return named[:1] or (group if len(group) < width and is_one_hot(table.values[:, group]) else [])


def _may_be_labels(table: Table, position: int) -> bool:
    return position in (0, table.width - 1) or has_few_classes(table.column(position))


def _read_labels(table: Table, positions: list[int]) -> np.ndarray:
    """Return the labels in one column, or in several one-hot columns."""
    table.notes.append(f"Took the labels from {table.describe(*positions)}.")
    if len(positions) == 1:
        column = table.column(positions[0])
        for row in (n for n, label in enumerate(column.tolist()) if MISSING.fullmatch(str(label))):
            raise table.bad_cell(row, positions[0])
        return column
    if not is_one_hot(block := table.numbers(positions)):
        raise Refusal(f"Each row needs exactly one 1 in {table.describe(*positions)}. Check them.")
    found = [ONE_HOT_NAME.fullmatch(table.names[one]) for one in positions if table.names]
    if len(classes := np.array([one[1] for one in found if one])) < len(positions):
        return block.argmax(axis=1)
    return (classes.astype(int) if np.char.isdecimal(classes).all() else classes)[block.argmax(1)]


def ratings_refusal(frame: str, columns: tuple[int, ...] = (0, 1, 2)) -> Refusal:
    """Say how to pivot the ratings that the pandas expression `frame` gives."""
    pivot = "pivot_table(index={}, columns={}, values={}, fill_value=0)".format(*columns)
    return Refusal(
        "It is a list of (user, item, rating) rows, but a case is one user's row of all the items. "
        "This line of Python, after import pandas as pd, marks the items that each user rated:\n"
        f'{frame}.{pivot}.gt(0).add_prefix("item").to_csv("pivoted.csv", index=False)\n'
        "Then run:\nrbm-course train pivoted.csv --cases rows"
    )


def refuse_ratings(table: Table, path: str, has_range: bool) -> None:
    """Refuse a table whose names or values are those of ratings, with or without their times."""
    names, width = [name.lower() for name in table.names], table.width
    found = tuple(n for role in RATING for n, name in enumerate(names) if re.match(role, name))
    first = int(any(names) and not names[0])  # pandas and R write a counter
    if not (is_named := len(set(found)) == 3 and width < 9) and width - first not in (3, 4):
        return
    found = found if is_named else (first, first + 1, first + 2)
    users, items, ratings = (table.column(one)[:5000].tolist() for one in found[:3])
    are_ids = all(isinstance(one, str) or one % 1 == 0 for one in users + items)
    n_pairs, n_ids = len({*zip(users, items, strict=True)}), min(len({*users}), len({*items}))
    is_list = n_pairs > 0.95 * len(users) > 1.1 * n_ids and n_pairs > 4
    is_scale = all(not isinstance(one, str) and abs(one) <= 10 for one in ratings)
    are_counts = (table.values <= (16 if has_range else 1)).all() and not table.text
    if is_named or (are_ids and is_list and is_scale and not are_counts):
        frame, separator = "pd.DataFrame(your_array)", table.separator.replace(" ", r"\s+")
        if separator:
            is_excel = path.lower().endswith(".xlsx")
            call = f"excel({path!r}" if is_excel else f"csv({path!r}, sep={separator!r}"
            frame = f"pd.read_{call}, header=None, skiprows={table.lines[0] - 1})"
        raise ratings_refusal(frame, found)
