"""What the gazetteer holds for each place, as arrays that kernels can read."""

from typing import NamedTuple

import numpy as np

# Kinds of place. The first three are also the columns of `Places.areas`.
COUNTY, REGION, COUNTRY, CONTINENT, LANDFORM, TOWN, OWN = range(7)

# What people call a place, which is finer than the kind that the engine treats it as. The first are the kinds' own.
TYPES = (
    *("county", "region", "country", "continent", "landform", "town", "own", "neighbourhood", "area", "postcode"),
    *("sea", "lake", "river", "mountain", "range", "island", "desert", "park", "building", "road", "site"),
)

NOWHERE = 0  # the place that stands for an unknown area
UNCOUNTED_PEOPLE = 300  # added to every town and own place, since many have a population of 0 in the data


class Places(NamedTuple):
    """Areas and landforms come first, then towns, then the user's own places."""

    points: np.ndarray
    kinds: np.ndarray
    log_population: np.ndarray  # base 10; an area's is that of its towns, and a landform's says how well known it is
    extent_km: np.ndarray  # from the point, it takes in nine tenths of the place
    areas: np.ndarray  # the county, region and country that it is in, or is
    seats: np.ndarray  # an area's largest town, or the place itself if it has none
    types: np.ndarray  # numbers in TYPES
    geonames_ids: np.ndarray  # 0 where there is none
    prominence: np.ndarray  # how often it is meant, as the log population of an ordinary town that is meant as often
    label_ends: np.ndarray
    labels: np.ndarray  # UTF-8; a country's label is its code
