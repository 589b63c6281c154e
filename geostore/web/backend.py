"""Runs the client's blocking calls for the routes, on a few threads that each keep one connection."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import psycopg
from fastapi import Request

from geostore.client import Client
from geostore.errors import GeostoreError, InputError
from geostore.store import collections
from geostore.store.server.database import Connection, is_outage
from geostore.web.pooling import Pool
from geostore.web.problems import Refusal

T = TypeVar("T")

# Lanes keep slow work from holding up quick work. Their threads add up to the server's connections.
_THREADS = {"texts": 2, "batches": 2, "reads": 4, "writes": 2, "searches": 2, "upkeep": 1, "health": 1}


class Backend:
    def __init__(self, client: Client) -> None:
        self.client, self.pool = client, Pool()
        self._lanes = {name: ThreadPoolExecutor(threads, name) for name, threads in _THREADS.items()}

    async def call(self, lane: str, work: Callable[[Client], T], collection: str | None = None) -> T:
        """If `collection` turns out not to exist, that is the error. `work` may be run twice, after an outage."""
        return await asyncio.get_running_loop().run_in_executor(self._lanes[lane], self._attempt, work, collection)

    async def query(self, lane: str, work: Callable[[Connection], T], collection: str | None = None) -> T:
        def connected(client: Client) -> T:
            with client.session.connected() as connection:
                return work(connection)

        return await self.call(lane, connected, collection)

    def _attempt(self, work: Callable[[Client], T], collection: str | None) -> T:
        try:
            return self._reconnecting(work)
        except InputError:
            with self.client.session.connected() as connection:
                if collection is None or any(each.name == collection for each in collections.every(connection)):
                    raise
            detail = f"There is no collection {collection!r}: GET /collections lists them."
            raise Refusal(404, detail, "collection") from None

    def _reconnecting(self, work: Callable[[Client], T]) -> T:
        """A connection that lay idle while PostgreSQL restarted fails once."""
        try:
            return work(self.client)
        except GeostoreError as error:
            if not (isinstance(error.__cause__, psycopg.Error) and is_outage(error.__cause__)):
                raise
        self.client.session.close()
        return work(self.client)


def backend_of(request: Request) -> Backend:
    return request.app.state.backend


async def follow(read: Callable[[], Awaitable[dict[str, Any]]], wait_s: float) -> dict[str, Any]:
    """Read a state until it has ended or the time is up. No thread is held between readings."""
    started = time.monotonic()
    while (state := await read())["state"] not in ("done", "failed"):
        waited_s = time.monotonic() - started
        if waited_s >= wait_s:
            break
        await asyncio.sleep(min(0.02 + waited_s / 10, 0.5))
    return state
