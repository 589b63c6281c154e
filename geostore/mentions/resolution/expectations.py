"""What is known of a text besides its words in, how much likelier that makes each namesake out.

That is where its collection usually is, and the area that its own row names. Neither rules a place out: an article
from Texas may well mention Berlin.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from geostore.gazetteer.confinement import Confinement
from geostore.gazetteer.gazetteer import Gazetteer
from geostore.gazetteer.records import CONTINENT, COUNTRY, NOWHERE, REGION
from geostore.mentions.resolution.candidates import Candidates
from geostore.mentions.tagging import Spans

# How much likelier a place is if all of a collection lies in its county, its region and its country.
AFFINITY = np.array([300.0, 150.0, 3.0])

_UNSEEN_DOCUMENTS = 4  # so few documents show little
_WITHIN_AFFINITY = 1000.0
_SURE = 0.7


def count_documents(gazetteer: Gazetteer, areas: np.ndarray) -> np.ndarray:
    """How many documents lie in each area, given the `areas_at` their points. The entry of NOWHERE has their number."""
    counts = np.bincount(areas.ravel(), minlength=gazetteer.area_count).astype(float)
    counts[NOWHERE] = len(areas)
    return counts


def count_mentions(gazetteer: Gazetteer, spans: Spans, candidates: Candidates) -> np.ndarray:
    """The same for documents that have no point. Each is shared among the places that it surely mentions."""
    rows = candidates.rows
    sure = np.flatnonzero(rows["probability"] * spans.place[rows["span"]] > _SURE)
    texts = np.searchsorted(spans.starts, rows["span"][sure], "right")
    areas, weights = gazetteer.places.areas[rows["place"][sure]], 1 / np.bincount(texts)[texts]
    counts = np.bincount(areas.ravel(), weights.repeat(3), gazetteer.area_count).astype(float)
    counts[NOWHERE] = len(np.unique(texts))
    return counts


class UsualAreas(NamedTuple):
    shares: np.ndarray  # of the collection in each area, squared
    abroad: float  # the lift of a country, which is mentioned from anywhere

    @classmethod
    def of(cls, gazetteer: Gazetteer, counts: np.ndarray) -> "UsualAreas":
        """One document is left out of every area, so that no text vouches for itself."""
        shares = np.maximum(counts.round(6) - 1, 0) / (counts[NOWHERE] + _UNSEEN_DOCUMENTS)
        shares[NOWHERE] = 0
        shares **= 2  # so an area that has only a few of the documents earns next to nothing
        fullest = shares[gazetteer.places.kinds[: len(shares)] == REGION].max()
        return cls(shares, float(np.sqrt(1 + AFFINITY[REGION] * fullest)))

    def lifts(self, places: np.ndarray, areas: np.ndarray) -> np.ndarray:
        """How much likelier the collection makes each of these places, given their areas."""
        return 1 + self.shares.take(areas) @ AFFINITY + (self.abroad - 1) * (places == areas[:, COUNTRY])


class Expectations(NamedTuple):
    """What is expected of one batch of texts."""

    gazetteer: Gazetteer
    usual: UsualAreas
    within: Sequence[Confinement | None]

    def lifts(self, texts: np.ndarray, places: np.ndarray, areas: np.ndarray) -> np.ndarray:
        kinds = self.gazetteer.places.kinds[places]
        is_country = (kinds == COUNTRY) | (kinds == CONTINENT)
        lifts = self.usual.lifts(places, areas)
        limits = {limit: number for number, limit in enumerate(dict.fromkeys(self.within))}
        numbers = np.array([limits[limit] for limit in self.within])[texts]
        for limit, number in limits.items():
            if limit:
                rows = np.flatnonzero(numbers == number)
                inside = limit.holds(self.gazetteer.places.points[places[rows]], areas[rows])
                lifts[rows] *= np.where(inside | is_country[rows], _WITHIN_AFFINITY, 1)
        return lifts
