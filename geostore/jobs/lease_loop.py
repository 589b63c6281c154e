"""How a worker process works: one lease for each unit, and no lease left behind whatever happens."""

import logging
import os
import time
from collections.abc import Callable
from contextlib import suppress
from uuid import UUID

import psycopg

from geostore.errors import GeostoreError
from geostore.store.queue import leases, workers
from geostore.store.server.database import Connection, connect, explain, is_outage

_RETRY_S = 0.5

_log = logging.getLogger(__name__)


class LeaseLoop:
    """Made before the fork. Each process opens a connection of its own when it first needs one."""

    def __init__(self, database_url: str, worker_id: UUID) -> None:
        self._database_url, self._worker_id = database_url, worker_id
        self._connection: Connection | None = None

    @property
    def connection(self) -> Connection:
        if self._connection is None or self._connection.closed:
            self._connection = connect(self._database_url)
        return self._connection

    def work(self, kind: str, do_unit: Callable[[Connection, int], bool]) -> None:
        """Do units of work until there is none, or no room for more. The dispatcher sends a new task after a fault."""
        try:
            while lease := leases.take(self.connection, self._worker_id, os.getpid(), kind):
                did_work = do_unit(self.connection, lease)
                leases.give_back(self.connection, self._worker_id, os.getpid())
                if not did_work:
                    return
                workers.report_problem(self.connection, self._worker_id, None)
        except Exception as error:
            self._recover(error)

    def _recover(self, error: Exception) -> None:
        problem = _describe(error)
        is_expected = isinstance(error, psycopg.OperationalError | OSError | GeostoreError)
        _log.warning("Work was interrupted: %s", error, exc_info=not is_expected)
        if self._connection:
            self._connection.close()
        while True:
            with suppress(psycopg.OperationalError):
                workers.report_problem(self.connection, self._worker_id, problem)
                if problem:
                    time.sleep(_RETRY_S)
                return leases.give_back(self.connection, self._worker_id, os.getpid())
            time.sleep(_RETRY_S)


def _describe(error: Exception) -> str | None:
    """What a person must put right, or None for what passes by itself."""
    if isinstance(error, psycopg.Error):
        is_passing = is_outage(error) or isinstance(error, psycopg.errors.DeadlockDetected)
        return None if is_passing else str(explain(error))
    if isinstance(error, OSError):
        return f"It cannot use its disk ({error}). What was accepted is safe, and it goes on once that is put right."
    return str(error) if isinstance(error, GeostoreError) else f"{type(error).__name__}: {error}"
