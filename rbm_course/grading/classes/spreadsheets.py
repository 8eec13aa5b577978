"""Read CSV files as sites and spreadsheets save them, and write cells that stay text."""

import csv
import io
import re
from pathlib import Path

BOM = "\ufeff"
Row = list[str]


class Spreadsheet:
    """A header and rows of equal length. It remembers its format, to write other rows in."""

    def __init__(self, path: Path) -> None:
        text = path.read_bytes().decode("utf-8", "surrogateescape")  # so any byte can be put back
        if "\0" in text:
            raise ValueError(f"{path.name} is not a CSV file. Export or save it as CSV UTF-8.")
        self.start = BOM if text.startswith(BOM) else ""
        self.line_end = "\r\n" if "\r\n" in text else "\n"
        text = text.removeprefix(BOM)
        first_line = text.lstrip().partition("\n")[0]
        self.separator = max(",;\t", key=first_line.count)

        csv.field_size_limit(max(len(text), csv.field_size_limit()))  # Moodle puts essays in cells
        lines = csv.reader(io.StringIO(text, newline=""), delimiter=self.separator)
        rows = [row for row in lines if "".join(row).strip()] or [[]]
        width = max(map(len, rows))
        self.header, *self.rows = [row + [""] * (width - len(row)) for row in rows]

    def records(self) -> list[dict[str, str]]:
        """Return each row by its headers. A header that is missing or repeated gets a number."""
        places: dict[str, int] = {}
        for place, cell in enumerate(self.header):
            name = cell.strip()
            if not name and not any(row[place] for row in self.rows):
                continue
            if not name or name in places:
                name = f"column {place + 1} {name}".strip()
            places[name] = place
        return [{name: row[place].strip() for name, place in places.items()} for row in self.rows]

    def in_same_format(self, rows: list[Row]) -> bytes:
        text = io.StringIO()
        csv.writer(text, delimiter=self.separator, lineterminator=self.line_end).writerows(rows)
        return (self.start + text.getvalue()).encode("utf-8", "surrogateescape")


def number_in(cell: str) -> float | None:
    """Read a number with a decimal point or a decimal comma."""
    cell = cell.strip().replace("\N{MINUS SIGN}", "-")
    if re.fullmatch(r"[-+]?(\d+[.,]?\d*|[.,]\d+)", cell):
        return float(cell.replace(",", "."))
    return None


def one_line(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text).strip()
