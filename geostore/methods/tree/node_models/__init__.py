"""Classifiers that choose among a cell's children.

Most are a function from a `NodeProblem` to a `LinearFit`. Those that read a text in order are a `LanguageModels`.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from geostore.methods.settings import Settings

MARGIN_TO_LOG_ODDS = 6.0  # of an SVM


class NodeProblem(NamedTuple):
    settings: Settings
    vectors: sparse.csr_matrix  # examples by the node's own terms
    children: np.ndarray  # each example's child, counted from 0; there are at least two
    reliability: np.ndarray  # each example's weight


class LinearFit(NamedTuple):
    """A child's score is `weights[child] @ vector + bias[child]`, and a softmax makes probabilities of the scores."""

    weights: sparse.coo_array  # children by the node's own terms
    bias: np.ndarray


def log_prior(children: np.ndarray, reliability: np.ndarray) -> np.ndarray:
    """Each child's share of the examples, with one example added to every child."""
    sizes = np.bincount(children, reliability) + 1
    return np.log(sizes / sizes.sum())
