"""Documents: their text, their own position, and the other cells of their rows."""

from collections.abc import Sequence
from typing import NamedTuple

from geostore.store.server.database import Connection, copy_rows, draw_ids, encode_rows, key_array, value


class Document(NamedTuple):
    key: int
    collection_id: int
    twin: int  # tells apart unrelated documents that have the same id
    source_id: int | None
    id: str
    title: str
    text: str
    lat: float | None
    lon: float | None
    uncertainty_km: float | None
    within: str | None
    attributes: bytes  # JSON: see `geostore.jobs.loading.original_values`
    originals: bytes | None


CONTENT = slice(Document._fields.index("title"), Document._fields.index("attributes"))

_SQL_TYPES = ("int8", "int4", "int4", "int4", "text", "text", "text", "float8", "float8", "float8", "text")
_TYPES = dict(zip(Document._fields, (*_SQL_TYPES, "bytea", "bytea"), strict=True))
_SELECT = f"""
    SELECT {", ".join(Document._fields[:-2])}, json_send(attributes), json_send(originals) FROM geostore.documents"""

# What the engine reads: a title, where there is one, is the first line.
FULL_TEXT = "CASE WHEN d.title = '' THEN d.text WHEN d.text = '' THEN d.title ELSE d.title || chr(10) || d.text END"


def new_keys(connection: Connection, count: int) -> list[int]:
    return draw_ids(connection, "documents", "key", count)


def any_in(connection: Connection, collection_id: int) -> bool:
    query = "SELECT true FROM geostore.documents WHERE collection_id = %s ORDER BY id LIMIT 1"
    return bool(value(connection, query, [collection_id]))


def with_ids(connection: Connection, collection_id: int, ids: Sequence[str]) -> list[Document]:
    # OFFSET 0 keeps it to one index look-up an id, whatever the planner believes of the collection's size.
    query = f"""
        SELECT d.* FROM unnest(%b::text[]) wanted (id),
        LATERAL ({_SELECT} d WHERE d.collection_id = %s AND d.id = wanted.id OFFSET 0) d"""
    return list(map(Document._make, connection.execute(query, [list(ids), collection_id], binary=True).fetchall()))


def keys_of(connection: Connection, collection: str, ids: Sequence[str]) -> list[int]:
    """An unknown id is an error."""
    query = "SELECT ARRAY(SELECT geostore.document_key(%s, id) FROM unnest(%b::text[]) id)"
    return value(connection, query, [collection, list(ids)])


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


def encode(connection: Connection, documents: Sequence[Document]) -> bytes:
    return encode_rows(connection, _TYPES, documents)


def insert(connection: Connection, encoded: bytes) -> None:
    copy_rows(connection, "documents", _TYPES, encoded)


def update(connection: Connection, documents: Sequence[tuple]) -> None:
    """Rewrite documents under their keys. `settle` must follow for those whose content changed."""
    arrays = ", ".join(f"%b::{kind}[]" for kind in _TYPES.values())
    assignments = ", ".join(f"{field} = new.{field}" for field in Document._fields[3:-2])
    query = f"""
        UPDATE geostore.documents d SET {assignments},
            attributes = convert_from(new.attributes, 'UTF8')::json,
            originals = convert_from(new.originals, 'UTF8')::json
        FROM unnest({arrays}) new ({", ".join(_TYPES)}) WHERE d.key = new.key"""
    connection.execute(query, [list(column) for column in zip(*documents, strict=True)])


def put(
    connection: Connection, collection: str, ids: Sequence[str], texts: Sequence[str], titles: Sequence[str] | None
) -> list[int]:
    """Add or update documents that come from no file, and return the keys of those that are new or changed."""
    query = "SELECT geostore.put_documents(%s, %b::text[], %b::text[], %b::text[])"
    return value(connection, query, [collection, list(ids), list(texts), list(titles or [])])


def remove(connection: Connection, keys: Sequence[int]) -> int:
    return value(connection, "SELECT geostore.remove_documents(%s::bigint[])", [key_array(keys)])
