"""Examples: the documents that have a position from their source or from a person."""

from collections.abc import Sequence
from operator import itemgetter
from typing import NamedTuple

from geostore.store.documents.documents import FULL_TEXT, Document
from geostore.store.server.database import Connection, copy_rows, encode_rows, key_array, value

_TYPES = {
    "key": "int8",
    "lat": "float8",
    "lon": "float8",
    "radius_km": "float8",
    "cell": "int8",
    "collection_id": "int4",
    "revision": "int8",
    "source": "text",
}
_LONGEST_RUN = 100_000
_OF_COLLECTION = "FROM geostore.locations WHERE collection_id = %s AND source = 'given'"


class Clock(NamedTuple):
    """Running totals for a collection. They only grow, so comparing two says whether anything happened between."""

    changed: int  # examples added, changed or deleted
    retired: int  # examples changed or deleted


class Backlog:
    """New examples on their way in. Neighbours share index pages, so they go in long runs in order of cell.

    One run is handed out while the next is gathered, which keeps PostgreSQL evenly busy.
    """

    def __init__(self) -> None:
        self._seen = 0
        self._gathered: list[tuple] = []
        self._run: list[tuple] = []

    def exchange(self, placed: Sequence[Document], cells: Sequence[int]) -> list[tuple]:
        """Take new documents with these cells, and give about as many rows to store."""
        self._seen += len(placed)
        self._gathered += [
            (d.key, d.lat, d.lon, d.uncertainty_km, cell, d.collection_id, 1, "given")
            for d, cell in zip(placed, cells, strict=True)
        ]
        if not self._run and len(self._gathered) >= min(self._seen // 8, _LONGEST_RUN):
            self._run = self.rest()
        rows, self._run[: len(placed)] = self._run[: len(placed)], []
        return rows

    def rest(self) -> list[tuple]:
        rows, self._run, self._gathered = self._run + sorted(self._gathered, key=itemgetter(4)), [], []
        return rows


def encode(connection: Connection, rows: Sequence[tuple]) -> bytes:
    return encode_rows(connection, _TYPES, rows)


def add(connection: Connection, collection_id: int, encoded: bytes, count: int) -> None:
    copy_rows(connection, "locations", _TYPES, encoded)
    query = "INSERT INTO geostore.example_changes (collection_id, changed) VALUES (%s, %s)"
    connection.execute(query, [collection_id, count])


def cells_of(connection: Connection, lat: Sequence[float], lon: Sequence[float]) -> list[int]:
    query = "SELECT geostore.healpix_cell(lat, lon) FROM unnest(%s::float8[], %s::float8[]) points (lat, lon)"
    return [cell for (cell,) in connection.execute(query, [list(lat), list(lon)])]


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
    query = f"""
        SELECT l.key, l.revision, {FULL_TEXT}, l.lat, l.lon, coalesce(l.radius_km, 'NaN'), l.note IS NOT NULL
        FROM unnest(%s::bigint[]) wanted (key),
        LATERAL (SELECT * FROM geostore.locations WHERE key = wanted.key AND source = 'given' OFFSET 0) l,
        LATERAL (SELECT title, text FROM geostore.documents WHERE key = l.key OFFSET 0) d"""
    return sorted(connection.execute(query, [key_array(keys)], binary=True).fetchall())
