"""Hands a page of a file's rows to `geostore.merge_documents`, and gives back what became of each."""

import struct
from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import orjson
from psycopg import pq

from geostore.store.queue.queue import Terms
from geostore.store.server.database import Connection, run_blocking, value

LatLon = tuple[float, float]


class Origin(NamedTuple):
    """The file that rows come from, and what they may do to documents of other files."""

    collection_id: int
    source_id: int
    may_replace: bool
    unrelated: Sequence[int]  # sources in which the same id means another document: a file and its training file
    last_old_key: int  # the highest key before the load began, or 0 if the collection was empty
    author: str  # of the corrections that moved points make


class Incoming(NamedTuple):
    """Rows with distinct ids, column by column. The SQL type `geostore.incoming_row` describes each column."""

    id: Sequence[str]
    title: Sequence[str]
    text: Sequence[str]
    lat: Sequence[float | None]
    lon: Sequence[float | None]
    uncertainty_km: Sequence[float | None]
    within: Sequence[str | None]
    attributes: Sequence[bytes]
    originals: Sequence[bytes]
    cell: Sequence[int | None]
    names: Sequence[str]
    has_own_id: Sequence[bool]
    is_pasted: Sequence[bool] = ()
    is_output: Sequence[bool] = ()
    own: Sequence[LatLon | None] = ()
    shown: Sequence[LatLon | None] = ()
    moved: Sequence[LatLon | None] = ()


class Notice(NamedTuple):
    key: int
    kind: str


class Merged(NamedTuple):
    """As the SQL type `geostore.merge_report`."""

    keys: list[int]
    outcomes: list[str]
    queued: list[int]
    kept: list[int]
    notices: list[Notice]


_TYPES = dict.fromkeys(Incoming._fields, "text") | {"cell": "int8"}
_TYPES |= dict.fromkeys(("lat", "lon", "uncertainty_km"), "float8") | dict.fromkeys(("own", "shown", "moved"), "point")
_TYPES |= dict.fromkeys(("has_own_id", "is_pasted", "is_output"), "bool")
_COLUMNS = ", ".join(f"unnest(${number}::{kind}[])" for number, kind in enumerate(_TYPES.values(), 3))
_QUERY = f"""
    SELECT to_json(geostore.merge_documents(
        origin, CASE WHEN geostore.may_be_rewritten(origin, $3) THEN geostore.restore_ids(origin, page) ELSE page END,
        terms))
    FROM (SELECT ARRAY(SELECT ROW({_COLUMNS})::geostore.incoming_row) OFFSET 0) incoming (page),
         json_populate_record(NULL::geostore.origin, $1) origin,
         json_populate_record(NULL::geostore.queue_terms, $2) terms""".encode()
_FORMATS = [pq.Format.TEXT] * 2 + [pq.Format.BINARY if kind == "text" else pq.Format.TEXT for kind in _TYPES.values()]
_TEXT_OID = 25
_SIZE = struct.Struct(">i").pack


def encode(origin: Origin, terms: Terms, rows: Incoming) -> list[bytes | None]:
    """The arguments of `merge`. Making them needs no connection, so another thread may be using that."""
    return [orjson.dumps(origin._asdict()), orjson.dumps(terms._asdict()), *map(_array, rows, _TYPES.values())]


def merge(connection: Connection, arguments: list[bytes | None]) -> Merged:
    report = orjson.loads(run_blocking(connection, _QUERY, arguments, _FORMATS).get_value(0, 0) or b"")
    return Merged(**report | {"notices": [Notice(**notice) for notice in report["notices"]]})


def in_words(connection: Connection, kind: str) -> str | None:
    """What a kind of notice tells a person, or None for one that is only counted."""
    return value(connection, "SELECT geostore.notice_text(%s)", [kind])


def _array(values: Sequence[Any], kind: str) -> bytes | None:
    """A column as a PostgreSQL array, several times faster than psycopg makes one. An empty column is NULL."""
    if values.count(None) == len(values):
        return None
    if kind == "point":
        values = [point and f"({point[1]!r},{point[0]!r})" for point in values]
    if kind != "text":
        return b"{%b}" % orjson.dumps(values, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1]
    header = struct.pack(">5i", 1, None in values, _TEXT_OID, len(values), 1)
    if None in values:
        return header + b"".join(_SIZE(-1) if text is None else _SIZE(len(b := text.encode())) + b for text in values)
    texts = values if isinstance(values[0], bytes) else list(map(str.encode, values))
    return b"".join(chain([header], chain.from_iterable(zip(map(_SIZE, map(len, texts)), texts, strict=True))))
