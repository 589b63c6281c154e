"""Given and corrected positions in, their place, county, region and country out.

The database stores such a position at once, and has no gazetteer. A worker then stores its names, unless a large
load brought them. Readers that come before it name the rows themselves, so no output depends on how far it has got.
"""

import time
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from geostore.store.results import given_names
from geostore.store.server.database import Connection, indexed_transaction

if TYPE_CHECKING:
    import numpy as np

FIELDS = ("place", "county", "region", "country")

_BATCH_ROWS = 2000
_PAUSE_S, _IDLE_TIMES = 2.0, 30
_LAST_KEY = 2**63 - 1


def names_at(lat: "np.ndarray", lon: "np.ndarray", radius_km: "np.ndarray") -> Sequence[list[str | None]]:
    """A list for each of FIELDS. A vague position gets no fine names."""
    from geostore.gazetteer.gazetteer import built_in
    from geostore.grids.sphere import unit_vectors

    return built_in().name(unit_vectors(lat, lon), radius_km / 2)


def names_of(positions: Sequence[Any]) -> Sequence[list[str | None]]:
    """The same for objects that have `lat`, `lon` and `radius_km`."""
    import numpy as np

    return names_at(*np.array([(each.lat, each.lon, each.radius_km or 0) for each in positions]).T)


def fill_in(results: Sequence[dict[str, Any]]) -> None:
    """Name those of these results that are given and have no names."""
    if rows := [row for row in results if row["source"] == "given" and not (row["country"] or row["place"])]:
        positions = [given_names.Unnamed(row["key"], row["lat"], row["lon"], row["radius_km"]) for row in rows]
        for row, *names in zip(rows, *names_of(positions), strict=True):
            row.update(zip(FIELDS, names, strict=True))


def _name_batches(connection: Connection) -> Iterator[bool]:
    """Store the names of the rows that lack them, the newest first. Yields whether another batch may follow."""
    if not given_names.any_unnamed(connection):
        return
    names_of([given_names.Unnamed(0, 0, 0, None)])  # the gazetteer may have to be built, which must hold no lock
    before, is_full = _LAST_KEY, True
    while is_full:
        with indexed_transaction(connection):
            if rows := given_names.take(connection, before, _BATCH_ROWS):
                given_names.write(connection, [row.key for row in rows], names_of(rows))
                before = rows[-1].key
        yield (is_full := len(rows) == _BATCH_ROWS)


def catch_up(connection: Connection) -> None:
    """For a reader that is about to filter or count by the stored names."""
    for _ in _name_batches(connection):
        pass


class BackgroundNaming:
    """After a large load it gives way to training and geocoding, which someone is waiting for."""

    def __init__(self, connection: Connection) -> None:
        self._connection, self._batches, self._resume_at = connection, _name_batches(connection), 0.0

    def step(self) -> bool:
        """Returns whether more is to be done at once."""
        started = time.monotonic()
        if started < self._resume_at:
            return False
        if next(self._batches, False):
            self._resume_at = time.monotonic() + _PAUSE_S * given_names.workers_are_busy(self._connection)
            return True
        self._batches = _name_batches(self._connection)
        # A look passes over all the rows of a load that has yet to commit, so a slow one is not repeated at once.
        self._resume_at = started + min(_IDLE_TIMES * (time.monotonic() - started), _PAUSE_S)
        return False
