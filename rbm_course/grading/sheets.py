"""CSV files as spreadsheets and course sites save them, to be read and written back unharmed."""

import csv
import io
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import Self

BOM = "\ufeff"
NUMBER = re.compile(r"-?(\d+[.,]?\d*|[.,]\d+)")


def number_in(cell: str) -> float | None:
    """Read a number with a decimal point or a decimal comma."""
    return float(cell.replace(",", ".")) if NUMBER.fullmatch(cell.strip()) else None


def plain(cell: str) -> str:
    """Return a name or an id without what a site or a spreadsheet may change in it."""
    letters = unicodedata.normalize("NFKD", cell).casefold()
    return "".join(filter(str.isalnum, letters)).lstrip("0")


@dataclass
class Sheet:
    rows: list[list[str]]
    separator: str
    line_end: str
    start: str

    @classmethod
    def read(cls, path: Path) -> Self:
        text = path.read_bytes().decode("utf-8", "surrogateescape")  # so any byte can be put back
        if "\0" in text:
            raise ValueError(f"{path.name} is not a CSV file. Export or save it as CSV UTF-8.")
        separator = max(",;\t", key=text.lstrip().partition("\n")[0].count)
        lines = io.StringIO(text.removeprefix(BOM), newline="")
        csv.field_size_limit(max(len(text), csv.field_size_limit()))  # Moodle puts essays in cells
        rows = list(csv.reader(lines, delimiter=separator))
        return cls(rows, separator, "\r\n" if "\r\n" in text else "\n", BOM * text.startswith(BOM))

    def filled_rows(self) -> list[list[str]]:
        """Return the rows that are not empty, each as long as the longest."""
        rows, width = (
            [row for row in self.rows if "".join(row).strip()],
            max(map(len, [[], *self.rows])),
        )
        for row in rows:
            row += [""] * (width - len(row))
        return rows

    def to_bytes(self) -> bytes:
        text = io.StringIO()
        csv.writer(text, delimiter=self.separator, lineterminator=self.line_end).writerows(
            self.rows
        )
        return (self.start + text.getvalue()).encode("utf-8", "surrogateescape")
