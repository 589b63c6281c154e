"""The gazetteer: built once from its packages, then mapped from the cache."""

import logging
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from geostore.arrays import Arrays, gather, mapped
from geostore.caches import versioned_folder
from geostore.gazetteer.borders import Borders
from geostore.gazetteer.name_index import Names
from geostore.gazetteer.records import COUNTRY, NOWHERE, OWN, TOWN, Places
from geostore.gazetteer.version import gazetteer_version
from geostore.grids.sphere import EARTH_KM

SHORT_LIST = 20_000

_TOWN_MEDIAN_KM = 25.0  # a vaguer answer names no town
_TOWN_REACH_KM = 50.0  # a point is not named after a town that is farther away
_NEAR_TOWN_KM = 5.0  # a county without an outline is known only this near one of its towns, or in that town's extent
_SMALL_AREA_KM = 10.0


def own_standing(count: int) -> float:
    """1 for a list of places that the user picked, and toward 0 for a dump of millions, where many names are words."""
    return SHORT_LIST / max(count, SHORT_LIST)


class Naming(NamedTuple):
    place: list[str | None]
    county: list[str | None]
    region: list[str | None]
    country: list[str | None]  # its ISO code


class Gazetteer:
    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        self.places, self.names = gather(Places, "places", arrays), gather(Names, "names", arrays)
        self.ignored = arrays.get("ignored", np.empty(0, np.uint64))  # the keys of names that the user ruled out
        self.own_standing = own_standing(int(np.count_nonzero(self.places.kinds == OWN)))
        self.area_count = int(np.argmax(self.places.kinds == TOWN))

    @cached_property
    def borders(self) -> Borders:
        return Borders(self.arrays)

    def areas_at(self, points: np.ndarray) -> np.ndarray:
        """The county, region and country of each point, or NOWHERE."""
        return self.borders.locate(points).areas

    def labels(self, places: np.ndarray) -> list[str | None]:
        ends, text = self.places.label_ends, self.places.labels.data
        distinct, numbers = np.unique(places, return_inverse=True)
        spans = zip(ends[np.maximum(distinct - 1, 0)].tolist(), ends[distinct].tolist(), strict=True)
        labels = [text[start:end].tobytes().decode("utf-8", "replace") or None for start, end in spans]
        return np.array(labels, object).take(numbers).tolist()

    def english_names(self, places: np.ndarray) -> list[str | None]:
        """The labels, but a country's name where its label is its code."""
        from geostore.gazetteer.countries import country_name

        labelled = zip(self.labels(places), self.places.kinds[places].tolist(), strict=True)
        return [country_name(label) if label and kind == COUNTRY else label for label, kind in labelled]

    def name(self, points: np.ndarray, median_km: np.ndarray) -> Naming:
        """What to call each point, as finely as is more likely right than not. A NaN point has no name.

        The truth lies within `median_km` of a point half the time. That is 0 for a position that was given.
        """
        found, extent_km, median_km = self.borders.locate(points), self.places.extent_km, np.nan_to_num(median_km)
        towns = np.where(found.town_km <= _TOWN_REACH_KM, self.borders.towns_around(points, found), NOWHERE)
        towns = self._nearer_own_places(points, towns, np.minimum(found.town_km, _TOWN_REACH_KM))
        county, region, country = found.areas.T
        town_fits = median_km <= _TOWN_MEDIAN_KM
        is_known = self.borders.facts.outlined[county] | (found.town_km <= extent_km[found.towns].clip(_NEAR_TOWN_KM))
        county_fits = is_known & (median_km <= extent_km[county].clip(_SMALL_AREA_KM))
        # Half of an area lies within about 0.7 of its extent, so its bare name does not name a large part of it too.
        region_fits = town_fits | county_fits | (median_km <= 0.9 * extent_km[region])
        country_fits = region_fits | (median_km <= 1.2 * extent_km[country])
        fitting = (towns, town_fits), (county, county_fits), (region, region_fits), (country, country_fits)
        return Naming(*(self.labels(np.where(fits, places, NOWHERE)) for places, fits in fitting))

    def _nearer_own_places(self, points: np.ndarray, towns: np.ndarray, town_km: np.ndarray) -> np.ndarray:
        if self.places.kinds[-1] != OWN:
            return towns
        tree = self._own_places
        chords, nearest = tree.query(np.nan_to_num(points), distance_upper_bound=_TOWN_REACH_KM / EARTH_KM)
        return np.where(chords * EARTH_KM <= town_km, len(self.places.kinds) - tree.n + nearest, towns)

    @cached_property
    def _own_places(self) -> Any:
        from scipy.spatial import KDTree

        return KDTree(self.places.points[np.argmax(self.places.kinds == OWN) :], balanced_tree=False)


def gazetteer_path() -> Path:
    return versioned_folder("gazetteer", gazetteer_version()) / "gazetteer.arrays"


@cache
def built_in() -> Gazetteer:
    def build() -> Arrays:
        from geostore.gazetteer.building.assembly import build_gazetteer

        logging.getLogger(__name__).warning("Building the gazetteer. That takes about ten seconds, once.")
        return build_gazetteer()

    return Gazetteer(mapped(gazetteer_path(), build))


def gazetteer_of(places: Arrays | None) -> Gazetteer:
    """`places` is the result of `with_packs` or `with_own_places`, if the user has either."""
    return built_in() if places is None else Gazetteer(places)
