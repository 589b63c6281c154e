"""Given and corrected positions that have no place, county, region and country yet, and writing those names."""

from collections.abc import Sequence
from typing import NamedTuple

from geostore.store.server.database import Connection, value

_UNNAMED = "FROM geostore.locations WHERE source = 'given' AND NOT is_given_named"
_NAMING_LOCK = 0x67656F6E


class Unnamed(NamedTuple):
    key: int
    lat: float
    lon: float
    radius_km: float | None


def any_unnamed(connection: Connection) -> bool:
    return value(connection, f"SELECT key {_UNNAMED} ORDER BY key LIMIT 1") is not None


def take(connection: Connection, before: int, limit: int) -> list[Unnamed]:
    """Locks them for this transaction, after any other that names rows. Rows that are being replaced are passed by."""
    connection.execute("SELECT pg_advisory_xact_lock(%s)", [_NAMING_LOCK])
    query = f"""
        SELECT key, lat, lon, radius_km {_UNNAMED} AND key < %s
        ORDER BY key DESC LIMIT %s FOR NO KEY UPDATE SKIP LOCKED"""
    return list(map(Unnamed._make, connection.execute(query, [before, limit], binary=True)))


def write(connection: Connection, keys: list[int], names: Sequence[list[str | None]]) -> None:
    """`names` has the places, the counties, the regions and the countries."""
    query = """
        UPDATE geostore.locations l
        SET place = n.place, county = n.county, region = n.region, country = n.country,
            is_given_named = true, updated_at = DEFAULT
        FROM unnest(%b::bigint[], %b::text[], %b::text[], %b::text[], %b::text[])
             n (key, place, county, region, country)
        WHERE l.key = n.key"""
    connection.execute(query, [keys, *names])


def workers_are_busy(connection: Connection) -> bool:
    return value(connection, "SELECT EXISTS (SELECT FROM geostore.leases)")
