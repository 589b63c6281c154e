"""The store's packs, each kept as numbered parts whose content is the gazetteer's business."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from geostore.errors import GeostoreError
from geostore.store.server.database import Connection, records, update_row, value, wake_workers

# A pack of other names alone comes after the places that it names.
_ORDER = "ORDER BY places = 0, id"
# Changes with the content of the packs, and is empty when there are none.
VERSION = f"(SELECT coalesce(md5(string_agg(digest, '' {_ORDER})), '') FROM geostore.packs)"

_CHANGING_LOCK = 0x67656F70


def version(connection: Connection) -> str:
    return value(connection, f"SELECT {VERSION}")


def lock(connection: Connection, wait: bool = True) -> bool:
    """Changes to the packs and to the look-up index take turns, until the end of the transaction."""
    if not wait:
        return value(connection, "SELECT pg_try_advisory_xact_lock(%s)", [_CHANGING_LOCK])
    # The transaction waits for minutes while a large pack is indexed.
    connection.execute("SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL statement_timeout = 0")
    connection.execute("SELECT pg_advisory_xact_lock(%s)", [_CHANGING_LOCK])
    return True


def every(connection: Connection) -> list[dict[str, Any]]:
    query = """
        SELECT name, source, places, other_names, postcodes, added_at,
               (SELECT sum(octet_length(data)) FROM geostore.pack_parts WHERE pack_id = id)::bigint AS size_bytes
        FROM geostore.packs ORDER BY id"""
    return records(connection, query)


def put(connection: Connection, name: str, source: str, parts: Iterable[bytes], counts: Mapping[str, int]) -> None:
    """Store a pack in place of any of that name. `counts` is read once the parts have run out."""
    query = """
        INSERT INTO geostore.packs (name, source) VALUES (%s, %s)
        ON CONFLICT (name) DO UPDATE SET source = excluded.source, added_at = now() RETURNING id"""
    pack_id, digest = value(connection, query, [name, source]), hashlib.sha256()
    connection.execute("DELETE FROM geostore.pack_parts WHERE pack_id = %s", [pack_id])
    for number, part in enumerate(parts):
        connection.execute("INSERT INTO geostore.pack_parts VALUES (%s, %s, %b)", [pack_id, number, part])
        digest.update(part)
    update_row(connection, "packs", pack_id, {"digest": digest.hexdigest(), **counts})


def remove(connection: Connection, names: list[str]) -> None:
    connection.execute("DELETE FROM geostore.packs WHERE name = ANY (%s)", [names])


def contents(connection: Connection, of_version: str) -> tuple[int, list[Iterator[bytes]]]:
    """How many rows there are, and each pack's parts, fetched one at a time. They must be of that version."""
    query = f"""
        SELECT id, places + other_names + postcodes, (SELECT count(*) FROM geostore.pack_parts WHERE pack_id = id)
        FROM geostore.packs {_ORDER}"""
    found = connection.execute(query).fetchall()

    def parts(pack_id: int, count: int) -> Iterator[bytes]:
        query = f"SELECT data FROM geostore.pack_parts WHERE pack_id = %s AND number = %s AND {VERSION} = %s"
        for number in range(count):
            if not (row := connection.execute(query, [pack_id, number, of_version], binary=True).fetchone()):
                raise GeostoreError("The gazetteer's packs were changed just then: try again.")
            yield row[0]

    return sum(rows for _, rows, _ in found), [parts(pack_id, count) for pack_id, _, count in found]


def mark_changed(connection: Connection) -> None:
    """Every collection's places are now others, so its results are out of date. No two share a version."""
    connection.execute("SELECT FROM geostore.collections ORDER BY id FOR NO KEY UPDATE")
    connection.execute("UPDATE geostore.collections SET places_version = extract(epoch FROM now()) * 1e6 + id")
    wake_workers(connection)
