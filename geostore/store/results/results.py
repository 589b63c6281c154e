"""Results: announcing the workers' answers, and finding the documents to export."""

from geostore.store.collections import Collection
from geostore.store.results.filters import Filter
from geostore.store.server.database import RESULTS_CHANNEL, Connection, value

FIELDS = (
    *("id", "title", "source", "lat", "lon", "radius_km", "confidence"),
    *("place", "county", "region", "country", "note", "model_id", "updated_at"),
)
EXCERPT_CHARACTERS = 200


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
