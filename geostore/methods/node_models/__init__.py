"""Classifiers that choose among a cell's children. Each is a function from a `NodeProblem` to a `LinearFit`."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from geostore.methods.settings import Settings


class NodeProblem(NamedTuple):
    settings: Settings
    vectors: sparse.csr_matrix  # examples by the node's own terms
    children: np.ndarray  # each example's child, counted from 0; there are at least two
    reliability: np.ndarray  # each example's weight


class LinearFit(NamedTuple):
    """A child's score is `weights[child] @ vector + bias[child]`, and a softmax makes probabilities of the scores."""

    weights: sparse.coo_array  # children by the node's own terms
    bias: np.ndarray
