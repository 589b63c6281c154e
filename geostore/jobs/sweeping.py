"""Frees the work of processes that have died."""

import logging
from contextlib import suppress
from uuid import UUID

import psutil
import psycopg

from geostore.jobs import model_cache
from geostore.store.models import trainings
from geostore.store.queue import claims, leases, requests, workers
from geostore.store.results import results
from geostore.store.server.database import Connection, brief_transaction, wake_workers

_BATCH_LIMIT_S = 600

_log = logging.getLogger(__name__)


def sweep(connection: Connection, worker_id: UUID, of_others: bool) -> None:
    """A worker sees at once that one of its own processes is gone. Other workers' work is freed after their silence."""
    dead = [lease.token for lease in leases.held_by(connection, worker_id) if not psutil.pid_exists(lease.pid)]
    # A vanished worker keeps its locks for half a minute. Waiting for them would make this worker fall silent too.
    with suppress(psycopg.errors.LockNotAvailable), brief_transaction(connection):
        connection.execute("SET LOCAL lock_timeout = '1s'")
        if of_others:
            workers.drop_silent(connection)
        if revoked := leases.revoke_dead(connection, dead, _BATCH_LIMIT_S):
            claims.count_deaths(connection, revoked)
            trainings.count_deaths(connection, revoked)
            requests.count_deaths(connection, revoked)
            wake_workers(connection)
            _log.warning("Freed %s units of work whose process had died, hung or gone silent.", len(revoked))


def tidy(connection: Connection) -> None:
    _kill_suspended_processes()
    model_cache.clear_unused(connection)
    results.forget_old_batches(connection)
    requests.drop_abandoned(connection)


def _kill_suspended_processes() -> None:
    """One that was sent SIGSTOP would hold its task for ever. The pool replaces it, and `sweep` frees its work."""
    for process in psutil.Process().children():
        with suppress(psutil.Error):
            if process.status() == psutil.STATUS_STOPPED:
                process.kill()
