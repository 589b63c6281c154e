"""Lends live psycopg connections to threads, from SQLAlchemy's pool."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

import psycopg
from psycopg.pq import TransactionStatus

from geostore.store.server.database import Connection

if TYPE_CHECKING:
    from sqlalchemy.pool import PoolProxiedConnection, QueuePool

_IDLE_CONNECTIONS = 15  # kept open at most. A thread never waits for one.


@dataclass
class _Loan:
    connection: Connection
    proxy: "PoolProxiedConnection | None" = None  # None if the thread keeps the connection
    users: int = 0


class Pool:
    """A thread has one connection at a time, so calls within a call share its transaction.

    The thread that makes the pool keeps one of its own, which spares a command the import of SQLAlchemy.
    """

    def __init__(self, connect: Callable[[], Connection]) -> None:
        self._connect = connect
        self._thread = threading.local()
        self._thread.keeps_one = True

    @contextmanager
    def borrow(self) -> Iterator[Connection]:
        loan = self._loan()
        loan.users += 1
        try:
            yield loan.connection
        finally:
            loan.users -= 1
            if loan.proxy and not loan.users:
                if not _is_idle(loan.connection):  # broken, or interrupted in the middle of a statement
                    loan.proxy.invalidate()
                loan.proxy.close()

    def keep(self) -> Connection:
        """A connection that stays with this thread, in whatever state its user puts it."""
        self._thread.keeps_one = True
        return self._loan().connection

    def close(self) -> None:
        """Close this thread's connection and the idle ones. New ones are opened if the pool is used again."""
        if (loan := getattr(self._thread, "loan", None)) and not loan.proxy:
            loan.connection.close()
        if "_shared" in vars(self):
            self._shared.dispose()

    def _loan(self) -> _Loan:
        loan = getattr(self._thread, "loan", None)
        if loan and not loan.connection.closed and (loan.users or (not loan.proxy and _is_alive(loan.connection))):
            return loan
        if getattr(self._thread, "keeps_one", False):
            self._thread.loan = _Loan(self._connect())
        else:
            proxy = self._shared.connect()
            self._thread.loan = _Loan(cast(Connection, proxy.dbapi_connection), proxy)
        return self._thread.loan

    @cached_property
    def _shared(self) -> "QueuePool":
        from sqlalchemy import QueuePool, event, exc

        pool = QueuePool(
            cast(Any, self._connect), pool_size=_IDLE_CONNECTIONS, max_overflow=-1, use_lifo=True, reset_on_return=None
        )

        @event.listens_for(pool, "checkout")
        def refuse_if_dead(connection: Connection, *_: object) -> None:
            if not _is_alive(connection):
                raise exc.DisconnectionError  # the pool then opens another

        return pool


def _is_idle(connection: Connection) -> bool:
    return connection.info.transaction_status == TransactionStatus.IDLE


def _is_alive(connection: Connection) -> bool:
    """A server ends idle connections when it restarts or times them out, and that shows only at their next use."""
    try:
        if connection.autocommit and _is_idle(connection):
            connection.execute("SELECT")
    except psycopg.Error:
        connection.close()
    return not connection.closed
