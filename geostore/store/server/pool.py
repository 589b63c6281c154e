"""Lends live psycopg connections to threads, from SQLAlchemy's pool."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, cast

import psycopg
from psycopg.pq import TransactionStatus
from sqlalchemy import event
from sqlalchemy.exc import DisconnectionError
from sqlalchemy.pool import PoolProxiedConnection, QueuePool

from geostore.store.server.database import Connection

_IDLE_CONNECTIONS = 15  # kept open at most. A thread never waits for one.


@dataclass
class _Loan:
    proxy: PoolProxiedConnection
    connection: Connection
    users: int = 0
    is_kept: bool = False


class Pool:
    """A thread has one connection at a time, so calls within a call share its transaction."""

    def __init__(self, connect: Callable[[], Connection]) -> None:
        self._pool = QueuePool(
            cast(Any, connect), pool_size=_IDLE_CONNECTIONS, max_overflow=-1, use_lifo=True, reset_on_return=None
        )
        event.listen(self._pool, "checkout", _refuse_if_dead)
        self._thread = threading.local()

    @contextmanager
    def borrow(self) -> Iterator[Connection]:
        loan = self._loan()
        loan.users += 1
        try:
            yield loan.connection
        finally:
            loan.users -= 1
            if not (loan.users or loan.is_kept):
                if not _is_idle(loan.connection):  # broken, or interrupted in the middle of a statement
                    loan.proxy.invalidate()
                loan.proxy.close()

    def keep(self) -> Connection:
        """Take a connection out of the pool for this thread, with whatever state its user gives it, until `close`."""
        loan = self._loan()
        loan.is_kept = True
        loan.proxy.detach()
        return loan.connection

    def close(self) -> None:
        """Close this thread's connection and the idle ones. The pool opens new ones if it is used again."""
        if (loan := getattr(self._thread, "loan", None)) and loan.is_kept:
            loan.connection.close()
        self._pool.dispose()

    def _loan(self) -> _Loan:
        loan = getattr(self._thread, "loan", None)
        if loan and not loan.connection.closed and (loan.users or (loan.is_kept and _is_alive(loan.connection))):
            return loan
        proxy = self._pool.connect()
        loan = self._thread.loan = _Loan(proxy, cast(Connection, proxy.dbapi_connection))
        return loan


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


def _refuse_if_dead(connection: Connection, *_: object) -> None:
    if not _is_alive(connection):
        raise DisconnectionError  # the pool then opens another
