"""Turns stored documents and their results back into the rows that came in."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from geostore.errors import InputError
from geostore.files.rows import OutputRow
from geostore.files.values import as_labels, as_text
from geostore.jobs import naming
from geostore.jobs.loading import original_values
from geostore.jobs.loading.report import Load
from geostore.store.collections import Collection
from geostore.store.documents import exports, sources
from geostore.store.documents.exports import Stored
from geostore.store.queue import queue
from geostore.store.results import results
from geostore.store.server.database import Connection

Batches = Iterator[list[OutputRow]]

_result_of = attrgetter(*(name for name in OutputRow._fields if name != "values"))


class SourcePage(NamedTuple):
    """A run of a source's rows."""

    own_columns: list[str]
    keys: list[int]
    loose: dict[int, sources.LooseRow]  # by slot


def of_sources(connection: Connection, source_ids: Sequence[int]) -> tuple[list[str], Batches]:
    """The columns of these sources, and every one of their rows in order."""
    columns, pages = pages_of_sources(connection, source_ids)
    return columns, (rows_of_page(connection, columns, page) for page in pages)


def pages_of_sources(connection: Connection, source_ids: Sequence[int]) -> tuple[list[str], Iterator[SourcePage]]:
    def pages() -> Iterator[SourcePage]:
        for source_id in source_ids:
            own_columns = sources.columns(connection, source_id)
            yield from (SourcePage(own_columns, *page) for page in sources.pages(connection, source_id))

    return _all_columns(connection, source_ids), pages()


def rows_of_page(connection: Connection, columns: list[str], page: SourcePage) -> list[OutputRow]:
    stored, loose = read_with_names(connection, page.keys), page.loose
    return [
        _loose_row(columns, page.own_columns, loose[slot], stored.get(key))
        if slot in loose
        else _row(columns, stored[key])
        for slot, key in enumerate(page.keys)
        if slot in loose or key in stored
    ]


def check_as_loaded(connection: Connection, loads: Sequence[Load]) -> None:
    for load in {load.source_id: load for load in loads}.values():
        if sources.choice(connection, load.source_id) != load.choice:
            raise InputError(f"{load.name} has since been removed, or read with other columns: geocode it again.")


def not_as_asked(connection: Connection, loads: Sequence[Load], terms: queue.Terms) -> list[int]:
    """The keys of these loads' rows that someone else has since queued again, or had answered on other terms."""
    check_as_loaded(connection, loads)
    return [
        key for load in loads for key in queue.not_answered_on(connection, load.queued_keys + load.kept_keys, terms)
    ]


def of_collection(connection: Connection, collection: Collection, wanted: results.Filter) -> tuple[list[str], Batches]:
    """Each document once: those of each source in its order, then the rest.

    With no filter, rejected rows too, each once. One that was mended in an output gives its place to that document.
    """
    source_ids = list(sources.identities(connection, collection.id))
    columns = _all_columns(connection, source_ids)
    if not columns or results.any_without_source(connection, collection.id):
        columns += [name for name in original_values.FIELDS if name not in columns]

    def batches() -> Batches:
        remaining = _KeySet(results.matching_keys(connection, collection, wanted))
        first_source_of: dict[int, int] = {}  # by the hash of a rejected row
        for source_id in source_ids:
            own_columns = sources.columns(connection, source_id)
            mended = sources.mended(connection, collection.id, source_id)
            for keys, loose in sources.pages(connection, source_id):
                for slot in [slot for slot, row in loose.items() if row.id in mended]:
                    keys[slot] = mended.pop(loose.pop(slot).id or "", 0)
                stored = read_with_names(connection, remaining.take(keys))
                rows = {slot: _row(columns, stored[key]) for slot, key in enumerate(keys) if key in stored}
                for slot, row in loose.items() if wanted == results.Filter() else ():
                    rejected = _loose_row(columns, own_columns, row, None)
                    content = hash(tuple(map(as_text, rejected.values)))
                    if row.key is None and first_source_of.setdefault(content, source_id) == source_id:
                        rows[slot] = rejected
                yield [rows[slot] for slot in sorted(rows)]
        rest = remaining.rest()
        for start in range(0, len(rest), sources.KEYS_AT_ONCE):
            stored = read_with_names(connection, rest[start : start + sources.KEYS_AT_ONCE].tolist())
            yield [_row(columns, stored[key]) for key in sorted(stored)]

    return columns, batches()


@contextmanager
def read_ahead(batches: Batches) -> Iterator[Batches]:
    """A second thread fetches each batch while the one before is written. Their connection is its own meanwhile."""

    def handed_on() -> Batches:
        coming = reader.submit(next, batches, None)
        while (rows := coming.result()) is not None:
            coming = reader.submit(next, batches, None)
            yield rows

    with ThreadPoolExecutor(1) as reader:
        yield handed_on()


class _KeySet:
    """A set of keys in nine bytes each."""

    def __init__(self, packed: bytes) -> None:
        self._keys = np.sort(np.frombuffer(packed, ">i8").astype(np.int64))
        self._is_left = np.ones(len(self._keys), bool)

    def take(self, keys: Sequence[int]) -> list[int]:
        """Remove these keys, and return those that were there."""
        if not len(self._keys):
            return []
        places = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
        places = places[(self._keys[places] == keys) & self._is_left[places]]
        self._is_left[places] = False
        return self._keys[places].tolist()

    def rest(self) -> np.ndarray:
        return self._keys[self._is_left]


def read_with_names(connection: Connection, keys: Sequence[int]) -> dict[int, Stored]:
    """With names for the given positions that no worker has named yet."""
    stored = exports.read(connection, keys)
    if unnamed := [row for row in stored.values() if row.awaits_names]:
        for row, place, county, region, country in zip(unnamed, *naming.names_of(unnamed), strict=True):
            stored[row.key] = row._replace(place=place, county=county, region=region, country=country)
    return stored


def _all_columns(connection: Connection, source_ids: Sequence[int]) -> list[str]:
    return list(dict.fromkeys(name for source_id in source_ids for name in sources.columns(connection, source_id)))


def _row(columns: list[str], stored: Stored) -> OutputRow:
    own = original_values.unpack((stored.id, stored.title, stored.text), stored.attributes, stored.originals)
    return tuple.__new__(OutputRow, (list(map(own.get, columns)), *_result_of(stored)))  # as `_make`, but faster


def _loose_row(columns: list[str], own_columns: list[str], row: sources.LooseRow, stored: Stored | None) -> OutputRow:
    own: dict[str, Any] = dict(zip(own_columns, row.cells, strict=False))
    values = list(map(own.get, columns))
    if stored:
        return OutputRow(values, *_result_of(stored))
    # Where the file has no ids, this is the only place to learn the id by which the row can be removed.
    is_id_shown = not row.id or row.id in as_labels(row.cells)
    note = f"line {row.line}{'' if is_id_shown else f', id {row.id}'}: {row.problem}"
    return OutputRow(values, None, None, None, None, None, None, "rejected", note)
