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
    "id": "text",
}

ECHO = 0  # the key of a row that came back in an output as rejected as it left, and is still its first file's
KEYS_AT_ONCE = 2500


class LooseRow(NamedTuple):
    slot: int  # its place in the page
    key: int | None  # of the document that has its id, with which it is removed
    line: int
    cells: Any
    problem: str | None
    id: str | None  # of a rejected row, by which it can be removed


class File(NamedTuple):
    id: int
    collection_id: int
    identity: str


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


def describe(connection: Connection, source_id: int, names: Sequence[str], choice: str) -> None:
    """Note a source's columns, and which of them were read as what."""
    query = "UPDATE geostore.sources SET columns = %s, choice = %s, loaded_at = now() WHERE id = %s"
    connection.execute(query, [Json(list(names)), choice, source_id])


def choice(connection: Connection, source_id: int) -> str | None:
    return value(connection, "SELECT choice FROM geostore.sources WHERE id = %s", [source_id])


def files(connection: Connection, collection: str | None) -> list[File]:
    """A collection's sources that are paths. With no collection, those that have a collection of their own."""
    query = """
        SELECT s.id, s.collection_id, s.identity FROM geostore.sources s
        JOIN geostore.collections c ON c.id = s.collection_id
        WHERE s.identity LIKE '/%%' AND coalesce(c.name = %s, c.home_source = s.identity)"""
    return list(map(File._make, connection.execute(query, [collection])))


def count_same_texts(
    connection: Connection, source_ids: Sequence[int], ids: Sequence[str], texts: Sequence[str]
) -> dict[int, int]:
    """By source, how many of these rows it has brought with this id and this text."""
    query = """
        SELECT s.id, count(*) FROM geostore.sources s, unnest(%b::text[], %b::text[]) r (id, text), LATERAL (
            SELECT FROM geostore.documents d
            WHERE d.collection_id = s.collection_id AND d.id = r.id AND d.source_id = s.id AND d.text = r.text LIMIT 1
        ) same
        WHERE s.id = ANY (%s) GROUP BY s.id"""
    return dict(connection.execute(query, [list(ids), list(texts), list(source_ids)]).fetchall())


def move(connection: Connection, file: File, identity: str) -> None:
    query = """
        WITH moved AS (UPDATE geostore.sources SET identity = %(new)s WHERE id = %(id)s)
        UPDATE geostore.collections SET home_source = %(new)s
        WHERE id = %(collection_id)s AND home_source = %(identity)s
          AND NOT EXISTS (SELECT FROM geostore.collections WHERE home_source = %(new)s)"""
    connection.execute(query, file._asdict() | {"new": identity})


def clear_rows(connection: Connection, source_id: int) -> None:
    connection.execute("DELETE FROM geostore.source_pages WHERE source_id = %s", [source_id])
    connection.execute("DELETE FROM geostore.loose_rows WHERE source_id = %s", [source_id])


def add_pages(connection: Connection, source_id: int, keys_by_page: Sequence[Sequence[int]]) -> None:
    query = "INSERT INTO geostore.source_pages (source_id, page, keys) VALUES (%s, %s, %s::bigint[])"
    for page, keys in enumerate(keys_by_page):
        connection.execute(query, [source_id, page, key_array(keys)])


def add_loose_rows(connection: Connection, source_id: int, page: int, rows: Sequence[LooseRow]) -> None:
    copy_rows(connection, "loose_rows", _LOOSE_TYPES, ((source_id, page, *row) for row in rows))


def link_loose_rows(connection: Connection, collection_id: int, source_id: int, page: int) -> None:
    """The rejected rows of an output are edits of other sources' documents, which an export shows in their place."""
    query = """
        UPDATE geostore.loose_rows r SET key = (
            SELECT key FROM geostore.documents d
            WHERE d.collection_id = %s AND d.id = r.id AND d.source_id IS DISTINCT FROM r.source_id
            ORDER BY twin LIMIT 1)
        WHERE source_id = %s AND page = %s AND key IS NULL"""
    connection.execute(query, [collection_id, source_id, page])


def mended(connection: Connection, collection_id: int, source_id: int) -> dict[str, int]:
    """By id, the documents that the source's rejected rows have become in an edited copy of it, such as an output.

    A copy is a source that shares documents with another. A spreadsheet may have dropped an id's leading zeros.
    """
    query = """
        SELECT r.id, d.key FROM geostore.loose_rows r, LATERAL (
            SELECT key, source_id FROM geostore.documents
            WHERE collection_id = %(collection)s AND id IN (r.id, ltrim(r.id, '0')) AND source_id <> %(source)s OFFSET 0
        ) d
        WHERE r.source_id = %(source)s AND r.id IS NOT NULL AND r.key IS NULL
          AND d.source_id = ANY (ARRAY(
              SELECT id FROM geostore.sources s WHERE collection_id = %(collection)s
              AND (SELECT true FROM geostore.loose_rows WHERE source_id = s.id AND problem IS NULL LIMIT 1)))
          AND d.key NOT IN (SELECT unnest(keys) FROM geostore.source_pages WHERE source_id = %(source)s)"""
    return dict(connection.execute(query, {"collection": collection_id, "source": source_id}).fetchall())


def pages(connection: Connection, source_id: int) -> Iterator[tuple[list[int], dict[int, LooseRow]]]:
    """The keys in order, a few thousand at a time, with the loose rows among them by their place in that list."""
    numbers = connection.execute("SELECT page FROM geostore.source_pages WHERE source_id = %s ORDER BY 1", [source_id])
    where = "WHERE source_id = %s AND page = %s"
    for (page,) in numbers.fetchall():
        keys = value(connection, f"SELECT to_json(keys) FROM geostore.source_pages {where}", [source_id, page])
        query = f"SELECT {', '.join(LooseRow._fields)} FROM geostore.loose_rows {where}"
        loose = list(map(LooseRow._make, connection.execute(query, [source_id, page])))
        for start in range(0, len(keys), KEYS_AT_ONCE):
            end = start + KEYS_AT_ONCE
            yield keys[start:end], {row.slot - start: row for row in loose if start <= row.slot < end}


def missing_keys(connection: Connection, collection_id: int, source_id: int) -> list[int]:
    """Documents that the source once brought, and that are not among its rows now."""
    query = """
        SELECT key FROM geostore.documents WHERE collection_id = %(collection)s AND source_id = %(source)s
        EXCEPT SELECT unnest(keys) FROM geostore.source_pages WHERE source_id = %(source)s"""
    return [key for (key,) in connection.execute(query, {"collection": collection_id, "source": source_id})]
