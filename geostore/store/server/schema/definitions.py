"""Replaces geostore's functions, views, composite types and triggers, and keeps whole what users built on them.

A definition that nothing depends on is dropped and made anew. One that a user's view, index or column depends on
cannot be dropped, and its dependants may belong to roles that geostore has no power over. So it is replaced in place.
Where its columns or arguments have changed too much for that, it lives on under a name such as `nearest__1`, and
forwards to the new definition.
"""

import re
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

import psycopg

from geostore.errors import GeostoreError
from geostore.store.server.database import Connection, records
from geostore.store.server.schema import inventory, scripts
from geostore.store.server.schema.inventory import SchemaObject

KINDS = ("TRIGGER", "ROUTINE", "VIEW", "TYPE")

_RETIRED = re.compile(r"__\d+$")

_COLUMNS = """
    SELECT quote_ident(attname),
           format_type(atttypid, atttypmod) || coalesce(' COLLATE ' || nullif(attcollation, 0)::regcollation, '')
    FROM pg_attribute WHERE attrelid = %s::oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum"""

_SIGNATURE = """
    SELECT pg_get_function_arguments(p.oid) AS arguments, pg_get_function_result(p.oid) AS result,
           CASE provolatile WHEN 'i' THEN 'IMMUTABLE' WHEN 's' THEN 'STABLE' ELSE 'VOLATILE' END AS volatility,
           ARRAY(SELECT typrelid FROM pg_type WHERE oid = ANY (proargtypes::oid[] || prorettype)) AS row_types,
           (SELECT string_agg(format('%%I => $%%s', proargnames[n], n), ', ') FROM generate_series(1, pronargs) n)
               AS passed,
           coalesce((SELECT string_agg(quote_ident(attname), ', ' ORDER BY attnum) FROM pg_attribute
                     WHERE attrelid = typrelid AND attnum > 0 AND NOT attisdropped),
                    (SELECT string_agg(quote_ident(name), ', ') FROM unnest(proargnames[pronargs + 1:]) name),
                    '*') AS returned
    FROM pg_proc p JOIN pg_type t ON t.oid = prorettype WHERE p.oid = %s::oid"""


class _Column(NamedTuple):
    name: str  # quoted
    type: str


def remove(connection: Connection, objects: Sequence[SchemaObject]) -> list[SchemaObject]:
    """Take the definitions out of the way of changes to the tables. Returns those that are in use, and so stay."""
    definitions = [each for each in objects if each.kind in KINDS]
    for view in (each for each in definitions if each.kind == "VIEW"):
        blanks = ", ".join(f"NULL::{column.type} AS {column.name}" for column in _columns(connection, view))
        connection.execute(f"CREATE OR REPLACE VIEW {view.identity} AS SELECT {blanks} WHERE false")
    return drop_unused(connection, definitions)


def apply(connection: Connection, in_use: Sequence[SchemaObject]) -> None:
    """Create today's definitions, given what `remove` returned."""
    outdated = _outdated(connection, in_use)
    _retire(connection, outdated)
    _run_scripts(connection)
    for each in drop_unused(connection, _as_named_now(connection, outdated)):
        try:
            with connection.transaction():
                _forward(connection, each)
        except psycopg.ProgrammingError as error:
            raise in_the_way(connection, each) from error


def drop_unused(connection: Connection, objects: Sequence[SchemaObject]) -> list[SchemaObject]:
    """Drop these, apart from those that something else depends on, which are returned."""
    left = [each for each in objects if _drop(connection, each) is not None]
    return left if len(left) == len(objects) else drop_unused(connection, left)


def in_the_way(connection: Connection, target: SchemaObject) -> GeostoreError:
    """The error for an object that has to go, and that something of the user's depends on."""
    dependants = "; ".join((_drop(connection, target) or "").splitlines()[:3])
    return GeostoreError(
        f"geostore.{_RETIRED.sub('', target.name)} has to be made anew, but {dependants}. "
        "Nothing was changed: drop what depends on it, try again, and create that again afterwards."
    )


def _drop(connection: Connection, target: SchemaObject) -> str | None:
    """None, or what depends on the object."""
    try:
        with connection.transaction():
            connection.execute(f"DROP {target.kind} IF EXISTS {target.identity}")
    except psycopg.errors.DependentObjectsStillExist as error:
        return error.diag.message_detail or ""
    return None


def _outdated(connection: Connection, in_use: Sequence[SchemaObject]) -> list[SchemaObject]:
    """Those that cannot be replaced in place. A trial that is rolled back shows what today's look like."""
    if not in_use:
        return []
    shapes = {each: _shape(connection, each) for each in in_use}
    with connection.transaction(force_rollback=True):
        _retire(connection, in_use)
        _run_scripts(connection)
        labels = {each.label for each in in_use if each.kind != "TYPE" and not _RETIRED.search(each.name)}
        today = [(new.label, _shape(connection, new)) for new in inventory.objects(connection) if new.label in labels]
    outdated = [
        each
        for each, shape in shapes.items()
        if not any(label == each.label and new[: len(shape)] == shape for label, new in today)
    ]
    row_types = {each.oid for each in outdated}
    routines = [each for each in in_use if each.kind == "ROUTINE" and each not in outdated]
    return outdated + [each for each in routines if row_types & set(_signature(connection, each)["row_types"])]


def _shape(connection: Connection, target: SchemaObject) -> list:
    """What CREATE OR REPLACE cannot change, though it can add to the end."""
    if target.kind != "ROUTINE":
        return _columns(connection, target)
    signature = _signature(connection, target)
    return [signature["arguments"], signature["result"]]


def _retire(connection: Connection, objects: Sequence[SchemaObject]) -> None:
    taken = {each.name for each in inventory.objects(connection)}
    # Functions go first, because the names of their arguments' types are part of their own.
    for each in sorted(objects, key=lambda each: each.kind != "ROUTINE"):
        if not _RETIRED.search(each.name):
            name = next(name for number in count(1) if (name := f"{each.name}__{number}") not in taken)
            connection.execute(f"ALTER {each.kind} {each.identity} RENAME TO {name}")


def _forward(connection: Connection, retired: SchemaObject) -> None:
    successor = f"geostore.{_RETIRED.sub('', retired.name)}"
    if retired.kind == "VIEW":
        columns = ", ".join(f"{column.name}::{column.type}" for column in _columns(connection, retired))
        connection.execute(f"CREATE OR REPLACE VIEW {retired.identity} AS SELECT {columns} FROM {successor}")
    elif retired.kind == "ROUTINE":
        statement = """
            CREATE OR REPLACE FUNCTION geostore.{name}({arguments}) RETURNS {result} LANGUAGE sql {volatility}
            AS $$ SELECT {returned} FROM {successor}({passed}) $$"""
        signature = {part: text or "" for part, text in _signature(connection, retired).items()}
        connection.execute(statement.format(name=retired.name, successor=successor, **signature))
    comment = f"Internal. An earlier form of {successor}, kept while something of yours depends on it."
    connection.execute(f"COMMENT ON {retired.kind} {retired.identity} IS '{comment}'")


def _run_scripts(connection: Connection) -> None:
    for script in scripts.definitions():
        connection.execute(script)


def _as_named_now(connection: Connection, objects: Sequence[SchemaObject]) -> list[SchemaObject]:
    wanted = {(each.kind, each.oid) for each in objects}
    return [each for each in inventory.objects(connection) if (each.kind, each.oid) in wanted]


def _columns(connection: Connection, relation: SchemaObject) -> list[_Column]:
    return [_Column(*row) for row in connection.execute(_COLUMNS, [relation.oid])]


def _signature(connection: Connection, routine: SchemaObject) -> dict:
    return records(connection, _SIGNATURE, [routine.oid])[0]
