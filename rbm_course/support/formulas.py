"""Keeping text from being run as a formula when a spreadsheet opens a CSV file."""

from typing import Any

FORMULA_STARTS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")  # with their full-width forms


def as_text(cell: Any) -> Any:
    """Put an apostrophe before a formula. Other text stays exactly as it is."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell


def from_text(cell: str) -> str:
    """Undo `as_text`."""
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(FORMULA_STARTS) else cell
