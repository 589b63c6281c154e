"""All node classifiers as flat arrays, and the descent through them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from geostore.arrays import unpack
from geostore.compiling import kernel, part
from geostore.kernels import first_at_least, offer
from geostore.methods.training.workspace import Node
from geostore.methods.tree.nodes import cell_starts
from geostore.text.vectors import Rows, expect_rows, transpose

_NARROWEST_SHARE = 0.03  # the beam drops a cell this much less likely than its best
_SHORT_ROW = 160  # weights of a term


class Tree(NamedTuple):
    """Occupied cells are numbered level by level from the root, so a cell's children are one range."""

    level_starts: np.ndarray
    child_starts: np.ndarray
    bias: np.ndarray
    term_starts: np.ndarray  # the weights, as a row of cells for each term
    term_cells: np.ndarray
    term_weights: np.ndarray


class Leaves(NamedTuple):
    """For each text, the likeliest cells of the last level, best first. A probability of 0 pads."""

    numbers: np.ndarray  # counted from the first leaf
    probabilities: np.ndarray


def compile_tree(paths: np.ndarray, nodes: Sequence[Node], terms: int) -> Tree:
    """`paths` are those of the living examples, sorted. A node's children that have since emptied are left out."""
    starts = cell_starts(paths)
    level_starts = np.cumsum([0, *(len(own) - 1 for own in starts)])
    first_children = [
        level_starts[level + 1] + np.searchsorted(starts[level + 1], own[:-1]) for level, own in enumerate(starts[:-1])
    ]
    bias, sizes = np.zeros(level_starts[-1], np.float32), np.zeros(level_starts[-1] + 1, np.int64)
    columns, values = [np.empty(0, np.int32)], [np.empty(0, np.float32)]
    for level in range(paths.shape[1]):
        fits = [unpack(node.arrays) for node in nodes if node.level == level]
        if not fits:
            continue
        occupied = paths[starts[level + 1][:-1], level]
        joined = {name: np.concatenate([fit[name] for fit in fits]) for name in fits[0]}
        order = np.argsort(occupied)
        places = order[np.searchsorted(occupied, joined["cells"], sorter=order).clip(max=len(order) - 1)]
        present, numbers = occupied[places] == joined["cells"], level_starts[level + 1] + places
        bias[numbers[present]] = joined["bias"][present]
        offsets = np.cumsum([0, *(len(fit["cells"]) for fit in fits[:-1])])
        children = joined["children"] + np.repeat(offsets, [len(fit["children"]) for fit in fits])
        entries = np.flatnonzero(present[children])
        entries = entries[np.argsort(numbers[children[entries]], kind="stable")]
        sizes[1:] += np.bincount(numbers[children[entries]], minlength=len(bias))
        columns.append(joined["terms"][entries])
        values.append(joined["weights"][entries].astype(np.float32))
    by_term = transpose(Rows(np.cumsum(sizes), np.concatenate(columns), np.concatenate(values)), terms)
    return Tree(level_starts, np.concatenate([*first_children, level_starts[-1:]]), bias, *by_term)


class _Terms(NamedTuple):
    """One text's terms. Those with few weights are added to all their cells at once, and the others are searched."""

    sums: np.ndarray  # for each cell; zeros between texts
    rows: np.ndarray  # where the weights of each of the others start and end
    values: np.ndarray


@part
def _add_short_rows(tree: Tree, vectors: Rows, text: int, terms: _Terms) -> int:
    """Returns how many terms are left to be searched."""
    count = 0
    for j in range(vectors.starts[text], vectors.starts[text + 1]):
        first, end = tree.term_starts[vectors.columns[j]], tree.term_starts[vectors.columns[j] + 1]
        if end - first > _SHORT_ROW:
            terms.rows[count, 0], terms.rows[count, 1], terms.values[count] = first, end, vectors.values[j]
            count += 1
            continue
        value = vectors.values[j]
        for at in range(np.uint64(first), np.uint64(end)):
            terms.sums[np.uint32(tree.term_cells[at])] += value * tree.term_weights[at]
    return count


@part
def _clear_short_rows(tree: Tree, vectors: Rows, text: int, sums: np.ndarray) -> None:
    for j in range(vectors.starts[text], vectors.starts[text + 1]):
        first, end = tree.term_starts[vectors.columns[j]], tree.term_starts[vectors.columns[j] + 1]
        for at in range(np.uint64(first), np.uint64(end if end - first <= _SHORT_ROW else first)):
            sums[np.uint32(tree.term_cells[at])] = 0


@part
def _score_children(tree: Tree, terms: _Terms, searched: int, low: int, high: int, scores: np.ndarray) -> None:
    for child in range(low, high):
        scores[child - low] = tree.bias[child] + terms.sums[child]
    for i in range(searched):
        end = terms.rows[i, 1]
        at = first_at_least(tree.term_cells, terms.rows[i, 0], end, low)
        while at < end and tree.term_cells[at] < high:
            scores[tree.term_cells[at] - low] += terms.values[i] * tree.term_weights[at]
            at += 1


@part
def _softmax(scores: np.ndarray, size: int) -> None:
    best, total = scores[0], np.float32(0)
    for i in range(size):
        best = max(best, scores[i])
    for i in range(size):
        scores[i] = np.exp(scores[i] - best)
        total += scores[i]
    for i in range(size):
        scores[i] /= total


@kernel
def descend(tree: Tree, vectors: Rows, beam: int, keep: int) -> Leaves:
    """Beam search from the root, which gives up to `keep` leaves. A text with no known term reaches none."""
    texts, width = len(vectors.starts) - 1, max(beam, keep)
    leaves = Leaves(np.zeros((texts, keep), np.int32), np.zeros((texts, keep), np.float32))
    scores = np.empty(len(tree.bias), np.float32)
    cells, probabilities = np.empty((2, width), np.int32), np.empty((2, width), np.float32)
    most = len(vectors.columns)
    terms = _Terms(np.zeros(len(tree.bias), np.float32), np.empty((most, 2), np.int64), np.empty(most, np.float32))
    for text in range(texts):
        expect_rows(Rows(tree.term_starts, tree.term_cells, tree.term_weights), vectors, text, _SHORT_ROW)
        searched = _add_short_rows(tree, vectors, text, terms)
        now, count = 0, int(vectors.starts[text + 1] > vectors.starts[text])
        cells[0, 0], probabilities[0, 0] = 0, 1
        for _ in range(len(tree.level_starts) - 2):
            parents, count = min(count, beam), 0
            for parent in range(parents):
                if probabilities[now, parent] < _NARROWEST_SHARE * probabilities[now, 0]:
                    break
                low, high = tree.child_starts[cells[now, parent]], tree.child_starts[cells[now, parent] + 1]
                scores[0] = 0
                if high - low > 1:
                    _score_children(tree, terms, searched, low, high, scores)
                _softmax(scores, high - low)
                for child in range(low, high):
                    probability = probabilities[now, parent] * scores[child - low]
                    count = offer(probabilities[1 - now], cells[1 - now], count, probability, child)
            now = 1 - now
        _clear_short_rows(tree, vectors, text, terms.sums)
        for i in range(min(count, keep)):
            leaves.numbers[text, i] = cells[now, i] - tree.level_starts[-2]
            leaves.probabilities[text, i] = probabilities[now, i]
    return leaves


def path_weights(tree: Tree, terms: np.ndarray, leaf: int) -> np.ndarray:
    """Each term's weights for the cells from the root to a leaf, summed."""
    path = [leaf + tree.level_starts[-2]]
    while path[-1]:
        path.append(np.searchsorted(tree.child_starts, path[-1], side="right") - 1)
    rows = (slice(tree.term_starts[term], tree.term_starts[term + 1]) for term in terms)
    return np.array([tree.term_weights[row][np.isin(tree.term_cells[row], path)].sum() for row in rows])
