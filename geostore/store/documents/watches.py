"""Users' tables that are kept geocoded. The work is done in SQL, by the functions that this module calls."""

import time
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import psycopg
from psycopg import sql

from geostore.errors import GeostoreError, InputError
from geostore.store import collections
from geostore.store.server.database import Connection, records, value

_LOCK_ATTEMPTS = 30


class Columns(NamedTuple):
    id: str
    text: Sequence[str]
    title: str | None = None
    lat: str | None = None
    lon: str | None = None
    geom: str | None = None
    fill: str | None = None
    within_column: str | None = None  # this and the rest confine their row's answer
    country: str | None = None
    state: str | None = None
    county: str | None = None
    municipality: str | None = None


class Limits(NamedTuple):
    within: str | None = None
    max_radius_km: float | None = None


def start(
    connection: Connection, table: str, collection: str | None, columns: Columns, limits: Limits, mentions: bool = False
) -> str:
    """Begin or renew a watch, and return the name of its collection."""
    query = """
        SELECT geostore.watch(%(table)s::oid, %(id)s, %(text)s::text[], %(collection)s, %(title)s,
                              %(lat)s, %(lon)s, %(geom)s, %(fill)s, %(within)s, %(max_radius_km)s, %(within_column)s,
                              %(country)s, %(state)s, %(county)s, %(municipality)s, mentions => %(mentions)s)"""
    arguments = columns._asdict() | limits._asdict()
    arguments |= {"text": list(columns.text), "collection": collection, "mentions": mentions}
    return _when_table_is_free(connection, table, query, arguments)


def end(connection: Connection, table: str, keep_results: bool) -> int:
    """End a watch, and return how many documents were deleted with it. A collection that it made goes once empty."""
    if (removed := _end_without_table(connection, table, keep_results)) is not None:
        return removed
    made = "SELECT collection_id FROM geostore.watched_tables WHERE source = %s::oid AND made_collection"
    collection_id = value(connection, made, [_table_oid(connection, table)])
    query = "SELECT geostore.unwatch(%(table)s::oid, %(keep_results)s)"
    removed = _when_table_is_free(connection, table, query, {"keep_results": keep_results})
    in_use = """
        SELECT EXISTS (SELECT FROM geostore.documents WHERE collection_id = %(id)s
                       UNION ALL SELECT FROM geostore.corrections WHERE collection_id = %(id)s
                       UNION ALL SELECT FROM geostore.place_sources WHERE collection_id = %(id)s
                       UNION ALL SELECT FROM geostore.watched_tables WHERE collection_id = %(id)s)"""
    if collection_id and not keep_results and not value(connection, in_use, {"id": collection_id}):
        collections.remove(connection, collection_id)
    return removed


def step(connection: Connection) -> bool:
    """A short step of every watch. Returns whether there may be more to do."""
    return value(connection, "SELECT geostore.watch_step()")


def every(connection: Connection) -> list[dict[str, Any]]:
    return records(connection, "SELECT * FROM geostore.watches ORDER BY table_name")


def table_names(connection: Connection) -> set[str]:
    """With their schemas, and whether or not a restored watch has found its table yet."""
    query = """
        SELECT coalesce((pg_identify_object('pg_class'::regclass, source, 0)).identity, table_name)
        FROM geostore.watched_tables"""
    return {name for (name,) in connection.execute(query) if name}


def of_table(connection: Connection, table: str) -> dict[str, Any] | None:
    query = "SELECT * FROM geostore.watches WHERE key = (SELECT id FROM geostore.watched_tables WHERE source = %s::oid)"
    return next(iter(records(connection, query, [_table_oid(connection, table)])), None)


def last_change(connection: Connection) -> int:
    return value(connection, "SELECT coalesce(max(number), 0) FROM geostore.watch_changes")


def has_changes_up_to(connection: Connection, watch_id: int, number: int) -> bool:
    query = "SELECT EXISTS (SELECT FROM geostore.watch_changes WHERE watch_id = %s AND number <= %s)"
    return value(connection, query, [watch_id, number])


def rejected_rows(connection: Connection, watch_id: int) -> list[tuple[str, str]]:
    query = "SELECT id, problem FROM geostore.watch_problems WHERE watch_id = %s ORDER BY length(id), id"
    return connection.execute(query, [watch_id]).fetchall()


def text_columns(connection: Connection, table: str) -> list[str]:
    query = """
        SELECT attname FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
        WHERE attrelid = %s::oid AND attnum > 0 AND NOT attisdropped AND typcategory IN ('S', 'E') ORDER BY attnum"""
    return [name for (name,) in connection.execute(query, [_table_oid(connection, table)])]


def some_values(connection: Connection, table: str, column: str) -> list[str]:
    """What a column holds in the first rows of its table, blanks aside."""
    name = value(connection, "SELECT %s::oid::regclass::text", [_table_oid(connection, table)])
    query = sql.SQL("SELECT btrim({}::text) FROM {} LIMIT 1000").format(sql.Identifier(column), sql.SQL(name))
    return [cell for (cell,) in connection.execute(query) if cell]


def suspended_ids(connection: Connection, watch_id: int) -> list[str]:
    """The rows whose corrections were made for another text, and that have no newer one."""
    query = """
        SELECT d.id FROM geostore.corrections c JOIN geostore.documents d USING (key)
        WHERE d.watch_id = %s AND c.ended_at IS NULL AND c.kind <> 'skipped'
        GROUP BY d.id HAVING NOT bool_or(c.in_force) ORDER BY length(d.id), d.id"""
    return [id for (id,) in connection.execute(query, [watch_id])]


def _end_without_table(connection: Connection, table: str, keep_results: bool) -> int | None:
    """End the restored watch that waits for this table, if there is one."""
    query = """
        WITH ended AS (
            DELETE FROM geostore.watched_tables WHERE source IS NULL AND to_regclass(table_name) IS NULL
              AND table_name IN (%(table)s, current_schema() || '.' || %(table)s) RETURNING *)
        SELECT geostore.drop_documents(ARRAY(
            SELECT key FROM geostore.documents
            WHERE collection_id = w.collection_id AND watch_id = w.id AND NOT %(keep)s))
        FROM ended w"""
    return value(connection, query, {"table": table, "keep": keep_results})


def _table_oid(connection: Connection, table: str) -> int:
    """A name as SQL reads it, or else exactly as it is spelt."""
    for name in ("%s", "quote_ident(%s)"):
        try:
            if oid := value(connection, f"SELECT to_regclass({name})::oid", [table]):
                return oid
        except (psycopg.ProgrammingError, psycopg.NotSupportedError):
            continue
    raise InputError(f"There is no table {table!r} in the store's database: name it as SCHEMA.TABLE.")


def _when_table_is_free(connection: Connection, table: str, query: str, arguments: Mapping[str, Any]) -> Any:
    """The functions wait only briefly for the table, so that its users never queue behind them for long."""
    for _ in range(_LOCK_ATTEMPTS):
        try:
            return value(connection, query, {**arguments, "table": _table_oid(connection, table)})
        except psycopg.errors.LockNotAvailable:
            time.sleep(1)
    raise GeostoreError(f"An open transaction has been using {table} for a minute: try again when it has ended.")
