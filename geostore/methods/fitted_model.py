"""What a model has learnt from its examples, in the form that answers are worked out from."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from geostore.arrays import Arrays, flatten, gather
from geostore.grids.sphere import centroids
from geostore.methods.settings import Settings
from geostore.methods.similar import Similar, most_similar
from geostore.methods.terms.encoding import Encoder, Lexicon, term_priority
from geostore.methods.training.corpus import Corpus
from geostore.methods.training.workspace import Node
from geostore.methods.tree.cell_tree import Leaves, Tree, compile_tree, descend
from geostore.methods.tree.nodes import cell_starts
from geostore.text.hashing import table_of
from geostore.text.vectors import Rows

LEAVES_KEPT = 6


class LivingExamples(NamedTuple):
    """In order of their cells."""

    keys: np.ndarray
    revisions: np.ndarray
    points: np.ndarray
    reliability: np.ndarray
    born: np.ndarray


class LeafTable(NamedTuple):
    cells: np.ndarray
    starts: np.ndarray  # each leaf's examples
    centres: np.ndarray
    centroids: np.ndarray


def compile_fitted(corpus: Corpus, nodes: Sequence[Node]) -> dict[str, np.ndarray]:
    settings, vocabulary, rows = corpus.settings, corpus.vocabulary, corpus.rows
    examples = LivingExamples(*(getattr(corpus.examples, field)[rows] for field in LivingExamples._fields))
    paths, postings = corpus.examples.paths[rows], corpus.postings()
    priority = term_priority(corpus.rarity) * (np.diff(postings.starts) > 0) * (vocabulary.weights != 0)
    starts = cell_starts(paths)[-1]
    cells = paths[starts[:-1], -1]
    centres = settings.component("grid")(settings.levels, corpus.grid_state).centres(cells)
    middles = centroids(
        examples.points, np.arange(len(cells)).repeat(np.diff(starts)), len(cells), examples.reliability
    )
    return (
        flatten(
            "lexicon",
            Lexicon(table_of(vocabulary.keys), vocabulary.frequencies.astype(np.int32), priority, vocabulary.weights),
        )
        | flatten("examples", examples)
        | flatten("postings", postings)
        | flatten("tree", compile_tree(paths, nodes, len(vocabulary.keys)))
        | flatten("leaves", LeafTable(cells, starts, centres, middles.astype(np.float32)))
    )


def nothing_fitted() -> dict[str, np.ndarray]:
    """The arrays of a model with no examples: no term is known, so nothing else is ever looked at."""
    numbers, weights, points = np.empty(0, np.int64), np.empty(0, np.float32), np.empty((0, 3), np.float32)
    no_rows = Rows(np.zeros(1, np.int64), np.empty(0, np.int32), weights)
    return (
        flatten("lexicon", Lexicon(table_of(np.empty(0, np.uint64)), no_rows.columns, weights, weights))
        | flatten("examples", LivingExamples(numbers, numbers, points, weights, no_rows.columns))
        | flatten("postings", no_rows)
        | flatten("tree", Tree(np.zeros(2, np.int64), numbers, weights, *no_rows))
        | flatten("leaves", LeafTable(numbers, no_rows.starts, points, points))
    )


class FittedModel:
    def __init__(self, settings: Settings, arrays: Arrays) -> None:
        self.settings, self.arrays = settings, arrays
        self.encoder = Encoder(settings, gather(Lexicon, "lexicon", arrays))
        self.examples = gather(LivingExamples, "examples", arrays)
        self.postings = gather(Rows, "postings", arrays)
        self.tree = gather(Tree, "tree", arrays)
        self.leaves = gather(LeafTable, "leaves", arrays)
        self.hide(np.empty(0, np.int64))

    def hide(self, keys: np.ndarray) -> None:
        """Leave these examples, and only these, out of the similar examples."""
        self.example_weights = np.sqrt(self.examples.reliability) * ~np.isin(self.examples.keys, keys)

    def descend(self, vectors: Rows) -> Leaves:
        return descend(self.tree, vectors, self.settings.beam, LEAVES_KEPT)

    def similar(
        self,
        vectors: Rows,
        leaves: np.ndarray | None = None,
        weights: np.ndarray | None = None,
        within: tuple[np.ndarray, np.ndarray] | None = None,
    ) -> Similar:
        """Among all examples, or among those of one leaf for each text."""
        if leaves is None:
            bounds = np.tile([0, len(self.example_weights)], (len(vectors.starts) - 1, 1))
        else:
            bounds = np.column_stack([self.leaves.starts[leaves], self.leaves.starts[leaves + 1]])
        weights = self.example_weights if weights is None else weights
        within = within or (np.zeros(len(bounds), np.int32), np.empty((0, 3), np.int32))
        return most_similar(self.postings, vectors, bounds, weights, within, self.settings.similar_examples)
