"""The one type of each column, for formats that state it before the first row."""

import datetime
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from types import NoneType
from typing import Any

from geostore.files.opening.spool import spooled
from geostore.files.values import as_text
from geostore.files.writing import Columns, Header

_DATE = re.compile(r"[12]\d{3}-\d\d-\d\d(?P<time>T\d\d:\d\d:\d\d)?")


def date_in(text: str) -> datetime.date | None:
    """The date or time that a reader once turned into this very text."""
    if len(text) in (10, 19) and (match := _DATE.fullmatch(text)):
        with suppress(ValueError):
            return (datetime.datetime if match["time"] else datetime.date).fromisoformat(text)
    return None


def with_types(
    header: Header, batches: Iterable[Columns], cleanup: ExitStack, integer_bits: int = 64
) -> tuple[list[type], Iterator[Columns]]:
    """Looks at every row first, since a column of numbers may end in a word. Mixed columns become text."""
    seen: list[set[type]] = [set() for _ in header.own]

    def noting() -> Iterator[Columns]:
        for columns in batches:
            for kinds, column in zip(seen, columns, strict=False):
                if str not in kinds:
                    kinds |= _kinds(column, integer_bits)
            yield columns

    replay = spooled(noting(), cleanup)
    types = [*map(_common_type, seen), *header.ours.values()]
    return types, (list(map(_converted, columns, types)) for columns in replay())


def _kinds(column: Sequence[Any], integer_bits: int) -> set[type]:
    kinds = set(map(type, column)) - {NoneType}
    if kinds == {str}:
        return {type(date_in(cell) or cell) for cell in column if cell is not None}
    largest = max(abs(cell) for cell in column if type(cell) is int) if int in kinds else 0
    if largest >= 2 ** (integer_bits - 1):
        kinds.add(str)
    elif largest > 2**53:
        kinds.add(_LongInteger)
    return kinds


class _LongInteger:
    """An integer that a float cannot hold."""


def _common_type(kinds: set[type]) -> type:
    if kinds == {int, _LongInteger}:
        return int
    if kinds == {int, float}:
        return float
    return next(iter(kinds)) if len(kinds) == 1 and not kinds & {dict, list} else str


def _converted(column: Sequence[Any], kind: type) -> Sequence[Any]:
    if kind is str and not set(map(type, column)) <= {str, NoneType}:
        return [None if cell is None else as_text(cell) for cell in column]
    if issubclass(kind, datetime.date):
        return [cell and date_in(cell) for cell in column]
    return column
