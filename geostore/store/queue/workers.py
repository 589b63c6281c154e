"""The register of running workers."""

from typing import Any, NamedTuple
from uuid import UUID

from geostore.store.server.database import Connection, records

SILENCE_LIMIT_S = 8

_IS_ALIVE = f"seen_at > now() - interval '{SILENCE_LIMIT_S} seconds'"


class Worker(NamedTuple):
    id: UUID
    host: str
    pid: int
    processes: int
    code_version: str


def report_alive(connection: Connection, worker: Worker, ready: bool, kernels: int) -> None:
    """`kernels` is how many are compiled, which shows how its start is going."""
    query = """
        INSERT INTO geostore.workers (id, host, pid, processes, code_version, ready, kernels)
        VALUES (%s, %s, %s, %s, %s, %s, %s)
        ON CONFLICT (id) DO UPDATE
        SET seen_at = now(), ready = excluded.ready, kernels = excluded.kernels, processes = excluded.processes"""
    connection.execute(query, [*worker, ready, kernels])


def report_problem(connection: Connection, worker_id: UUID, problem: str | None) -> None:
    """What keeps a worker from working, for waiting commands and `status` to show."""
    query = (
        "UPDATE geostore.workers SET problem = %(problem)s WHERE id = %(id)s AND problem IS DISTINCT FROM %(problem)s"
    )
    connection.execute(query, {"id": worker_id, "problem": problem})


def alive(connection: Connection) -> list[dict[str, Any]]:
    query = f"""
        SELECT host, pid, processes, code_version, ready, kernels, problem, started_at,
               ARRAY(SELECT kind FROM geostore.leases WHERE worker_id = w.id ORDER BY 1) AS doing
        FROM geostore.workers w WHERE {_IS_ALIVE} ORDER BY started_at"""
    return records(connection, query)


def sign_off(connection: Connection, worker_id: UUID) -> None:
    connection.execute("DELETE FROM geostore.workers WHERE id = %s", [worker_id])


def drop_silent(connection: Connection) -> None:
    connection.execute(f"DELETE FROM geostore.workers WHERE NOT {_IS_ALIVE}")
