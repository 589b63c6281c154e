"""The mentions that a worker has found, on their way into the tables."""

from collections.abc import Collection, Iterable, Mapping
from hashlib import blake2b
from typing import Any, NamedTuple

import orjson

from geostore.store.server.database import Connection, copy_rows, key_array


class Basis(NamedTuple):
    """What a batch's mentions were found with, besides their texts."""

    collection_id: int
    model_id: int | None
    gazetteer: int
    survey: int


class Place(NamedTuple):
    name: str | None
    kind: str | None
    geonames_id: int | None
    lat: float
    lon: float
    radius_km: float
    county: str | None
    region: str | None
    country: str | None


SPAN_TYPES = {
    **dict.fromkeys(("key", "place_id"), "int8"),
    "confidence": "float8",
    **dict.fromkeys(("collection_id", "number", "start", "end"), "int4"),
    **dict.fromkeys(("field", "form", "text"), "text"),
}


def digest(content: Any) -> int:
    """A bigint that is the same on every machine."""
    return int.from_bytes(blake2b(orjson.dumps(content), digest_size=8).digest(), signed=True)


def forget(connection: Connection, keys: Iterable[int]) -> None:
    connection.execute("SELECT geostore.forget_mentions(%s::bigint[])", [key_array(keys)])


def replace(
    connection: Connection, basis: Basis, keys: Collection[int], places: Mapping[int, Place], spans: Iterable[tuple]
) -> None:
    """Give these documents their mentions. `places` are by id, and a span has the columns of `SPAN_TYPES`."""
    lists = f"""
        INSERT INTO geostore.mention_lists ({", ".join(Basis._fields)}, key)
        SELECT %s, %s, %s, %s, unnest(%s::bigint[])"""
    # Last and in order of id, since a worker that brings the same new place waits here until this one commits.
    new_places = f"""
        INSERT INTO geostore.mentioned_places (collection_id, id, {", ".join(Place._fields)})
        SELECT %s, id, {", ".join(Place._fields)}
        FROM json_populate_recordset(NULL::geostore.mentioned_places, %s::json)
        ORDER BY id ON CONFLICT DO NOTHING"""
    unknown = """
        SELECT wanted FROM unnest(%s::bigint[]) wanted WHERE (
            SELECT true FROM geostore.mentioned_places WHERE collection_id = %s AND id = wanted) IS NULL"""
    forget(connection, keys)
    connection.execute(lists, [*basis, key_array(keys)])
    copy_rows(connection, "mention_spans", {f'"{name}"': kind for name, kind in SPAN_TYPES.items()}, spans)
    if ids := connection.execute(unknown, [key_array(places), basis.collection_id]).fetchall():
        records = orjson.dumps([{"id": id, **places[id]._asdict()} for (id,) in ids]).decode()
        connection.execute(new_places, [basis.collection_id, records])
