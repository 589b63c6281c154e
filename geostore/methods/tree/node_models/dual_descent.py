"""One-against-rest linear classifiers with an L2 penalty: liblinear's problems, solved for many children at once.

The method is dual coordinate descent (Hsieh and others 2008; Yu, Huang and Lin 2011).
"""

import numpy as np
from scipy import sparse

from geostore.compiling import kernel, part
from geostore.kernels import prefetch
from geostore.methods.tree.node_models import MARGIN_TO_LOG_ODDS, LinearFit, NodeProblem
from geostore.simd import LANES, add_scaled
from geostore.text.hashing import join
from geostore.text.vectors import Rows

_MOST_PASSES, _MOST_NEWTON_STEPS = 100, 20


def fit_logistic(problem: NodeProblem) -> LinearFit:
    return _fit(problem, is_logistic=True, scale=1.0)


def fit_quick_svm(problem: NodeProblem) -> LinearFit:
    """With the squared hinge loss, as scikit-learn's `LinearSVC` has."""
    return _fit(problem, is_logistic=False, scale=MARGIN_TO_LOG_ODDS)


def _fit(problem: NodeProblem, is_logistic: bool, scale: float) -> LinearFit:
    settings, matrix, count = problem.settings, problem.vectors, problem.children.max() + 1
    vectors = Rows(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32), matrix.data.astype(np.float32))
    costs, blocks, biases = settings.cost * problem.reliability, [], []
    for first in range(0, count, LANES):
        width, weights = min(count - first, LANES), np.zeros((matrix.shape[1] + 1, LANES), np.float32)
        children = problem.children - first
        _descend_dual(vectors, children, width, costs, is_logistic, settings.tolerance, settings.seed, weights)
        terms, children = np.divmod(np.flatnonzero(np.abs(weights[:-1]) > settings.smallest_weight), LANES)
        by_child = np.argsort(children.astype(np.uint8), kind="stable")  # this spares `compile_tree` most of its sort
        terms, children = terms[by_child], children[by_child]
        blocks.append((weights[terms, children] * scale, children + first, terms))
        biases.append(weights[-1, :width] * scale)
    values, children, terms = map(np.concatenate, zip(*blocks, strict=True))
    return LinearFit(sparse.coo_array((values, (children, terms)), (count, matrix.shape[1])), np.concatenate(biases))


@part
def _best_hinge_dual(margin: float, dual: float, cost: float, squares: float) -> float:
    softness = 0.5 / cost
    return max(dual - (margin - 1 + softness * dual) / (squares + softness), 0.0)


@part
def _best_logistic_dual(margin: float, dual: float, cost: float, squares: float) -> float:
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


@part
def _shuffle(order: np.ndarray, state: np.uint64) -> np.uint64:
    """Returns the next state. numba's own generator takes longer to seed than a small node takes to fit."""
    for i in range(1, len(order)):
        state = join(state, np.uint64(i))
        other = (state >> np.uint64(32)) * np.uint64(i + 1) >> np.uint64(32)
        order[i], order[other] = order[other], order[i]
    return state


@part
def _look_ahead(vectors: Rows, order: np.ndarray, turn: int, weights: np.ndarray) -> None:
    far, near = vectors.starts[order[min(turn + 4, len(order) - 1)]], order[min(turn + 1, len(order) - 1)]
    for j in (far, far + 16, far + 31):
        prefetch(vectors.columns, j), prefetch(vectors.values, j)
    for j in range(vectors.starts[near], vectors.starts[near + 1]):
        prefetch(weights, LANES * vectors.columns[j])


@kernel
def _descend_dual(
    vectors: Rows,
    children: np.ndarray,
    width: int,
    costs: np.ndarray,
    is_logistic: bool,
    tolerance: float,
    seed: int,
    weights: np.ndarray,
) -> None:
    """Until no example moves its own margin by `tolerance`. The last row of the weights is the bias."""
    duals, steps = np.zeros((len(children), width), np.float32), np.empty((1, LANES), np.float32)
    order, bias, state = np.arange(len(children)), len(weights) - 1, np.uint64(seed)
    for _ in range(_MOST_PASSES):
        largest, state = 0.0, _shuffle(order, state)
        for turn, example in enumerate(order):
            _look_ahead(vectors, order, turn, weights)
            first, end, squares = vectors.starts[example], vectors.starts[example + 1], 1.0
            for child in range(LANES):
                steps[0, child] = weights[bias, child]
            for j in range(first, end):
                squares += vectors.values[j] * vectors.values[j]
                add_scaled(steps, 0, weights, vectors.columns[j], vectors.values[j])
            for child in range(width):
                sign, old = 1.0 if child == children[example] else -1.0, np.float64(duals[example, child])
                if is_logistic:
                    duals[example, child] = _best_logistic_dual(sign * steps[0, child], old, costs[example], squares)
                else:
                    duals[example, child] = _best_hinge_dual(sign * steps[0, child], old, costs[example], squares)
                steps[0, child] = sign * (duals[example, child] - old)
                largest = max(largest, abs(steps[0, child]) * squares)
            add_scaled(weights, bias, steps, 0, 1.0)
            for j in range(first, end):
                add_scaled(weights, vectors.columns[j], steps, 0, vectors.values[j])
        if largest < tolerance:
            break
