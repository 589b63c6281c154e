"""Where the gazetteer's areas lie and how far they reach, which only their towns tell."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from geostore.gazetteer import records
from geostore.grids.sphere import EARTH_KM, arc_km, centroids

_SMALLEST_EXTENT_KM = 3.0
_TOWNLESS_PEOPLE = 2_000
_BESIDE_KM, _WIDEST_IN_AREA_KM = 30.0, 1000.0


class Measures(NamedTuple):
    """A row for each place. Those of towns and landforms come filled in."""

    kinds: np.ndarray
    areas: np.ndarray
    points: np.ndarray
    population: np.ndarray
    extent_km: np.ndarray
    seats: np.ndarray


def measure(places: Measures, continents: dict[int, list[int]]) -> None:
    """Fill in the areas' rows, and the areas that landforms lie in. `continents` has the countries of each."""
    towns = np.flatnonzero(places.kinds == records.TOWN)
    memberships = [(towns, places.areas[towns, kind]) for kind in (records.COUNTY, records.REGION, records.COUNTRY)]
    for continent, countries in continents.items():
        inside = towns[np.isin(places.areas[towns, records.COUNTRY], countries)]
        memberships.append((inside, np.full(len(inside), continent)))
    _measure_by_towns(places, *map(np.concatenate, zip(*memberships, strict=True)))
    _widen_thin_areas(places)
    _place_townless_areas(places)
    _place_landforms(places, towns)


def _measure_by_towns(places: Measures, towns: np.ndarray, areas: np.ndarray) -> None:
    _, _, points, population, extent_km, seats = places
    towns, areas = towns[areas != records.NOWHERE], areas[areas != records.NOWHERE]
    filled, sizes = np.unique(areas, return_counts=True)
    points[filled] = centroids(points[towns], areas, len(points))[filled]
    population[filled] = np.bincount(areas, population[towns])[filled]
    distances_km = arc_km(points[towns], points[areas])
    extent_km[filled] = distances_km[np.lexsort((distances_km, areas))][np.cumsum(sizes) - 1 - sizes // 10]
    by_size = np.argsort(population[towns], kind="stable")
    seats[areas[by_size]] = towns[by_size]


def _widen_thin_areas(places: Measures) -> None:
    """An area with one or two towns seems to have no size, so give it half of an equal share of its parent."""
    kinds, extent_km = places.kinds, places.extent_km
    extent_km[kinds == records.COUNTRY] = extent_km[kinds == records.COUNTRY].clip(_SMALLEST_EXTENT_KM)
    for kind in (records.REGION, records.COUNTY):
        parents = places.areas[kinds == kind, kind + 1]
        share_km = extent_km[parents] / np.sqrt(np.bincount(parents)[parents])
        extent_km[kinds == kind] = np.maximum(extent_km[kinds == kind], 0.5 * share_km).clip(_SMALLEST_EXTENT_KM)


def _place_townless_areas(places: Measures) -> None:
    """All that is known of one is which area it lies in."""
    for kind in (records.REGION, records.COUNTY):
        empty = np.flatnonzero((places.kinds == kind) & (places.population == 0))
        parents = places.areas[empty, kind + 1]
        for column in (places.points, places.extent_km, places.seats):
            column[empty] = column[parents]
        places.population[empty] = np.minimum(places.population[parents], _TOWNLESS_PEOPLE)


def _place_landforms(places: Measures, towns: np.ndarray) -> None:
    """Each stands as its own county, in the region and country that nearly all the towns in and beside it share."""
    landforms, tree = (
        np.flatnonzero(places.kinds == records.LANDFORM),
        KDTree(places.points[towns], balanced_tree=False),
    )
    places.seats[landforms] = places.areas[landforms, records.COUNTY] = landforms
    for landform in landforms[places.extent_km[landforms] < _WIDEST_IN_AREA_KM]:
        near = tree.query_ball_point(places.points[landform], (places.extent_km[landform] + _BESIDE_KM) / EARTH_KM)
        for level in (records.REGION, records.COUNTRY) if near else ():
            counts = np.bincount(places.areas[towns[near], level])
            places.areas[landform, level] = counts.argmax() if counts.max() >= 0.8 * len(near) else records.NOWHERE
