"""Ways to turn the leaves that a text reached into a point."""

import numpy as np

from geostore.grids.sphere import normalised
from geostore.methods.fitted_model import FittedModel
from geostore.methods.tree.cell_tree import Leaves
from geostore.text.vectors import Rows

_SIMILARITY_POWER = 4  # the most similar example far outweighs a merely similar one
_WAY = (np.arange(12)[:, None] + 0.5) / 12  # shares of the way from one centre to another


def cell_centre(fitted: FittedModel, vectors: Rows, leaves: Leaves) -> np.ndarray:
    return fitted.leaves.centres[leaves.numbers[:, 0]]


def examples_centroid(fitted: FittedModel, vectors: Rows, leaves: Leaves) -> np.ndarray:
    return fitted.leaves.centroids[leaves.numbers[:, 0]]


def likeliest_cells_midpoint(fitted: FittedModel, vectors: Rows, leaves: Leaves) -> np.ndarray:
    centres = fitted.leaves.centres[leaves.numbers]
    return normalised(np.einsum("tl,tlx->tx", leaves.probabilities, centres))


def neighbouring_cells_midpoint(fitted: FittedModel, vectors: Rows, leaves: Leaves) -> np.ndarray:
    """Of the likeliest cells, the best and its neighbours: most of the way between two such lies in one of them."""
    state = {name.removeprefix("grid."): array for name, array in fitted.arrays.items() if name.startswith("grid.")}
    grid = fitted.settings.component("grid")(fitted.settings.levels, state)
    cells, centres = fitted.leaves.cells[leaves.numbers, None], fitted.leaves.centres[leaves.numbers, None]
    way = normalised(centres[:, :1] * (1 - _WAY) + centres * _WAY + 1e-12)
    crossed = grid.paths(way.reshape(-1, 3))[:, -1].reshape(way.shape[:-1])
    neighbours = ((crossed == cells) | (crossed == cells[:, :1])).mean(axis=2) > 0.6
    return likeliest_cells_midpoint(fitted, vectors, leaves._replace(probabilities=leaves.probabilities * neighbours))


def similar_examples_midpoint(fitted: FittedModel, vectors: Rows, leaves: Leaves) -> np.ndarray:
    """The similarity-weighted midpoint of the best leaf's most similar examples, or else its centroid."""
    examples, similarities = fitted.similar(vectors, leaves.numbers[:, 0])
    weights = similarities.astype(np.float64) ** _SIMILARITY_POWER
    midpoints = normalised(np.einsum("te,tex->tx", weights, fitted.examples.points[examples]))
    return np.where(weights[:, :1] > 1e-24, midpoints, examples_centroid(fitted, vectors, leaves))
