"""Which nodes a corpus calls for, which of them are stale, and fitting them."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from geostore.arrays import Arrays, pack
from geostore.methods.registry import LANGUAGE_MODELS
from geostore.methods.training.corpus import Corpus
from geostore.methods.training.workspace import Node
from geostore.text.vectors import renumber

STALE_SHARE = 0.1  # a node is refitted once this share of its examples has changed

_CALL_COST = 600  # what one fit costs before any work, in examples times children


class Branch(NamedTuple):
    """A cell with several occupied children, and so a classifier."""

    level: int
    cell: int
    first: int  # its examples are `corpus.rows[first:end]`
    end: int
    children: int

    @property
    def cost(self) -> int:
        return _CALL_COST + (self.end - self.first) * self.children


def cell_starts(paths: np.ndarray) -> list[np.ndarray]:
    """For the root and each level, where each occupied cell starts in sorted paths, and then where they end."""
    changes = (np.flatnonzero(cells[1:] != cells[:-1]) + 1 for cells in paths.T)
    return [np.array([0, len(paths)]), *(np.concatenate([[0], at, [len(paths)]]) for at in changes)]


def branches(corpus: Corpus) -> list[Branch]:
    paths = corpus.examples.paths[corpus.rows]
    starts, found = cell_starts(paths), []
    for level, own in enumerate(starts[:-1]):
        children = np.diff(np.searchsorted(starts[level + 1], own))
        columns = np.column_stack([_cells(paths, level)[own[:-1]], own[:-1], own[1:], children])
        found += [Branch(level, *row) for row in columns[children > 1].tolist()]
    return found


def stale_branches(corpus: Corpus, wanted: list[Branch], fitted: dict[tuple[int, int], int]) -> list[Branch]:
    """Those with no node yet, with a child that their node has not seen, or with STALE_SHARE of changed examples."""
    examples, born = corpus.examples, corpus.examples.born[corpus.rows]
    dead = np.setdiff1d(np.arange(len(corpus.died)), corpus.rows, assume_unique=True)
    deaths: dict[tuple[int, int], list[int]] = {}
    for level in range(examples.paths.shape[1]):
        for cell, generation in zip(_cells(examples.paths[dead], level).tolist(), corpus.died[dead], strict=True):
            deaths.setdefault((level, cell), []).append(generation)

    def is_stale(branch: Branch) -> bool:
        generation = fitted.get(branch[:2])
        if generation is None:
            return True
        new = born[branch.first : branch.end] > generation
        changes = np.count_nonzero(new) + sum(death > generation for death in deaths.get(branch[:2], ()))
        if not changes or changes >= STALE_SHARE * len(new):
            return bool(changes)
        children = examples.paths[corpus.rows[branch.first : branch.end], branch.level]
        return not set(children[new].tolist()) <= set(children[~new].tolist())

    return list(filter(is_stale, wanted))


def fit_nodes(corpus: Corpus, wanted: Sequence[Branch]) -> Iterator[Node]:
    settings, examples = corpus.settings, corpus.examples
    if settings.node_model in LANGUAGE_MODELS:
        fit = settings.component("node_model").fit_node
    else:
        fit = partial(_fit_linear, scratch=np.full(len(corpus.vocabulary.keys), -1, np.int32))
    for branch in wanted:
        rows = corpus.rows[branch.first : branch.end]
        cells, children = np.unique(examples.paths[rows, branch.level], return_inverse=True)
        if 0 < settings.examples_per_node < len(rows):
            sample = _sample(children, examples.groups[rows], settings.examples_per_node)
            rows, children = rows[sample], children[sample]
        reliability = examples.reliability[rows].astype(float)
        if settings.balance:
            reliability *= (len(rows) / len(cells) / np.bincount(children))[children] ** settings.balance
        arrays = {"cells": cells, **fit(corpus, rows, children, reliability)}
        yield Node(branch.level, branch.cell, corpus.generation, pack(arrays))


def _fit_linear(
    corpus: Corpus, rows: np.ndarray, children: np.ndarray, reliability: np.ndarray, scratch: np.ndarray
) -> Arrays:
    from scipy import sparse

    from geostore.methods.tree.node_models import NodeProblem

    vectors = corpus.vectors(rows)
    terms, columns = renumber(vectors.columns, scratch)
    shape = len(rows), max(len(terms), 1)
    matrix = sparse.csr_matrix((vectors.values.astype(float), columns, vectors.starts.astype(np.int32)), shape)
    weights, bias = corpus.settings.component("node_model")(NodeProblem(corpus.settings, matrix, children, reliability))
    return {
        "bias": bias.astype(np.float32),
        "children": weights.row.astype(np.min_scalar_type(len(bias))),
        "terms": terms[weights.col],
        "weights": weights.data.astype(np.float16),
    }


def _cells(paths: np.ndarray, level: int) -> np.ndarray:
    """The cell of the node at this level. The root is cell 0."""
    return paths[:, level - 1] if level else np.zeros(len(paths), np.int64)


def _sample(children: np.ndarray, groups: np.ndarray, size: int) -> np.ndarray:
    """About `size` rows by stable hash, thinning the fullest children first and emptying none."""
    order = np.lexsort((groups, children))
    rank = np.arange(len(order)) - np.searchsorted(children, children)
    return np.sort(order[rank <= np.partition(rank, size - 1)[size - 1]])
