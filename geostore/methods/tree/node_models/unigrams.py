"""Naive Bayes and KL divergence, which both hold a text's words against each child's distribution of words."""

import numpy as np
from scipy import sparse

from geostore.methods.tree.node_models import LinearFit, NodeProblem, log_prior


def fit_naive_bayes(problem: NodeProblem) -> LinearFit:
    return LinearFit(_log_ratios(problem), log_prior(problem.children, problem.reliability))


def fit_kl_divergence(problem: NodeProblem) -> LinearFit:
    """KL(text || child) is the text's own entropy less its mean log probability, so the likeliest child is nearest."""
    weights = _log_ratios(problem)
    return LinearFit(weights, np.zeros(weights.shape[0]))


def _log_ratios(problem: NodeProblem) -> sparse.coo_array:
    """P(term | child) mixes the child's share of the term with the node's, as 1 to `smoothing`.

    A weight is the log of that over the probability in a child that lacks the term, which is the same for all of them.
    """
    settings, examples = problem.settings, np.arange(len(problem.children))
    counts = sparse.coo_array(sparse.csr_array((problem.reliability, (problem.children, examples))) @ problem.vectors)
    in_child = counts.data / np.bincount(counts.row, counts.data)[counts.row]
    in_node = np.bincount(counts.col, counts.data)[counts.col] / counts.data.sum()
    kept = np.bincount(counts.col)[counts.col] <= (settings.shared_above or np.inf)
    weights = np.log1p(in_child[kept] / (settings.smoothing * in_node[kept]))
    return sparse.coo_array((weights, (counts.row[kept], counts.col[kept])), counts.shape)
