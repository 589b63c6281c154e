"""Stores the rows of a source as documents, changing only what has changed. The caller holds one transaction."""

import sys
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

import numpy as np

from geostore.files.rows import Row, Source
from geostore.jobs.loading import original_values
from geostore.jobs.loading.identity import Claim, RowIds
from geostore.jobs.loading.merging import Draft, Merger, Page
from geostore.jobs.loading.report import Load
from geostore.store.documents import corrections, documents, examples, sources
from geostore.store.queue import queue
from geostore.store.server.database import Connection

_PAGE_ROWS = 5000
_PAGE_CHARACTERS = 5_000_000
_PAGES_AHEAD = 4
_SWITCH_S = 0.00005
_CELLS_WORTH_HEALPY = 3000  # for fewer, PostgreSQL is done before healpy is imported

Item = TypeVar("Item")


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


class Loader:
    def __init__(
        self, connection: Connection, collection_id: int, source: Source, claim: Claim, terms: queue.Terms
    ) -> None:
        self._connection, self._collection_id = connection, collection_id
        self._source, self._claim, self._terms = source, claim, terms
        self._pack = original_values.packer(source)
        self._is_first_load = not documents.any_in(connection, collection_id)
        repeats = [] if self._is_first_load else documents.repeated_texts(connection, collection_id, claim.source_id)
        self._ids = RowIds(repeats)
        self._load = Load(source.name, source_id=claim.source_id)
        self._backlog = examples.Backlog()
        self._database = ThreadPoolExecutor(1)

    def run(self, sync: bool, advance: Callable[[int], None]) -> Load:
        source_id, load = self._claim.source_id, self._load
        sources.clear_rows(self._connection, source_id)
        with _quick_thread_switches():
            self._store_rows(advance)
        self._example_writer(self._backlog.rest())()
        sources.set_columns(self._connection, source_id, self._source.columns)
        missing = [] if self._is_first_load else sources.missing_keys(self._connection, self._collection_id, source_id)
        load.missing = len(missing)
        # A rejected row may be a missing document with a typo, even in its id.
        if sync and missing and not load.rejected:
            load.removed = documents.remove(self._connection, missing)
        return load

    def _store_rows(self, advance: Callable[[int], None]) -> None:
        """A second thread does nothing but talk to PostgreSQL, and this one keeps a few pages ahead of it."""
        merger = Merger(self._collection_id, self._claim, self._load)
        drafted = ((rows, self._draft(rows)) for rows in _pages(self._source))
        fetching = ((rows, drafts, self._database.submit(self._fetch, drafts)) for rows, drafts in drafted)
        writes: list[Future] = []
        try:
            for number, (rows, drafts, fetched) in enumerate(_ahead(fetching)):
                writes.append(self._database.submit(self._writer(number, merger.page(rows, drafts, *fetched.result()))))
                if len(writes) > _PAGES_AHEAD:
                    writes[0].result()
                    del writes[0]
                advance(len(rows))
        finally:
            self._database.shutdown()
            for write in writes:  # if one failed, its error is the cause of any later one
                write.result()

    def _draft(self, rows: list[Row]) -> list[Draft]:
        packed = list(map(self._pack, rows))
        ids, problems = self._ids.assign(rows, [attributes for attributes, _ in packed])
        drafts: list[Draft] = [
            (id, *(row._replace(lat=None, lon=None) if row.moved else row)[3:9], *own_cells)
            for id, row, own_cells in zip(ids, rows, packed, strict=True)
        ]
        for index, problem in problems.items():
            drafts[index] = problem
        return drafts

    def _fetch(self, drafts: list[Draft]) -> tuple[list[int], list[documents.Document]]:
        """A spare key for each row, and the stored documents that have their ids."""
        ids = [] if self._is_first_load else [draft[0] for draft in drafts if isinstance(draft, tuple)]
        stored = documents.with_ids(self._connection, self._collection_id, ids) if ids else []
        return documents.new_keys(self._connection, len(drafts)), stored

    def _writer(self, number: int, page: Page) -> Callable[[], None]:
        """Prepare a page's rows here, and return what sends them."""
        connection, collection_id, load = self._connection, self._collection_id, self._load
        placed = [document for document in page.new if document.lat is not None]
        new = documents.encode(connection, page.new)
        add_examples = self._example_writer(self._backlog.exchange(placed, self._cells(placed)))
        waiting = [(document.key, len(document.text)) for document in page.new if document.lat is None]
        load.queued_keys.extend([key for key, _ in waiting])

        def write() -> None:
            sources.add_page(connection, self._claim.source_id, number, page.keys, page.loose)
            if page.new:
                documents.insert(connection, new)
            add_examples()
            if waiting:
                queue.add(connection, collection_id, waiting, self._terms)
            if page.rewritten:
                documents.update(connection, page.rewritten)
            if page.repositioned:
                load.overruled += corrections.overrule(connection, page.repositioned)
            if page.unsettled:
                queue.settle(connection, page.unsettled, self._terms)
            if page.moves:
                load.corrected += corrections.correct_moved(connection, page.moves)

        return write

    def _example_writer(self, rows: list[tuple]) -> Callable[[], None]:
        encoded = examples.encode(self._connection, rows)
        return lambda: examples.add(self._connection, self._collection_id, encoded, len(rows)) if rows else None

    def _cells(self, placed: list[documents.Document]) -> list[int]:
        if not placed:
            return []
        lat, lon = zip(*[(document.lat, document.lon) for document in placed], strict=True)
        if self._load.examples < _CELLS_WORTH_HEALPY and "healpy" not in sys.modules:
            return self._database.submit(examples.cells_of, self._connection, lat, lon).result()
        from geostore.grids.healpix import finest_cells

        return finest_cells(np.array(lat), np.array(lon)).tolist()


@contextmanager
def _quick_thread_switches() -> Iterator[None]:
    """PostgreSQL idles whenever the thread that feeds it waits for the interpreter, which is many times a page."""
    usual_s = sys.getswitchinterval()
    sys.setswitchinterval(_SWITCH_S)
    try:
        yield
    finally:
        sys.setswitchinterval(max(usual_s, sys.getswitchinterval()))  # another load may have lowered it meanwhile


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


def _ahead(items: Iterator[Item]) -> Iterator[Item]:
    """The same items, each only once the next few have been made."""
    held = deque(islice(items, _PAGES_AHEAD))
    for item in items:
        held.append(item)
        yield held.popleft()
    yield from held
