"""Stores the rows of a source as documents, changing only what has changed. The caller holds one transaction."""

import sys
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import orjson

from geostore.files.rows import Row, Source
from geostore.jobs import cells
from geostore.jobs.identity import Claim, RowIds, match
from geostore.store import corrections, documents, examples, queue, sources
from geostore.store.database import Connection
from geostore.store.documents import CONTENT, Document

_PAGE_ROWS = 10_000
_PAGE_CHARACTERS = 10_000_000
_REJECTIONS_KEPT = 1000
_CELLS_WORTH_HEALPY = 5000  # for fewer, PostgreSQL is done before healpy is imported


class Rejection(NamedTuple):
    line: int
    reason: str


@dataclass
class Load:
    """What became of one source's rows."""

    name: str
    collection: str | None = None
    source_id: int = 0
    examples: int = 0  # usable rows with a position
    to_locate: int = 0  # usable rows without one
    added: int = 0
    changed: int = 0
    unchanged: int = 0
    missing: int = 0  # documents that it brought earlier and no longer holds
    removed: int = 0
    corrected: int = 0  # predictions that someone had moved
    overruled: list[str] = field(default_factory=list)  # ids whose correction gave way to a new position of their own
    rejected: int = 0
    rejections: list[Rejection] = field(default_factory=list)  # the first thousand
    queued_keys: array = field(default_factory=lambda: array("q"), repr=False)
    kept_keys: array = field(default_factory=lambda: array("q"), repr=False)  # unchanged, and with no position

    def reject(self, line: int, reason: str) -> None:
        self.rejected += 1
        if len(self.rejections) < _REJECTIONS_KEPT:
            self.rejections.append(Rejection(line, reason))


def preview(source: Source) -> Load:
    """Count a source's rows without storing them."""
    load, ids = Load(source.name), RowIds()
    for rows in source.batches():
        _, problems = ids.assign(rows, [b""] * len(rows))
        for index, row in enumerate(rows):
            if index in problems:
                load.reject(row.line, problems[index])
            elif row.lat is None:
                load.to_locate += 1
            else:
                load.examples += 1
    return load


@dataclass
class _Page:
    """The writes that a run of rows calls for."""

    keys: list[int] = field(default_factory=list)
    loose: list[sources.LooseRow] = field(default_factory=list)
    new: list[Document] = field(default_factory=list)
    rewritten: list[Document] = field(default_factory=list)
    unsettled: list[int] = field(default_factory=list)
    repositioned: list[int] = field(default_factory=list)
    moves: list[tuple[int, float, float]] = field(default_factory=list)


class Loader:
    def __init__(
        self, connection: Connection, collection_id: int, source: Source, claim: Claim, terms: queue.Terms
    ) -> None:
        self._connection, self._collection_id = connection, collection_id
        self._source, self._claim, self._terms = source, claim, terms
        self._pack = cells.packer(source)
        self._is_first_load = not documents.any_in(connection, collection_id)
        repeats = [] if self._is_first_load else documents.repeated_texts(connection, collection_id, claim.source_id)
        self._ids = RowIds(repeats)
        self._load = Load(source.name, source_id=claim.source_id)

    def run(self, sync: bool, advance: Callable[[int], None]) -> Load:
        source_id, load = self._claim.source_id, self._load
        sources.clear_rows(self._connection, source_id)
        # PostgreSQL works on one page while the next is being read.
        with ThreadPoolExecutor(1) as writer:
            writing: Future | None = None
            for number, rows in enumerate(_pages(self._source)):
                drafts = self._draft(rows)
                if writing:
                    writing.result()
                writing = writer.submit(self._store, number, rows, drafts)
                advance(len(rows))
            if writing:
                writing.result()
        sources.set_columns(self._connection, source_id, self._source.columns)
        missing = [] if self._is_first_load else sources.missing_keys(self._connection, self._collection_id, source_id)
        load.missing = len(missing)
        if sync and missing:
            load.removed = documents.remove(self._connection, missing)
        return load

    def _draft(self, rows: list[Row]) -> list[tuple | str]:
        """The fields of each row's document from its id on, or the reason why it has none."""
        packed = list(map(self._pack, rows))
        ids, problems = self._ids.assign(rows, [attributes for attributes, _ in packed])
        drafts: list[tuple | str] = [
            (id, *(row._replace(lat=None, lon=None) if row.moved else row)[3:9], *own_cells)
            for id, row, own_cells in zip(ids, rows, packed, strict=True)
        ]
        for index, problem in problems.items():
            drafts[index] = problem
        return drafts

    def _store(self, number: int, rows: list[Row], drafts: list[tuple | str]) -> None:
        same_id = defaultdict(list)
        if not self._is_first_load:
            ids = [draft[0] for draft in drafts if isinstance(draft, tuple)]
            for stored in documents.with_ids(self._connection, self._collection_id, ids):
                same_id[stored.id].append(stored)
        page = _Page()
        new_keys = documents.new_keys(self._connection, len(rows))
        owner = (self._collection_id, 0, self._claim.source_id)
        for slot, (row, draft, key) in enumerate(zip(rows, drafts, new_keys, strict=True)):
            if isinstance(draft, str):
                key = self._reject(page, slot, row, draft)
            else:
                document = tuple.__new__(Document, (key, *owner, *draft))
                if document.id in same_id:
                    key = self._merge(page, slot, row, document, same_id[document.id])
                else:
                    page.new.append(document)
                if key and row.moved and row.lat is not None and row.lon is not None:
                    page.moves.append((key, row.lat, row.lon))
            page.keys.append(key)
        located = sum(1 for key, row in zip(page.keys, rows, strict=True) if key and row.lat is not None)
        self._load.examples += located
        self._load.to_locate += len(rows) - page.keys.count(0) - located
        self._write(number, page)

    def _merge(self, page: _Page, slot: int, row: Row, document: Document, same_id: list[Document]) -> int:
        """Deal with a row whose id is taken, and return its key."""
        stored = match(document, bool(row.id), same_id, self._claim)
        if stored is None:
            page.new.append(document._replace(twin=max(0, *(other.twin for other in same_id)) + 1))
            return document.key
        is_own, is_same = stored.source_id == self._claim.source_id, stored[CONTENT] == document[CONTENT]
        if not (is_own or is_same or self._claim.update):
            reason = f"its id {stored.id!r} belongs to a different document from another source: --update replaces it"
            return self._reject(page, slot, row, reason)
        if is_same and (stored[-2:] == document[-2:] or not (is_own or self._claim.update)):
            self._load.unchanged += 1
            if not is_own:
                page.loose.append(sources.LooseRow(slot, stored.key, row.line, orjson.dumps(row.values), None))
        else:
            self._load.changed += 1
            page.rewritten.append(document._replace(key=stored.key))
        if not is_same:
            page.unsettled.append(stored.key)
        if document.lat is None:
            (self._load.kept_keys if is_same else self._load.queued_keys).append(stored.key)
        elif (document.lat, document.lon) != (stored.lat, stored.lon):
            page.repositioned.append(stored.key)
        return stored.key

    def _reject(self, page: _Page, slot: int, row: Row, reason: str) -> int:
        self._load.reject(row.line, reason)
        page.loose.append(sources.LooseRow(slot, None, row.line, orjson.dumps(row.values), reason))
        return 0

    def _write(self, number: int, page: _Page) -> None:
        connection, load = self._connection, self._load
        sources.add_page(connection, self._claim.source_id, number, page.keys, page.loose)
        if page.new:
            documents.insert(connection, page.new)
            load.added += len(page.new)
        if positions := [(d.key, d.lat, d.lon, d.uncertainty_km) for d in page.new if d.lat is not None]:
            examples.add(connection, self._collection_id, positions, self._cells(positions))
        if waiting := [(d.key, len(d.text)) for d in page.new if d.lat is None]:
            queue.add(connection, self._collection_id, waiting, self._terms)
            load.queued_keys.extend(key for key, _ in waiting)
        if page.rewritten:
            documents.update(connection, page.rewritten)
        if page.repositioned:
            load.overruled += corrections.overrule(connection, page.repositioned)
        if page.unsettled:
            queue.settle(connection, page.unsettled, self._terms)
        if page.moves:
            load.corrected += corrections.correct_moved(connection, page.moves)

    def _cells(self, positions: list[tuple]) -> list[int]:
        _, lat, lon, _ = zip(*positions, strict=True)
        if self._load.examples < _CELLS_WORTH_HEALPY and "healpy" not in sys.modules:
            return examples.cells_of(self._connection, lat, lon)
        from geostore.grids.healpix import finest_cells

        return finest_cells(np.array(lat), np.array(lon)).tolist()


def _pages(source: Source) -> Iterator[list[Row]]:
    page: list[Row] = []
    characters = 0
    for rows in source.batches():
        page += rows
        characters += sum([len(row.text) for row in rows])
        if len(page) >= _PAGE_ROWS or characters >= _PAGE_CHARACTERS:
            yield page
            page, characters = [], 0
    if page:
        yield page
