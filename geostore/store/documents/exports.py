"""Documents beside their results, as an export needs them."""

import datetime
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from psycopg.adapt import Transformer

from geostore.store.server.database import Connection, key_array, run_blocking


class Stored(NamedTuple):
    key: int
    id: str
    title: str
    text: str
    attributes: bytes  # JSON: see `geostore.jobs.loading.original_values`
    originals: bytes | None
    lat: float | None
    lon: float | None
    radius_km: float | None
    confidence: float | None
    place: str | None
    county: str | None
    region: str | None
    country: str | None
    source: str
    note: str | None
    corrected_by: str | None
    dated: datetime.date | None
    awaits_names: bool | None


def read(connection: Connection, keys: Sequence[int]) -> dict[int, Stored]:
    """By key. A document that is still queued is unlocated, and its note says so."""
    query = b"""
        SELECT d.key, d.id, d.title, d.text, json_send(d.attributes), json_send(d.originals),
               l.lat, l.lon, l.radius_km, l.confidence, l.place, l.county, l.region, l.country,
               coalesce(l.source, 'unlocated'), CASE WHEN l.key IS NULL THEN 'still queued' ELSE l.note END,
               CASE WHEN l.correction_id IS NOT NULL THEN (
                   SELECT coalesce(author, '') FROM geostore.corrections WHERE id = l.correction_id) END,
               CASE WHEN l.correction_id IS NULL THEN l.updated_at ELSE (
                   SELECT made_at FROM geostore.corrections WHERE id = l.correction_id) END::date,
               l.source = 'given' AND NOT l.is_given_named
        FROM unnest($1::bigint[]) wanted (key)
        CROSS JOIN LATERAL (SELECT * FROM geostore.documents WHERE key = wanted.key OFFSET 0) d
        LEFT JOIN LATERAL (SELECT * FROM geostore.locations WHERE key = wanted.key OFFSET 0) l ON true"""
    result, loader = run_blocking(connection, query, [key_array(keys).encode()]), Transformer(connection)
    loader.set_pgresult(result)
    rows = loader.load_rows(0, result.ntuples, partial(tuple.__new__, Stored))  # as Stored._make, but faster
    return {stored.key: stored for stored in rows}
