"""A workbook's sheet in, the numbers that it shows with leading zeros out, such as the postcode 01067.

calamine reads no formats, so a sheet is read once more, but only if its workbook has such a format.
"""

import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from lxml import etree

Shown = dict[int, dict[int, str]]  # by row and then column, each from 0

_PADDED_FORMAT = re.compile(r"0[0 -]*0")
_ANY_PADDED_XLSX = re.compile(rb'formatCode="(?:[^";]*\])?0[0\\ -]*0[;"]')
_ANY_PADDED_ODS = re.compile(rb'min-integer-digits="(?!0"|1")')
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def padded_numbers(path: Path, sheet: str) -> Shown:
    shown: Shown = defaultdict(dict)
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            for row, column, text in _cells(path, archive, sheet):
                shown[row][column] = text
    return shown


def _cells(path: Path, archive: zipfile.ZipFile, sheet: str) -> Iterator[tuple[int, int, str]]:
    members = archive.namelist()
    if "xl/styles.xml" in members and _ANY_PADDED_XLSX.search(archive.read("xl/styles.xml")):
        with path.open("rb") as stream:
            yield from _in_xlsx(stream, sheet)
    elif any(_ANY_PADDED_ODS.search(archive.read(name)) for name in ("styles.xml", "content.xml") if name in members):
        with archive.open("content.xml") as stream:
            yield from _in_ods(stream, sheet)


def _in_xlsx(stream: IO[bytes], name: str) -> Iterator[tuple[int, int, str]]:
    import openpyxl

    sheet = openpyxl.load_workbook(stream, read_only=True, data_only=True)[name]
    sheet.reset_dimensions()  # some programs state them wrongly
    for cells in sheet.iter_rows():
        for cell in cells:
            if type(cell.value) is int and cell.value >= 0 and (text := _padded(cell.value, cell.number_format)):
                yield cell.row - 1, cell.column - 1, text


def _padded(number: int, number_format: str) -> str | None:
    """As a format such as 00000, 00000-0000 or [<=99999]00000;00000-0000 shows the number."""
    sections = [section.replace("\\", "").rpartition("]")[2] for section in number_format.split(";")]
    pattern = next((each for each in sections if each.count("0") >= len(str(number))), "")
    if not _PADDED_FORMAT.fullmatch(pattern):
        return None
    digits = iter(str(number).zfill(pattern.count("0")))
    return "".join(next(digits) if sign == "0" else sign for sign in pattern)


def _in_ods(stream: IO[bytes], name: str) -> Iterator[tuple[int, int, str]]:
    """Each cell holds the text that it shows."""
    row = 0
    for _, element in etree.iterparse(stream, tag=f"{_TABLE}table-row", resolve_entities=False):
        if next(element.iterancestors(f"{_TABLE}table")).get(f"{_TABLE}name") == name:
            rows, column = int(element.get(f"{_TABLE}number-rows-repeated", 1)), 0
            for cell in element:
                text, columns = "".join(cell.itertext()), int(cell.get(f"{_TABLE}number-columns-repeated", 1))
                if re.fullmatch(r"0[\d -]*\d", text):
                    yield from (
                        (row + down, column + across, text) for down in range(rows) for across in range(columns)
                    )
                column += columns
            row += rows
        element.clear()
