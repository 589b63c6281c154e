"""The weights of all nodes' language models as flat arrays, and one level of the descent through them.

A text has thousands of n-grams, so the time goes in waiting for memory. Each n-gram has a short directory of the nodes
that know it, and both that and the weights are asked for well before they are read.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from geostore.compiling import kernel, part
from geostore.kernels import first_at_least, offer, prefetch
from geostore.methods.tree.cell_tree import Leaves, Tree
from geostore.methods.tree.node_models.interpolation import Weights
from geostore.text.hashing import Numbering, table_of
from geostore.text.vectors import Rows

_SIZE_BITS = 26
_LOOK_AHEAD = 12


class NgramIndex(NamedTuple):
    table: np.ndarray  # from an n-gram's key to its number
    starts: np.ndarray  # each n-gram's directory
    nodes: np.ndarray  # by their cells' numbers in the tree, rising
    stretches: np.ndarray  # of the weights: where each starts, and in the low bits how long it is
    children: np.ndarray  # counted from the node's first
    weights: np.ndarray


class PlacedFit(NamedTuple):
    node: int
    places: np.ndarray  # of the fitted children among the node's present ones, or -1 for one that has emptied
    fit: Weights


def build_index(fits: Sequence[PlacedFit]) -> NgramIndex:
    """The fits are in order of node."""
    numbering = Numbering(np.empty(0, np.uint64))
    numbers = [numbering.number(placed.fit.keys) for placed in fits]
    table, starts = table_of(numbering.keys), np.zeros(len(numbering.keys) + 2, np.int64)
    del numbering
    for own in numbers:
        starts[2:][own] += 1
    starts, count, offset = starts.cumsum(), sum(len(placed.fit.weights) for placed in fits), 0
    directory = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.int64)
    index = NgramIndex(table, starts[:-1], *directory, np.empty(count, np.int32), np.empty(count, np.float32))
    for own, (node, places, fit) in zip(numbers, fits, strict=True):
        at, sizes, children = starts[1:][own], fit.sizes.astype(np.int64), places[fit.children]
        starts[1:][own] += 1  # so that, once all are in, each directory starts where the one before ends
        index.nodes[at], index.stretches[at] = node, (offset + sizes.cumsum() - sizes) << _SIZE_BITS | sizes
        entries, offset = slice(offset, offset + len(children)), offset + len(children)
        index.children[entries], index.weights[entries] = children.clip(0), fit.weights
        index.weights[entries][children < 0] = 0
    return index


@part
def _add_weights(index: NgramIndex, ngrams: Rows, text: int, node: int, found: np.ndarray, scores: np.ndarray) -> None:
    """`found` is room for three numbers an n-gram."""
    first, size = ngrams.starts[text], 0
    count = ngrams.starts[text + 1] - first
    for i in range(count):
        prefetch(index.starts, ngrams.columns[first + min(i + _LOOK_AHEAD, count - 1)])
        ngram = np.uint64(ngrams.columns[first + i])
        found[i, 0], found[i, 1] = index.starts[ngram], index.starts[ngram + np.uint64(1)]
    for i in range(count):
        ahead = min(i + _LOOK_AHEAD, count - 1)
        prefetch(index.nodes, found[ahead, 0])
        prefetch(index.nodes, found[ahead, 1] - 1)
        at = first_at_least(index.nodes, found[i, 0], found[i, 1], node)
        is_known = index.nodes[min(at, found[i, 1] - 1)] == node
        found[size, 0], found[size, 2] = at, first + i
        size += is_known
    for i in range(size):
        prefetch(index.stretches, found[min(i + _LOOK_AHEAD, size - 1), 0])
        found[i, 1] = index.stretches[found[i, 0]]
    for i in range(size):
        ahead = found[min(i + _LOOK_AHEAD, size - 1), 1] >> _SIZE_BITS
        for line in (ahead, ahead + 16):
            prefetch(index.children, line)
            prefetch(index.weights, line)
        start, uses = found[i, 1] >> _SIZE_BITS, ngrams.values[found[i, 2]]
        for at in range(np.uint64(start), np.uint64(start + (found[i, 1] & (1 << _SIZE_BITS) - 1))):
            scores[np.uint32(index.children[at])] += uses * index.weights[at]


@kernel
def log_likelihoods(tree: Tree, index: NgramIndex, ngrams: Rows, text: int, node: int) -> np.ndarray:
    """Of a text in each child of a node, less what they all share."""
    scores = np.zeros(tree.child_starts[node + 1] - tree.child_starts[node], np.float32)
    if len(scores) > 1:
        found = np.empty((ngrams.starts[text + 1] - ngrams.starts[text], 3), np.int64)
        _add_weights(index, ngrams, text, node, found, scores)
    return scores


@kernel
def likeliest_children(tree: Tree, index: NgramIndex, ngrams: Rows, parents: Leaves, keep: int) -> Leaves:
    """For each text, the `keep` likeliest children of its cells. Cells are numbered from the root."""
    texts, beam = parents.numbers.shape
    best = Leaves(np.zeros((texts, keep), np.int32), np.zeros((texts, keep), np.float32))
    for text in range(texts):
        cells, probabilities, count = best.numbers[text], best.probabilities[text], 0
        for parent in range(beam):
            node, probability = parents.numbers[text, parent], parents.probabilities[text, parent]
            if probability > 0:
                low, high = tree.child_starts[node], tree.child_starts[node + 1]
                scores = log_likelihoods(tree, index, ngrams, text, node) + tree.bias[low:high]
                odds = np.exp(np.maximum(scores - scores.max(), np.float32(-40)))
                scale = probability / odds.sum()
                for child in range(low, high):
                    count = offer(probabilities, cells, count, odds[child - low] * scale, child)
    return best
