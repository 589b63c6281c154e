"""People's verdicts on documents. The rules are in the SQL functions that these call."""

import getpass
from collections.abc import Sequence
from typing import Any, NamedTuple

import psycopg

from geostore.errors import InputError
from geostore.store.server.database import Connection, key_array, records, value

POSITION = "position"
MARKS = ("not locatable", "skipped")


class StaleWrite(InputError):
    """The document has changed since the version that a write names."""


class Target(NamedTuple):
    """The documents that a write is meant for."""

    collection: str
    id: str
    seen: str | None = None  # the document's version, as the writer saw it
    alike: bool = False  # also the documents that have the same text and areas


def current_user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "unknown"


def give_verdict(
    connection: Connection, target: Target, kind: str, author: str, lat: float | None = None, lon: float | None = None
) -> int:
    """Correct or mark documents, and return how many of them this changed."""
    query = """
        SELECT geostore.give_verdict(
            %(collection)s, %(id)s, %(kind)s, %(lat)s, %(lon)s, %(author)s, %(seen)s, %(alike)s)"""
    return _write(connection, query, target._asdict() | {"kind": kind, "author": author, "lat": lat, "lon": lon})


def undo(connection: Connection, target: Target) -> bool:
    query = "SELECT geostore.undo_correction(%(collection)s, %(id)s, %(seen)s, %(alike)s)"
    return _write(connection, query, target._asdict())


def review(connection: Connection, target: Target) -> dict[str, Any]:
    """The document's row of the view geostore.reviews. With `alike`, also how many others a correction would cover."""
    query = """
        SELECT verdict, author, version,
               CASE WHEN %(alike)s THEN cardinality(geostore.documents_alike(key)) END AS alike
        FROM geostore.reviews WHERE key = (SELECT geostore.document_key(%(collection)s, %(id)s))"""
    return records(connection, query, target._asdict())[0]


def history(connection: Connection, collection: str) -> list[dict[str, Any]]:
    query = "SELECT * FROM geostore.correction_history WHERE collection = %s ORDER BY number"
    return records(connection, query, [collection])


def count_corrected(connection: Connection, keys: Sequence[int]) -> int:
    query = """
        SELECT count(DISTINCT key) FROM geostore.corrections
        WHERE key = ANY (%s::bigint[]) AND ended_at IS NULL AND kind <> 'skipped'"""
    return value(connection, query, [key_array(keys)])


def carry(connection: Connection, source_id: int, missing: Sequence[int], last_old_key: int) -> list[int]:
    """Give edited rows that have no ids the corrections of the documents that they were. Returns their keys."""
    query = "SELECT geostore.carry_corrections(%s, %s::bigint[], %s)"
    if heirs := value(connection, query, [source_id, key_array(missing), last_old_key]):
        settle = "SELECT geostore.review_corrections(%(keys)s::bigint[]), geostore.settle_documents(%(keys)s::bigint[])"
        connection.execute(settle, {"keys": key_array(heirs)})
    return heirs


def _write(connection: Connection, query: str, arguments: dict[str, Any]) -> Any:
    try:
        return value(connection, query, arguments)
    except psycopg.Error as error:
        if error.diag.constraint_name == "seen_version":
            raise StaleWrite(error.diag.message_primary) from None
        raise
