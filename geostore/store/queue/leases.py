"""Leases. A worker process takes one for each unit of work, and marks the rows that it claims with its token.

Deleting the lease frees those rows, and voids whatever the process goes on to compute for them.
"""

from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID

from geostore.store.server.database import Connection, brief_transaction, value

TRAINING, GEOCODING, LOCATING = "train", "geocode", "locate"

# A worker's pool has this many processes beyond its cores: one that training cannot take, so that geocoding never
# pauses, and one that geocoding cannot take either, so that `locate` never waits.
SPARE_PROCESSES = 2

IS_FREE = "(lease IS NULL OR lease <> ALL (ARRAY(SELECT token FROM geostore.leases)))"


class Lease(NamedTuple):
    token: int
    pid: int
    kind: str


def room(kind: str, held: Sequence[str], processes: int) -> int:
    """How many more leases of a kind a worker may take, given the kinds that it holds."""
    if kind == LOCATING:
        return processes + SPARE_PROCESSES - len(held)
    return min(processes - held.count(kind), processes + 1 - held.count(TRAINING) - held.count(GEOCODING))


def held_by(connection: Connection, worker_id: UUID) -> list[Lease]:
    query = "SELECT token, pid, kind FROM geostore.leases WHERE worker_id = %s"
    return [Lease(*row) for row in connection.execute(query, [worker_id])]


def take(connection: Connection, worker_id: UUID, pid: int, kind: str) -> int | None:
    """A new token, or None if the worker has no room for more work of this kind."""
    with brief_transaction(connection):
        processes = value(connection, "SELECT processes FROM geostore.workers WHERE id = %s FOR UPDATE", [worker_id])
        if processes is None or room(kind, [lease.kind for lease in held_by(connection, worker_id)], processes) < 1:
            return None
        query = "INSERT INTO geostore.leases (worker_id, pid, kind) VALUES (%s, %s, %s) RETURNING token"
        return value(connection, query, [worker_id, pid, kind])


def give_back(connection: Connection, worker_id: UUID, pid: int | None = None) -> None:
    """End the leases of one process, or of a whole worker, with no blame on the work."""
    query = "DELETE FROM geostore.leases WHERE worker_id = %s AND pid = coalesce(%s, pid)"
    connection.execute(query, [worker_id, pid])


def revoke_dead(connection: Connection, dead_tokens: Sequence[int], geocoding_limit_s: float) -> list[int]:
    """Delete these leases, those of workers that are gone, and those of batches that hang. Returns their tokens."""
    query = """
        DELETE FROM geostore.leases WHERE token = ANY (%s::bigint[])
            OR worker_id NOT IN (SELECT id FROM geostore.workers)
            OR kind = %s AND taken_at < now() - make_interval(secs => %s)
        RETURNING token"""
    return [token for (token,) in connection.execute(query, [list(dead_tokens), GEOCODING, geocoding_limit_s])]
