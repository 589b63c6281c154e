"""The workers' answers on their way into the results."""

from collections.abc import Iterable
from typing import NamedTuple

from geostore.store.server.database import Connection, copy_rows


class Answerer(NamedTuple):
    """What gave a batch of answers."""

    collection_id: int
    model_id: int | None
    places_version: int


class Answer(NamedTuple):
    key: int
    source: str  # predicted or unlocated
    lat: float | None
    lon: float | None
    cell: int | None
    radius_km: float | None
    confidence: float | None
    place: str | None
    county: str | None
    region: str | None
    country: str | None
    note: str | None
    alternatives: bytes | None  # a real[][] in PostgreSQL's binary form
    max_radius_km: float | None  # the limits that it was asked for
    within: str | None


_TYPES = dict.fromkeys(Answer._fields + Answerer._fields, "text") | {"alternatives": "bytea"}
_TYPES |= dict.fromkeys(("lat", "lon", "radius_km", "confidence", "max_radius_km"), "float8")
_TYPES |= dict.fromkeys(("key", "cell", "places_version"), "int8") | dict.fromkeys(
    ("collection_id", "model_id"), "int4"
)


def add(connection: Connection, answerer: Answerer, answers: Iterable[Answer]) -> None:
    copy_rows(connection, "locations", _TYPES, (answer + answerer for answer in answers))
