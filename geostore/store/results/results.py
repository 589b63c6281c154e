"""Results: writing the workers' answers, and reading them back beside their documents."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from geostore.store.collections import Collection
from geostore.store.server.database import RESULTS_CHANNEL, Connection, copy_rows, key_array, value

FIELDS = ("id", "title", "source", "lat", "lon", "radius_km", "place", "region", "country", "note", "model_id")
ANSWER_TYPES = {
    "key": "int8",
    "source": "text",
    "lat": "float8",
    "lon": "float8",
    "cell": "int8",
    "radius_km": "float8",
    "place": "text",
    "region": "text",
    "country": "text",
    "note": "text",
    "alternatives": "bytea",  # a real[] in PostgreSQL's binary form
    "max_radius_km": "float8",
    "within": "text",
    "collection_id": "int4",
    "model_id": "int4",
    "places_version": "int8",
}


class Filter(NamedTuple):
    box: tuple[float, float, float, float] | None = None  # west, south, east, north
    near: tuple[float, float, float] | None = None  # latitude, longitude, distance in km
    max_radius_km: float | None = None

    @property
    def place(self) -> list[float | None]:
        """The numbers of the box and of the circle, with None for those of one that is not given."""
        return [*(self.box or (None,) * 4), *(self.near or (None,) * 3)]


def add_answers(connection: Connection, rows: Iterable[Sequence[Any]]) -> None:
    copy_rows(connection, "locations", ANSWER_TYPES, rows)


def announce(connection: Connection, collection: str, documents: int, lease: int) -> None:
    """Tell listeners of a finished batch, and log it for the rate in `status`."""
    query = f"""
        WITH logged AS (
            INSERT INTO geostore.finished_batches (documents, started_at)
            SELECT %(documents)s, taken_at FROM geostore.leases WHERE token = %(lease)s
        )
        SELECT pg_notify('{RESULTS_CHANNEL}',
            json_build_object('collection', %(collection)s::text, 'documents', %(documents)s)::text)"""
    connection.execute(query, {"collection": collection, "documents": documents, "lease": lease})


def forget_old_batches(connection: Connection) -> None:
    connection.execute("DELETE FROM geostore.finished_batches WHERE finished_at < now() - interval '1 minute'")


def with_documents(connection: Connection, keys: Sequence[int]) -> dict[int, tuple]:
    """By key: the key, id, title, text, attributes and originals of the document, then the fields of its result."""
    query = """
        SELECT d.key, d.id, d.title, d.text, json_send(d.attributes), json_send(d.originals),
               l.lat, l.lon, l.radius_km, l.place, l.region, l.country, coalesce(l.source, 'unlocated'),
               CASE WHEN l.key IS NULL THEN 'still queued' ELSE l.note END
        FROM unnest(%s::bigint[]) wanted (key)
        CROSS JOIN LATERAL (SELECT * FROM geostore.documents WHERE key = wanted.key OFFSET 0) d
        LEFT JOIN LATERAL (SELECT * FROM geostore.locations WHERE key = wanted.key OFFSET 0) l ON true"""
    return {row[0]: row for row in connection.execute(query, [key_array(keys)], binary=True).fetchall()}


def matching_keys(connection: Connection, collection: Collection, wanted: Filter) -> bytes:
    """The keys of the documents that pass a filter, as big-endian 64-bit numbers in no order."""
    packed = "SELECT coalesce(string_agg(int8send(key), ''), '') FROM"
    if wanted == Filter():
        query = f"{packed} geostore.documents WHERE collection_id = %s"
        parameters: list[Any] = [collection.id]
    else:
        found = "geostore.find_keys(%s, geostore.box(%s, %s, %s, %s), %s, %s, %s, NULL, NULL, %s, NULL)"
        query, parameters = f"{packed} unnest({found}) key", [collection.name, *wanted.place, wanted.max_radius_km]
    return connection.execute(query, parameters, binary=True).fetchall()[0][0]


def any_without_source(connection: Connection, collection_id: int) -> bool:
    query = "SELECT EXISTS (SELECT FROM geostore.documents WHERE collection_id = %s AND source_id IS NULL)"
    return value(connection, query, [collection_id])


def read(connection: Connection, collection: str, ids: Sequence[str] | None) -> Iterator[dict[str, Any]]:
    """Rows of the view, in order of id and a page at a time, with no transaction held open between pages."""
    fields = (*FIELDS, "alternatives", "attributes")
    query = f"""
        SELECT d.twin, {", ".join(f"r.{field}" for field in fields)}
        FROM geostore.documents d JOIN geostore.results r USING (key)
        WHERE d.collection_id = (SELECT id FROM geostore.collections WHERE name = %s) AND (d.id, d.twin) > (%s, %s)
          {"" if ids is None else "AND d.id = ANY (%s)"}
        ORDER BY d.id, d.twin LIMIT 5000"""
    after = ("", 0)
    while rows := connection.execute(query, [collection, *after, *([] if ids is None else [list(ids)])]).fetchall():
        after = rows[-1][1], rows[-1][0]
        yield from (dict(zip(fields, row[1:], strict=True)) for row in rows)
