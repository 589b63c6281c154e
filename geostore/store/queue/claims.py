"""Workers' claims on queued documents. A row is free unless a live lease holds it."""

from collections.abc import Sequence
from typing import NamedTuple

from geostore.store.mentions import writing
from geostore.store.models.versions import AWAITING_A_MODEL
from geostore.store.queue.leases import IS_FREE
from geostore.store.server.database import Connection, indexed_transaction, key_array, value

# Each death of a worker shrinks the batches of the documents that it held, until the one at fault is alone.
BATCH_SIZES = (2000, 100, 10, 1, 1, 1)
MAX_ATTEMPTS = len(BATCH_SIZES)
_BATCH_BYTES = 8_000_000
_IN_LANE = "priority = %(priority)s AND collection_id = %(collection_id)s AND training_id = %(training_id)s"


class Lane(NamedTuple):
    """Queued documents that can share a batch."""

    priority: int
    collection_id: int
    training_id: int


class Claimed(NamedTuple):
    key: int
    text: str
    own_within: str | None
    within: str | None
    max_radius_km: float | None
    title_length: int  # of the text's first line, or 0 if it has no title
    mentions_only: bool  # it has its result, and keeps it

    @property
    def confinement(self) -> str | None:
        return ";".join(filter(None, (self.own_within, self.within))) or None


def open_lanes(connection: Connection) -> list[Lane]:
    """The lanes that hold a free document and wait for no training, the most urgent first."""
    order = "priority, collection_id, training_id"
    query = f"""
        WITH RECURSIVE lane AS (
            (SELECT {order} FROM geostore.queued_documents ORDER BY {order} LIMIT 1)
            UNION ALL
            SELECT next.* FROM lane, LATERAL (
                SELECT {order} FROM geostore.queued_documents
                WHERE ({order}) > (lane.priority, lane.collection_id, lane.training_id) ORDER BY {order} LIMIT 1
            ) next
        )
        SELECT lane.* FROM lane, LATERAL (
            SELECT FROM geostore.queued_documents
            WHERE NOT EXISTS (
                SELECT FROM geostore.model_versions WHERE id = lane.training_id AND state IN ('waiting', 'training')
            ) AND lane.collection_id NOT IN ({AWAITING_A_MODEL})
            AND ({order}) = (lane.priority, lane.collection_id, lane.training_id) AND {IS_FREE}
            ORDER BY key LIMIT 1
        ) free
        ORDER BY priority, random()"""
    with indexed_transaction(connection):
        connection.execute("SET LOCAL enable_bitmapscan = off")
        return [Lane(*row) for row in connection.execute(query)]


def claim(connection: Connection, lane: Lane, lease: int) -> list[Claimed]:
    free = f"FROM geostore.queued_documents WHERE {_IN_LANE} AND {IS_FREE} ORDER BY key"
    query = f"""
        WITH head AS (
            SELECT ctid, key, size {free}
            LIMIT coalesce((%(sizes)s::int[])[(SELECT attempts + 1 {free} LIMIT 1)], 1) FOR UPDATE SKIP LOCKED
        ), claimed AS (
            UPDATE geostore.queued_documents SET lease = %(lease)s
            WHERE ctid = ANY (ARRAY(
                SELECT ctid FROM (SELECT ctid, sum(size) OVER (ORDER BY key) - size AS before FROM head) sized
                WHERE before < {_BATCH_BYTES}))
            RETURNING key, within, max_radius_km, mentions_only
        )
        SELECT q.key, geostore.full_text(d.title, d.text), d.within, q.within, q.max_radius_km, length(d.title),
               q.mentions_only
        FROM claimed q, LATERAL (SELECT * FROM geostore.documents d WHERE d.key = q.key OFFSET 0) d"""
    arguments = lane._asdict() | {"lease": lease, "sizes": list(BATCH_SIZES)}
    with indexed_transaction(connection):
        # A claim that a crash forgets costs nothing.
        connection.execute("SET LOCAL enable_bitmapscan = off; SET LOCAL synchronous_commit = off")
        return list(map(Claimed._make, connection.execute(query, arguments, binary=True).fetchall()))


def take_out(connection: Connection, keys: Sequence[int], lease: int) -> set[int]:
    """Dequeue those of `keys` that the lease still holds, and drop their old results, to make way for new ones.

    A row that someone is changing is skipped, so a worker never waits for a long load.
    """
    query = """
        WITH taken AS (
            DELETE FROM geostore.queued_documents WHERE ctid = ANY (ARRAY(
                SELECT ctid FROM geostore.queued_documents WHERE key = ANY (%s::bigint[]) AND lease = %s
                FOR UPDATE SKIP LOCKED))
            RETURNING key, replaces, mentions_only
        ), replaced AS (
            DELETE FROM geostore.locations WHERE key = ANY (ARRAY(SELECT key FROM taken WHERE replaces))
            RETURNING key, source, lat, lon
        ), forgiven AS (
            DELETE FROM geostore.failed_documents
            WHERE key = ANY (ARRAY(SELECT key FROM taken WHERE replaces OR mentions_only))
        )
        SELECT (SELECT json_agg(key) FROM taken),
               geostore.remember_predictions(array_agg(key), array_agg(point(lon, lat)))
        FROM replaced WHERE source = 'predicted'"""
    return set(value(connection, query, [key_array(keys), lease]) or ())


def set_aside(connection: Connection, key: int, lease: int, error: str) -> None:
    """End a document that cannot be answered as unlocated, and keep its error until it is retried.

    One that was queued only for its mentions keeps its result.
    """
    terms = "SELECT collection_id, max_radius_km, within, mentions_only FROM geostore.queued_documents WHERE key = %s"
    query = """
        WITH listed AS (
            INSERT INTO geostore.failed_documents (key, collection_id, error) VALUES (%(key)s, %(id)s, %(error)s)
        )
        INSERT INTO geostore.locations
            (key, collection_id, model_id, places_version, source, note, max_radius_km, within)
        SELECT %(key)s, id, active_model_id, places_version, 'unlocated', 'failed: ' || %(error)s, %(km)s, %(within)s
        FROM geostore.collections WHERE id = %(id)s AND NOT %(keeps_result)s"""
    row = connection.execute(terms, [key]).fetchone()
    if row and take_out(connection, [key], lease):
        printable = repr(error[:500])[1:-1]
        arguments = dict(zip(("id", "km", "within", "keeps_result"), row, strict=True), key=key, error=printable)
        connection.execute(query, arguments)
        writing.forget(connection, [key])


def count_deaths(connection: Connection, leases: Sequence[int]) -> None:
    """Count an attempt for the documents of dead leases, and set aside one that has died alone too often."""
    query = f"""
        WITH counted AS (
            UPDATE geostore.queued_documents SET attempts = least(attempts + 1, {MAX_ATTEMPTS}) WHERE key IN (
                SELECT key FROM geostore.queued_documents WHERE lease = ANY (%s) FOR UPDATE SKIP LOCKED)
            RETURNING key, lease, attempts
        )
        SELECT min(key), lease FROM counted GROUP BY lease HAVING count(*) = 1 AND min(attempts) = {MAX_ATTEMPTS}"""
    for key, lease in connection.execute(query, [list(leases)]).fetchall():
        set_aside(connection, key, lease, f"its worker died or hung {MAX_ATTEMPTS} times")
