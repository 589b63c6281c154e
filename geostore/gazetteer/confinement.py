"""The part of the globe that an answer is confined to."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np

from geostore.errors import InputError
from geostore.gazetteer.gazetteer import Gazetteer, built_in
from geostore.gazetteer.name_index import ABBREVIATION_KEY, ALTERNATE, DERIVED, entries_of
from geostore.gazetteer.records import CONTINENT, COUNTRY, REGION
from geostore.gazetteer.within import Box, parse_within, split_row_areas
from geostore.grids.sphere import arc_km, lat_lon, normalised, unit_vectors
from geostore.text.hashing import find_all
from geostore.text.tokens import phrase_keys


def areas_named(gazetteer: Gazetteer, names: str) -> np.ndarray:
    """The areas that a name means, or that a list of names and country codes does.

    "Texas, US" is Texas alone. A name that can be a country is never narrowed, so "Luxembourg, Belgium" is both.
    """
    pieces = [names] if len(_areas_called(gazetteer, names)) else [name for name in names.split(",") if name.strip()]
    places, found = gazetteer.places, [np.empty(0, int)]
    for name in pieces:
        if not len(areas := _areas_called(gazetteer, name.strip())):
            raise InputError(f"No country or region is called {name.strip()!r}. Use a name, or a code such as FR.")
        latest, around = found[-1], places.areas[found[-1]]
        is_inside = (np.isin(around, areas) & (around != latest[:, None])).any(axis=1)
        if is_inside.any() and COUNTRY not in places.kinds[latest]:
            found[-1] = latest[is_inside]
        else:
            found.append(areas)
    if len(found) == 1:
        raise InputError(f"{names!r} names no country or region. Use a name, or a code such as FR.")
    return np.concatenate(found)


def countries_coded(gazetteer: Gazetteer, code: str) -> np.ndarray:
    """The country with this ISO code of two or three letters, or none."""
    import pycountry

    country = pycountry.countries.get(alpha_2=code) or pycountry.countries.get(alpha_3=code)
    if not country:
        return np.empty(0, int)
    countries = np.flatnonzero(gazetteer.places.kinds[: gazetteer.area_count] == COUNTRY)
    return countries[np.array(gazetteer.labels(countries)) == country.alpha_2]


def places_called(gazetteer: Gazetteer, name: str) -> tuple[np.ndarray, np.ndarray]:
    """All that a name or an abbreviation can mean, likeliest first, and whether it is only another name of each."""
    index, key = gazetteer.names, phrase_keys([name])
    numbers = find_all(index.table, np.append(key, key ^ ABBREVIATION_KEY))
    entries = entries_of(index, numbers[numbers >= 0])[0]
    entries = entries[index.forms[entries] != DERIVED]
    return index.places[entries], index.forms[entries] == ALTERNATE


def _areas_called(gazetteer: Gazetteer, name: str) -> np.ndarray:
    if len(coded := countries_coded(gazetteer, name)):
        return coded
    kinds, (places, is_byname) = gazetteer.places.kinds, places_called(gazetteer, name)
    places, is_byname = places[kinds[places] < CONTINENT], is_byname[kinds[places] < CONTINENT]
    if (kinds[places[~is_byname]] == REGION).any():
        places = places[~is_byname | (kinds[places] != REGION)]
    # "Georgia" may be the country or the state, but "France" is never some county of that name.
    return places[kinds[places] >= REGION] if (kinds[places] >= REGION).any() else places


def area_called(gazetteer: Gazetteer, text: str) -> int:
    """The one area that "Texas", "FR" or "Georgia, US" most likely means. Each further name is an area around it."""
    pieces = [text] if len(_areas_called(gazetteer, text)) else text.split(",")
    areas, *around = (areas_named(gazetteer, piece.strip() or text) for piece in pieces)
    for outer in around:
        areas = areas[np.isin(gazetteer.places.areas[areas], outer).any(axis=1)]
    if not len(areas):
        raise InputError(f"No area is called {text!r}. Name it and then the one around it, such as Texas, US.")
    return int(areas[gazetteer.places.prominence[areas].argmax()])


def check_within(text: str) -> None:
    """Refuse a bad box, or a name that the gazetteer lacks."""
    for names in parse_within(split_row_areas(text)[1] or "" if isinstance(text, str) else text):
        if isinstance(names, str):
            areas_named(built_in(), names)


class Confinement:
    def __init__(self, gazetteer: Gazetteer, within: str) -> None:
        conditions = parse_within(within)
        self.text, self._gazetteer = within, gazetteer
        self._boxes = [condition for condition in conditions if isinstance(condition, Box)]
        self._area_lists = [areas_named(gazetteer, names) for names in conditions if isinstance(names, str)]

    @classmethod
    def of_areas(cls, gazetteer: Gazetteer, areas: Sequence[int], within: str = "") -> Self:
        """Inside any of these areas, and also `within` if that is given."""
        confinement = cls(gazetteer, within)
        confinement._area_lists.append(np.array(areas, int))
        return confinement

    def holds(self, points: np.ndarray, areas: np.ndarray | None = None) -> np.ndarray:
        """Which points are inside. `areas` saves looking up their counties, regions and countries."""
        inside = np.isfinite(points[:, 0])
        if self._boxes:
            lat, lon = lat_lon(points)
            for west, south, east, north in self._boxes:
                inside &= (south <= lat) & (lat <= north) & ((lon - west) % 360 <= ((east - west) % 360 or 360))
        for wanted in self._area_lists:
            areas = self._gazetteer.areas_at(points) if areas is None else areas
            inside &= self._in_any(wanted, points, areas)
        return inside

    def _in_any(self, wanted: np.ndarray, points: np.ndarray, areas: np.ndarray) -> np.ndarray:
        borders, is_wanted = self._gazetteer.borders, np.bincount(wanted, minlength=self._gazetteer.area_count) > 0
        inside = is_wanted[areas[:, 0]] | is_wanted[areas[:, 1]] | is_wanted[areas[:, 2]]
        # An area that is newer than the outlines is known only by the towns that GeoNames lists under it.
        if len(overruled := wanted[borders.facts.overruled[wanted]]):
            rows = np.flatnonzero(np.isin(areas[:, COUNTRY], self._gazetteer.places.areas[overruled, COUNTRY]))
            inside[rows] |= np.isin(borders.facts.listed[borders.nearest_towns(points[rows])[0]], overruled).any(axis=1)
        return inside

    def reach_km(self, points: np.ndarray) -> np.ndarray:
        """A distance from each point that takes in all that is inside."""
        middle, radius_km = self._circle
        return arc_km(points, middle) + radius_km

    @cached_property
    def _circle(self) -> tuple[np.ndarray, float]:
        discs = []  # for each condition, points and the distances from them that together cover it
        for west, south, east, north in self._boxes:
            lat, lon = np.meshgrid(np.linspace(south, north, 9), np.linspace(west, east + 360 * (east < west), 9))
            discs.append((unit_vectors(lat.ravel(), lon.ravel()), np.zeros(lat.size)))
        for areas in self._area_lists:
            discs.append((self._gazetteer.places.points[areas], self._gazetteer.borders.facts.reach_km[areas]))
        circles = [(np.array([0.0, 0.0, 1.0]), np.inf)]
        for points, reach_km in discs:
            middle = normalised(points.min(axis=0) + points.max(axis=0) + 1e-9)
            circles.append((middle, float((arc_km(points, middle) + reach_km).max())))
        return min(circles, key=lambda circle: circle[1])
