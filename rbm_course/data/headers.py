"""Deciding whether a row of text is the header, a title or the first row of data."""

from collections.abc import Callable
from enum import Enum, auto

import numpy as np

from rbm_course.data.cells import is_label_name, to_number
from rbm_course.data.refusals import option
from rbm_course.data.rows import Row
from rbm_course.data.values import is_whole


class Verdict(Enum):
    """What a row that holds numbers appears to be."""

    HEADER = auto()
    DATA = auto()
    UNCLEAR = auto()


def header_question(row: Row) -> str:
    """Return the message that asks the user whether this row is the header."""
    kind = "a header of numbers" if row.numbers else "a header"
    return (
        f"Row {row.number} ({', '.join(row.cells):.40}) could be data or {kind}. "
        f"For a header, give {option('header', True)}. For data, give {option('header', False)}."
    )


def header_of_words(rows_above: list[Row], width: int, separator: str) -> Row | None:
    """Choose the header among the rows above the first row of numbers. The rest are titles."""
    least_filled = max(width // 2, min(width, 2))
    candidates = []
    for row in rows_above:
        is_sentence = separator == " " and len(row.cells) > width
        has_names = row.n_filled >= least_filled or _names_labels(row)
        if has_names and row.n_written >= width - 1 and not is_sentence:
            candidates.append(row)

    def likelihood(row: Row) -> tuple[bool, int, int, int]:
        return _names_labels(row), row.n_filled, len(set(row.cells)), row.number

    return max(candidates, key=likelihood, default=None)


def judge_row_of_numbers(top: Row, rows_below: list[Row]) -> Verdict:
    """Say whether the first row with numbers is a header, such as 0, 1, 2... or film ids."""
    rows_below = [row for row in rows_below if row.numbers]
    numbers = _numbers_in(top)
    are_distinct = len(set(numbers)) == len(numbers) and not np.isnan(numbers).any()
    # pandas and R leave the top left cell without a number when they write row numbers.
    has_corner = top.cells[0] not in top.numbers and any(
        row.cells[0] in row.numbers for row in rows_below
    )

    most_words_below = max((len(row.words) for row in rows_below), default=0)
    n_extra_words = len(set(top.words)) - most_words_below
    if n_extra_words > 0 and _names_labels(top):
        return Verdict.HEADER
    if n_extra_words > len(numbers) or (n_extra_words > 1 and are_distinct):
        return Verdict.HEADER
    if _counts_columns(numbers, has_corner):
        return Verdict.HEADER

    is_short_count = top.cells in (["0"], ["0", "1"])
    may_be_ids = are_distinct and len(top.cells) > 2
    if is_short_count or (may_be_ids and _stands_out(numbers, rows_below)):
        return Verdict.HEADER if has_corner else Verdict.UNCLEAR
    return Verdict.DATA


def judge_row_of_mixed_table(top: Row, rows_below: list[Row]) -> Verdict:
    """Say whether the first row is a header, in a table whose columns may hold words."""
    has_repeated_cell = False
    for position, name in enumerate(top.cells):
        column = [row.cells[position] for row in rows_below if position < len(row.cells)]
        others = {cell for cell in column if cell and cell != name}
        is_numeric = bool(others) and all(to_number(cell) is not None for cell in others)
        if is_numeric and name in top.words:
            return Verdict.HEADER
        if name and name in column:
            has_repeated_cell = True
    if top.numbers or has_repeated_cell:
        return Verdict.UNCLEAR
    return Verdict.HEADER


def _names_labels(row: Row) -> bool:
    return any(is_label_name(word) for word in row.words)


def _numbers_in(row: Row) -> np.ndarray:
    return np.array([to_number(cell) for cell in row.numbers], float)


def _counts_columns(numbers: np.ndarray, has_corner: bool) -> bool:
    """Say whether the numbers run 0, 1, 2... or 1, 2, 3..., as in the header that pandas writes."""
    if numbers[0] not in (0, 1):
        return False
    n_steps = np.count_nonzero(np.diff(numbers) == 1)
    if n_steps == len(numbers) - 1:
        return len(numbers) > 2 or has_corner
    return bool(n_steps > 0.75 * len(numbers) + 4)  # pandas.concat starts again for each part


def _stands_out(numbers: np.ndarray, rows_below: list[Row]) -> bool:
    """Say whether the numbers have a property of ids that most of the rows below lack."""
    are_few_probabilities = numbers.max() <= 1 and len(numbers) <= 7  # these can have any by chance
    if not rows_below or are_few_probabilities:
        return False
    others = [_numbers_in(row) for row in rows_below]
    greatest_below = max(row.max() for row in others)
    properties: list[Callable[[np.ndarray], bool]] = [
        lambda row: bool((np.diff(row) > 0).all()),
        lambda row: is_whole(row) and len(set(row)) > 0.8 * len(row),
        lambda row: bool(np.median(row) > greatest_below),
    ]
    for has_property in properties:
        if has_property(numbers) and sum(map(has_property, others)) <= len(others) / 2:
            return True
    return False
