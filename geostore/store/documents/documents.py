"""Documents: their text, their own position, and the other cells of their rows."""

from collections.abc import Sequence

from geostore.store.server.database import Connection, key_array, value


def last_key(connection: Connection, collection_id: int) -> int:
    """A key that no document of the collection is above, or 0 if it has none."""
    query = """
        SELECT (SELECT max(key) FROM geostore.documents) FROM geostore.documents
        WHERE collection_id = %s ORDER BY id LIMIT 1"""
    return value(connection, query, [collection_id]) or 0


def count_of_source(connection: Connection, collection_id: int, source_id: int) -> int:
    query = "SELECT count(*) FROM geostore.documents WHERE collection_id = %s AND source_id = %s"
    return value(connection, query, [collection_id, source_id])


def repeated_texts(connection: Connection, collection_id: int, source_id: int) -> list[tuple]:
    """Id, position and attributes of those documents of a source with no ids whose text occurs more than once."""
    query = """
        WITH repeats AS (
            SELECT id FROM geostore.documents WHERE collection_id = %(collection)s AND id ~ '^[0-9a-f]{16}-[0-9]+$'
        )
        SELECT id, lat, lon, json_send(attributes) FROM geostore.documents
        WHERE collection_id = %(collection)s AND source_id = %(source)s
          AND id IN (SELECT id FROM repeats UNION SELECT left(id, 16) FROM repeats)
        ORDER BY key DESC"""
    return connection.execute(query, {"collection": collection_id, "source": source_id}).fetchall()


def labels(connection: Connection, keys: Sequence[int]) -> dict[int, tuple[str, str]]:
    """The id and title of each key. The start of its text stands in for a missing title."""
    query = """
        SELECT key, id, coalesce(nullif(title, ''), left(text, 80)) FROM geostore.documents
        WHERE key = ANY (%s::bigint[])"""
    return {key: (id, title) for key, id, title in connection.execute(query, [key_array(keys)])}


def put(
    connection: Connection, collection: str, ids: Sequence[str], texts: Sequence[str], titles: Sequence[str] | None
) -> tuple[int, list[str]]:
    """Add or update documents that come from no file. Returns how many are new or changed, and notices in words."""
    query = """
        SELECT (SELECT count(*) FROM unnest(outcomes) outcome WHERE outcome IN ('added', 'changed')), ARRAY(
            SELECT format('Document %%L: %%s.', (%(ids)b::text[])[array_position(keys, key)],
                          geostore.notice_text(kind))
            FROM unnest(notices))
        FROM geostore.put_documents(%(collection)s, %(ids)b::text[], %(texts)b::text[], %(titles)b::text[])"""
    arguments = {"collection": collection, "ids": list(ids), "texts": list(texts), "titles": list(titles or [])}
    return connection.execute(query, arguments).fetchall()[0]


def drop(connection: Connection, keys: Sequence[int]) -> int:
    """Delete documents that have left their source. Their corrections wait for them."""
    return value(connection, "SELECT geostore.drop_documents(%s::bigint[])", [key_array(keys)])


def remove(connection: Connection, collection: str, ids: Sequence[str]) -> int:
    """Erase all that is stored under these ids, and return how many they were. An unknown id is an error."""
    return value(connection, "SELECT geostore.remove_ids(%s, %b::text[])", [collection, list(ids)])
