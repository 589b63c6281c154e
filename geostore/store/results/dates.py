"""Finds the column that holds a collection's dates, and reads it as days."""

import re
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from sqlalchemy import ColumnElement, Date, Text, func, literal

from geostore import tables
from geostore.errors import InputError
from geostore.store.results.filters import days_of
from geostore.store.server.database import Connection, key_array

_DATE_NAME = re.compile(r"date|datum|fecha|year|jahr|année|año|published|created|time", re.IGNORECASE)
_BOOKKEEPING_NAME = re.compile(r"modif|updat|edit|submit|identif|georef|interpret", re.IGNORECASE)

# For each column, over the first and the last documents: how many cells are filled, and how many read as dates.
_COLUMNS = """
    WITH own AS NOT MATERIALIZED (
        SELECT key FROM geostore.locations WHERE collection_id = (SELECT geostore.collection_id(%s))
    ), sample AS ((SELECT key FROM own ORDER BY key LIMIT 100) UNION (SELECT key FROM own ORDER BY key DESC LIMIT 100))
    SELECT name, count(*), count(day_first), count(month_first), count(*) FILTER (WHERE day_first <> month_first),
           bool_and(length(cell) <= 6)
    FROM sample, LATERAL (SELECT attributes FROM geostore.documents WHERE key = sample.key OFFSET 0) d,
         json_each_text(d.attributes) WITH ORDINALITY cells (name, cell, place),
         geostore.day_of(cell, true) day_first, geostore.day_of(cell, false) month_first
    WHERE cell <> '' GROUP BY name ORDER BY min(place)"""
# A day above 12 settles the order of day and month.
_ORDER = """
    SELECT geostore.day_of(attributes ->> %(name)s, true) IS NOT NULL FROM geostore.documents
    WHERE collection_id = (SELECT geostore.collection_id(%(collection)s))
      AND num_nulls(geostore.day_of(attributes ->> %(name)s, true), geostore.day_of(attributes ->> %(name)s, false)) = 1
    LIMIT 1"""


class DateColumn(NamedTuple):
    name: str
    filled: int
    read_day_first: int
    read_month_first: int
    ambiguous: int  # cells such as 03/04/2020
    has_only_years: bool

    @property
    def holds_dates(self) -> bool:
        return max(self.read_day_first, self.read_month_first) > self.filled / 2


class Calendar(NamedTuple):
    column: str
    is_day_first: bool


def columns(connection: Connection, collection: str) -> list[DateColumn]:
    """The columns that hold dates, the one most likely to say when a thing happened first."""
    return _likely(_sampled(connection, collection))


def calendar(connection: Connection, collection: str, name: str | None) -> Calendar | None:
    """How to read the column of that name, or else the likeliest. None if no name is given, and no column has dates."""
    sampled = _sampled(connection, collection)
    found = [column for column in sampled if column.name == name and column.holds_dates] if name else _likely(sampled)
    if name and not found:
        raise _no_dates(collection, name, _likely(sampled))
    return Calendar(found[0].name, _is_day_first(connection, collection, found[0])) if found else None


def day_of_document(connection: Connection, collection: str, name: str | None) -> ColumnElement[date]:
    """The day of a row of `documents`, which is null where its cell is no date."""
    if not (found := calendar(connection, collection, name)):
        raise _no_dates(collection, None, [])
    cell = tables.documents.c.attributes.op("->>")(literal(found.column, Text))
    return func.geostore.day_of(cell, found.is_day_first, type_=Date)


def days(connection: Connection, calendar: Calendar, keys: Sequence[int]) -> dict[int, date | None]:
    query = "SELECT key, geostore.day_of(attributes ->> %s, %s) FROM geostore.documents WHERE key = ANY (%s::bigint[])"
    return dict(connection.execute(query, [*calendar, key_array(keys)]).fetchall())


def period(since: str | None, until: str | None) -> tuple[date, date]:
    return days_of(since)[0] if since else date.min, days_of(until)[1] if until else date.max


def _no_dates(collection: str, name: str | None, likely: list[DateColumn]) -> InputError:
    others = ", ".join(column.name for column in likely)
    remedy = f"choose from {others}" if others else "dates come from a file's columns, such as one with 2024-03-15"
    return InputError(f"Collection {collection!r} has no date column{f' {name!r}' if name else ''}: {remedy}.")


def _sampled(connection: Connection, collection: str) -> list[DateColumn]:
    return list(map(DateColumn._make, connection.execute(_COLUMNS, [collection])))


def _likely(sampled: list[DateColumn]) -> list[DateColumn]:
    """Numbers of four digits are years only in a column whose name says so."""
    found = [each for each in sampled if each.holds_dates and (_DATE_NAME.search(each.name) or not each.has_only_years)]
    return sorted(found, key=lambda column: (bool(_BOOKKEEPING_NAME.search(column.name)), column.has_only_years))


def _is_day_first(connection: Connection, collection: str, column: DateColumn) -> bool:
    if column.read_day_first != column.read_month_first or not column.ambiguous:
        return column.read_day_first >= column.read_month_first
    if settled := connection.execute(_ORDER, {"collection": collection, "name": column.name}).fetchone():
        return settled[0]
    raise InputError(
        f"The dates in {column.name!r} could have the day or the month first: write them as 2024-03-15, and add the "
        "file again."
    )
