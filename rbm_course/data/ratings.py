"""Lists of (user, item, rating) rows, which must be pivoted before they are cases."""

import re

from rbm_course.data.refusals import Refusal
from rbm_course.data.table import Table

ROLES = ("user|customer|reviewer", "item|movie|film|product|book|isbn", "rating|score|stars")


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
    found = tuple(n for role in ROLES for n, name in enumerate(names) if re.match(role, name))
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
