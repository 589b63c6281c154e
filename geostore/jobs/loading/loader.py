"""Stores the rows of a source as documents, changing only what has changed. The caller holds one transaction."""

from array import array
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache, partial

import orjson

from geostore.errors import InputError
from geostore.files.rows import Source
from geostore.jobs.loading.identity import RowIds
from geostore.jobs.loading.pages import Page, pages_of
from geostore.jobs.loading.report import Load
from geostore.store.documents import corrections, documents, merging, sources
from geostore.store.documents.merging import Merged, Origin
from geostore.store.queue import queue
from geostore.store.server.database import Connection

_PAGES_AHEAD = 1
_NOTHING_MERGED = Merged([], [], [], [], [])


def preview(source: Source) -> Load:
    """Count a source's rows without the store."""
    load, row_ids = Load(source.name), RowIds()
    for rows in source.batches():
        ids, problems = row_ids.assign(rows, [b""] * len(rows))
        load.count_rows(rows, ids, problems)
    return load


class Loader:
    def __init__(self, connection: Connection, source: Source, origin: Origin, terms: queue.Terms) -> None:
        self._connection, self._source, self._origin, self._terms = connection, source, origin, terms
        self._load = Load(source.name, source_id=origin.source_id, choice=source.choice)
        self._keys_by_page: list[array] = []
        self._missing: list[int] = []
        self._has_rows_without_ids = False
        self._in_words = cache(partial(merging.in_words, connection))

    def run(self, advance: Callable[[int], None]) -> Load:
        connection, origin = self._connection, self._origin
        sources.clear_rows(connection, origin.source_id)
        repeats = documents.repeated_texts(connection, origin.collection_id, origin.source_id)
        with ThreadPoolExecutor(1) as database:
            for page, merged in self._merged(database, pages_of(self._source, RowIds(repeats))):
                self._account_for(page, merged)
                advance(len(page.rows))
        sources.add_pages(connection, origin.source_id, self._keys_by_page)
        sources.describe(connection, origin.source_id, self._source.columns, self._source.choice)
        if origin.last_old_key:
            self._missing = sources.missing_keys(connection, origin.collection_id, origin.source_id)
        self._load.missing = len(self._missing)
        if self._missing and self._has_rows_without_ids:
            self._load.carried = len(
                corrections.carry(connection, origin.source_id, self._missing, origin.last_old_key)
            )
        return self._load

    def remove_missing(self, is_confirmed: bool) -> None:
        """Remove the documents that the source no longer holds, after `run`."""
        load, origin = self._load, self._origin
        if load.rejected or not load.missing:  # A rejected row may be a missing document with a typo, even in its id.
            return
        before = documents.count_of_source(self._connection, origin.collection_id, origin.source_id) - load.added
        load.needs_confirmation = load.missing * 2 > before
        if load.needs_confirmation and not is_confirmed:
            raise InputError(
                f"{load.name}: --sync would remove {load.missing:,} of its {before:,} documents, so nothing was "
                "changed. Check that the file is whole, and add --yes if it is."
            )
        load.waiting_corrections = corrections.count_corrected(self._connection, self._missing) - load.carried
        load.removed = documents.drop(self._connection, self._missing)

    def _merged(self, database: ThreadPoolExecutor, pages: Iterator[Page]) -> Iterator[tuple[Page, Merged]]:
        """A second thread hands the pages to PostgreSQL, while this one reads the next."""
        sent: deque[tuple[Page, Future[Merged]]] = deque()
        for page in pages:
            arguments = page.incoming and merging.encode(self._origin, self._terms, page.incoming)
            sent.append((page, database.submit(self._merge, page, arguments)))
            if len(sent) > _PAGES_AHEAD:
                oldest, merged = sent.popleft()
                yield oldest, merged.result()
        for page, merged in sent:
            yield page, merged.result()

    def _merge(self, page: Page, arguments: list[bytes | None] | None) -> Merged:
        """All that a page needs of the database. Its result has a key and an outcome for every row, rejected or not."""
        merged = merging.merge(self._connection, arguments) if arguments else _NOTHING_MERGED
        for notice in merged.notices:
            self._in_words(notice.kind)  # asked here, since this thread has the connection
        if page.problems:
            usable = zip(merged.keys, merged.outcomes, strict=True)
            rows = [(0, "rejected") if index in page.problems else next(usable) for index in range(len(page.rows))]
            merged = merged._replace(keys=[key for key, _ in rows], outcomes=[outcome for _, outcome in rows])
        if not {"rejected", "refused", "shared"}.isdisjoint(merged.outcomes):
            self._store_loose_rows(page, merged)
        return merged

    def _store_loose_rows(self, page: Page, merged: Merged) -> None:
        loose, is_a_copy = [], "shared" in merged.outcomes
        for slot, (row, id, key, outcome) in enumerate(
            zip(page.rows, page.ids, merged.keys, merged.outcomes, strict=True)
        ):
            if outcome == "refused":
                page.problems[slot] = (
                    f"another source has the id {id!r} with another text or position: --update replaces it"
                )
            if outcome == "shared" or slot in page.problems:
                own_id = None if outcome == "shared" else id[:500]
                cells = orjson.dumps(row.values)
                is_echo = is_a_copy and row.shown and row.shown.was_rejected
                link = key or (sources.ECHO if is_echo else None)
                loose.append(sources.LooseRow(slot, link, row.line, cells, page.problems.get(slot), own_id))
        sources.add_loose_rows(self._connection, self._origin.source_id, page.number, loose)
        if page.rows[0].shown:
            sources.link_loose_rows(self._connection, self._origin.collection_id, self._origin.source_id, page.number)

    def _account_for(self, page: Page, merged: Merged) -> None:
        load, keys, count = self._load, array("q", merged.keys), merged.outcomes.count
        for index in page.problems:
            keys[index] = 0
        self._keys_by_page.append(keys)
        self._has_rows_without_ids |= not all(row.id for row in page.rows)
        load.count_rows(page.rows, page.ids, page.problems)
        load.added += count("added")
        load.changed += count("changed") + count("other cells")
        load.unchanged += count("unchanged") + count("shared")
        load.queued_keys.extend(merged.queued)
        load.kept_keys.extend(merged.kept)
        index_of = dict(zip(merged.keys, range(len(keys)), strict=True)) if merged.notices else {}
        for key, kind in merged.notices:
            load.take_notice(page.rows[index_of[key]], page.ids[index_of[key]], kind, self._in_words(kind))
