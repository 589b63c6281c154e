"""Jobs: documents that were handed in together, and are followed together."""

from collections.abc import Sequence
from typing import Any, NamedTuple
from uuid import UUID

import psycopg

from geostore.store import collections
from geostore.store.server.database import Connection, indexed_transaction, records, value

KEPT_DAYS = 7


class Submitted(NamedTuple):
    id: str
    text: str
    title: str
    lat: float | None
    lon: float | None


class IdTaken(Exception):
    """Its argument is an id that belongs to a different document from a file."""


def submit(connection: Connection, collection: str, documents: Sequence[Submitted], over_files: bool) -> UUID:
    """Add or update the documents, all or none, and return the id of their job."""
    columns = [list(column) for column in zip(*documents, strict=True)]
    put = """
        SELECT FROM geostore.put_documents(
            %s, %b::text[], %b::text[], %b::text[], %s::float8[], %s::float8[], over_files => %s)"""
    remember = """
        INSERT INTO geostore.jobs (collection_id, keys)
        SELECT %(collection)s, array_agg(d.key ORDER BY wanted.place)
        FROM unnest(%(ids)b::text[]) WITH ORDINALITY wanted (id, place), LATERAL (
            SELECT key FROM geostore.documents WHERE collection_id = %(collection)s AND id = wanted.id AND twin = 0
            AND watch_id IS NULL OFFSET 0) d
        RETURNING id"""
    forget_old = """
        DELETE FROM geostore.jobs WHERE id = ANY (ARRAY(
            SELECT id FROM geostore.jobs WHERE submitted_at < now() - make_interval(days => %s)
            LIMIT 100 FOR UPDATE SKIP LOCKED))"""
    with indexed_transaction(connection):
        collection_id = collections.ensure(connection, collection).id
        try:
            connection.execute(put, [collection, *columns, over_files])
        except psycopg.Error as error:
            if error.diag.constraint_name == "ids_from_files":
                raise IdTaken(error.diag.message_detail) from None
            raise
        connection.execute(forget_old, [KEPT_DAYS])
        return value(connection, remember, {"collection": collection_id, "ids": columns[0]})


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
