"""Named collections of documents, and what each remembers."""

from collections.abc import Callable
from datetime import timedelta
from itertools import count
from typing import Any, NamedTuple

from geostore.errors import InputError
from geostore.store.server.database import Connection, update_row, value

MAX_NAME_LENGTH = 200

_LOADING_LOCK, _GEOCODING_LOCK = 0x67656F31, 0x67656F33


class Collection(NamedTuple):
    id: int
    name: str
    settings: dict[str, Any] | None  # the engine's
    active_model_id: int | None
    places_version: int
    retrain_after_changes: int | None
    retrain_every: timedelta | None
    keep_versions: int
    refresh_after_retraining: bool
    keeps_mentions: bool


_SELECT = f"SELECT {', '.join(Collection._fields)} FROM geostore.collections"


def every(connection: Connection) -> list[Collection]:
    return [Collection(*row) for row in connection.execute(f"{_SELECT} ORDER BY name")]


def by_id(connection: Connection, collection_id: int, lock: str = "") -> Collection | None:
    """`lock` is a locking clause. Whatever changes a collection's models holds its row FOR NO KEY UPDATE."""
    row = connection.execute(f"{_SELECT} WHERE id = %s {lock}", [collection_id]).fetchone()
    return Collection(*row) if row else None


def named(connection: Connection, name: str | None) -> Collection:
    """The collection of this name, or with no name the only one that there is."""
    if name is not None:
        _check_name(name)
        if row := connection.execute(f"{_SELECT} WHERE name = %s", [name]).fetchone():
            return Collection(*row)
    known = every(connection)
    if name is None and len(known) == 1:
        return known[0]
    problem = "No collection was named" if name is None else f"There is no collection {name!r}"
    if not known:
        raise InputError(f"{problem}, and the store is empty: start with `geostore add FILE -c NAME`.")
    names = ", ".join(collection.name for collection in known[:10]) + (", ..." if len(known) > 10 else "")
    raise InputError(f"{problem}: choose one of {names} with -c.")


def holding(connection: Connection, document_id: str) -> Collection:
    """The only collection that has a document with this id."""
    query = """
        SELECT name FROM geostore.collections c
        WHERE EXISTS (SELECT FROM geostore.documents WHERE collection_id = c.id AND id = %s OFFSET 0)"""
    found = connection.execute(query, [document_id]).fetchall()
    if not found:
        raise InputError(f"There is no document {document_id!r}: the view geostore.results lists the ids.")
    return named(connection, found[0][0] if len(found) == 1 else None)


def ensure(connection: Connection, name: str) -> Collection:
    _check_name(name)
    connection.execute("SELECT geostore.ensure_collection(%s)", [name])
    return named(connection, name)


def home_of(connection: Connection, identity: str) -> str | None:
    """The name of the collection that belongs to a source. It cannot be removed until the transaction ends."""
    return value(connection, "SELECT name FROM geostore.collections WHERE home_source = %s FOR KEY SHARE", [identity])


def ensure_for_source(connection: Connection, identity: str, name: str) -> Collection:
    """The collection that belongs to a source. It takes the source's name, numbered if another has that."""
    stem = name[: MAX_NAME_LENGTH - 10].strip() or "documents"
    for number in count(1):
        if found := home_of(connection, identity):
            break
        connection.execute(
            "INSERT INTO geostore.collections (name, home_source) VALUES (%s, %s) ON CONFLICT DO NOTHING",
            [stem if number == 1 else f"{stem}-{number}", identity],
        )
    return named(connection, found)


def lock_for_loading(connection: Connection, collection_id: int) -> None:
    """Loads into one collection take turns, until the end of the transaction."""
    connection.execute("SELECT pg_advisory_xact_lock(%s, %s)", [_LOADING_LOCK, collection_id])


def lock_for_geocoding(connection: Connection, collection_id: int, on_wait: Callable[[], None]) -> None:
    """Begin a transaction that does nothing but hold the lock, until the connection is closed."""
    connection.execute("BEGIN; SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL statement_timeout = 0")
    if not value(connection, "SELECT pg_try_advisory_xact_lock(%s, %s)", [_GEOCODING_LOCK, collection_id]):
        on_wait()
        connection.execute("SELECT pg_advisory_xact_lock(%s, %s)", [_GEOCODING_LOCK, collection_id])
    # A query with parameters keeps its snapshot until the next, and with it every dead row of the queue.
    connection.execute("SELECT")


def update(connection: Connection, collection_id: int, **fields: Any) -> None:
    update_row(connection, "collections", collection_id, fields)


def remove(connection: Connection, collection_id: int) -> int:
    """Delete a collection with all that it holds, and return how many documents that was."""
    # Models go first, in the order in which a training locks them.
    deletions = (
        "DELETE FROM geostore.training_steps WHERE model_id IN ({models})",
        "SELECT FROM geostore.collections WHERE id = %(id)s FOR UPDATE",
        "DELETE FROM geostore.model_nodes WHERE model_id IN ({models})",
        "DELETE FROM geostore.loose_rows WHERE source_id IN (SELECT id FROM geostore.sources WHERE {own})",
        "DELETE FROM geostore.corrections WHERE {own}",
        *(
            f"DELETE FROM geostore.{table} WHERE {{own}}"
            for table in ("queued_documents", "failed_documents", "locations", "example_changes", "own_places")
        ),
        *(
            f"DELETE FROM geostore.{table} WHERE {{own}}"
            for table in ("mention_lists", "mention_spans", "mentioned_places")
        ),
        "DELETE FROM geostore.earlier_predictions WHERE key IN (SELECT key FROM geostore.documents WHERE {own})",
        "DELETE FROM geostore.chunks WHERE {own}",
        "DELETE FROM geostore.nodes WHERE {own}",
        "DELETE FROM geostore.collections WHERE id = %(id)s",
        "DELETE FROM geostore.documents WHERE {own}",
    )
    own = "collection_id = %(id)s"
    models = f"SELECT id FROM geostore.model_versions WHERE {own}"
    with connection.transaction():
        for deletion in deletions:
            deleted = connection.execute(deletion.format(own=own, models=models), {"id": collection_id})
    return deleted.rowcount


def _check_name(name: str) -> None:
    if not name.strip() or len(name) > MAX_NAME_LENGTH or not name.isprintable():
        raise InputError(f"A collection's name must have 1 to {MAX_NAME_LENGTH} printable characters.")
