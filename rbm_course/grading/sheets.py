"""CSV files as spreadsheets and course sites save them, to be read and written back unharmed."""

import csv
import io
import re
from pathlib import Path

BOM = "\ufeff"


def number_in(cell: str) -> float | None:
    """Read a number with a decimal point or a decimal comma."""
    is_number = re.fullmatch(r"-?(\d+[.,]?\d*|[.,]\d+)", cell.strip())
    return float(cell.replace(",", ".")) if is_number else None


class Sheet:
    def __init__(self, path: Path) -> None:
        text = path.read_bytes().decode("utf-8", "surrogateescape")  # so any byte can be put back
        if "\0" in text:
            raise ValueError(f"{path.name} is not a CSV file. Export or save it as CSV UTF-8.")
        self.start, self.line_end = BOM * text.startswith(BOM), "\r" * ("\r\n" in text) + "\n"
        self.separator = max(",;\t", key=text.lstrip().partition("\n")[0].count)
        csv.field_size_limit(max(len(text), csv.field_size_limit()))  # Moodle puts essays in cells
        lines = io.StringIO(text.removeprefix(BOM), newline="")
        self.lines = list(csv.reader(lines, delimiter=self.separator))
        self.header, *self.rows = [row for row in self.lines if "".join(row).strip()] or [[]]
        width = max(map(len, [[], *self.lines]))
        for row in [self.header, *self.rows]:
            row += [""] * (width - len(row))

    def records(self) -> list[dict[str, str]]:
        names = [cell.strip() or f"column {n}" for n, cell in enumerate(self.header, 1)]
        used = [
            n for n, cells in enumerate(zip(self.header, *self.rows, strict=True)) if any(cells)
        ]
        return [{names[n]: row[n].strip() for n in used} for row in self.rows]

    def to_bytes(self) -> bytes:
        text = io.StringIO()
        writer = csv.writer(text, delimiter=self.separator, lineterminator=self.line_end)
        writer.writerows(self.lines)
        return (self.start + text.getvalue()).encode("utf-8", "surrogateescape")
