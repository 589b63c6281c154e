"""Phrases such as "14 miles north of Beaver" go in, and the points that they describe come out."""

import numpy as np

from geostore.gazetteer.records import COUNTY, NOWHERE
from geostore.grids.sphere import EARTH_KM, heading, travel
from geostore.methods.ranked.batch import Batch
from geostore.methods.ranked.evidence import Pieces
from geostore.methods.ranked.source import Source
from geostore.methods.ranked.sources.places import FromNames

_KEPT = 4
_UNSTATED_KM = 7.0  # how far "north of Beaver" is taken to be
_SAME_COUNTY_KM = 25.0
_AT_TOWN_KM, _AROUND_TOWN_KM = 3.0, 600.0


class Bearings(FromNames, Source):
    name, proposes, precedence = "bearings", 2, 20
    features = ("along", "against", "at_town")

    def gather(self, batch: Batch) -> Pieces | None:
        towns = batch.pieces("towns")
        if not towns.present.size:
            return None
        wanted = towns.present & (self._bearings(batch, towns.origins)[3] > 0)
        if not wanted.any():
            return None
        first = np.arange(len(wanted))[:, None], np.argsort(~wanted, axis=1, kind="stable")[:, :_KEPT]
        towns, present = Pieces(*(column[first] for column in towns)), wanted[first]
        east, north, km, _ = self._bearings(batch, towns.origins)
        distance_km = np.where(km > 0, km, _UNSTATED_KM)
        towns.points[present] = travel(towns.points[present], east[present], north[present], distance_km[present])
        towns.areas[km >= _SAME_COUNTY_KM, COUNTY] = NOWHERE
        return towns._replace(present=present, sharp=towns.broad * (km > 0), size=np.log1p(km) / 3, extra=towns.size)

    def describe(self, batch: Batch, pieces: Pieces, candidates: np.ndarray) -> np.ndarray:
        """Whether a candidate lies in the stated direction from a town, against it, or at the town itself."""
        texts, origins, weights = (
            np.nonzero(pieces.present)[0],
            *(a[pieces.present] for a in (pieces.origins, pieces.broad)),
        )
        towns = self.knowledge.places.points[batch.place_names.candidates.places[origins]]
        offsets = candidates[texts] - towns[..., None]
        squared = np.square(offsets).sum(axis=1)
        along = (offsets * heading(towns, *self._bearings(batch, origins)[:2])[..., None]).sum(axis=1)
        cosine = along / np.sqrt(squared + 1e-9)
        around, at_town = (
            weights[:, None] / (1 + squared * (EARTH_KM / km) ** 2) for km in (_AROUND_TOWN_KM, _AT_TOWN_KM)
        )
        votes = np.zeros((len(candidates), len(self.features), candidates.shape[2]), np.float32)
        np.add.at(
            votes, texts, np.stack([around * cosine.clip(0) ** 8, around * (1 - cosine) ** 2 / 4, at_town], axis=1)
        )
        return np.sqrt(votes)

    @staticmethod
    def _bearings(batch: Batch, origins: np.ndarray) -> np.ndarray:
        named = batch.place_names
        return named.bearings.T.take(named.candidates.mentions.take(origins), axis=1)
