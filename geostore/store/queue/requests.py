"""Questions that a command puts to a warm worker, so that it need not load the engine itself."""

from typing import Any

from psycopg.types.json import Json

from geostore.store.models.versions import AWAITING_A_MODEL
from geostore.store.queue.leases import IS_FREE
from geostore.store.server.database import Connection, value, wake_workers

_IS_OPEN = f"answer IS NULL AND {IS_FREE} AND (waits_for IS NULL OR waits_for NOT IN ({AWAITING_A_MODEL}))"


def ask(connection: Connection, question: dict[str, Any]) -> int:
    with connection.transaction():
        wake_workers(connection)
        return value(connection, "INSERT INTO geostore.requests (question) VALUES (%s) RETURNING id", [Json(question)])


def collect(connection: Connection, request_id: int) -> dict[str, Any] | None:
    """The answer, once there is one."""
    query = "DELETE FROM geostore.requests WHERE id = %s AND answer IS NOT NULL RETURNING answer"
    return value(connection, query, [request_id])


def count_open(connection: Connection) -> int:
    return value(connection, f"SELECT count(*) FROM geostore.requests WHERE {_IS_OPEN}")


def claim(connection: Connection, lease: int) -> tuple[int, dict[str, Any]] | None:
    query = f"""
        UPDATE geostore.requests SET lease = %s
        WHERE id = (SELECT id FROM geostore.requests WHERE {_IS_OPEN} ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED)
        RETURNING id, question"""
    return connection.execute(query, [lease]).fetchone()


def answer(connection: Connection, request_id: int, reply: dict[str, Any]) -> None:
    query = "UPDATE geostore.requests SET answer = %s, question = '{}' WHERE id = %s"
    connection.execute(query, [Json(reply), request_id])


def postpone(connection: Connection, request_id: int, collection_id: int) -> None:
    """Leave a request open, but unclaimed for as long as this collection's model is being trained again."""
    query = "UPDATE geostore.requests SET waits_for = %s, lease = NULL WHERE id = %s"
    connection.execute(query, [collection_id, request_id])


def count_deaths(connection: Connection, leases: list[int]) -> None:
    reply = {"error": "The worker died while it was locating this text: try again."}
    query = "UPDATE geostore.requests SET answer = %s WHERE lease = ANY (%s) AND answer IS NULL"
    connection.execute(query, [Json(reply), leases])


def drop_abandoned(connection: Connection) -> None:
    connection.execute(
        "DELETE FROM geostore.requests WHERE answer IS NOT NULL AND asked_at < now() - interval '1 hour'"
    )
