"""Runs the client's blocking calls for the routes, on a few threads."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from fastapi import Request

from geostore.client import Client
from geostore.errors import InputError
from geostore.web.batching import Batcher
from geostore.web.problems import Refusal

T = TypeVar("T")

# Lanes keep slow work from holding up quick work. Their threads bound the server's connections.
_THREADS = {"texts": 2, "batches": 2, "reads": 4, "writes": 2, "searches": 2, "upkeep": 1, "health": 1}
_THREADS |= {"previews": 1, "loads": 1, "downloads": 1}


class Backend:
    def __init__(self, client: Client) -> None:
        self.client, self.batcher = client, Batcher()
        self._lanes = {name: ThreadPoolExecutor(threads, name) for name, threads in _THREADS.items()}

    async def call(self, lane: str, work: Callable[[Client], T], collection: str | None = None) -> T:
        """If `collection` turns out not to exist, that is the error."""
        return await asyncio.get_running_loop().run_in_executor(self._lanes[lane], self._run, work, collection)

    def _run(self, work: Callable[[Client], T], collection: str | None) -> T:
        try:
            return work(self.client)
        except InputError:
            if collection is None or any(each["name"] == collection for each in self.client.browse.collections()):
                raise
            detail = f"There is no collection {collection!r}: GET /collections lists them."
            raise Refusal(404, detail, "collection") from None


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
