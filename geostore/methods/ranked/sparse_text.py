"""Two rules for texts that say very little, of which the ranker has seen few."""

import numpy as np

from geostore.gazetteer.records import COUNTRY
from geostore.grids.sphere import arc_km
from geostore.methods.ranked.batch import Batch

_CHANCE_RADIUS_KM, _FIRM_WEIGHT, _FIRM_MENTION = 2000.0, 0.45, 0.5
_FIRMNESS_OF_WIDE_NAMES = 2.0  # those of countries, continents and landforms are seldom words
_BORDER_EXTENTS = 1.3  # how far a country's border is from its middle, in the extent that holds most of its towns


def is_chance(batch: Batch, radius_km: np.ndarray) -> np.ndarray:
    """A text that is like no example, has no firm name and is this vague has only words that happen to be names."""
    named, towns, areas = batch.place_names, batch.pieces("towns"), batch.pieces("areas")
    is_wide = batch.knowledge.gazetteer.places.kinds[named.candidates.places[areas.origins]] >= COUNTRY
    weights = [towns.broad * towns.present, areas.broad * areas.present * np.where(is_wide, _FIRMNESS_OF_WIDE_NAMES, 1)]
    # A name such as Springfield is firm though none of its many places is.
    trusted = np.append(0, np.cumsum(named.mention_weights[:, 0] >= _FIRM_MENTION))
    is_firm = (np.maximum(*(each.sum(axis=1) for each in weights)) >= _FIRM_WEIGHT) | (
        np.diff(trusted[named.mentions.starts]) > 0
    )
    return (radius_km > _CHANCE_RADIUS_KM) & ~batch.pieces("similar").present.any(axis=1) & ~is_firm


def lone_country_reach_km(batch: Batch, points: np.ndarray) -> np.ndarray:
    """Where a text's only name is a country and its answer is there, the radius that takes in that country."""
    named, places, reach_km = batch.place_names, batch.knowledge.gazetteer.places, np.full(len(points), np.inf)
    rows = np.flatnonzero((np.diff(named.mentions.starts) == 1) & batch.pieces("areas").present.any(axis=1))
    areas = named.candidates.places[named.areas[rows, 0]]
    from_middle_km, border_km = arc_km(points[rows], places.points[areas]), _BORDER_EXTENTS * places.extent_km[areas]
    inside = (places.kinds[areas] == COUNTRY) & (from_middle_km < border_km)
    reach_km[rows[inside]] = (from_middle_km + border_km)[inside]
    return reach_km
