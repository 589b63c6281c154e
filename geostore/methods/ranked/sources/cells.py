"""A text's terms go in, and the leaves that the tree of classifiers finds likeliest come out."""

import numpy as np

from geostore.arrays import Arrays, flatten, gather
from geostore.gazetteer.gazetteer import built_in
from geostore.grids.sphere import arc_km
from geostore.methods.fitted_model import LeafTable
from geostore.methods.ranked.batch import Batch, Knowledge
from geostore.methods.ranked.evidence import Pieces, Sites, pieces_at
from geostore.methods.ranked.source import Source
from geostore.methods.training.corpus import uncertainty_km
from geostore.methods.tree.cell_tree import path_weights

_KEPT = 4


class Cells(Source):
    name, proposes, precedence = "cells", 2, 50

    def __init__(self, knowledge: Knowledge) -> None:
        super().__init__(knowledge)
        self._sites = gather(Sites, "leaf_sites", knowledge.arrays)

    @staticmethod
    def compile(arrays: Arrays) -> Arrays:
        """Each leaf's site, its examples' spread and number on log scales, and their least uncertainty."""
        leaves = gather(LeafTable, "leaves", arrays)
        sizes = np.diff(leaves.starts)
        from_middle_km = arc_km(arrays["examples.points"], leaves.centroids.repeat(sizes, axis=0))
        spreads_km = np.add.reduceat(from_middle_km, leaves.starts[:-1]) / sizes
        least_km = np.minimum.reduceat(uncertainty_km(arrays["examples.reliability"]), leaves.starts[:-1])
        shapes = np.vstack([np.log1p([spreads_km, sizes]) / 3, least_km]).astype(np.float32)
        sites = Sites(leaves.centroids, built_in().areas_at(leaves.centroids))
        return flatten("leaf_sites", sites) | {"leaf_shapes": shapes}

    def gather(self, batch: Batch) -> Pieces | None:
        if not len(self._sites.points):
            return None
        leaves, probabilities = (column[:, :_KEPT] for column in self.knowledge.fitted.descend(batch.vectors))
        spread, size, least_km = self.knowledge.arrays["leaf_shapes"][:, leaves]
        return pieces_at(
            self._sites,
            leaves,
            probabilities > 0,
            broad=probabilities,
            sharp=probabilities**2,
            size=spread,
            extra=size,
            least_km=least_km,
        )

    def term_scores(self, batch: Batch, origin: int) -> np.ndarray:
        return batch.vectors.values * path_weights(self.knowledge.fitted.tree, batch.vectors.columns, origin).clip(0)
