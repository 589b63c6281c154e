"""The places that a collection's documents name: keeping them, reading them, and writing them to a file."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any

from geostore.client import checks
from geostore.client.documents.files import FileMethods, Geocoded
from geostore.client.servers import waiting
from geostore.client.servers.session import Session
from geostore.errors import InputError
from geostore.store import collections
from geostore.store.collections import Collection
from geostore.store.documents import sources
from geostore.store.mentions import reading, upkeep
from geostore.store.queue import queue
from geostore.store.results import results
from geostore.store.server.database import Connection, snapshot

_DOCUMENTS_A_PAGE = 1000


class MentionMethods(FileMethods):
    def keep_mentions(self, collection: str | None = None, wanted: bool = True) -> bool:
        """Have the mentions of all present and future documents stored, or delete them. Returns whether that is new."""
        with self.session.connected() as connection, connection.transaction():
            is_new_allowed = collection and wanted
            found = (collections.ensure if is_new_allowed else collections.named)(connection, collection)  # type: ignore[arg-type]
            return upkeep.keep(connection, found.name, wanted)

    def mentions(
        self, collection: str | None = None, ids: Iterable[str] | None = None, **filters: Any
    ) -> Iterator[dict[str, Any]]:
        """The stored mentions of the documents that pass the filters of `export`. One that is queued has none yet."""
        wanted = self._filter(filters)
        with self.session.connected() as connection:
            found = collections.named(connection, collection)
            if not found.keeps_mentions:
                raise InputError(f"The collection {found.name!r} keeps no mentions: call `keep_mentions`, and `wait`.")
            keys = _matching_keys(connection, found, wanted, None if ids is None else checks.ids(ids))

        def read() -> Iterator[dict[str, Any]]:
            for page in _pages(keys):
                with self.session.connected() as connection:
                    rows = reading.of_documents(connection, page)
                yield from reading.as_dicts(rows)

        return read()

    def export_mentions(
        self, collection: str | None = None, path: Any = None, wait: bool = True, **filters: Any
    ) -> int:
        """Write the mentions of the documents that `export` writes, and keep mentions from now on. Returns how many."""
        wanted = self._filter(filters)
        found = self.check_export(collection, path)
        keys = partial(_matching_keys, collection=found, wanted=wanted)
        return self._write_mentions(found, path, wait, keys, wanted.date_column)

    def write_mentions(self, geocoded: Geocoded, path: Any = None) -> int:
        """The same for the rows that `write` writes, in their order."""

        def keys_of_rows(connection: Connection) -> Iterable[int]:
            pages = (page for load in geocoded.loads for page in sources.pages(connection, load.source_id))
            return dict.fromkeys(key for keys, _ in pages for key in keys if key)

        return self._write_mentions(self.check_export(geocoded.collection, path), path, True, keys_of_rows)

    def _write_mentions(
        self,
        collection: Collection,
        path: Any,
        wait: bool,
        keys: Callable[[Connection], Iterable[int]],
        date_column: str | None = None,
    ) -> int:
        from geostore.files.writing import Columns, Header, is_map, write_table

        catch_up(self.session, collection, wait)
        with self.session.connected() as connection, snapshot(connection):
            if unread := reading.count_unread(connection, collection.id):
                self.session.reporter.say(
                    f"The mentions of {unread:,} of the collection's documents are missing: they are still queued, or "
                    "`geostore failures` lists them."
                )
            if is_map(path):
                return self._write_map(collection.name, path, list(_pages(keys(connection))), date_column, "mentions")
            pages = (reading.of_documents(connection, page) for page in _pages(keys(connection)))
            batches: Iterator[Columns] = (list(zip(*rows, strict=True)) for rows in pages if rows)
            return write_table(path, Header([], reading.FIELDS, "lat", "lon", "mentions", label="text"), batches)


def catch_up(session: Session, collection: Collection, wait: bool = True) -> None:
    """See that every document gets its mentions, from the places that the collection knows now."""
    with session.connected() as connection:
        if upkeep.keep(connection, collection.name):
            session.reporter.say(f"The collection {collection.name!r} keeps its documents' mentions from now on.")
        else:
            upkeep.queue(connection, collection.id)
        keys = queue.keys_in(connection, collection.id) if wait else []
    waiting.for_documents(session, keys)


def _matching_keys(
    connection: Connection, collection: Collection, wanted: results.Filter, ids: Sequence[str] | None = None
) -> Iterable[int]:
    """In the order in which the documents were first stored."""
    import numpy as np

    if ids is not None and wanted == results.Filter():
        return sorted(reading.keys_with_ids(connection, collection.id, ids))
    keys = np.sort(np.frombuffer(results.matching_keys(connection, collection, wanted), ">i8").astype(np.int64))
    if ids is not None:
        keys = np.intersect1d(keys, reading.keys_with_ids(connection, collection.id, ids))
    return map(int, keys)


def _pages(keys: Iterable[int]) -> Iterator[list[int]]:
    rest = iter(keys)
    while page := list(islice(rest, _DOCUMENTS_A_PAGE)):
        yield page
