"""Recognising a list of (user, item, rating) rows, and saying how to turn it into cases."""

import re

from rbm_course.data.refusals import Refusal
from rbm_course.data.table import Table

ROLE_NAMES = ("user|customer|reviewer", "item|movie|film|product|book|isbn", "rating|score|stars")
MOST_NAMED_COLUMNS = 8
N_SAMPLED_ROWS = 5000


def refuse_ratings(table: Table, path: str, has_value_range: bool) -> None:
    """Refuse a table whose names or values are those of a list of ratings."""
    columns = named_roles(table.names) or _found_by_values(table, has_value_range)
    if columns:
        raise ratings_refusal(_code_to_read(table, path), columns)


def ratings_refusal(code_to_read: str, columns: tuple[int, ...] = (0, 1, 2)) -> Refusal:
    """Say how to pivot the ratings. `code_to_read` is a pandas expression that gives them."""
    users, items, ratings = columns
    pivot = f"pivot_table(index={users}, columns={items}, values={ratings}, fill_value=0)"
    return Refusal(
        "It is a list of (user, item, rating) rows, but a case is one user's row of all the items. "
        "This line of Python, after import pandas as pd, marks the items that each user rated:\n"
        f'{code_to_read}.{pivot}.gt(0).add_prefix("item").to_csv("pivoted.csv", index=False)\n'
        "Then run:\nrbm-course train pivoted.csv --cases rows"
    )


def named_roles(names: list[str]) -> tuple[int, ...]:
    """Return the columns of users, items and ratings, if exactly one is named for each role."""
    columns = []
    for role in ROLE_NAMES:
        named = [index for index, name in enumerate(names) if re.match(role, name.lower())]
        if len(named) != 1:
            return ()
        columns += named
    return tuple(columns) if len(names) <= MOST_NAMED_COLUMNS else ()


def _found_by_values(table: Table, has_value_range: bool) -> tuple[int, ...]:
    """Return the first three columns, if they look like ratings. A fourth may hold the times."""
    has_row_numbers = any(table.names) and not table.names[0]
    first = 1 if has_row_numbers else 0
    if table.width - first not in (3, 4):
        return ()
    greatest_pixel = 16 if has_value_range else 1
    if not table.text and (table.values <= greatest_pixel).all():
        return ()

    columns = (first, first + 1, first + 2)
    users, items, ratings = (table.column(one)[:N_SAMPLED_ROWS].tolist() for one in columns)
    are_ids = all(isinstance(cell, str) or cell % 1 == 0 for cell in users + items)
    are_ratings = all(not isinstance(cell, str) and abs(cell) <= 10 for cell in ratings)
    # Users or items come again and again, but each pair of them comes only once.
    n_pairs = len(set(zip(users, items, strict=True)))
    pairs_differ = n_pairs > max(0.95 * len(users), 4)
    ids_repeat = min(len(set(users)), len(set(items))) < 0.86 * len(users)
    return columns if are_ids and are_ratings and pairs_differ and ids_repeat else ()


def _code_to_read(table: Table, path: str) -> str:
    if not table.separator:
        return "pd.DataFrame(your_array)"
    below_header = f"header=None, skiprows={table.lines[0] - 1}"
    if path.lower().endswith(".xlsx"):
        return f"pd.read_excel({path!r}, {below_header})"
    separator = r"\s+" if table.separator == " " else table.separator
    return f"pd.read_csv({path!r}, sep={separator!r}, {below_header})"
