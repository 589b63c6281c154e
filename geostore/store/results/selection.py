"""Turns a filter into conditions on the table `locations`, and runs the queries that are composed from them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from geoalchemy2 import Geography
from sqlalchemy import ColumnElement, Select, and_, cast, exists, func, literal_column, or_
from sqlalchemy.dialects.postgresql.psycopg import PGDialect_psycopg

from geostore import tables
from geostore.errors import InputError
from geostore.store.results import dates
from geostore.store.results.filters import Filter
from geostore.store.server.database import USE_POSTGIS, Connection, records, value

Condition = ColumnElement[bool]

located = tables.locations.alias("l")  # the name by which the SQL functions know it

_DIALECT = PGDialect_psycopg(paramstyle="pyformat")
_GEOGRAPHY = Geography(geometry_type=None)


@contextmanager
def matching(
    connection: Connection, collection: str, wanted: Filter, limit_s: int | None = None
) -> Iterator[Condition]:
    """The condition on `located`, for queries inside this block. `limit_s` ends those that take longer."""
    timeout = f", set_config('statement_timeout', '{limit_s}s', true)" if limit_s else ""
    # The database writes the part that its own public functions share: the collection, the radius and the search.
    begin = f"SELECT geostore.filter_sql(%s, %s, %s), {USE_POSTGIS}, set_config('jit', 'off', true){timeout}"
    try:
        with connection.transaction():
            shared = value(connection, begin, [collection, wanted.max_radius_km, wanted.search])
            yield and_(literal_column(shared), *_conditions(connection, collection, wanted))
    except psycopg.errors.QueryCanceled:
        if not limit_s:
            raise
        raise InputError(
            f"The search took over {limit_s} s: narrow it, or index the texts with `geostore index`."
        ) from None


def rows(connection: Connection, query: Select) -> list[dict[str, Any]]:
    return records(connection, *compiled(query))


def scalar(connection: Connection, query: Select) -> Any:
    """In binary form, since it may be a whole collection's keys."""
    return connection.execute(*compiled(query), binary=True).fetchall()[0][0]


def as_sql(connection: Connection, condition: Condition) -> str:
    """With its values quoted in place, for a SQL function that plans its own queries."""
    return psycopg.ClientCursor(connection).mogrify(*compiled(condition))


def compiled(expression: Select | Condition) -> tuple[str, dict[str, Any]]:
    statement = expression.compile(dialect=_DIALECT)
    return str(statement), dict(statement.params or {})


def _conditions(connection: Connection, collection: str, wanted: Filter) -> Iterator[Condition]:
    if wanted.box:
        yield _in_box(*wanted.box)
    if wanted.near:
        lat, lon, distance_km = wanted.near
        centre = cast(func.ST_MakePoint(lon, lat), _GEOGRAPHY)
        yield func.ST_DWithin(cast(located.c.geom, _GEOGRAPHY), centre, distance_km * 1000)
    if wanted.area:
        from geostore.store.results.areas import labels_of  # it loads the gazetteer

        areas = labels_of(wanted.area)
        yield or_(*(and_(*(located.c[column] == label for column, label in area.items())) for area in areas))
    if wanted.source:
        yield or_(*(located.c.source == source for source in wanted.source.split(",")))
    if wanted.since or wanted.until:
        day = dates.day_of_document(connection, collection, wanted.date_column)
        is_in_period = day.between(*dates.period(wanted.since, wanted.until))
        # By name, so that the condition also stands alone, where SQLAlchemy sees no outer query to refer to.
        yield exists().where(tables.documents.c.key == literal_column("l.key"), is_in_period).correlate(None)


def _in_box(west: float, south: float, east: float, north: float) -> Condition:
    if west > east:
        return or_(_in_box(west, south, 180, north), _in_box(-180, south, east, north))
    # The index holds rounded boxes, so the numbers themselves decide at the edges.
    is_near = located.c.geom.intersects(func.ST_MakeEnvelope(west, south, east, north, 4326))
    return and_(is_near, located.c.lon.between(west, east), located.c.lat.between(south, north))
