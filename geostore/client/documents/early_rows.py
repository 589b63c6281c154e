"""Loads that are still being geocoded go in. Their rows come out in order, each page as soon as it is answered."""

from collections.abc import Iterator, Sequence

import numpy as np

from geostore.client.servers.session import Session
from geostore.files.rows import OutputRow
from geostore.jobs import exporting
from geostore.jobs.loading.report import Load
from geostore.store.queue import queue
from geostore.store.server.database import Connection, snapshot


def rows_as_answered(
    session: Session, loads: Sequence[Load], terms: queue.Terms
) -> tuple[list[str], Iterator[list[OutputRow]]]:
    """The columns and rows. The caller holds the collection's turn until it has read them all.

    Each page has a snapshot of its own. A long one would keep the queue's dead rows, and slow every worker's claim.
    """
    with session.connected() as connection, snapshot(connection):
        exporting.check_as_loaded(connection, loads)
        columns, listing = exporting.pages_of_sources(connection, [load.source_id for load in loads])
        pages = list(listing)
    asked = np.sort(np.concatenate([[0], *(load.queued_keys + load.kept_keys for load in loads)]).astype(np.int64))

    def rows_of(page: exporting.SourcePage) -> list[OutputRow]:
        keys = np.array(page.keys, np.int64)
        own = keys[asked.take(asked.searchsorted(keys), mode="clip") == keys].tolist()
        rows: list[OutputRow] = []

        def has_been_read(connection: Connection) -> bool:
            """It reads here, because the wait goes on through a restart of the servers."""
            if queue.holds_any(connection, own[-1:]) or queue.holds_any(connection, own):  # the cheaper question first
                return False
            with snapshot(connection):
                exporting.check_as_loaded(connection, loads)
                if not (on_other_terms := queue.not_answered_on(connection, own, terms)):
                    rows[:] = exporting.rows_of_page(connection, columns, page)
            if on_other_terms:
                queue.renew(connection, on_other_terms, terms, retraining=False)
            return not on_other_terms

        session.wait_until(has_been_read)
        return rows

    return columns, map(rows_of, pages)
