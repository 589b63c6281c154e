"""The part of the globe that an answer is confined to."""

from functools import cached_property

import numpy as np

from geostore.errors import InputError
from geostore.gazetteer.gazetteer import Gazetteer, built_in
from geostore.gazetteer.name_index import ABBREVIATION_KEY, DERIVED
from geostore.gazetteer.records import CONTINENT, COUNTRY, REGION
from geostore.gazetteer.within import Box, parse_within
from geostore.grids.sphere import arc_km, lat_lon, normalised, unit_vectors
from geostore.text.hashing import find_all
from geostore.text.tokens import phrase_keys

_BEYOND_TOWNS_KM = 20.0  # how far an area is taken to reach past its outermost town


def areas_named(gazetteer: Gazetteer, names: str) -> np.ndarray:
    """The areas that a name means, or that a list of names and country codes does."""
    pieces = [names] if len(_areas_called(gazetteer, names)) else [name for name in names.split(",") if name.strip()]
    found = [_areas_called(gazetteer, name.strip()) for name in pieces]
    for name, areas in zip(pieces, found, strict=True):
        if not len(areas):
            raise InputError(f"No country or region is called {name.strip()!r}. Use a name, or a code such as FR.")
    return np.concatenate(found)


def _areas_called(gazetteer: Gazetteer, name: str) -> np.ndarray:
    import pycountry

    kinds, index = gazetteer.places.kinds, gazetteer.names
    country = pycountry.countries.get(alpha_2=name) or pycountry.countries.get(alpha_3=name)
    if country:
        countries = np.flatnonzero(kinds[: gazetteer.area_count] == COUNTRY)
        return countries[np.array(gazetteer.labels(countries)) == country.alpha_2]
    key = phrase_keys([name])
    numbers = find_all(index.table, np.append(key, key ^ ABBREVIATION_KEY))
    entries = np.array([e for n in numbers[numbers >= 0] for e in range(index.starts[n], index.starts[n + 1])], int)
    places = index.places[entries[index.forms[entries] != DERIVED]]
    places = places[kinds[places] < CONTINENT]
    # "Georgia" may be the country or the state, but "France" is never some county of that name.
    return places[kinds[places] >= REGION] if (kinds[places] >= REGION).any() else places


def check_within(text: str) -> None:
    """Refuse a bad box, or a name that the gazetteer lacks."""
    for names in parse_within(text):
        if isinstance(names, str):
            areas_named(built_in(), names)


class Confinement:
    def __init__(self, gazetteer: Gazetteer, within: str) -> None:
        conditions = parse_within(within)
        self.text, self._gazetteer = within, gazetteer
        self._boxes = [condition for condition in conditions if isinstance(condition, Box)]
        self._area_masks = [
            np.bincount(areas_named(gazetteer, names), minlength=gazetteer.area_count) > 0
            for names in conditions
            if isinstance(names, str)
        ]

    def holds(self, points: np.ndarray, areas: np.ndarray | None = None) -> np.ndarray:
        """Which points are inside. `areas` saves looking up their counties, regions and countries."""
        inside = np.isfinite(points[:, 0])
        if self._boxes:
            lat, lon = lat_lon(points)
            for west, south, east, north in self._boxes:
                inside &= (south <= lat) & (lat <= north) & ((lon - west) % 360 <= ((east - west) % 360 or 360))
        if self._area_masks:
            areas = self._gazetteer.areas_at(np.nan_to_num(points)) if areas is None else areas
            for mask in self._area_masks:
                inside &= mask[areas[:, 0]] | mask[areas[:, 1]] | mask[areas[:, 2]]
        return inside

    @cached_property
    def places(self) -> np.ndarray:
        """Which of the gazetteer's places are inside."""
        return self.holds(self._gazetteer.places.points, self._gazetteer.places.areas)

    def reach_km(self, points: np.ndarray) -> np.ndarray:
        """A distance from each point that takes in all that is inside."""
        middle, radius_km = self._circle
        return arc_km(points, middle) + radius_km

    @cached_property
    def _circle(self) -> tuple[np.ndarray, float]:
        outlines = []
        for west, south, east, north in self._boxes:
            lat, lon = np.meshgrid(np.linspace(south, north, 9), np.linspace(west, east + 360 * (east < west), 9))
            outlines.append(unit_vectors(lat.ravel(), lon.ravel()))
        if self._area_masks and self.places.any():
            outlines.append(self._gazetteer.places.points[self.places])
        circles = [(np.array([0.0, 0.0, 1.0]), np.inf)]
        for i, outline in enumerate(outlines):
            middle = normalised(outline.min(axis=0) + outline.max(axis=0) + 1e-9)
            margin_km = _BEYOND_TOWNS_KM * (i == len(self._boxes))
            circles.append((middle, float(arc_km(outline, middle).max()) + margin_km))
        return min(circles, key=lambda circle: circle[1])
