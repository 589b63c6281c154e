"""Documents that are handed in together, and followed together."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from geostore.client.servers.session import Session
from geostore.store.documents import submissions
from geostore.store.documents.submissions import KEPT_DAYS, IdTaken, Submitted
from geostore.store.mentions import upkeep

__all__ = ["KEPT_DAYS", "IdTaken", "Jobs", "Submitted"]


class Jobs:
    """`progress` and `results` give None for a job that is unknown, or older than `KEPT_DAYS`."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def submit(
        self, collection: str, documents: Sequence[Submitted], update: bool = False, mentions: bool = False
    ) -> UUID:
        """Store the documents, all or none. Raises `IdTaken` for the id of a document from a file, unless `update`."""
        with self._session.connected() as connection, connection.transaction():
            job_id = submissions.submit(connection, collection, documents, update)
            if mentions:
                upkeep.keep(connection, collection)
            return job_id

    def progress(self, job_id: UUID) -> dict[str, Any] | None:
        with self._session.connected() as connection:
            job = submissions.progress(connection, job_id)
        return job and job | {"state": "queued" if job["queued"] else "done"}

    def results(self, job_id: UUID) -> list[dict[str, Any]] | None:
        """Those that it has so far, in the order of its documents."""
        from geostore.store.results import browsing

        with self._session.connected() as connection:
            keys = submissions.keys(connection, job_id)
            return None if keys is None else browsing.by_keys(connection, keys)
