"""Excel and OpenDocument workbooks, through calamine."""

import datetime
import re
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any

from python_calamine import CalamineSheet, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from geostore.errors import InputError
from geostore.files.columns.header import grid_table
from geostore.files.columns.synonyms import LAT, POSITION, TEXT, TITLE, rank
from geostore.files.limits import check_sheet_cells
from geostore.files.opening.archives import check_fits_in_memory
from geostore.files.options import ReadOptions
from geostore.files.readers.number_formats import Shown, padded_numbers
from geostore.files.table import Batch, Table, in_batches, listing, named
from geostore.files.values import is_blank, json_value

_LAST_CELL = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')
_NOTES_SHEET = re.compile(r"read ?me|about|info|notes?$|meta|legend|licen|dictionary|hinweis|leia|l[eé]ame|lisez", re.I)


def read(path: Path, options: ReadOptions, cleanup: ExitStack) -> Table:
    check_fits_in_memory(path)
    _check_dimensions(path)
    try:  # from a stream, so that the content counts and not the extension
        workbook = cleanup.enter_context(CalamineWorkbook.from_filelike(cleanup.enter_context(path.open("rb"))))
    except PasswordError:
        raise InputError("it has a password: save a copy without one") from None
    tables = {}
    for name in [named(options.sheet, workbook.sheet_names, "sheet")] if options.sheet else _visible_sheets(workbook):
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.start is not None:
            with suppress(InputError):
                tables[name] = grid_table(
                    partial(_grid, sheet, padded_numbers(path, name)), f"sheet {name}", blank=None
                )
    if not tables:
        raise InputError("it is empty")
    name = _sheet_with_documents(tables)
    return tables[name]._replace(part=name if name != workbook.sheet_names[0] else "")


def _check_dimensions(path: Path) -> None:
    """calamine fills the rectangle out to the farthest cell."""
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            for name in archive.namelist():
                if name.startswith("xl/worksheets/") and name.endswith(".xml"):
                    with archive.open(name) as sheet:
                        last = _LAST_CELL.search(sheet.read(4_096))
                    if last:
                        width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(last[1])))
                        check_sheet_cells(width * int(last[2]))


def _visible_sheets(workbook: CalamineWorkbook) -> list[str]:
    return [
        sheet.name
        for sheet in workbook.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]


def _sheet_with_documents(tables: dict[str, Table]) -> str:
    """Sheets of notes and lists of codes are passed over. Between two real tables the user decides."""

    def promise(name: str) -> tuple[bool, bool]:
        columns = [column for column in tables[name].columns if len(column) < 40]
        has_words, has_position = (
            any(rank(column, vocabulary) is not None for column in columns)
            for vocabulary in (TITLE + TEXT, LAT + POSITION)
        )
        is_table = len(tables[name].columns) > 1 and not _NOTES_SHEET.match(name)
        return is_table, has_words or has_position

    best = max(map(promise, tables))
    candidates = [name for name in tables if promise(name) == best]
    if len(candidates) > 1:
        sizes = {name: len(next(tables[name].batches(), Batch([], [], {})).rows) for name in candidates}
        candidates = [name for name in candidates if sizes[name] * 10 >= max(sizes.values())]
    if len(candidates) > 1:
        raise InputError(f"which sheet holds the documents? Name it with --sheet: {listing(candidates)}")
    return candidates[0]


def _grid(sheet: CalamineSheet, shown: Shown) -> Iterator[Batch]:
    def entries() -> Iterator[tuple[int, list[Any], None]]:
        width = sheet.end[1] + 1 if sheet.end else 0
        for index, row in enumerate(sheet.iter_rows()):
            if index < 100 or not all(map(is_blank, row)):
                cells = list(map(_cell, row))
                for column, text in shown.get(index, {}).items():
                    cells[column - width] = text  # from the right, since empty columns on the left are left out
                yield index + 1, cells, None

    return in_batches(entries())


def _cell(value: Any) -> Any:
    if type(value) is float and value.is_integer() and abs(value) < 2**53:
        return int(value)
    if type(value) is datetime.timedelta:  # hours past 24, which is also how people keep degrees
        minutes, seconds = divmod(round(abs(value.total_seconds()), 3), 60)
        return f"{'-' * (value.days < 0)}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")
    return None if value == "" else json_value(value)
