"""Excel workbooks. Each sheet is read as delimited text, so that both follow the same rules."""

import csv
import io
import warnings
from typing import BinaryIO

from rbm_course.data.delimited import read_text
from rbm_course.data.layout import NoNumbers
from rbm_course.data.refusals import Refusal, check_shape
from rbm_course.data.table import Variables


def read_excel(stream: BinaryIO, header: bool | None) -> Variables:
    """Read every sheet that has numbers. A formula gives the value that Excel last saved."""
    from openpyxl import load_workbook

    variables: Variables = {}
    with warnings.catch_warnings(action="ignore"):  # they concern styles, which are not read
        for sheet in load_workbook(stream, read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # some programs record a wrong size, which would cut rows off
            writer = csv.writer(text := io.StringIO())
            try:
                for n_rows, row in enumerate(sheet.values, 1):
                    check_shape((n_rows, len(row)))
                    writer.writerow(" ".join(str(one).split()) * (one is not None) for one in row)
                table = read_text(io.BytesIO(text.getvalue().encode()), header, ",")
                variables[sheet.title], table.separator = table, ""
            except Refusal as refusal:
                variables[sheet.title] = refusal
    return {title: one for title, one in variables.items() if not isinstance(one, NoNumbers)}
