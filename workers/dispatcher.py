"""The loops beside a worker's pool: they send tasks, keep watch, renew outdated models and follow tables."""

import logging
import os
import signal
import time
from collections.abc import Callable
from threading import Event, Thread

import psycopg
from celery import Celery
from kombu.exceptions import OperationalError as BrokerError

from geostore.errors import GeostoreError
from geostore.jobs import gazetteer, naming, sweeping
from geostore.jobs.training import renewal
from geostore.methods.precompiling import cached_count
from geostore.store.documents import watches
from geostore.store.mentions import upkeep
from geostore.store.models import trainings
from geostore.store.queue import claims, leases, requests, workers
from geostore.store.server import schema
from geostore.store.server.database import WORK_CHANNEL, Connection, connect, is_outage, wake_workers

_POLL_S = 0.5
_DEAF_POLL_S = 0.1  # where notifications do not arrive, as through PgBouncer
_WATCH_S = 0.5
_TABLES_POLL_S = 0.2
_TIDY_S = 10
_GAZETTEER_S = 3
_TASK_LIFE_S = 10
_REDIS_PROBLEM = "It cannot reach Redis: check that Redis runs, and the worker's GEOSTORE_REDIS_URL."

_log = logging.getLogger(__name__)


class Dispatcher:
    def __init__(self, app: Celery, database_url: str, worker: workers.Worker) -> None:
        self._app, self._database_url, self._worker = app, database_url, worker
        self.ready, self.stopping, self._stopped = Event(), Event(), Event()
        self._has_checked_models = Event()
        self.refusal: GeostoreError | None = None
        self._watcher = self._thread(self._keep_watch)

    def start(self) -> None:
        self._watcher.start()
        self._thread(self._renew_models).start()
        self._thread(self._dispatch).start()
        self._thread(self._follow_tables).start()
        self._thread(self._keep_gazetteer).start()

    def stop(self) -> None:
        """Sign off, so that what the pool left unfinished is free at once."""
        self._stopped.set()
        self._watcher.join(timeout=2)

    def _thread(self, loop: Callable[[Connection], None]) -> Thread:
        def keep_connected() -> None:
            last_error, was_cut_off = None, False
            while not self._stopped.is_set():
                try:
                    with connect(self._database_url) as connection:
                        if was_cut_off and loop == self._keep_watch:
                            _log.info("PostgreSQL answers again.")
                            last_error, was_cut_off = None, False
                        loop(connection)
                except Exception as error:
                    if str(error) != last_error:
                        _log.warning("Retrying after: %s", error, exc_info=not isinstance(error, psycopg.Error))
                    last_error, was_cut_off = str(error), isinstance(error, psycopg.Error) and is_outage(error)
                    self._stopped.wait(_WATCH_S)

        return Thread(target=keep_connected, daemon=True)

    def _keep_watch(self, connection: Connection) -> None:
        connected_at, tidied_at = time.monotonic(), 0.0
        while not self._stopped.is_set():
            self._check_schema(connection)
            # With no processes it takes no new leases, so its tasks end after the unit that they are on.
            worker = self._worker._replace(processes=0) if self.stopping.is_set() else self._worker
            workers.report_alive(connection, worker, self.ready.is_set(), cached_count())
            # After an outage every worker has been silent, and each needs a moment to report again.
            sweeping.sweep(connection, worker.id, of_others=time.monotonic() - connected_at > 2)
            if time.monotonic() - tidied_at > _TIDY_S:
                sweeping.tidy(connection)
                tidied_at = time.monotonic()
            self._stopped.wait(_WATCH_S)
        leases.give_back(connection, self._worker.id)
        workers.sign_off(connection, self._worker.id)

    def _check_schema(self, connection: Connection) -> None:
        """Stop if the store was migrated or replaced beneath this worker."""
        try:
            schema.check(connection)
            if not self._app.conf.task_default_queue.endswith(schema.store_id(connection)):
                raise GeostoreError("The database now holds another store: start this worker again.")
        except GeostoreError as error:
            if self.refusal is None:
                self.refusal = error
                self.stopping.set()
                os.kill(os.getpid(), signal.SIGTERM)

    def _renew_models(self, connection: Connection) -> None:
        """Apart from the watch, because it may wait for a lock, and a worker that falls silent is taken for dead."""
        self.ready.wait()
        mentions = upkeep.Checker()
        while not self.stopping.is_set():
            renewal.renew_outdated(connection, self._worker.id)
            self._has_checked_models.set()
            mentions.step(connection)
            self.stopping.wait(_WATCH_S)
        self._stopped.wait()

    def _dispatch(self, connection: Connection) -> None:
        self._has_checked_models.wait()
        connection.execute(f"LISTEN {WORK_CHANNEL}")
        with connect(self._database_url) as other:
            wake_workers(other)  # to learn whether notifications arrive
        can_hear = has_problem = False
        while not self.stopping.is_set():
            try:
                held = [lease.kind for lease in leases.held_by(connection, self._worker.id)]
                wanted = self._tasks_wanted(connection, held)
                for kind, count in wanted.items():
                    self._send(kind, count)
                if has_problem or not (held or any(wanted.values())):  # Redis is back, or nothing is left to fail
                    workers.report_problem(connection, self._worker.id, None)
                if has_problem:
                    _log.info("Redis answers again.")
                has_problem = False
            except BrokerError:
                if not has_problem:
                    _log.warning("Redis cannot be reached.")
                workers.report_problem(connection, self._worker.id, _REDIS_PROBLEM)
                has_problem = True
            if list(connection.notifies(timeout=_POLL_S if can_hear else _DEAF_POLL_S, stop_after=1)):
                list(connection.notifies(timeout=0))
                can_hear = True
        self._stopped.wait()

    def _follow_tables(self, connection: Connection) -> None:
        """Carry changes in watched tables to their documents, and name given positions.

        The database does nearly all the work, so neither needs a task.
        """
        given = naming.BackgroundNaming(connection)
        while not self.stopping.is_set():
            if not any([watches.step(connection), self.ready.is_set() and given.step()]):
                self.stopping.wait(_TABLES_POLL_S)
        self._stopped.wait()

    def _keep_gazetteer(self, connection: Connection) -> None:
        """SQL cannot build its own look-up index. The wait leaves a new worker's first seconds to its first job."""
        self.ready.wait()
        is_first = True
        while not self.stopping.wait(_GAZETTEER_S):
            gazetteer.keep_ready(connection, is_first)
            is_first = False
        self._stopped.wait()

    def _tasks_wanted(self, connection: Connection, held: list[str]) -> dict[str, int]:
        count_work: dict[str, Callable[[], int]] = {
            leases.LOCATING: lambda: requests.count_open(connection),
            leases.TRAINING: lambda: trainings.count_runnable(connection),
            leases.GEOCODING: lambda: self._worker.processes if claims.open_lanes(connection) else 0,
        }
        room = {kind: leases.room(kind, held, self._worker.processes) for kind in count_work}
        return {kind: min(room[kind], count()) for kind, count in count_work.items() if room[kind] > 0}

    def _send(self, kind: str, count: int) -> None:
        for _ in range(count):
            self._app.send_task(f"geostore.{kind}", expires=_TASK_LIFE_S)
