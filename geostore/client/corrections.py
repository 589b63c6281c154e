"""What the client does with people's verdicts on documents."""

from typing import Any

from geostore.client import checks
from geostore.client.servers.session import Session
from geostore.errors import InputError
from geostore.store import collections
from geostore.store.documents import corrections
from geostore.store.documents.corrections import StaleWrite, Target
from geostore.store.server.database import Connection

__all__ = ["CorrectionMethods", "StaleWrite"]


class CorrectionMethods:
    """`seen` is the `version` that `review` gave. If the document has changed since, a write raises `StaleWrite`.

    With `alike`, a write also covers the documents that have the same text and areas.
    """

    session: Session

    def correct(
        self,
        collection: str | None,
        id: str,
        lat: float,
        lon: float,
        author: str | None = None,
        *,
        seen: str | None = None,
        alike: bool = False,
    ) -> bool:
        """Put a document at a position and make it an example. False if it was already corrected to there."""
        lat, lon = checks.numbers((lat, lon), 2, "a latitude and a longitude")
        with self.session.connected() as connection:
            target = _target(connection, collection, id, seen, alike)
            return corrections.give_verdict(connection, target, corrections.POSITION, _author(author), lat, lon) > 0

    def mark(
        self,
        collection: str | None,
        id: str,
        verdict: str,
        author: str | None = None,
        *,
        seen: str | None = None,
        alike: bool = False,
    ) -> bool:
        """Mark a document as "not locatable", which takes its point away, or as "skipped". False if it was already."""
        if verdict not in corrections.MARKS:
            raise InputError(f"A mark is 'skipped' or 'not locatable', not {verdict!r}.")
        with self.session.connected() as connection:
            target = _target(connection, collection, id, seen, alike)
            return corrections.give_verdict(connection, target, verdict, _author(author)) > 0

    def undo_correction(self, collection: str | None, id: str, *, seen: str | None = None, alike: bool = False) -> bool:
        """Take back a document's latest correction or mark. False if it has none."""
        with self.session.connected() as connection:
            return corrections.undo(connection, _target(connection, collection, id, seen, alike))

    def review(self, collection: str | None, id: str, *, alike: bool = False) -> dict[str, Any]:
        """A document's `verdict`, its `author`, its `version` and, on request, how many others are `alike`."""
        with self.session.connected() as connection:
            return corrections.review(connection, _target(connection, collection, id, None, alike))

    def corrections(self, collection: str | None = None) -> list[dict[str, Any]]:
        """The collection's rows of the view geostore.correction_history, the oldest first."""
        with self.session.connected() as connection:
            return corrections.history(connection, collections.named(connection, collection).name)


def _target(connection: Connection, collection: str | None, id: str, seen: str | None, alike: bool) -> Target:
    [id] = checks.ids(id)
    return Target(collections.named(connection, collection).name, id, seen and checks.text(seen), bool(alike))


def _author(given: str | None) -> str:
    return checks.text(given or corrections.current_user())
