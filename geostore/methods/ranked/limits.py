"""Two rules for texts that say very little, of which the ranker has seen few."""

import numpy as np

from geostore.gazetteer.records import COUNTRY, Places
from geostore.grids.sphere import arc_km
from geostore.methods.ranked import evidence as e
from geostore.methods.ranked.sources import Hearing

_CHANCE_RADIUS_KM, _FIRM_WEIGHT, _FIRM_MENTION = 2000.0, 0.45, 0.5
_FIRMNESS_OF_WIDE_NAMES = 2.0  # those of countries, continents and landforms are seldom words
_BORDER_EXTENTS = 1.3  # how far a country's border is from its middle, in the extent that holds most of its towns


def is_chance(hearing: Hearing, places: Places, radius_km: np.ndarray) -> np.ndarray:
    """A text that is like no example, has no firm name and is this vague has only words that happen to be names."""
    evidence = hearing.evidence
    rows = np.flatnonzero((radius_km > _CHANCE_RADIUS_KM) & (evidence.counts[:, e.SIMILAR] == 0))
    weights = np.where(e.present(evidence.counts[rows]), evidence.values[rows, :, e.BROAD], 0)
    is_area = (weights > 0) & (e.SOURCE_OF == e.AREAS)
    areas = hearing.readings.places[evidence.links[rows, :, e.ORIGIN][is_area]]
    weights[is_area] *= np.where(places.kinds[areas] >= COUNTRY, _FIRMNESS_OF_WIDE_NAMES, 1)
    firmest = np.add.reduceat(weights, e.OFFSETS[:-1], axis=1)[:, [e.TOWNS, e.AREAS]].max(axis=1)
    # A name such as Springfield is firm though none of its many places is.
    trusted = np.append(0, np.cumsum(hearing.mention_weights[:, 0] >= _FIRM_MENTION))
    return rows[(firmest < _FIRM_WEIGHT) & (np.diff(trusted[hearing.mentions.starts])[rows] == 0)]


def lone_country_reach_km(hearing: Hearing, places: Places, points: np.ndarray) -> np.ndarray:
    """Where a text's only name is a country and its answer is there, the radius that takes in that country."""
    evidence, reach_km = hearing.evidence, np.full(len(points), np.inf)
    rows = np.flatnonzero((np.diff(hearing.mentions.starts) == 1) & (evidence.counts[:, e.AREAS] > 0))
    areas = hearing.readings.places[evidence.links[rows, e.OFFSETS[e.AREAS], e.ORIGIN]]
    from_middle_km, border_km = arc_km(points[rows], places.points[areas]), _BORDER_EXTENTS * places.extent_km[areas]
    inside = (places.kinds[areas] == COUNTRY) & (from_middle_km < border_km)
    reach_km[rows[inside]] = (from_middle_km + border_km)[inside]
    return reach_km
