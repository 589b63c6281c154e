"""CSV and TSV in UTF-8. Cells are prepared a column at a time, which is several times faster than `csv.writer`."""

from collections.abc import Iterable, Sequence
from itertools import chain
from types import NoneType
from typing import IO, Any

import orjson

from geostore.files.values import as_text
from geostore.files.writers.formulas import FIRST_CHARACTERS, guarded
from geostore.files.writing import Columns, Header


def write_csv(stream: IO[bytes], header: Header, batches: Iterable[Columns], separator: str = ",") -> None:
    first: Columns = [[name] for name in header.names]
    for columns in chain([first], batches):
        rows = zip(*(_cells(column, separator) for column in columns), strict=True)
        stream.write(("\n".join(map(separator.join, rows)) + "\n").encode())


def write_tsv(stream: IO[bytes], header: Header, batches: Iterable[Columns]) -> None:
    write_csv(stream, header, batches, "\t")


def _cells(column: Sequence[Any], separator: str) -> Sequence[str]:
    kinds = set(map(type, column))
    if kinds <= {int, float, bool, NoneType}:
        return orjson.dumps(column)[1:-1].replace(b"null", b"").decode().split(",")
    if kinds != {str}:
        column = [cell or "" for cell in column] if kinds == {str, NoneType} else list(map(as_text, column))
    joined = "\0" + "\0".join(column)
    if any(first in joined and "\0" + first in joined for first in FIRST_CHARACTERS) and not _are_numbers(column):
        column = [guarded(cell) if cell[:1] in FIRST_CHARACTERS else cell for cell in column]
    # A semicolon is quoted too, since spreadsheets in much of Europe split at it.
    if any(special in joined for special in (separator, '"', "\n", "\r", ";")):
        column = [
            '"' + cell.replace('"', '""') + '"'
            if separator in cell or '"' in cell or "\n" in cell or "\r" in cell or ";" in cell
            else cell
            for cell in column
        ]
    return column


def _are_numbers(column: Sequence[str]) -> bool:
    try:
        return abs(sum(map(float, filter(None, column)))) < float("inf")
    except ValueError:
        return False
