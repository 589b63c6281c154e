"""Where the areas lie, how far they reach and how many live in them: from their outlines, or else from their towns."""

from typing import NamedTuple

import numpy as np

from geostore.gazetteer import records
from geostore.gazetteer.building.sources import Circle
from geostore.gazetteer.records import COUNTRY, COUNTY, NOWHERE, REGION
from geostore.grids.sphere import arc_km, centroids, unit_vectors

_SMALLEST_EXTENT_KM = 3.0
_TOWNLESS_PEOPLE = 2_000
_BEYOND_TOWNS_KM = 20.0  # how far an area without an outline is taken to reach past its outermost town


class Measures(NamedTuple):
    """A row for each place. Those of towns and landforms are filled in first."""

    kinds: np.ndarray
    areas: np.ndarray
    points: np.ndarray
    population: np.ndarray
    extent_km: np.ndarray
    reach_km: np.ndarray
    seats: np.ndarray

    @classmethod
    def blank(cls, kinds: np.ndarray, areas: np.ndarray) -> "Measures":
        population, extent_km, reach_km = np.zeros((3, len(kinds)))
        points, seats = np.zeros((len(kinds), 3)), np.zeros(len(kinds), np.int32)
        return cls(kinds, areas, points, population, extent_km, reach_km, seats)


def measure(places: Measures, listed: np.ndarray, continents: dict[int, list[int]], circles: dict[int, Circle]) -> None:
    """Fill in the areas' rows. `listed` has each place's areas in its source, and `continents` their countries."""
    towns = np.flatnonzero(places.kinds == records.TOWN)
    memberships = [(towns, places.areas[towns, level]) for level in (COUNTY, REGION, COUNTRY)]
    for level in (COUNTY, REGION):
        moved = towns[(listed[towns, level] != places.areas[towns, level]) & ~np.isin(listed[towns, level], [*circles])]
        memberships.append((moved, listed[moved, level]))
    for continent, countries in continents.items():
        inside = towns[np.isin(places.areas[towns, COUNTRY], countries)]
        memberships.append((inside, np.full(len(inside), continent)))
    _measure_by_towns(places, *map(np.concatenate, zip(*memberships, strict=True)))
    drawn = np.bincount([*circles], minlength=len(places.kinds)) > 0
    lat, lon, extent_km, reach_km = np.array([circles[area] for area in sorted(circles)]).T
    places.points[drawn], places.extent_km[drawn] = unit_vectors(lat, lon), extent_km.clip(1)
    places.reach_km[drawn] = reach_km
    _put_counties_in_regions(places)
    _widen_thin_areas(places, drawn)
    _place_townless_areas(places, drawn)
    np.maximum(places.reach_km, places.extent_km, out=places.reach_km)


def _measure_by_towns(places: Measures, towns: np.ndarray, areas: np.ndarray) -> None:
    _, _, points, population, extent_km, reach_km, seats = places
    towns, areas = towns[areas != NOWHERE], areas[areas != NOWHERE]
    counts = np.bincount(areas)
    filled, sizes = np.flatnonzero(counts), counts[counts > 0]
    points[filled] = centroids(points[towns], areas, len(counts))[filled]
    population[filled] = np.bincount(areas, population[towns])[filled]
    by_distance = np.sort(areas * 1e5 + arc_km(points[towns], points[areas])) % 1e5
    extent_km[filled] = by_distance[np.cumsum(sizes) - 1 - sizes // 10]
    reach_km[filled] = by_distance[np.cumsum(sizes) - 1] + _BEYOND_TOWNS_KM
    largest = np.zeros(len(counts))
    np.maximum.at(largest, areas, population[towns])
    is_seat = population[towns] == largest[areas]
    seats[areas[is_seat]] = towns[is_seat]


def _put_counties_in_regions(places: Measures) -> None:
    """A county is where its largest town is. That is not GeoNames' region for it if the outlines predate a reform."""
    counties = np.flatnonzero((places.kinds == COUNTY) & (places.seats != NOWHERE))
    counties = counties[places.areas[places.seats[counties], COUNTRY] == places.areas[counties, COUNTRY]]
    places.areas[counties, REGION] = places.areas[places.seats[counties], REGION]


def _parents(places: Measures, areas: np.ndarray, kind: int) -> np.ndarray:
    above = places.areas[areas, kind + 1]
    return np.where(above == NOWHERE, places.areas[areas, COUNTRY], above)


def _widen_thin_areas(places: Measures, drawn: np.ndarray) -> None:
    """An area with one or two towns seems to have no size, so give it half of an equal share of its parent."""
    kinds, extent_km = places.kinds, places.extent_km
    extent_km[(kinds == COUNTRY) & ~drawn] = extent_km[(kinds == COUNTRY) & ~drawn].clip(_SMALLEST_EXTENT_KM)
    for kind in (REGION, COUNTY):
        areas = np.flatnonzero(kinds == kind)
        parents = _parents(places, areas, kind)
        share_km = extent_km[parents] / np.sqrt(np.bincount(parents)[parents])
        widened_km = np.maximum(extent_km[areas], 0.5 * share_km).clip(_SMALLEST_EXTENT_KM)
        extent_km[areas] = np.where(drawn[areas], extent_km[areas], widened_km)


def _place_townless_areas(places: Measures, drawn: np.ndarray) -> None:
    """Without an outline either, all that is known of one is which area it lies in."""
    empty = np.flatnonzero(drawn & (places.population == 0))
    places.population[empty], places.seats[empty] = _TOWNLESS_PEOPLE, empty
    for kind in (REGION, COUNTY):
        empty = np.flatnonzero((places.kinds == kind) & (places.population == 0))
        parents = _parents(places, empty, kind)
        for column in (places.points, places.extent_km, places.reach_km, places.seats):
            column[empty] = column[parents]
        places.population[empty] = np.minimum(places.population[parents], _TOWNLESS_PEOPLE)
