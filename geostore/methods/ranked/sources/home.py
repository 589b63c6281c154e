"""The middle of the collection's examples, which is a fair guess for a text whose other evidence is weak."""

import numpy as np

from geostore.arrays import Arrays, flatten, gather
from geostore.gazetteer.gazetteer import built_in
from geostore.grids.sphere import arc_km, normalised
from geostore.methods.ranked.batch import Batch, Knowledge
from geostore.methods.ranked.candidates import log_extent, within_extent
from geostore.methods.ranked.evidence import Pieces, Sites, pieces_at
from geostore.methods.ranked.source import Source

_FEWEST_EXAMPLES = 8  # fewer do not show where a collection lies


class Home(Source):
    name, proposes, precedence, votes = "home", 1, 80, False
    features = ("inside", "extent")

    def __init__(self, knowledge: Knowledge) -> None:
        super().__init__(knowledge)
        self._site, self._extent_km = gather(Sites, "home", knowledge.arrays), knowledge.arrays["home_extent_km"]
        self._least_km = knowledge.example_uncertainty_km.min(initial=np.inf)

    @staticmethod
    def compile(arrays: Arrays) -> Arrays:
        """The examples' geometric median, if there are enough, and the distance that takes in nine tenths of them."""
        points = arrays["examples.points"]
        sample, middle, extent_km = points[:: len(points) // 2000 + 1], points[:0], 0.0
        if len(points) >= _FEWEST_EXAMPLES:
            middle = normalised(sample.mean(axis=0))
            for _ in range(8):
                middle = normalised(1 / (arc_km(sample, middle) + 0.1) @ sample)
            middle, extent_km = middle[None].astype(np.float32), np.quantile(arc_km(sample, middle), 0.9)
        site = Sites(middle, built_in().areas_at(middle))
        return flatten("home", site) | {"home_extent_km": np.array(max(extent_km, 0.1), np.float32)}

    def gather(self, batch: Batch) -> Pieces | None:
        """Only for texts with other evidence: by itself, the collection's middle says nothing about a text."""
        if not len(self._site.points):
            return None
        others = [batch.pieces(name).present for name in self.knowledge.sources if name != self.name]
        present = np.hstack(others).sum(axis=1, keepdims=True) > 0
        first = np.zeros(present.shape, np.int32)
        return pieces_at(
            self._site, first, present, broad=1, sharp=0, size=log_extent(self._extent_km), least_km=self._least_km
        )

    def describe(self, batch: Batch, pieces: Pieces, candidates: np.ndarray) -> np.ndarray:
        inside = np.sqrt(within_extent(pieces.points, self._extent_km, candidates))
        extent = np.broadcast_to(np.log(self._extent_km / 1000) / 2, inside.shape)
        return np.hstack([inside, extent]) * pieces.present[..., None]
