"""What the schema `geostore` holds, and which of it geostore made, since users may put objects of their own there.

Each upgrade leaves the schema's version and the labels of geostore's objects in the function `geostore.inventory`.
"""

from collections.abc import Collection
from typing import Any, NamedTuple

import orjson
from psycopg import sql

from geostore.store.server.database import Connection, value
from geostore.store.server.schema import scripts

_OBJECTS = """
    SELECT CASE relkind WHEN 'v' THEN 'VIEW' WHEN 'c' THEN 'TYPE' WHEN 'S' THEN 'SEQUENCE' ELSE 'TABLE' END,
           relname, oid, oid::regclass::text
    FROM pg_class WHERE relnamespace = to_regnamespace('geostore') AND relkind IN ('r', 'p', 'v', 'c', 'S')
    UNION ALL SELECT 'DOMAIN', typname, oid, oid::regtype::text
    FROM pg_type WHERE typnamespace = to_regnamespace('geostore') AND typtype = 'd'
    UNION ALL SELECT 'ROUTINE', proname, oid, oid::regprocedure::text
    FROM pg_proc WHERE pronamespace = to_regnamespace('geostore')
    UNION ALL SELECT 'TRIGGER', tgname, t.oid, format('%I ON %s', tgname, tgrelid::regclass)
    FROM pg_trigger t JOIN pg_class c ON c.oid = tgrelid
    WHERE relnamespace = to_regnamespace('geostore') AND NOT tgisinternal AND NOT tgname ^@ 'geostore_watch_'
    ORDER BY 3 DESC"""


class SchemaObject(NamedTuple):
    kind: str  # as in DROP
    name: str
    oid: int
    identity: str  # what follows the kind in DROP

    @property
    def label(self) -> str:
        return f"{self.kind} {self.name}"


def objects(connection: Connection) -> list[SchemaObject]:
    """Everything in the schema, the newest first."""
    return [SchemaObject(*row) for row in connection.execute(_OBJECTS)]


def ours(connection: Connection) -> list[SchemaObject]:
    labels = _recorded(connection, "objects")
    if labels is None:  # The first release kept no record.
        labels = (scripts.FOLDER / "versions" / "0001" / "objects.txt").read_text(encoding="utf-8").splitlines()
    return [each for each in objects(connection) if each.label in labels]


def users_own(connection: Connection) -> set[str]:
    """The labels of the objects that geostore did not make."""
    return {each.label for each in objects(connection)} - {each.label for each in ours(connection)}


def all_but(connection: Connection, labels: Collection[str]) -> list[SchemaObject]:
    return [each for each in objects(connection) if each.label not in labels]


def recorded_version(connection: Connection) -> str | None:
    return _recorded(connection, "version")


def record(connection: Connection, version: str, users_labels: Collection[str]) -> None:
    labels = sorted({each.label for each in all_but(connection, users_labels)} | {"ROUTINE inventory"})
    statements = sql.SQL("""
        CREATE OR REPLACE FUNCTION geostore.inventory() RETURNS jsonb LANGUAGE sql STABLE RETURN {}::jsonb;
        GRANT EXECUTE ON FUNCTION geostore.inventory TO PUBLIC;
        COMMENT ON FUNCTION geostore.inventory IS 'Internal. The version of the schema, and what geostore made in it.'
    """)
    connection.execute(statements.format(orjson.dumps({"version": version, "objects": labels}).decode()))


def _recorded(connection: Connection, field: str) -> Any:
    if value(connection, "SELECT to_regproc('geostore.inventory')") is None:
        return None
    return value(connection, "SELECT geostore.inventory() -> %s::text", [field])
