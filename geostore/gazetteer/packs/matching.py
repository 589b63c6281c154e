"""A pack's rows in, the places that the gazetteer already has for them out, so that no place is there twice."""

import numpy as np

from geostore.gazetteer import name_index
from geostore.gazetteer.gazetteer import Gazetteer
from geostore.gazetteer.name_index import DERIVED, PRIMARY, Spellings
from geostore.gazetteer.records import CONTINENT, NOWHERE, TOWN, TYPES, Places
from geostore.grids.sphere import arc_km
from geostore.text.hashing import find_all

_SAME_ID_KM = 50.0  # farther apart, one of the two ids is made up
_SAME_NAME_KM = 3.0
_EXTENTS = 1.5
_LIKE_A_TOWN = [TYPES.index(name) for name in ("town", "neighbourhood", "site")]


class Ids:
    """The place that each GeoNames id stands for."""

    def __init__(self, places: Places) -> None:
        self._ids, self._places = np.zeros(1, np.int32), np.full(1, NOWHERE, np.int32)
        self._noted: list[tuple[np.ndarray, np.ndarray]] = []
        self.note(places.geonames_ids, np.arange(len(places.kinds)))
        self.update()

    def note(self, ids: np.ndarray, places: np.ndarray) -> None:
        """These count after the next `update`, and then in place of earlier ones with the same ids."""
        self._noted.append((ids[ids > 0].astype(np.int32), places[ids > 0].astype(np.int32)))

    def update(self) -> None:
        if self._noted:
            ids, places = map(np.concatenate, zip((self._ids, self._places), *self._noted, strict=True))
            order = np.argsort(ids, kind="stable")
            self._ids, self._places, self._noted = ids[order], places[order], []

    def find(self, ids: np.ndarray) -> np.ndarray:
        at = np.searchsorted(self._ids, ids.astype(np.int32), "right") - 1
        return np.where(self._ids[at] == ids, self._places[at], NOWHERE)


def with_same_id(ids: Ids, known: Places, new: Places) -> np.ndarray:
    """For each new place, the known one that has its id, or NOWHERE."""
    found = ids.find(new.geonames_ids)
    # Sources put a country's or a river's point far apart, and an area's may be overseas.
    reach_km = _SAME_ID_KM + 3 * known.extent_km[found]
    is_same_area = (known.kinds[found] <= CONTINENT) & (known.types[found] == new.types)
    return np.where(is_same_area | (arc_km(known.points[found], new.points) <= reach_km), found, NOWHERE)


def with_same_name(built_in: Gazetteer, new: Places, spellings: Spellings) -> np.ndarray:
    """For each new place, a built-in one of its name and type in the same spot, or NOWHERE.

    `spellings.places` are rows of `new`. An area may match by any name, since its own often has a title before it.
    """
    known, names = built_in.places, built_in.names
    numbers = find_all(names.table, spellings.keys)
    tried = (numbers >= 0) & ((spellings.forms == PRIMARY) | (new.types[spellings.places] <= CONTINENT))
    entries, owners = name_index.entries_of(names, numbers[tried])
    rows, places = spellings.places[tried][owners], names.places[entries]
    is_alike = known.types[places] == new.types[rows]
    is_alike |= (known.kinds[places] == TOWN) & np.isin(new.types[rows], _LIKE_A_TOWN)
    is_alike &= names.forms[entries] != DERIVED
    rows, places = rows[is_alike], places[is_alike]
    apart_km = arc_km(known.points[places], new.points[rows])
    is_near = apart_km <= _SAME_NAME_KM + _EXTENTS * known.extent_km[places]
    nearest_last = np.flatnonzero(is_near)[np.argsort(-apart_km[is_near], kind="stable")]
    found = np.full(len(new.kinds), NOWHERE)
    found[rows[nearest_last]] = places[nearest_last]
    return found
