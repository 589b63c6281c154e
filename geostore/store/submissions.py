"""Jobs: documents that were handed in together, and are followed together."""

from collections.abc import Sequence
from typing import Any, NamedTuple
from uuid import UUID

from geostore.store import collections
from geostore.store.database import Connection, indexed_transaction, records, value

KEPT_DAYS = 7


class Submitted(NamedTuple):
    id: str
    text: str
    title: str
    lat: float | None
    lon: float | None


def submit(connection: Connection, collection: str, documents: Sequence[Submitted]) -> UUID:
    """Add or update the documents, all or none, and return the id of their job."""
    columns = [list(column) for column in zip(*documents, strict=True)]
    put = """
        SELECT FROM geostore.put_documents(
            %s, %b::text[], %b::text[], %b::text[], %s::float8[], %s::float8[], over_files => true)"""
    remember = """
        INSERT INTO geostore.jobs (collection_id, keys)
        SELECT %(collection)s, array_agg(d.key ORDER BY wanted.place)
        FROM unnest(%(ids)b::text[]) WITH ORDINALITY wanted (id, place), LATERAL (
            SELECT key FROM geostore.documents WHERE collection_id = %(collection)s AND id = wanted.id AND twin = 0
            OFFSET 0) d
        RETURNING id"""
    forget_old = """
        DELETE FROM geostore.jobs WHERE id = ANY (ARRAY(
            SELECT id FROM geostore.jobs WHERE submitted_at < now() - make_interval(days => %s)
            LIMIT 100 FOR UPDATE SKIP LOCKED))"""
    with indexed_transaction(connection):
        collection_id = collections.ensure(connection, collection).id
        connection.execute(put, [collection, *columns])
        connection.execute(forget_old, [KEPT_DAYS])
        return value(connection, remember, {"collection": collection_id, "ids": columns[0]})


def first_clash(connection: Connection, collection: str, documents: Sequence[Submitted]) -> int | None:
    """The index of the first document that would replace a different one from a file."""
    query = """
        SELECT d.* FROM geostore.collections c, unnest(%b::text[]) wanted (id), LATERAL (
            SELECT id, text, title, lat, lon FROM geostore.documents
            WHERE collection_id = c.id AND id = wanted.id AND twin = 0 AND source_id IS NOT NULL OFFSET 0) d
        WHERE c.name = %s"""
    rows = connection.execute(query, [[document.id for document in documents], collection])
    stored = {row[0]: row for row in rows}
    return next((index for index, new in enumerate(documents) if stored.get(new.id, new) != new), None)


def progress(connection: Connection, job_id: UUID) -> dict[str, Any] | None:
    query = """
        SELECT j.id, c.name AS collection, j.submitted_at, cardinality(j.keys) AS documents,
               (SELECT count(*) FROM geostore.queued_documents WHERE key = ANY (j.keys)) AS queued,
               (SELECT count(*) FROM geostore.failed_documents WHERE key = ANY (j.keys)) AS failed
        FROM geostore.jobs j JOIN geostore.collections c ON c.id = j.collection_id WHERE j.id = %s"""
    with indexed_transaction(connection):
        return next(iter(records(connection, query, [job_id])), None)


def keys(connection: Connection, job_id: UUID) -> list[int] | None:
    """In the order in which the documents were given."""
    return value(connection, "SELECT to_json(keys) FROM geostore.jobs WHERE id = %s", [job_id])
