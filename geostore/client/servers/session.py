"""A client's connections to its store, and its waiting for the workers."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

import psycopg

from geostore import config, embedded
from geostore.client.reporter import Reporter
from geostore.client.servers.upgrading import upgrade_embedded
from geostore.client.servers.worker_watch import WorkerWatch, check_versions
from geostore.store.server import schema
from geostore.store.server.database import Connection, connect, explain, is_outage
from geostore.store.server.pool import Pool

if TYPE_CHECKING:
    from sqlalchemy import Engine

_PATIENCE_S = 60  # with a server that is down


class Session:
    def __init__(self, database_url: str | None, reporter: Reporter) -> None:
        self._external_url = database_url or config.database_url()
        self.reporter = reporter
        self._pool = Pool(self._open)

    @property
    def is_embedded(self) -> bool:
        return self._external_url is None

    @property
    def connection(self) -> Connection:
        """One that this thread keeps for its own use, opened again if it has broken."""
        with _explained():
            return self._pool.keep()

    @cached_property
    def engine(self) -> "Engine":
        from geostore.store.server.engine import create_engine

        return create_engine(self._open)

    @contextmanager
    def connected(self) -> Iterator[Connection]:
        """A connection for the length of the block, with the database's errors turned into ours."""
        with _explained(), self._pool.borrow() as connection:
            yield connection

    def spare_connection(self) -> Connection:
        """Another connection, which the caller closes."""
        return connect(self._external_url or embedded.ensure_servers()[0])

    def close(self) -> None:
        self._pool.close()
        if "engine" in vars(self):
            self.engine.dispose()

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
        if not self.is_embedded:
            with self.connected() as connection:
                check_versions(connection)

    def wait_until(self, is_done: Callable[[Connection], bool]) -> None:
        """Poll, through restarts of the servers, for as long as a worker may still do the work."""
        with closing(WorkerWatch(self.is_embedded, self.reporter)) as watch:
            started = answered = time.monotonic()
            while True:
                try:
                    with self._pool.borrow() as connection:
                        if is_done(connection):
                            return
                        watch.check(connection)
                    answered = time.monotonic()
                except psycopg.Error as error:
                    if not is_outage(error) or time.monotonic() - answered > _PATIENCE_S:
                        raise explain(error) from error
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


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except psycopg.Error as error:
        raise explain(error) from error
