"""Which collections keep mentions, and which of their documents must be read for them again."""

from datetime import datetime
from typing import NamedTuple

from geostore.store.server.database import Connection, value


class Unchecked(NamedTuple):
    collection_id: int
    gazetteer: int


def keep(connection: Connection, collection: str, wanted: bool = True) -> bool:
    """Returns whether anything changed."""
    return value(connection, "SELECT geostore.keep_mentions(%s, %s)", [collection, wanted])


def keep_after_training(connection: Connection, collection_id: int, training_id: int) -> None:
    """Like `keep`, but the present documents wait for this training, whose examples decide between namesakes."""
    query = "UPDATE geostore.collections SET keeps_mentions = true WHERE id = %s AND NOT keeps_mentions"
    connection.execute(query, [collection_id])
    queue(connection, collection_id, training_id=training_id)


def queue(connection: Connection, collection_id: int, also: str | None = None, training_id: int = 0) -> int:
    """Queue the documents whose mentions are missing or from other places, and `also` the "outdated" or "failed"."""
    query = "SELECT geostore.queue_mentions(%s::integer, %s, %s::integer)"
    return value(connection, query, [collection_id, also, training_id])


def gazetteer_stamp(connection: Connection, collection_id: int) -> int | None:
    """Changes with the places that the collection knows. It is None if the collection keeps no mentions."""
    query = "SELECT geostore.gazetteer_stamp(places_version) FROM geostore.collections WHERE id = %s AND keeps_mentions"
    return value(connection, query, [collection_id])


class Checker:
    """Queues what a new pack has outdated, and what was being written just when a collection's mentions were queued."""

    def __init__(self) -> None:
        self._first_seen: dict[Unchecked, datetime] = {}

    def step(self, connection: Connection) -> None:
        query = """
            SELECT id, stamp, now() FROM geostore.collections, geostore.gazetteer_stamp(places_version) stamp
            WHERE keeps_mentions AND mentions_checked IS DISTINCT FROM stamp"""
        due = {Unchecked(id, stamp): now for id, stamp, now in connection.execute(query)}
        self._first_seen = {each: self._first_seen.get(each, now) for each, now in due.items()}
        for each, since in self._first_seen.items():
            have_writers_ended = value(connection, "SELECT geostore.complete_until() > %s", [since])
            if have_writers_ended or since == due[each]:
                queue(connection, each.collection_id)
            if have_writers_ended:
                checked = "UPDATE geostore.collections SET mentions_checked = %s WHERE id = %s AND keeps_mentions"
                connection.execute(checked, [each.gazetteer, each.collection_id])
