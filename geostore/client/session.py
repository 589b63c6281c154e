"""A client's connection to its store, and its waiting for the workers."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import psycopg

from geostore import config, embedded
from geostore.client.reporter import Reporter
from geostore.client.upgrading import upgrade_embedded
from geostore.client.worker_watch import WorkerWatch
from geostore.errors import GeostoreError
from geostore.store.queue import workers
from geostore.store.server import schema
from geostore.store.server.database import Connection, connect, explain, is_outage

_PATIENCE_S = 60  # with a server that is down


class Session:
    def __init__(self, database_url: str | None, reporter: Reporter) -> None:
        self._external_url = database_url or config.database_url()
        self.reporter = reporter
        self._local = threading.local()

    @property
    def is_embedded(self) -> bool:
        return self._external_url is None

    @property
    def connection(self) -> Connection:
        """This thread's own, opened again if it has broken."""
        connection = getattr(self._local, "connection", None)
        if connection is None or connection.closed:
            connection = self._local.connection = self._open()
        return connection

    @contextmanager
    def connected(self) -> Iterator[Connection]:
        """The connection, with the database's errors turned into ours."""
        try:
            yield self.connection
        except psycopg.Error as error:
            raise explain(error) from error

    def close(self) -> None:
        if connection := getattr(self._local, "connection", None):
            connection.close()

    def migrate(self) -> None:
        try:
            if self._external_url:
                schema.migrate(self._external_url)
            else:
                upgrade_embedded()
        except psycopg.Error as error:
            raise explain(error) from error

    def check_workers(self) -> None:
        """Refuse to give work to the user's own workers if all of them run other code. Embedded ones are replaced."""
        alive = [] if self.is_embedded else workers.alive(self.connection)
        if alive and all(worker["code_version"] != config.code_version() for worker in alive):
            raise GeostoreError(
                f"The worker on {alive[0]['host']} runs another version of geostore: restart it with this one."
            )

    def wait_until(self, is_done: Callable[[Connection], bool]) -> None:
        """Poll, through restarts of the servers, for as long as a worker may still do the work."""
        watch = WorkerWatch(self)
        started = answered = time.monotonic()
        while True:
            try:
                if is_done(self.connection):
                    return
                watch.check()
                answered = time.monotonic()
            except psycopg.Error as error:
                if not is_outage(error) or time.monotonic() - answered > _PATIENCE_S:
                    raise explain(error) from error
                self.close()
            time.sleep(min(0.005 + (time.monotonic() - started) / 30, 0.05))

    def _open(self) -> Connection:
        url = self._external_url or embedded.ensure_servers()[0]
        connection = connect(url)
        try:
            if self.is_embedded and not schema.is_current(connection):
                upgrade_embedded()
            schema.check(connection)
            if self.is_embedded:
                embedded.ensure_workers()
        except BaseException:
            connection.close()
            raise
        return connection
