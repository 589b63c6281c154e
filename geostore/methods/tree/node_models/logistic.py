"""One-against-rest logistic regression with an L2 penalty: liblinear's problem, solved for many children at once."""

import numpy as np
from scipy import sparse

from geostore.compiling import kernel, part
from geostore.methods.tree.node_models import LinearFit, NodeProblem
from geostore.text.vectors import Rows

_CHILDREN_AT_ONCE = 64  # bounds the dense weights in memory
_MOST_PASSES, _MOST_NEWTON_STEPS = 100, 20


def fit_logistic(problem: NodeProblem) -> LinearFit:
    settings, matrix, count = problem.settings, problem.vectors, problem.children.max() + 1
    vectors = Rows(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32), matrix.data.astype(np.float32))
    costs, blocks, biases = settings.cost * problem.reliability, [], []
    for first in range(0, count, _CHILDREN_AT_ONCE):
        weights = np.zeros((matrix.shape[1] + 1, min(count - first, _CHILDREN_AT_ONCE)), np.float32)
        _descend_dual(vectors, problem.children - first, costs, settings.tolerance, settings.seed, weights)
        terms, children = np.nonzero(np.abs(weights[:-1]) > settings.smallest_weight)
        blocks.append((weights[terms, children], children + first, terms))
        biases.append(weights[-1].copy())
    values, children, terms = map(np.concatenate, zip(*blocks, strict=True))
    return LinearFit(sparse.coo_array((values, (children, terms)), (count, matrix.shape[1])), np.concatenate(biases))


@part
def _best_dual(margin: float, dual: float, cost: float, squares: float) -> float:
    """The dual value that equals `cost / (1 + exp(margin))` at the margin that it brings about."""
    low, high, settled = margin - squares * dual, margin + squares * (cost - dual), margin
    for _ in range(_MOST_NEWTON_STEPS):
        share = 1 / (1 + np.exp(settled))
        excess = settled - margin - squares * (cost * share - dual)
        step = excess / (1 + squares * cost * share * (1 - share))
        if abs(step) < 0.01:
            return cost * share * (1 + (1 - share) * step)
        low, high = (low, settled) if excess > 0 else (settled, high)
        settled = settled - step if abs(step) < (high - low) / 2 else (low + high) / 2
    return cost * share


@kernel
def _descend_dual(
    vectors: Rows, children: np.ndarray, costs: np.ndarray, tolerance: float, seed: int, weights: np.ndarray
) -> None:
    """Coordinate descent, until no example moves its own margin by `tolerance`. The last row of weights is the bias."""
    np.random.seed(seed)
    width = weights.shape[1]
    duals, steps = np.zeros((len(children), width), np.float32), np.empty(width, np.float32)
    for _ in range(_MOST_PASSES):
        largest = 0.0
        for example in np.random.permutation(len(children)):
            first, end, squares = vectors.starts[example], vectors.starts[example + 1], 1.0
            steps[:] = weights[-1]
            for j in range(first, end):
                row, value = weights[vectors.columns[j]], vectors.values[j]
                squares += value * value
                for child in range(width):
                    steps[child] += value * row[child]
            for child in range(width):
                sign, old = 1.0 if child == children[example] else -1.0, np.float64(duals[example, child])
                duals[example, child] = _best_dual(sign * steps[child], old, costs[example], squares)
                steps[child] = sign * (duals[example, child] - old)
                weights[-1, child] += steps[child]
                largest = max(largest, abs(steps[child]) * squares)
            for j in range(first, end):
                row, value = weights[vectors.columns[j]], vectors.values[j]
                for child in range(width):
                    row[child] += value * steps[child]
        if largest < tolerance:
            break
