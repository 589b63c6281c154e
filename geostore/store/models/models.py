"""Model versions. A version is a training until it is whole, and never changes after that."""

from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from geostore.store import collections
from geostore.store.gazetteer import packs
from geostore.store.models import parts
from geostore.store.queue import queue
from geostore.store.server.database import Connection, records, update_row, value


class Version(NamedTuple):
    id: int
    collection_id: int
    uuid: UUID  # names its files in workers' caches, since a restored store may use an id again
    parent_id: int | None  # the version that was active when its training began
    state: str  # waiting, training, ready or failed
    settings: dict[str, Any]
    from_scratch: bool
    automatic: bool
    format_version: int | None
    gazetteer_version: str | None
    packs_version: str
    outdated: str | None  # why the workers cannot use it
    examples: int | None
    changes_seen: int | None  # the collection's clock in the snapshot that it learnt from
    retired_seen: int | None
    summary: dict[str, Any] | None
    note: str | None
    requested_at: datetime
    started_at: datetime | None
    finished_at: datetime | None


_SELECT = f"SELECT {', '.join(Version._fields)} FROM geostore.model_versions"


def by_id(connection: Connection, model_id: int | None) -> Version | None:
    row = connection.execute(f"{_SELECT} WHERE id = %s", [model_id]).fetchone()
    return Version(*row) if row else None


def of_collection(connection: Connection, collection_id: int) -> list[Version]:
    return [
        Version(*row) for row in connection.execute(f"{_SELECT} WHERE collection_id = %s ORDER BY id", [collection_id])
    ]


def answering(connection: Connection, collection_id: int | None) -> tuple[UUID | None, int, str, int]:
    """All that a collection's answers depend on: its active version, places and packs, and its retired examples."""
    query = f"""
        SELECT (SELECT uuid FROM geostore.model_versions WHERE id = active_model_id), coalesce(places_version, 0),
               {packs.VERSION},
               (SELECT coalesce(sum(retired), 0)::bigint FROM geostore.example_changes WHERE collection_id = c.id)
        FROM (SELECT) one LEFT JOIN geostore.collections c ON id = %s"""
    return connection.execute(query, [collection_id]).fetchall()[0]


def describe(connection: Connection, collection_id: int) -> list[dict[str, Any]]:
    query = """
        SELECT m.id, m.state, m.id IS NOT DISTINCT FROM c.active_model_id AS active, m.parent_id, m.from_scratch,
               m.automatic, m.examples, m.finished_at, m.note, m.summary, m.settings, m.outdated,
               extract(epoch FROM m.finished_at - m.started_at)::float8 AS training_s,
               (SELECT coalesce(sum(octet_length(data)), 0) FROM geostore.model_chunks
                JOIN geostore.chunks USING (uuid) WHERE model_id = m.id)
               + (SELECT coalesce(sum(octet_length(arrays)), 0) FROM geostore.model_nodes
                  JOIN geostore.nodes n ON n.id = node_id WHERE model_id = m.id) AS size_bytes
        FROM geostore.model_versions m JOIN geostore.collections c ON c.id = m.collection_id
        WHERE c.id = %s ORDER BY m.id"""
    return records(connection, query, [collection_id])


def update(connection: Connection, model_id: int, **fields: Any) -> None:
    update_row(connection, "model_versions", model_id, fields)


def activate(connection: Connection, collection_id: int, model_id: int | None) -> None:
    """Make a whole version answer from now on. What the starter answered is queued again."""
    with connection.transaction():
        before = collections.by_id(connection, collection_id, "FOR NO KEY UPDATE")
        collections.update(connection, collection_id, active_model_id=model_id)
        if before and before.active_model_id is None and model_id is not None:
            queue.refresh(connection, collection_id, "starter")


def prune(connection: Connection, collection_id: int, keep: int) -> list[int]:
    """Delete all but the `keep` newest finished versions. The active one stays, as does one that a training follows."""
    query = """
        SELECT array_agg(id ORDER BY id) FROM (
            SELECT id FROM geostore.model_versions WHERE collection_id = %(collection)s AND state IN ('ready', 'failed')
            ORDER BY id DESC OFFSET %(keep)s
        ) old
        WHERE id IS DISTINCT FROM %(active)s
          AND NOT EXISTS (SELECT FROM geostore.model_versions WHERE state = 'training' AND parent_id = old.id)"""
    with connection.transaction():
        collection = collections.by_id(connection, collection_id, "FOR NO KEY UPDATE")
        active = collection.active_model_id if collection else None
        pruned = value(connection, query, {"collection": collection_id, "keep": keep, "active": active}) or []
        delete(connection, collection_id, pruned)
    return pruned


def delete(connection: Connection, collection_id: int, model_ids: list[int]) -> None:
    if model_ids:
        parts.release(connection, collection_id, model_ids)
        connection.execute("DELETE FROM geostore.model_versions WHERE id = ANY (%s)", [model_ids])
