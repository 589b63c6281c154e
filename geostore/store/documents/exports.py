"""Documents beside their results, as an export needs them."""

import datetime
from collections.abc import Sequence
from typing import NamedTuple

from geostore.store.server.database import Connection, key_array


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


def read(connection: Connection, keys: Sequence[int]) -> dict[int, Stored]:
    """By key. A document that is still queued is unlocated, and its note says so."""
    query = """
        SELECT d.key, d.id, d.title, d.text, json_send(d.attributes), json_send(d.originals),
               l.lat, l.lon, l.radius_km, l.confidence, l.place, l.county, l.region, l.country,
               coalesce(l.source, 'unlocated'), CASE WHEN l.key IS NULL THEN 'still queued' ELSE l.note END,
               CASE WHEN l.correction_id IS NOT NULL THEN (
                   SELECT coalesce(author, '') FROM geostore.corrections WHERE id = l.correction_id) END,
               CASE WHEN l.correction_id IS NULL THEN l.updated_at ELSE (
                   SELECT made_at FROM geostore.corrections WHERE id = l.correction_id) END::date
        FROM unnest(%s::bigint[]) wanted (key)
        CROSS JOIN LATERAL (SELECT * FROM geostore.documents WHERE key = wanted.key OFFSET 0) d
        LEFT JOIN LATERAL (SELECT * FROM geostore.locations WHERE key = wanted.key OFFSET 0) l ON true"""
    rows = connection.execute(query, [key_array(keys)], binary=True).fetchall()
    return {stored.key: stored for stored in map(Stored._make, rows)}
