"""A collection's full-text index. It slows loading, so it is built on request."""

from geostore.store.server.database import Connection, value


def exists(connection: Connection, collection: str) -> bool:
    return value(connection, "SELECT geostore.has_text_index(%s)", [collection])


def create(connection: Connection, collection: str) -> None:
    """Build the index while others go on reading and writing. Not for use inside a transaction."""
    if exists(connection, collection):
        return
    drop(connection, collection)  # An interrupted build leaves an index that is kept up but never used.
    for _, definition in _indexes(connection, collection):
        connection.execute(f"CREATE INDEX CONCURRENTLY {definition}")
    connection.execute("ANALYZE geostore.documents")


def drop(connection: Connection, collection: str) -> None:
    for name, _ in _indexes(connection, collection):
        connection.execute(f"DROP INDEX CONCURRENTLY IF EXISTS geostore.{name}")


def _indexes(connection: Connection, collection: str) -> list[tuple[str, str]]:
    return connection.execute("SELECT name, definition FROM geostore.text_indexes(%s)", [collection]).fetchall()
