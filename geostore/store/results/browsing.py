"""Results as people and programs page through them: by filter, by doubt, one at a time, and as tiles."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple

import psycopg

from geostore.errors import InputError
from geostore.store.results.results import FIELDS, Filter
from geostore.store.server.database import Connection, key_array, records, value
from geostore.store.server.schema import postgis_schema

EXCERPT_CHARACTERS = 200
SEARCH_LIMIT_S = 30

Result = dict[str, Any]

_COLUMNS = ", ".join(f"r.{field}" for field in ("key", *FIELDS, "alternatives", "attributes"))
_BRIEF = f"{_COLUMNS}, left(r.text, {EXCERPT_CHARACTERS}) AS excerpt"


class Selection(NamedTuple):
    collection: str
    max_radius_km: float | None = None
    search: str | None = None


def page(
    connection: Connection, selection: Selection, where: Filter, after_key: int | None, limit: int
) -> list[Result]:
    query = f"""
        SELECT {_BRIEF} FROM geostore.find(
            %s, geostore.box(%s, %s, %s, %s), %s, %s, %s, %s::bigint, %s::integer, %s, %s) r"""
    with _bounded(connection, selection):
        return records(connection, query, [selection.collection, *where.place, after_key, limit, *selection[1:]])


def by_keys(connection: Connection, keys: Sequence[int]) -> list[Result]:
    return records(connection, f"SELECT {_BRIEF} FROM geostore.results_of(%s::bigint[]) r", [key_array(keys)])


def least_sure(
    connection: Connection, selection: Selection, source: Literal["predicted", "unlocated"], offset: int, limit: int
) -> list[Result]:
    with _bounded(connection, selection):
        query = f"""
            SELECT l.key FROM geostore.locations l WHERE {_condition(connection, selection)} AND l.source = %s
            ORDER BY l.radius_km DESC, l.key OFFSET %s LIMIT %s"""
        return by_keys(connection, [key for (key,) in connection.execute(query, [source, offset, limit])])


def whole(connection: Connection, key: int) -> Result | None:
    """With its text, what confined its answer, and whether its id means this document and not a twin."""
    query = f"""
        SELECT {_BRIEF}, r.collection, r.text, nullif(concat_ws(';', d.within, l.within), '') AS within,
               EXISTS (SELECT FROM geostore.corrections WHERE key = r.key AND ended_at IS NULL) AS corrected,
               geostore.document_key(r.collection, r.id) = r.key AS correctable
        FROM geostore.results r JOIN geostore.documents d USING (key) JOIN geostore.locations l USING (key)
        WHERE r.key = %s::bigint"""
    return next(iter(records(connection, query, [key])), None)


def extent(connection: Connection, selection: Selection) -> list[float] | None:
    """West, south, east, north. East is past 180 where the box is narrower across the antimeridian."""
    with _bounded(connection, selection):
        query = f"""
            SELECT min(lat), max(lat), min(lon), max(lon),
                   min(lon) FILTER (WHERE lon >= 0), max(lon) FILTER (WHERE lon < 0) + 360
            FROM geostore.locations l WHERE {_condition(connection, selection)}"""
        south, north, west, east, far_west, far_east = connection.execute(query, []).fetchall()[0]
    if south is None:
        return None
    if None not in (far_west, far_east) and far_east - far_west < min(east - west, 180):
        west, east = far_west, far_east
    return [west, south, east, north]


def tile(connection: Connection, selection: Selection, z: int, x: int, y: int) -> bytes:
    query = "SELECT geostore.tile(%s, %s::integer, %s::integer, %s::integer, %s, %s)"
    with _bounded(connection, selection):
        return value(connection, query, [selection.collection, z, x, y, *selection[1:]]) or b""


def circle(connection: Connection, lat: float, lon: float, radius_km: float) -> dict[str, Any]:
    query = f"SELECT {postgis_schema(connection)}.ST_AsGeoJSON(geostore.circle(%s, %s, %s), 6)::json"
    return value(connection, query, [lat, lon, radius_km])


def _condition(connection: Connection, selection: Selection) -> str:
    """The database quotes the values in it. It is for a query that takes parameters, hence the doubled signs."""
    return value(connection, "SELECT geostore.filter_sql(%s, %s, %s)", selection).replace("%", "%%")


@contextmanager
def _bounded(connection: Connection, selection: Selection) -> Iterator[None]:
    """A search with no index reads every text, and would hold its connection long after the caller has gone."""
    if not selection.search:
        yield
        return
    try:
        with connection.transaction():
            connection.execute(f"SET LOCAL statement_timeout = '{SEARCH_LIMIT_S}s'")
            yield
    except psycopg.errors.QueryCanceled:
        raise InputError(
            f"The search took over {SEARCH_LIMIT_S} s: narrow it, or index the texts with `geostore index`."
        ) from None
