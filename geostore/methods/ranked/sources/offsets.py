"""Phrases such as "14 miles north of Beaver" or "between Reno and Elko" go in, and their points come out."""

import numpy as np

from geostore.compiling import kernel
from geostore.gazetteer.records import COUNTY, NOWHERE
from geostore.grids.sphere import EARTH_KM, arc_km, heading, normalised, travel
from geostore.mentions.offsets import finding as offsets
from geostore.methods.ranked.batch import Batch
from geostore.methods.ranked.evidence import Pieces
from geostore.methods.ranked.source import Source, Support
from geostore.methods.ranked.sources.places import FromNames, best_meanings

_KEPT, _NAMESAKES = 4, 12
_UNSTATED_KM = 7.0  # how far "north of Beaver" is taken to be
_SAME_COUNTY_KM = 25.0
_AT_TOWN_KM, _AROUND_TOWN_KM = 3.0, 600.0


class OffsetPoints(FromNames, Source):
    name, setting, proposes, precedence, support = "offsets", "bearings", 3, 20, Support.HOLDS_NAMED
    features = ("along", "against", "at_town")

    def gather(self, batch: Batch) -> Pieces | None:
        named, found = batch.place_names, batch.place_names.offsets
        kinds = found.kinds.take(named.meanings.spans)
        is_between = (kinds == offsets.BETWEEN) | (kinds == offsets.HALFWAY)
        wanted = batch.displaced | (named.is_town & (is_between | (kinds == offsets.HEADING)))
        pieces = None if "places" in self.knowledge.fitted.settings.without else best_meanings(batch, wanted, _KEPT)
        if not pieces:
            return None
        at = np.nonzero(pieces.present)
        meanings = pieces.origins[at]
        spans, is_heading, starts = (
            named.meanings.spans[meanings],
            kinds[meanings] == offsets.HEADING,
            pieces.points[at],
        )
        east, north, km = _direction(found, spans)
        ends, doubt_km = (
            travel(starts, east, north, np.where(is_heading, _UNSTATED_KM, km)),
            found.uncertainty_km[spans],
        )
        if len(middles := np.flatnonzero(is_between[meanings])):
            others = self._nearest_meanings(batch, found.partners[spans[middles]], starts[middles])
            km[middles], ends[middles] = arc_km(starts[middles], others) / 2, normalised(starts[middles] + others)
            doubt_km[middles] = km[middles] / np.where(kinds[meanings[middles]] == offsets.HALFWAY, 3, 1)
        pieces.points[at], pieces.size[at] = ends, np.log1p(km * ~is_heading) / 3 - is_between[meanings] * 3
        pieces.least_km[at] = np.hypot(pieces.least_km[at], doubt_km * ~is_heading)
        pieces.sharp[at] = pieces.broad[at] * ~is_heading
        pieces.areas[at[0], at[1], COUNTY] = np.where(km < _SAME_COUNTY_KM, pieces.areas[at[0], at[1], COUNTY], NOWHERE)
        return pieces

    def describe(self, batch: Batch, pieces: Pieces, candidates: np.ndarray) -> np.ndarray:
        """Whether a candidate lies in the stated direction from a town, against it, or at the town itself."""
        named, at = batch.place_names, np.nonzero(pieces.present)
        meanings = pieces.origins[at]
        towns = self.knowledge.places.points[named.meanings.places[meanings]]
        directions = heading(towns, *_direction(named.offsets, named.meanings.spans[meanings])[:2])
        return _vote_by_headings(candidates, at[0].copy(), towns, directions.astype(np.float32), pieces.broad[at])

    def _nearest_meanings(self, batch: Batch, spans: np.ndarray, points: np.ndarray) -> np.ndarray:
        """Of each span's places, the likeliest for a neighbour of the point beside it. The point if it has none."""
        meanings = batch.place_names.meanings
        rows = (np.searchsorted(meanings.spans, spans)[:, None] + np.arange(_NAMESAKES)).clip(
            max=len(meanings.spans) - 1
        )
        others = self.knowledge.places.points[meanings.places[rows]]
        odds = (meanings.spans[rows] == spans[:, None]) * meanings.probabilities[rows]
        odds /= np.square(50 + arc_km(others, points[:, None]))
        return np.where(odds.any(axis=1, keepdims=True), others[np.arange(len(rows)), odds.argmax(axis=1)], points)


def _direction(found: offsets.Offsets, spans: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """East, north, and how many km the offset leads."""
    east, north = found.east_km[spans], found.north_km[spans]
    km = np.hypot(east, north)
    return east / (km + 1e-9), north / (km + 1e-9), km


@kernel
def _vote_by_headings(
    candidates: np.ndarray, texts: np.ndarray, towns: np.ndarray, directions: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    votes, one = np.zeros((len(candidates), 3, candidates.shape[2]), np.float32), np.float32(1)
    for i in range(len(texts)):
        points, own = candidates[texts[i]], votes[texts[i]]
        for c in range(points.shape[1]):
            x, y, z = points[0, c] - towns[i, 0], points[1, c] - towns[i, 1], points[2, c] - towns[i, 2]
            squared = x * x + y * y + z * z
            along = x * directions[i, 0] + y * directions[i, 1] + z * directions[i, 2]
            cosine = along / np.sqrt(squared + np.float32(1e-9))
            near = weights[i] / (one + squared * np.float32((EARTH_KM / _AROUND_TOWN_KM) ** 2))
            own[0, c] += near * max(cosine, np.float32(0)) ** 8
            own[1, c] += near * (one - cosine) ** 2 / np.float32(4)
            own[2, c] += weights[i] / (one + squared * np.float32((EARTH_KM / _AT_TOWN_KM) ** 2))
    return np.sqrt(votes)
