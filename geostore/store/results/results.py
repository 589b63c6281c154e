"""Results: writing the workers' answers, and reading them back beside their documents."""

from collections.abc import Iterable, Sequence
from typing import Any

from geostore.store.collections import Collection
from geostore.store.results.filters import Filter
from geostore.store.server.database import RESULTS_CHANNEL, Connection, copy_rows, key_array, value

FIELDS = ("id", "title", "source", "lat", "lon", "radius_km", "place", "region", "country", "note", "model_id")
EXCERPT_CHARACTERS = 200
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
    if wanted == Filter():
        query = "SELECT coalesce(string_agg(int8send(key), ''), '') FROM geostore.documents WHERE collection_id = %s"
        return connection.execute(query, [collection.id], binary=True).fetchall()[0][0]
    from geostore.store.results import browsing  # here, since the workers need no GeoAlchemy2

    return browsing.packed_keys(connection, collection.name, wanted)


def any_without_source(connection: Connection, collection_id: int) -> bool:
    query = "SELECT EXISTS (SELECT FROM geostore.documents WHERE collection_id = %s AND source_id IS NULL)"
    return value(connection, query, [collection_id])
