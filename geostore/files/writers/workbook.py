"""Excel workbooks. Every cell is written with its type, so text never becomes a formula, a link or a number."""

import datetime
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from geostore.errors import InputError
from geostore.files.values import as_text
from geostore.files.writers.column_types import date_in
from geostore.files.writing import Columns, Header

_EXCEL_ROWS = 1_048_576
_EXCEL_CELL_CHARACTERS = 32_767
_EXCEL_DIGITS = 15
_REMEDY = "write .csv or .gpkg instead"


def write(path: Path, header: Header, batches: Iterable[Columns]) -> None:
    try:
        with Workbook(path, {"constant_memory": True, "use_zip64": True, "tmpdir": str(path.parent)}) as workbook:
            _fill(workbook, header, batches)
    except FileCreateError as error:
        raise OSError(error) from None


def _fill(workbook: Workbook, header: Header, batches: Iterable[Columns]) -> None:
    names, sheet = header.names, workbook.add_worksheet(header.layer)
    bold = workbook.add_format({"bold": True})
    date_formats = {
        datetime.date: workbook.add_format({"num_format": "yyyy-mm-dd"}),
        datetime.datetime: workbook.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"}),
    }
    sheet.set_column(0, len(names) - 1, 18)
    sheet.freeze_panes(1, 0)
    for column, name in enumerate(names):
        sheet.write_string(0, column, name, bold)
    row = 0
    for row, cells in enumerate(chain.from_iterable(zip(*columns, strict=True) for columns in batches), 1):
        if row == _EXCEL_ROWS:
            raise InputError(f"a sheet holds at most {_EXCEL_ROWS - 1:,} rows: {_REMEDY}")
        for column, cell in enumerate(cells):
            if type(cell) is float or (type(cell) is int and abs(cell) < 10**_EXCEL_DIGITS):
                sheet.write_number(row, column, cell)
            elif type(cell) is bool:
                sheet.write_boolean(row, column, cell)
            elif text := as_text(cell):
                if len(text) > _EXCEL_CELL_CHARACTERS:
                    raise InputError(
                        f"{names[column]} in row {row} is past Excel's {_EXCEL_CELL_CHARACTERS:,} characters a cell: "
                        f"{_REMEDY}, or leave it out with --columns"
                    )
                if (date := date_in(text)) and date.year > 1900:
                    sheet.write_datetime(row, column, date, date_formats[type(date)])
                elif text.startswith("<r>") and text.endswith("</r>"):  # which XlsxWriter would take as its own XML
                    sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:])
                else:
                    sheet.write_string(row, column, text)
    sheet.autofilter(0, 0, row, len(names) - 1)
