"""What the gazetteer holds for each place, as arrays that kernels can read."""

from typing import NamedTuple

import numpy as np

# Kinds of place. The first three are also the columns of `Places.areas`.
COUNTY, REGION, COUNTRY, CONTINENT, LANDFORM, TOWN, OWN = range(7)

NOWHERE = 0  # the place that stands for an unknown area
UNCOUNTED_PEOPLE = 300  # added to every town and own place, since many have a population of 0 in the data


class Places(NamedTuple):
    """Areas and landforms come first, then towns, then the user's own places."""

    points: np.ndarray
    kinds: np.ndarray
    log_population: np.ndarray  # base 10
    extent_km: np.ndarray  # from the point, it takes in nine tenths of an area's towns
    areas: np.ndarray  # the county, region and country that it is in, or is
    seats: np.ndarray  # an area's largest town, or a landform itself
    label_ends: np.ndarray
    labels: np.ndarray  # UTF-8; a country's label is its code
