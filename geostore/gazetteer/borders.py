"""Points in, the county, region and country that hold each, and its nearest town, out.

docs/gazetteer.md states the rules for coasts, the sea, towns on a border and disputed land.
"""

from typing import NamedTuple

import numpy as np

from geostore.arrays import Arrays, gather
from geostore.gazetteer.geometry import PointIndex, PolygonIndex, nearest_points, polygons_at
from geostore.gazetteer.records import COUNTRY, COUNTY, NOWHERE, REGION, Places
from geostore.grids.sphere import lat_lon

COASTAL_WATERS_KM = 22.2  # twelve nautical miles
TOWN_REACH_KM = 130.0  # farther from a town, a point is not taken to be in its unoutlined county or region
WIDEST_CITY_KM = 60.0  # distances to a city are stretched so that its extent counts as this

_MOST_MISPLACED_KM = 3.0  # how far around a town that is outside its own outline that outline is overruled


class BorderFacts(NamedTuple):
    """The first four have a row for each area, and the others one for each built-in place."""

    outlined: np.ndarray
    has_outlined_counties: np.ndarray
    overruled: np.ndarray  # it has no outline, and the outlines give some of its towns to another area
    reach_km: np.ndarray  # from its point, this takes in all of it
    listed: np.ndarray  # the county, region and country that GeoNames lists a town under
    misplaced: np.ndarray  # the town is just outside its own area's outline


class Whereabouts(NamedTuple):
    areas: np.ndarray  # county, region and country
    towns: np.ndarray  # the nearest in that region and country, or NOWHERE
    town_km: np.ndarray


class Borders:
    """It knows the built-in places only, so no pack or own place changes a point's areas."""

    def __init__(self, arrays: Arrays) -> None:
        self._places, self.facts = gather(Places, "places", arrays), gather(BorderFacts, "borders", arrays)
        self._land, self._counties = (gather(PolygonIndex, layer, arrays) for layer in ("land", "counties"))
        self._towns, self._cities = (gather(PointIndex, layer, arrays) for layer in ("towns", "cities"))

    def locate(self, points: np.ndarray) -> Whereabouts:
        """A NaN point is nowhere."""
        known = np.isfinite(points).all(axis=1)
        if known.all():
            return self._locate(points)
        count = len(points)
        whole = Whereabouts(np.zeros((count, 3), np.int32), np.zeros(count, np.int32), np.full(count, np.inf))
        for column, values in zip(whole, self._locate(points[known]), strict=True):
            column[known] = values
        return whole

    def nearest_towns(self, points: np.ndarray, reach_km: float = TOWN_REACH_KM) -> tuple[np.ndarray, np.ndarray]:
        """Across any border."""
        return nearest_points(self._towns, points, reach_km)

    def towns_around(self, points: np.ndarray, found: Whereabouts) -> np.ndarray:
        """The town that each point is deepest in, for that town's extent: London, unless it is at the heart of a ward.

        A point that is in no city gets its nearest town.
        """
        cities, stretched_km = nearest_points(
            self._cities, np.nan_to_num(points), WIDEST_CITY_KM, found.areas[:, REGION]
        )
        is_deeper = stretched_km / WIDEST_CITY_KM < found.town_km / self._places.extent_km[found.towns].clip(1)
        is_compatriot = self._places.areas[cities, COUNTRY] == found.areas[:, COUNTRY]
        return np.where(is_deeper & is_compatriot, cities, found.towns)

    def _locate(self, points: np.ndarray) -> Whereabouts:
        lat, lon = lat_lon(points)
        polygons, offshore_km = polygons_at(self._land, lat, lon, COASTAL_WATERS_KM)
        areas, (towns, town_km) = self._land.areas[polygons], self.nearest_towns(points)
        in_misplaced = self.facts.misplaced[towns] & (
            town_km <= self._places.extent_km[towns].clip(max=_MOST_MISPLACED_KM)
        )
        as_town = in_misplaced | (town_km < offshore_km)
        areas[as_town] = self._places.areas[towns[as_town]]

        across = np.flatnonzero((areas[:, REGION] != NOWHERE) & (areas[:, REGION] != self._places.areas[towns, REGION]))
        towns[across], town_km[across] = nearest_points(
            self._towns, points[across], TOWN_REACH_KM, areas[across, REGION]
        )
        abroad = (areas[:, COUNTRY] != NOWHERE) & (areas[:, COUNTRY] != self._places.areas[towns, COUNTRY])
        towns[abroad], town_km[abroad] = NOWHERE, np.inf

        # What has no outline is taken from the nearest town.
        outlined = self.facts.has_outlined_counties[areas[:, REGION]] & ~as_town
        by_town = (areas[:, COUNTRY] != NOWHERE) & (towns != NOWHERE) & ~outlined
        areas[by_town] = self._places.areas[towns[by_town]]
        polygons, _ = polygons_at(
            self._counties, lat[outlined], lon[outlined], COASTAL_WATERS_KM + 2, REGION, areas[outlined, REGION]
        )
        areas[outlined, COUNTY] = self._counties.areas[polygons, COUNTY]
        return Whereabouts(areas, towns, town_km)
