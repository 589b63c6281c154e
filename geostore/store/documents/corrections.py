"""Positions that people have given to documents. The rules are in the SQL functions that these call."""

import getpass
from collections.abc import Sequence

from geostore.store.server.database import Connection, key_array, value


def current_user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "unknown"


def correct(connection: Connection, collection: str, id: str, lat: float, lon: float, author: str) -> bool:
    return value(connection, "SELECT geostore.correct(%s, %s, %s, %s, %s)", [collection, id, lat, lon, author])


def undo(connection: Connection, collection: str, id: str) -> bool:
    return value(connection, "SELECT geostore.undo_correction(%s, %s)", [collection, id])


def correct_moved(connection: Connection, moves: Sequence[tuple[int, float, float]]) -> int:
    """Correct documents by key, and return how many were new. Loading a file again does not redo an old move."""
    query = """
        SELECT count(*) FILTER (WHERE geostore.correct_document(key, lat, lon, %s))
        FROM unnest(%s::bigint[], %s::float8[], %s::float8[]) moved (key, lat, lon)
        WHERE NOT EXISTS (
            SELECT FROM geostore.corrections c WHERE (c.key, c.lat, c.lon) = (moved.key, moved.lat, moved.lon))"""
    return value(connection, query, [current_user(), *map(list, zip(*moves, strict=True))])


def overrule(connection: Connection, keys: Sequence[int]) -> list[str]:
    """End the corrections of documents whose own position has changed, and return the ids of those that had one."""
    query = """
        SELECT id FROM geostore.documents
        WHERE key = ANY ((SELECT geostore.overrule_corrections(%s::bigint[]))::bigint[]) ORDER BY key"""
    return [id for (id,) in connection.execute(query, [key_array(keys)])]
