"""Stored mentions by document, and the names among them that the gazetteer lacks."""

from collections.abc import Sequence
from typing import Any

from geostore.store.server.database import Connection, key_array, records, value

FIELDS: dict[str, type] = {
    **{"id": str, "field": str, "start": int, "end": int, "text": str, "form": str},
    **{"name": str, "kind": str, "geonames_id": int, "lat": float, "lon": float, "radius_km": float},
    **{"confidence": float, "county": str, "region": str, "country": str},
}

_COLUMNS = ", ".join(f'"{field}"' for field in FIELDS)


def of_documents(connection: Connection, keys: Sequence[int]) -> list[tuple]:
    """Rows of `FIELDS`, in the order of the keys and then of reading."""
    query = f"""
        SELECT {_COLUMNS} FROM unnest(%s::bigint[]) WITH ORDINALITY wanted (key, place),
        LATERAL (SELECT * FROM geostore.mentions WHERE result_key = wanted.key OFFSET 0) m ORDER BY place, m.key"""
    return connection.execute(query, [key_array(keys)], binary=True).fetchall()


def as_dicts(rows: Sequence[tuple]) -> list[dict[str, Any]]:
    return [dict(zip(FIELDS, row, strict=True)) for row in rows]


def of_document(connection: Connection, key: int) -> list[dict[str, Any]] | None:
    """None if they have not been looked for."""
    is_listed = value(connection, "SELECT EXISTS (SELECT FROM geostore.mention_lists WHERE key = %s::bigint)", [key])
    return as_dicts(of_documents(connection, [key])) if is_listed else None


def located_by_document(connection: Connection, keys: Sequence[int]) -> dict[int, list[dict[str, Any]]]:
    """What a map shows of the mentions that have a point."""
    query = """
        SELECT result_key, lat, lon, name, kind, region, country FROM unnest(%s::bigint[]) wanted (key),
        LATERAL (SELECT * FROM geostore.mentions WHERE result_key = wanted.key OFFSET 0) m WHERE lat IS NOT NULL
        ORDER BY m.key"""
    found: dict[int, list[dict[str, Any]]] = {}
    for mention in records(connection, query, [key_array(keys)]):
        found.setdefault(mention["result_key"], []).append(mention)
    return found


def keys_with_ids(connection: Connection, collection_id: int, ids: Sequence[str]) -> list[int]:
    query = "SELECT json_agg(key) FROM geostore.documents WHERE collection_id = %s AND id = ANY (%s::text[])"
    return value(connection, query, [collection_id, list(ids)]) or []


def count_unread(connection: Connection, collection_id: int) -> int:
    """How many documents have not been read for their mentions, because they are queued or were set aside."""
    query = """
        SELECT count(*) FROM (
            SELECT key FROM geostore.queued_documents WHERE collection_id = %(id)s
            UNION SELECT key FROM geostore.failed_documents WHERE collection_id = %(id)s
        ) waiting WHERE NOT EXISTS (SELECT FROM geostore.mention_lists m WHERE m.key = waiting.key)"""
    return value(connection, query, {"id": collection_id})


def unknown_names(connection: Connection, collection_id: int, limit: int) -> list[dict[str, Any]]:
    """Those in the most documents first, each in its commonest spelling, with the id of a document that has it."""
    query = """
        SELECT name, documents, mentions, (SELECT id FROM geostore.documents WHERE key = first_key) AS example
        FROM (
            SELECT mode() WITHIN GROUP (ORDER BY spaced) AS name, count(DISTINCT key) AS documents,
                   count(*) AS mentions, min(key) AS first_key
            FROM geostore.mention_spans, regexp_replace(text, '\\s+', ' ', 'g') spaced
            WHERE collection_id = %s AND place_id IS NULL AND form = 'name'
            GROUP BY lower(spaced) ORDER BY documents DESC, mentions DESC, name LIMIT %s
        ) commonest ORDER BY documents DESC, mentions DESC, name"""
    return records(connection, query, [collection_id, limit])
