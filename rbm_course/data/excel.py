"""Excel workbooks. Each sheet is turned into CSV text, so that the rules for text apply to it."""

import csv
import io
from collections.abc import Callable, Iterable
from typing import BinaryIO, TypeVar

from rbm_course.data.layout import NoTable
from rbm_course.data.refusals import Refusal, check_shape

Sheet = TypeVar("Sheet")


def read_sheets(
    stream: BinaryIO, read_csv_text: Callable[[BinaryIO], Sheet]
) -> dict[str, Sheet | Refusal]:
    """Read each sheet that holds a table. A formula gives the value that was last saved."""
    from openpyxl import load_workbook

    sheets: dict[str, Sheet | Refusal] = {}
    for sheet in load_workbook(stream, read_only=True, data_only=True).worksheets:
        sheet.reset_dimensions()  # some programs record a wrong size, which would cut rows off
        try:
            sheets[sheet.title] = read_csv_text(_as_csv(sheet.values))
        except NoTable:
            continue
        except Refusal as refusal:
            sheets[sheet.title] = refusal
    return sheets


def _as_csv(rows: Iterable[tuple[object, ...]]) -> BinaryIO:
    text = io.StringIO()
    writer = csv.writer(text)
    width = 0
    for n_rows, row in enumerate(rows, 1):
        # A row may stop early, or run on through cells that are formatted but empty.
        cells = list(row)
        while cells and cells[-1] is None:
            cells.pop()
        width = max(width, len(cells))
        check_shape((n_rows, len(cells)))
        writer.writerow(cells + [None] * (width - len(cells)))
    return io.BytesIO(text.getvalue().encode())
