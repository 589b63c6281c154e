"""CSV and TSV in UTF-8. Cells are prepared a column at a time, which is several times faster than `csv.writer`."""

from collections.abc import Iterable, Sequence
from itertools import chain
from operator import itemgetter
from types import NoneType
from typing import IO, Any

import orjson

from geostore.files.values import as_text
from geostore.files.writers.formulas import FIRST_CHARACTERS, guarded
from geostore.files.writing import Columns, Header

_first_character = itemgetter(slice(1))
_QUOTE, _LINE_FEED, _RETURN, _SEMICOLON = b'"\n\r;'


def write_csv(stream: IO[bytes], header: Header, batches: Iterable[Columns], separator: bytes = b",") -> None:
    first: Columns = [[name] for name in header.names]
    for columns in chain([first], batches):
        rows = zip(*(_cells(column, ord(separator)) for column in columns), strict=True)
        stream.write(b"\n".join([*map(separator.join, rows), b""]))


def write_tsv(stream: IO[bytes], header: Header, batches: Iterable[Columns]) -> None:
    write_csv(stream, header, batches, b"\t")


def _cells(column: Sequence[Any], separator: int) -> list[bytes]:
    kinds = set(map(type, column))
    if kinds <= {int, float, bool, NoneType}:
        return orjson.dumps(column)[1:-1].replace(b"null", b"").split(b",")
    if kinds != {str}:
        column = [cell or "" for cell in column] if kinds == {str, NoneType} else list(map(as_text, column))
    if not FIRST_CHARACTERS.isdisjoint(map(_first_character, column)) and not _are_numbers(column):
        column = [guarded(cell) if cell[:1] in FIRST_CHARACTERS else cell for cell in column]
    cells = list(map(str.encode, column))
    # A semicolon is quoted too, since spreadsheets in much of Europe split at it.
    if not any(map(b"".join(cells).__contains__, (separator, _QUOTE, _LINE_FEED, _RETURN, _SEMICOLON))):
        return cells
    return [
        b'"%b"' % cell.replace(b'"', b'""')
        if _QUOTE in cell
        else b'"%b"' % cell
        if separator in cell or _LINE_FEED in cell or _RETURN in cell or _SEMICOLON in cell
        else cell
        for cell in cells
    ]


def _are_numbers(column: Sequence[str]) -> bool:
    try:
        return abs(sum(map(float, filter(None, column)))) < float("inf")
    except ValueError:
        return False
