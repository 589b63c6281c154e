"""Ways to turn the leaves that a text reached into a point."""

import numpy as np

from geostore.grids.sphere import normalised
from geostore.methods.learnt import Learnt
from geostore.methods.tree import Leaves
from geostore.text.vectors import Rows

_SIMILARITY_POWER = 4  # the most similar example far outweighs a merely similar one


def cell_centre(learnt: Learnt, vectors: Rows, leaves: Leaves) -> np.ndarray:
    return learnt.leaves.centres[leaves.numbers[:, 0]]


def examples_centroid(learnt: Learnt, vectors: Rows, leaves: Leaves) -> np.ndarray:
    return learnt.leaves.centroids[leaves.numbers[:, 0]]


def similar_examples_midpoint(learnt: Learnt, vectors: Rows, leaves: Leaves) -> np.ndarray:
    """The similarity-weighted midpoint of the best leaf's most similar examples, or else its centroid."""
    examples, similarities = learnt.similar(vectors, leaves.numbers[:, 0])
    weights = similarities.astype(np.float64) ** _SIMILARITY_POWER
    midpoints = normalised(np.einsum("te,tex->tx", weights, learnt.examples.points[examples]))
    return np.where(weights[:, :1] > 1e-24, midpoints, examples_centroid(learnt, vectors, leaves))
