"""The outlines and the towns in, the indexes that `Borders` searches and each town's areas out."""

from typing import NamedTuple

import numpy as np

from geostore.gazetteer import outlines
from geostore.gazetteer.borders import COASTAL_WATERS_KM
from geostore.gazetteer.building.catalogue import Catalogue
from geostore.gazetteer.geometry import PolygonIndex, index_polygons, polygons_at
from geostore.gazetteer.records import COUNTRY, COUNTY, NOWHERE, REGION
from geostore.grids.sphere import lat_lon

_OUTLINE_ERROR_KM = 8.0  # a town this near the outline of the area that GeoNames lists it under is in that area


class Layers(NamedTuple):
    land: PolygonIndex  # regions, and the land that is in none
    counties: PolygonIndex
    outlined: np.ndarray  # for each area
    has_outlined_counties: np.ndarray


def index_outlines(catalogue: Catalogue, area_count: int) -> Layers:
    rings, listed = outlines.rings(), outlines.outlines()
    kinds = np.array([outline.kind for outline in listed])
    numbers = np.array([catalogue.numbers[outline.key] for outline in listed])
    regions = {(each.country, each.name): catalogue.numbers[each.key] for each in listed if each.kind == "region"}
    areas = np.array([catalogue.areas[number] for number in numbers])
    land, counties = np.flatnonzero((kinds == "region") | (kinds == "land")), np.flatnonzero(kinds == "county")
    areas[counties, REGION] = [regions[listed[row].country, listed[row].region or ""] for row in counties]
    outlined, divided = (np.bincount(each, minlength=area_count) > 0 for each in (numbers, areas[counties, REGION]))
    outlined[NOWHERE] = False
    return Layers(*(index_polygons(rings, rows, areas[rows]) for rows in (land, counties)), outlined, divided)  # type: ignore[call-arg, arg-type]


def place_towns(layers: Layers, points: np.ndarray, listed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each town's areas, and whether it overrules the outlines. `listed` has the areas that its source gives it."""
    lat, lon = lat_lon(points)
    polygons, offshore_km = polygons_at(layers.land, lat, lon, COASTAL_WATERS_KM)
    areas, misplaced = layers.land.areas[polygons], np.zeros(len(points), bool)

    def keep_if_near(index: PolygonIndex, level: int) -> None:
        rows = np.flatnonzero((areas[:, level] != listed[:, level]) & layers.outlined[listed[:, level]])
        near, _ = polygons_at(index, lat[rows], lon[rows], _OUTLINE_ERROR_KM, level, listed[rows, level])
        areas[rows[near >= 0]], misplaced[rows[near >= 0]] = index.areas[near[near >= 0]], True

    keep_if_near(layers.land, COUNTRY)
    keep_if_near(layers.land, REGION)
    other_region = (areas[:, REGION] != listed[:, REGION]) & layers.outlined[listed[:, REGION]]
    on_no_land = (offshore_km > 0) | (areas[:, COUNTRY] == NOWHERE)  # such as an islet that is not drawn
    islanders = on_no_land & ((areas[:, COUNTRY] != listed[:, COUNTRY]) | other_region)
    areas[islanders], misplaced[islanders] = listed[islanders], True

    divided = layers.has_outlined_counties[areas[:, REGION]]
    counties, _ = polygons_at(
        layers.counties, lat[divided], lon[divided], COASTAL_WATERS_KM, REGION, areas[divided, REGION]
    )
    areas[divided, COUNTY] = layers.counties.areas[counties, COUNTY]
    keep_if_near(layers.counties, COUNTY)
    for level in (COUNTY, REGION):
        unknown = (areas[:, level] == NOWHERE) & (areas[:, COUNTRY] == listed[:, COUNTRY])
        areas[unknown, level] = listed[unknown, level]
    return areas, misplaced
