"""Trainings and their steps. A step's writes and the steps that follow from it are committed together."""

import logging
from collections.abc import Iterable
from typing import Any, NamedTuple

from psycopg.types.json import Json

from geostore.store import collections
from geostore.store.models import parts
from geostore.store.queue.leases import IS_FREE
from geostore.store.server.database import Connection, draw_ids, value, wake_workers

MAX_ATTEMPTS = 8

_log = logging.getLogger(__name__)

_CAN_START = """
    m.state = 'waiting' AND NOT EXISTS (
        SELECT FROM geostore.model_versions other WHERE other.collection_id = m.collection_id
        AND (other.state = 'training' OR other.state = 'waiting' AND other.id < m.id))"""
_CAN_RUN = f"""
    NOT done AND {IS_FREE} AND (model_id, stage) IN (
        SELECT model_id, min(stage) FROM geostore.training_steps WHERE NOT done GROUP BY model_id)"""


class ClaimedStep(NamedTuple):
    id: int
    model_id: int
    stage: int
    kind: str
    arguments: dict[str, Any]
    cost: float


def reserve_id(connection: Connection) -> int:
    """An id that documents can be told to wait for, before it is known whether there is anything to train."""
    return draw_ids(connection, "model_versions", "id", 1)[0]


def request(
    connection: Connection,
    model_id: int,
    collection_id: int,
    settings: dict[str, Any],
    changes: int,
    from_scratch: bool = False,
    automatic: bool = False,
) -> None:
    query = """
        INSERT INTO geostore.model_versions (id, collection_id, settings, changes_seen, from_scratch, automatic)
        VALUES (%s, %s, %s, %s, %s, %s)"""
    connection.execute(query, [model_id, collection_id, settings, changes, from_scratch, automatic])
    wake_workers(connection)


def count_runnable(connection: Connection) -> int:
    query = f"""
        SELECT (SELECT count(*) FROM geostore.model_versions m WHERE {_CAN_START})
             + (SELECT count(*) FROM geostore.training_steps WHERE {_CAN_RUN})"""
    return value(connection, query)


def start_next(connection: Connection) -> int | None:
    """Start a waiting training whose turn has come, after the collection's active model. Call it in a transaction."""
    query = f"SELECT id, collection_id FROM geostore.model_versions m WHERE {_CAN_START} ORDER BY id"
    for model_id, collection_id in connection.execute(query).fetchall():
        if collection := collections.by_id(connection, collection_id, "FOR NO KEY UPDATE SKIP LOCKED"):
            start = f"""
                UPDATE geostore.model_versions m SET state = 'training', started_at = clock_timestamp(), parent_id = %s
                WHERE id = %s AND {_CAN_START}"""
            if connection.execute(start, [collection.active_model_id, model_id]).rowcount:
                return model_id
    return None


def add_steps(connection: Connection, model_id: int, steps: Iterable[tuple[int, str, dict[str, Any], float]]) -> None:
    query = "INSERT INTO geostore.training_steps (model_id, stage, kind, arguments, cost) VALUES (%s, %s, %s, %s, %s)"
    rows = [(model_id, int(stage), kind, Json(arguments), float(cost)) for stage, kind, arguments, cost in steps]
    connection.cursor().executemany(query, rows)
    wake_workers(connection)


def claim_step(connection: Connection, lease: int) -> ClaimedStep | None:
    query = f"""
        UPDATE geostore.training_steps SET lease = %s WHERE id = (
            SELECT id FROM geostore.training_steps WHERE {_CAN_RUN} ORDER BY model_id, cost DESC, id
            LIMIT 1 FOR UPDATE SKIP LOCKED)
        RETURNING {", ".join(ClaimedStep._fields)}"""
    row = connection.execute(query, [lease]).fetchone()
    return ClaimedStep(*row) if row else None


def finish_step(connection: Connection, step_id: int, lease: int) -> bool:
    """False if the step is no longer this lease's, and nothing that it made may be kept."""
    query = "UPDATE geostore.training_steps SET done = true, arguments = '{}' WHERE id = %s AND lease = %s AND NOT done"
    return bool(connection.execute(query, [step_id, lease]).rowcount)


def end(connection: Connection, model_id: int, state: str, note: str | None) -> None:
    """Call it in a transaction. A failed training leaves nothing behind but its note."""
    connection.execute("DELETE FROM geostore.training_steps WHERE model_id = %s", [model_id])
    query = """
        UPDATE geostore.model_versions SET state = %s, note = %s, finished_at = clock_timestamp()
        WHERE id = %s AND state = 'training' RETURNING collection_id"""
    collection_id = value(connection, query, [state, note, model_id])
    if collection_id and state == "failed":
        parts.release(connection, collection_id, [model_id])
    wake_workers(connection)


def start_over(connection: Connection, model_id: int) -> None:
    """Discard a training's work, and have it wait for its turn again. Call it in a transaction."""
    connection.execute("DELETE FROM geostore.training_steps WHERE model_id = %s", [model_id])
    query = """
        UPDATE geostore.model_versions SET state = 'waiting', uuid = DEFAULT, examples = NULL, started_at = NULL
        WHERE id = %s AND state = 'training' RETURNING collection_id"""
    if collection_id := value(connection, query, [model_id]):
        parts.release(connection, collection_id, [model_id])
    wake_workers(connection)


def count_deaths(connection: Connection, leases: list[int]) -> None:
    query = """
        UPDATE geostore.training_steps SET attempts = attempts + 1, lease = NULL WHERE lease = ANY (%s) AND NOT done
        RETURNING model_id, kind, attempts"""
    for model_id, kind, attempts in connection.execute(query, [leases]).fetchall():
        if attempts >= MAX_ATTEMPTS:
            note = f"its step {kind!r} killed a worker {attempts} times: check that the workers have enough memory"
            end(connection, model_id, "failed", note)
            _log.error("Training %s failed: %s.", model_id, note)


def progress(connection: Connection, model_id: int) -> tuple[str | None, int, int]:
    """The state, the steps done and the steps known. A training that found nothing to learn has no state."""
    query = """
        SELECT (SELECT state FROM geostore.model_versions WHERE id = %(id)s), count(*) FILTER (WHERE done), count(*)
        FROM geostore.training_steps WHERE model_id = %(id)s"""
    return connection.execute(query, {"id": model_id}).fetchall()[0]
