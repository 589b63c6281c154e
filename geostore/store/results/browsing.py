"""Results as people and programs read them: by page, by doubt, one at a time, as counts and as tiles."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

from sqlalchemy import Select, Text, any_, exists, func, literal, literal_column, select, tuple_
from sqlalchemy.dialects.postgresql import ARRAY

from geostore import tables
from geostore.store.results import dates, selection
from geostore.store.results.filters import Filter
from geostore.store.results.results import EXCERPT_CHARACTERS, FIELDS
from geostore.store.results.selection import located
from geostore.store.server.database import Connection, key_array, records, value
from geostore.store.server.schema import postgis_schema

SEARCH_LIMIT_S = 30

Result = dict[str, Any]
Doubt = tuple[float | None, int]  # a radius and a key, which give a result its place in the review

_PERIODS = {"year": "YYYY", "month": "YYYY-MM", "day": "YYYY-MM-DD"}
_FIRST_COLUMN: Any = literal_column("1")
_COLUMNS = ", ".join(f"r.{field}" for field in ("key", *FIELDS, "alternatives", "attributes"))
_BRIEF = f"{_COLUMNS}, left(r.text, {EXCERPT_CHARACTERS}) AS excerpt"


def page(connection: Connection, collection: str, wanted: Filter, after_key: int | None, limit: int) -> list[Result]:
    with _matching(connection, collection, wanted) as condition:
        connection.execute("SET LOCAL max_parallel_workers_per_gather = 0")  # starting them takes longer than a page
        query = select(located.c.key).where(condition).order_by(located.c.key).limit(limit)
        if after_key is not None:
            query = query.where(located.c.key > after_key)
        return _results_of(connection, query)


def in_order_of_id(
    connection: Connection, collection: str, wanted: Filter, ids: Sequence[str] | None, after: Result | None, limit: int
) -> list[Result]:
    """The page that follows the result `after`, with the view's own columns and no excerpt."""
    documents, results = tables.documents, tables.results
    query = (
        select(*(results.c[field] for field in ("key", *FIELDS, "alternatives", "attributes")))
        .join_from(documents, located, located.c.key == documents.c.key)
        .join(results, results.c.key == documents.c.key)
        .where(documents.c.collection_id == select(func.geostore.collection_id(collection)).scalar_subquery())
        .order_by(documents.c.id, documents.c.key)
        .limit(limit)
    )
    if ids is not None:
        query = query.where(documents.c.id == any_(literal(list(ids), ARRAY(Text))))
    if after:
        query = query.where(tuple_(documents.c.id, documents.c.key) > (after["id"], after["key"]))
    with selection.matching(connection, collection, wanted) as condition:
        return selection.rows(connection, query.where(condition))


def packed_keys(connection: Connection, collection: str, wanted: Filter) -> bytes:
    """As big-endian 64-bit numbers, in no order."""
    packed = func.string_agg(func.int8send(located.c.key), literal_column("''"))
    with selection.matching(connection, collection, wanted) as condition:
        return selection.scalar(connection, select(packed).where(condition)) or b""


def by_keys(connection: Connection, keys: Sequence[int]) -> list[Result]:
    return records(connection, f"SELECT {_BRIEF} FROM geostore.results_of(%s::bigint[]) r", [key_array(keys)])


def least_sure(
    connection: Connection, collection: str, wanted: Filter, offset: int, limit: int, after: Doubt | None
) -> list[Result]:
    query = select(located.c.key).order_by(located.c.radius_km.desc(), located.c.key).limit(limit)
    query = query.offset(literal(offset, located.c.key.type))
    is_reviewed = exists().where(tables.corrections.c.key == located.c.key, tables.corrections.c.in_force)
    query = query.where(~is_reviewed, *([_follows(*after)] if after else []))
    with _matching(connection, collection, wanted) as condition:
        return _results_of(connection, query.where(condition))


def whole(connection: Connection, key: int) -> Result | None:
    """With its text, what confined its answer, and whether its id means this document and not a twin."""
    query = f"""
        SELECT {_BRIEF}, r.collection, r.text, nullif(concat_ws(';', d.within, l.within), '') AS within,
               l.correction_id IS NOT NULL AS corrected, v.verdict, v.version,
               geostore.document_key(r.collection, r.id) = r.key AS correctable
        FROM geostore.results r JOIN geostore.documents d USING (key) JOIN geostore.locations l USING (key)
        JOIN geostore.reviews v USING (key) WHERE r.key = %s::bigint"""
    return next(iter(records(connection, query, [key])), None)


def has_document(connection: Connection, key: int) -> bool:
    return value(connection, "SELECT EXISTS (SELECT FROM geostore.documents WHERE key = %s::bigint)", [key])


def counts(connection: Connection, collection: str, wanted: Filter, by: str) -> list[dict[str, Any]]:
    """For each group, its labels and its `count`. Periods come in order, and other groups the largest first."""
    count = func.count().label("count")
    with _matching(connection, collection, wanted) as condition:
        if by in _PERIODS:
            day = dates.day_of_document(connection, collection, wanted.date_column)
            period = func.to_char(day, _PERIODS[by]).label(by)
            joined = located.join(tables.documents, tables.documents.c.key == located.c.key)
            query = select(period, count).select_from(joined).group_by(_FIRST_COLUMN).order_by(_FIRST_COLUMN)
        else:
            labels = [located.c.country, located.c.region] if by == "region" else [located.c[by]]
            query = select(*labels, count).group_by(*labels).order_by(count.desc(), *labels)
        return selection.rows(connection, query.where(condition))


def extent(connection: Connection, collection: str, wanted: Filter) -> list[float] | None:
    """West, south, east, north. East is past 180 where the box is narrower across the antimeridian."""
    lat, lon = located.c.lat, located.c.lon
    across = func.min(lon).filter(lon >= 0), func.max(lon).filter(lon < 0) + 360
    query = select(func.min(lat), func.max(lat), func.min(lon), func.max(lon), *across)
    with _matching(connection, collection, wanted) as condition:
        south, north, west, east, far_west, far_east = selection.rows(connection, query.where(condition))[0].values()
    if south is None:
        return None
    if None not in (far_west, far_east) and far_east - far_west < min(east - west, 180):
        west, east = far_west, far_east
    return [west, south, east, north]


def tile(connection: Connection, collection: str, wanted: Filter, z: int, x: int, y: int) -> bytes:
    if wanted._replace(max_radius_km=None) == Filter():  # most tiles, and there is nothing to compose
        query = "SELECT geostore.tile(%s, %s::integer, %s::integer, %s::integer, %s)"
        return value(connection, query, [collection, z, x, y, wanted.max_radius_km]) or b""
    query = "SELECT geostore.tile_where(%s, %s::integer, %s::integer, %s::integer)"
    with _matching(connection, collection, wanted) as condition:
        return value(connection, query, [selection.as_sql(connection, condition), z, x, y]) or b""


def circle(connection: Connection, lat: float, lon: float, radius_km: float) -> dict[str, Any]:
    query = f"SELECT {postgis_schema(connection)}.ST_AsGeoJSON(geostore.circle(%s, %s, %s), 6)::json"
    return value(connection, query, [lat, lon, radius_km])


def _follows(radius_km: float | None, key: int) -> selection.Condition:
    """Results with no radius come first."""
    is_later = (located.c.radius_km == radius_km) & (located.c.key > literal(key, located.c.key.type))
    return is_later | (located.c.radius_km.is_not(None) if radius_km is None else located.c.radius_km < radius_km)


def _results_of(connection: Connection, keys: Select) -> list[Result]:
    query, parameters = selection.compiled(keys)
    return records(connection, f"SELECT {_BRIEF} FROM geostore.results_of(ARRAY({query})) r", parameters)


def _matching(connection: Connection, collection: str, wanted: Filter) -> AbstractContextManager[selection.Condition]:
    """A search with no index reads every text, and would hold its connection long after the caller has gone."""
    return selection.matching(connection, collection, wanted, SEARCH_LIMIT_S if wanted.reads_documents else None)
