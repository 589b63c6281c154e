"""Texts that arrive while the engine is busy go to it together, since a call costs more than a text does."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable, Sequence
from typing import Any

Work = Callable[[list[str]], Awaitable[Sequence[Any]]]


class Batcher:
    """A text that comes alone waits for nothing."""

    def __init__(self) -> None:
        self._waiting: dict[Hashable, list[tuple[str, asyncio.Future[Any]]]] = {}
        self._tasks: dict[Hashable, asyncio.Task[None]] = {}

    async def answer(self, text: str, terms: Hashable, work: Work) -> Any:
        """Calls with equal `terms` must have equivalent `work`."""
        future = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(terms, []).append((text, future))
        if terms not in self._tasks:
            self._tasks[terms] = asyncio.create_task(self._drain(terms, work))
        return await asyncio.shield(future)

    async def _drain(self, terms: Hashable, work: Work) -> None:
        while batch := self._waiting.pop(terms, None):
            try:
                answers = await work([text for text, _ in batch])
            except Exception as error:
                for _, future in batch:
                    future.set_exception(error)
            else:
                for (_, future), answer in zip(batch, answers, strict=True):
                    future.set_result(answer)
        del self._tasks[terms]
