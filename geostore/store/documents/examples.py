"""Examples: the documents that have a position from their source or from a person."""

from collections.abc import Sequence
from typing import NamedTuple

from geostore.store.server.database import Connection, key_array, value

_OF_COLLECTION = "FROM geostore.locations WHERE collection_id = %s AND source = 'given'"


class Clock(NamedTuple):
    """Running totals for a collection. They only grow, so comparing two says whether anything happened between."""

    changed: int  # examples added, changed or deleted
    retired: int  # examples changed or deleted


def count(connection: Connection, collection_id: int) -> int:
    return value(connection, f"SELECT count(*) {_OF_COLLECTION}", [collection_id])


def clock(connection: Connection, collection_id: int) -> Clock:
    query = """
        SELECT coalesce(sum(changed), 0)::bigint, coalesce(sum(retired), 0)::bigint
        FROM geostore.example_changes WHERE collection_id = %s"""
    return Clock(*connection.execute(query, [collection_id]).fetchall()[0])


def compact_clock(connection: Connection, collection_id: int) -> None:
    """Writers only append to the clock, so that they never wait for each other. This sums its rows into one."""
    query = """
        WITH old AS (DELETE FROM geostore.example_changes WHERE collection_id = %s RETURNING *)
        INSERT INTO geostore.example_changes SELECT collection_id, sum(changed), sum(retired) FROM old GROUP BY 1"""
    connection.execute(query, [collection_id])


def inventory(connection: Connection, collection_id: int) -> bytes:
    """The key and revision of every example as big-endian 64-bit pairs, in no order."""
    query = f"SELECT coalesce(string_agg(int8send(key) || int8send(revision), ''), '') {_OF_COLLECTION}"
    return connection.execute(query, [collection_id], binary=True).fetchall()[0][0]


def read(connection: Connection, keys: Sequence[int]) -> list[tuple]:
    """Key, revision, text, latitude, longitude, uncertainty and whether it is a correction, in order of key."""
    query = """
        SELECT l.key, l.revision, geostore.full_text(d.title, d.text), l.lat, l.lon, coalesce(l.radius_km, 'NaN'),
               l.correction_id IS NOT NULL
        FROM unnest(%s::bigint[]) wanted (key),
        LATERAL (SELECT * FROM geostore.locations WHERE key = wanted.key AND source = 'given' OFFSET 0) l,
        LATERAL (SELECT title, text FROM geostore.documents WHERE key = l.key OFFSET 0) d"""
    return sorted(connection.execute(query, [key_array(keys)], binary=True).fetchall())
