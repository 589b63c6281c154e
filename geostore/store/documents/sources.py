"""The files that documents came from, with their columns and the order of their rows.

A page lists the keys of a run of rows. A row that no document of the source holds is a loose row: it was rejected
(its key is 0), or it is a document that another source brought first.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from psycopg.types.json import Json

from geostore.store.server.database import Connection, copy_rows, key_array, value

_LOOSE_TYPES = {
    "source_id": "int4",
    "page": "int4",
    "slot": "int4",
    "key": "int8",
    "line": "int8",
    "cells": "bytea",
    "problem": "text",
}


class LooseRow(NamedTuple):
    slot: int  # its place in the page
    key: int | None  # of the document that has its id, with which it is removed
    line: int
    cells: Any
    problem: str | None


def ensure(connection: Connection, collection_id: int, identity: str) -> int:
    """The source's id. The caller holds the collection's loading lock."""
    found = "SELECT id FROM geostore.sources WHERE collection_id = %s AND identity = %s"
    new = "INSERT INTO geostore.sources (collection_id, identity) VALUES (%s, %s) RETURNING id"
    return value(connection, found, [collection_id, identity]) or value(connection, new, [collection_id, identity])


def identities(connection: Connection, collection_id: int) -> dict[int, str]:
    query = "SELECT id, identity FROM geostore.sources WHERE collection_id = %s ORDER BY id"
    return dict(connection.execute(query, [collection_id]).fetchall())


def columns(connection: Connection, source_id: int) -> list[str]:
    return value(connection, "SELECT columns FROM geostore.sources WHERE id = %s", [source_id]) or []


def set_columns(connection: Connection, source_id: int, names: Sequence[str]) -> None:
    query = "UPDATE geostore.sources SET columns = %s, loaded_at = now() WHERE id = %s"
    connection.execute(query, [Json(list(names)), source_id])


def clear_rows(connection: Connection, source_id: int) -> None:
    connection.execute("DELETE FROM geostore.source_pages WHERE source_id = %s", [source_id])
    connection.execute("DELETE FROM geostore.loose_rows WHERE source_id = %s", [source_id])


def add_page(connection: Connection, source_id: int, page: int, keys: Sequence[int], loose: Sequence[LooseRow]) -> None:
    query = "INSERT INTO geostore.source_pages (source_id, page, keys) VALUES (%s, %s, %s::bigint[])"
    connection.execute(query, [source_id, page, key_array(keys)])
    if loose:
        copy_rows(connection, "loose_rows", _LOOSE_TYPES, ((source_id, page, *row) for row in loose))


def pages(connection: Connection, source_id: int) -> Iterator[tuple[list[int], dict[int, LooseRow]]]:
    """The keys of each page in order, with its loose rows by slot."""
    numbers = connection.execute("SELECT page FROM geostore.source_pages WHERE source_id = %s ORDER BY 1", [source_id])
    where = "WHERE source_id = %s AND page = %s"
    for (page,) in numbers.fetchall():
        keys = value(connection, f"SELECT to_json(keys) FROM geostore.source_pages {where}", [source_id, page])
        loose = connection.execute(
            f"SELECT {', '.join(LooseRow._fields)} FROM geostore.loose_rows {where}", [source_id, page]
        )
        yield keys, {row[0]: LooseRow(*row) for row in loose}


def missing_keys(connection: Connection, collection_id: int, source_id: int) -> list[int]:
    """Documents that the source once brought, and that are not among its rows now."""
    query = """
        SELECT key FROM geostore.documents WHERE collection_id = %(collection)s AND source_id = %(source)s
        EXCEPT SELECT unnest(keys) FROM geostore.source_pages WHERE source_id = %(source)s"""
    return [key for (key,) in connection.execute(query, {"collection": collection_id, "source": source_id})]
