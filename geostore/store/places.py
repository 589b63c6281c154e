"""A collection's own places, and the names that it ignores."""

from array import array
from collections.abc import Iterable, Sequence
from typing import Any

from geostore.store import collections
from geostore.store.mentions import upkeep
from geostore.store.server.database import Connection, copy_rows, records, value

_TYPES = {
    "collection_id": "int4",
    "source": "int4",
    "name": "text",
    "lat": "float8",
    "lon": "float8",
    "population": "float8",
}


def add(connection: Connection, collection_id: int, places: Iterable[tuple]) -> int:
    """Store name, latitude, longitude and population of each place under a new source, which `publish` completes."""
    collections.lock_for_loading(connection, collection_id)
    query = "INSERT INTO geostore.place_sources (collection_id, identity) VALUES (%s, '') RETURNING id"
    source = value(connection, query, [collection_id])
    copy_rows(connection, "own_places", _TYPES, ((collection_id, source, *place) for place in places))
    return source


def publish(connection: Connection, collection_id: int, source: int, identity: str) -> None:
    """Name a new source, and have it replace the one that had that name."""
    _delete(connection, collection_id, identity)
    connection.execute("UPDATE geostore.place_sources SET identity = %s WHERE id = %s", [identity, source])
    _mark_changed(connection, collection_id)


def remove(connection: Connection, collection_id: int, identity: str | None) -> int:
    """Delete the places of one source, or of all."""
    if removed := _delete(connection, collection_id, identity):
        _mark_changed(connection, collection_id)
    return removed


def set_ignored(connection: Connection, collection_id: int, names: Sequence[str], ignored: bool) -> int:
    query = (
        "INSERT INTO geostore.ignored_names SELECT %s, unnest(%s::text[]) ON CONFLICT DO NOTHING"
        if ignored
        else "DELETE FROM geostore.ignored_names WHERE collection_id = %s AND name = ANY (%s)"
    )
    if changed := connection.execute(query, [collection_id, list(names)]).rowcount:
        _mark_changed(connection, collection_id)
    return changed


def read(connection: Connection, collection_id: int) -> tuple[list[str], array, array, array]:
    """Names, latitudes, longitudes and populations, of which an unknown one is 0."""
    query = """
        COPY (SELECT name, lat, lon, coalesce(population, 0) FROM geostore.own_places WHERE collection_id = %s)
        TO STDOUT (FORMAT BINARY)"""
    names, numbers = [], array("d")
    with connection.cursor().copy(query, [collection_id]) as copy:
        copy.set_types(["text", "float8", "float8", "float8"])
        for row in copy.rows():
            names.append(row[0])
            numbers.extend(row[1:])
    return names, numbers[0::3], numbers[1::3], numbers[2::3]


def count(connection: Connection, collection_id: int) -> int:
    """How many names it has, its own and the ignored ones together."""
    query = """
        SELECT (SELECT count(*) FROM geostore.own_places WHERE collection_id = %(id)s)
             + (SELECT count(*) FROM geostore.ignored_names WHERE collection_id = %(id)s)"""
    return value(connection, query, {"id": collection_id})


def ignored(connection: Connection, collection_id: int) -> list[str]:
    query = "SELECT name FROM geostore.ignored_names WHERE collection_id = %s ORDER BY name"
    return [name for (name,) in connection.execute(query, [collection_id])]


def files(connection: Connection, collection_id: int) -> list[dict[str, Any]]:
    query = """
        SELECT identity AS source,
               (SELECT count(*) FROM geostore.own_places p WHERE (p.collection_id, p.source) = (s.collection_id, s.id))
               AS names
        FROM geostore.place_sources s WHERE collection_id = %s ORDER BY id"""
    return records(connection, query, [collection_id])


def _delete(connection: Connection, collection_id: int, identity: str | None) -> int:
    query = """
        WITH gone AS (
            DELETE FROM geostore.place_sources WHERE collection_id = %(id)s AND identity = coalesce(%(of)s, identity)
            RETURNING id
        )
        DELETE FROM geostore.own_places WHERE collection_id = %(id)s AND source IN (SELECT id FROM gone)"""
    return connection.execute(query, {"id": collection_id, "of": identity}).rowcount


def _mark_changed(connection: Connection, collection_id: int) -> None:
    """The version is a time, not a count, so that a restored store cannot reuse one that a worker has cached."""
    now = value(connection, "SELECT (extract(epoch FROM clock_timestamp()) * 1e6)::bigint")
    collections.update(connection, collection_id, places_version=now)
    upkeep.queue(connection, collection_id)
