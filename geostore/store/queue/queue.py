"""The queue of documents that wait for a result."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from geostore.store import collections
from geostore.store.mentions import upkeep
from geostore.store.server.database import (
    Connection,
    indexed_transaction,
    key_array,
    records,
    value,
    wake_workers,
)

# Lower goes first, and documents enqueued one by one have priority 0.
FILE_PRIORITY = 10
BACKGROUND_PRIORITY = 20

_KEYS_A_STATEMENT = 50_000
_OUTDATED = "(l.model_id, l.places_version) IS DISTINCT FROM (c.active_model_id, c.places_version)"
_OTHER_TERMS = "(l.max_radius_km, l.within) IS DISTINCT FROM (%(max_radius_km)s::float8, %(within)s::text)"
_IS_ANSWER = "l.source <> 'given' AND l.correction_id IS NULL"  # and not what a source or a person decided
_FAILED = "l.key IN (SELECT key FROM geostore.failed_documents)"


class Terms(NamedTuple):
    """How documents are queued."""

    priority: int = FILE_PRIORITY
    training_id: int = 0  # they are not answered until this training has ended
    max_radius_km: float | None = None
    within: str | None = None


def renew(connection: Connection, keys: Sequence[int], terms: Terms, retraining: bool) -> None:
    """See that these documents end with an answer on these terms from the active model, or from the next one."""
    arguments = terms._asdict() | {"retraining": retraining}
    # Clearing the lease voids an answer that is being worked out on the old terms.
    waiting = f"""
        UPDATE geostore.queued_documents l
        SET training_id = %(training_id)s, max_radius_km = %(max_radius_km)s, within = %(within)s, lease = NULL
        WHERE key = ANY (%(keys)s::bigint[]) AND NOT mentions_only AND (%(retraining)s OR {_OTHER_TERMS})"""
    answered = _requeue(
        f"l.key = ANY (%(keys)s::bigint[]) AND (%(retraining)s OR {_OTHER_TERMS} OR {_OUTDATED} OR {_FAILED})",
        "%(priority)s, %(training_id)s, %(max_radius_km)s, %(within)s",
    )
    with indexed_transaction(connection):
        for part in _parts(keys):
            connection.execute(waiting, arguments | {"keys": part})
            connection.execute(answered, arguments | {"keys": part})
        wake_workers(connection)


def not_answered_on(connection: Connection, keys: Sequence[int], terms: Terms) -> list[int]:
    """Those of these documents that have no result, or a prediction that was made on other terms."""
    query = f"""
        SELECT json_agg(key) FROM unnest(%(keys)s::bigint[]) wanted (key) WHERE coalesce(
            (SELECT {_IS_ANSWER} AND {_OTHER_TERMS} FROM geostore.locations l WHERE l.key = wanted.key),
            (SELECT true FROM geostore.documents d WHERE d.key = wanted.key))"""
    found = (value(connection, query, terms._asdict() | {"keys": part}) for part in _parts(keys))
    return [key for part in found for key in part or ()]


def refresh(connection: Connection, collection_id: int, only: str = "outdated") -> int:
    """Queue answered documents again on their old terms: the "outdated", the "starter"'s, or the "failed"."""
    condition = {"outdated": _OUTDATED, "starter": "l.model_id IS NULL", "failed": _FAILED}[only]
    query = _requeue(f"l.collection_id = %s AND {condition}", f"{BACKGROUND_PRIORITY}, 0, l.max_radius_km, l.within")
    with connection.transaction():
        collections.by_id(connection, collection_id, "FOR SHARE")  # the active model stays as it is meanwhile
        wake_workers(connection)
        count = connection.execute(query, [collection_id]).rowcount
        return count + upkeep.queue(connection, collection_id, "failed" if only == "failed" else "outdated")


def keys_in(connection: Connection, collection_id: int | None) -> list[int]:
    """The keys that are queued in one collection, or in all."""
    query = """
        SELECT json_agg(key ORDER BY priority, key) FROM geostore.queued_documents
        WHERE collection_id = %(id)s OR %(id)s::int IS NULL"""
    return value(connection, query, {"id": collection_id}) or []


def holds_any(connection: Connection, keys: Sequence[int]) -> bool:
    query = "SELECT EXISTS (SELECT FROM geostore.queued_documents WHERE key = ANY (%s::bigint[]))"
    with indexed_transaction(connection):
        return value(connection, query, [key_array(keys)])


def failures(connection: Connection, collection_id: int | None) -> list[dict[str, Any]]:
    query = """
        SELECT c.name AS collection, d.id, f.error, f.failed_at FROM geostore.failed_documents f
        JOIN geostore.documents d USING (key) JOIN geostore.collections c ON c.id = f.collection_id
        WHERE c.id = %(id)s OR %(id)s::int IS NULL ORDER BY key"""
    return records(connection, query, {"id": collection_id})


def _parts(keys: Sequence[int]) -> Iterator[str]:
    return (key_array(keys[start : start + _KEYS_A_STATEMENT]) for start in range(0, len(keys), _KEYS_A_STATEMENT))


def _requeue(condition: str, terms: str) -> str:
    """The old result stays until the new one replaces it. The locks keep out documents that are being changed."""
    return f"""
        INSERT INTO geostore.queued_documents
            (key, collection_id, size, replaces, priority, training_id, max_radius_km, within)
        SELECT l.key, l.collection_id, octet_length(d.text), true, {terms}
        FROM geostore.locations l JOIN geostore.documents d USING (key)
        JOIN geostore.collections c ON c.id = l.collection_id
        WHERE {_IS_ANSWER} AND {condition}
          AND NOT EXISTS (SELECT FROM geostore.queued_documents q WHERE q.key = l.key AND NOT q.mentions_only)
        FOR KEY SHARE OF d, l SKIP LOCKED
        ON CONFLICT (key) DO UPDATE
        SET mentions_only = false, replaces = true, lease = NULL, priority = excluded.priority,
            training_id = excluded.training_id, max_radius_km = excluded.max_radius_km, within = excluded.within
        WHERE queued_documents.mentions_only"""
