"""What the network that weighs a place is told of it."""

from typing import Any

import numpy as np

from geostore.compiling import part
from geostore.gazetteer import name_index, records
from geostore.grids.sphere import EARTH_KM
from geostore.network import input_record

PLACE = input_record(
    "broad_odds sharp_odds log_share share prior_share other_form qualified contradicted",
    "population extent county region country landform examples strongest_country near_names toward_names",
    named=3,  # these three are for its county, region and country
    holds_named=3,
    area_examples=3,
    anchor=2,  # and these for the best leaf and the most similar example
    near_anchor=2,
    toward_anchor=2,
)
LEADS = 16  # names whose likeliest places the others are measured against
NAMED, HOLDS_NAMED = range(2)  # the columns of `support`


@part
def describe_place(row: Any, names: name_index.Names, places: records.Places, entry: int) -> None:
    place, form = names.places[entry], names.forms[entry]
    kind = places.kinds[place]
    row.population = (places.log_population[place] - 4) / 2 * (kind >= records.TOWN)
    row.extent = np.log(places.extent_km[place] / 100) / 2 if kind < records.TOWN else 0
    row.county, row.region, row.landform = kind == records.COUNTY, kind == records.REGION, kind == records.LANDFORM
    row.country = records.COUNTRY <= kind <= records.CONTINENT
    row.other_form, row.prior_share = name_index.ALTERNATE <= form <= name_index.DERIVED, np.sqrt(names.shares[entry])


@part
def describe_areas(row: Any, areas: np.ndarray, support: np.ndarray, area_shares: np.ndarray) -> None:
    for level in range(3):
        area = areas[level]
        row.named[level] = np.sqrt(abs(support[area, NAMED]))
        row.holds_named[level] = np.sqrt(abs(support[area, HOLDS_NAMED]))
        row.area_examples[level] = area_shares[area, 0] * (area != records.NOWHERE)
    row.examples = area_shares[records.NOWHERE, 0]


@part
def describe_surroundings(row: Any, point: np.ndarray, anchors: np.ndarray, leads: np.ndarray, own: int) -> None:
    """How near the place is to the best leaf, the most similar example, and the places of the other names."""
    x, y, z = point[0], point[1], point[2]
    for i in range(2):
        squared = (anchors[i, 0] - x) ** 2 + (anchors[i, 1] - y) ** 2 + (anchors[i, 2] - z) ** 2
        row.anchor[i] = anchors[i, 3]
        row.near_anchor[i] = anchors[i, 3] * _nearness(squared, 40)
        row.toward_anchor[i] = anchors[i, 3] * _nearness(squared, 400)
    near, wide = np.float32(0), np.float32(0)
    for j in range(LEADS):
        squared = (leads[0, j] - x) ** 2 + (leads[1, j] - y) ** 2 + (leads[2, j] - z) ** 2
        weight = leads[3, j] * np.float32(j != own)
        near, wide = near + weight * _nearness(squared, 25), wide + weight * _nearness(squared, 200)
    row.near_names, row.toward_names = np.sqrt(near), np.sqrt(wide)


@part
def _nearness(squared_chord: np.float32, km: float) -> np.float32:
    return np.float32(1) / (np.float32(1) + squared_chord * np.float32((EARTH_KM / km) ** 2))
