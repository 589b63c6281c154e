"""Lets the `geocode` calls on one collection take turns, because a document has one result whatever was asked."""

from typing import Self

from geostore.client.servers.session import Session
from geostore.store import collections
from geostore.store.collections import Collection
from geostore.store.server.database import Connection


class Turn:
    """A lock that spans several transactions. It is held on a connection of its own, and ends with the process."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._connection: Connection | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.end()

    def take(self, collection: Collection) -> None:
        if self._connection is None:
            self._connection = self._session.spare_connection()
            notice = f"Waiting for another geocode of the collection {collection.name!r}."
            collections.lock_for_geocoding(self._connection, collection.id, lambda: self._session.reporter.say(notice))

    def end(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None
