"""Batches kept in a private temporary file, for what can be produced only once but is read again."""

import pickle
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TypeVar

Item = TypeVar("Item")


def scratch_folder(cleanup: ExitStack) -> Path:
    return Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="geostore-")))


def spooled(items: Iterable[Item], cleanup: ExitStack) -> Callable[[], Iterator[Item]]:
    """Takes all items now, and gives a function that replays them."""
    path = scratch_folder(cleanup) / "spool"
    with path.open("wb") as stream:
        for item in items:
            pickle.dump(item, stream)

    def replay() -> Iterator[Item]:
        with path.open("rb") as stream:
            while stream.peek(1):
                yield pickle.load(stream)

    return replay
