"""Looking a name up. The work is done by the function geostore.lookup, in tables that `lookup_tables` fills."""

from typing import Any

from geostore.store.gazetteer import packs
from geostore.store.server.database import Connection, records, value


def find(connection: Connection, name: str, within: str | None, limit: int) -> list[dict[str, Any]]:
    query = """
        SELECT name, kind, geonames_id, lat, lon, radius_km, county, region, country, country_name, score, exact
        FROM geostore.lookup(%s, %s, %s::integer)"""
    return records(connection, query, [name, within, limit])


def is_current(connection: Connection, code_version: str | None = None) -> bool:
    """Whether the index holds the store's packs, and if `code_version` is given, whether that code built it."""
    query = f"""
        SELECT EXISTS (SELECT FROM geostore.lookup_state
                       WHERE packs_version = {packs.VERSION} AND code_version = coalesce(%s, code_version))"""
    return value(connection, query, [code_version])
