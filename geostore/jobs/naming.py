"""Given and corrected positions in, their place, county, region and country out.

The database stores such a position at once, and has no gazetteer. A worker then stores its names. Readers that come
before it name the rows themselves, so that no output depends on how far the worker has got.
"""

import time
from collections.abc import Sequence
from typing import Any

from geostore.store.results import given_names
from geostore.store.server.database import Connection, indexed_transaction

FIELDS = ("place", "county", "region", "country")

_BATCH_ROWS = 2000
_PAUSE_S = 2.0


def names_of(positions: Sequence[Any]) -> Sequence[list[str | None]]:
    """A list for each of FIELDS. Each position has `lat`, `lon` and `radius_km`, and a vague one gets no fine names."""
    import numpy as np

    from geostore.gazetteer.gazetteer import built_in
    from geostore.grids.sphere import unit_vectors

    lat, lon, radius_km = np.array([(each.lat, each.lon, each.radius_km or 0) for each in positions]).T
    return built_in().name(unit_vectors(lat, lon), radius_km / 2)


def fill_in(results: Sequence[dict[str, Any]]) -> None:
    """Name those of these results that are given and have no names."""
    if rows := [row for row in results if row["source"] == "given" and not (row["country"] or row["place"])]:
        positions = [given_names.Unnamed(row["key"], row["lat"], row["lon"], row["radius_km"]) for row in rows]
        for row, *names in zip(rows, *names_of(positions), strict=True):
            row.update(zip(FIELDS, names, strict=True))


def name_batch(connection: Connection) -> int:
    """Store the names of the newest rows that lack them. Returns how many there were."""
    if not given_names.any_unnamed(connection):
        return 0
    names_of([given_names.Unnamed(0, 0, 0, None)])  # the gazetteer may have to be built, which must hold no lock
    with indexed_transaction(connection):
        if rows := given_names.take(connection, _BATCH_ROWS):
            given_names.write(connection, [row.key for row in rows], names_of(rows))
    return len(rows)


def catch_up(connection: Connection) -> None:
    """For a reader that is about to filter or count by the stored names."""
    while name_batch(connection):
        pass


class BackgroundNaming:
    """After a large load it gives way to training and geocoding, which someone is waiting for."""

    def __init__(self) -> None:
        self._resume_at = 0.0

    def step(self, connection: Connection) -> bool:
        """Returns whether more is to be done at once."""
        if time.monotonic() < self._resume_at or name_batch(connection) < _BATCH_ROWS:
            return False
        self._resume_at = time.monotonic() + _PAUSE_S * given_names.workers_are_busy(connection)
        return True
