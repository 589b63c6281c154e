"""Language models as node models. They read a text in order, so they descend by its n-grams and not by its terms."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from geostore.arrays import Arrays, flatten, gather, unpack
from geostore.kernels import kernel
from geostore.methods.corpus import Corpus
from geostore.methods.descent import Descent
from geostore.methods.learnt import Learnt
from geostore.methods.node_models import log_prior
from geostore.methods.node_models.interpolation import Weights, fit_ngrams
from geostore.methods.nodes import cell_starts
from geostore.methods.tree import Leaves, Tree, descend, path_weights
from geostore.methods.workspace import Node
from geostore.text.hashing import Numbering, find_all, table_of
from geostore.text.ngrams import character_symbols, count_ngrams, token_symbols
from geostore.text.tokens import Tokens
from geostore.text.vectors import Rows

_LEAVES_KEPT = 6


class LanguageModels(Descent):
    symbols: Callable[[Tokens], Rows]

    def __init__(self, learnt: Learnt, places: Arrays | None) -> None:
        super().__init__(learnt, places)
        self._tree = Tree(*learnt.tree[:3], *gather(Rows, "ngram_weights", learnt.arrays))
        self._table = np.require(learnt.arrays["ngram_table"], requirements="CAW")

    @classmethod
    def observe(cls, tokens: Tokens, points: np.ndarray, places: Arrays | None) -> Rows:  # type: ignore[override]
        return cls.symbols(tokens)

    @staticmethod
    def fit_node(corpus: Corpus, rows: np.ndarray, children: np.ndarray, reliability: np.ndarray) -> Arrays:
        weights = fit_ngrams(corpus.settings, corpus.observations, np.split(rows, np.flatnonzero(np.diff(children)) + 1))
        no_terms = dict.fromkeys(("children", "terms", "weights"), np.empty(0, np.int32))
        return no_terms | flatten("ngrams", weights) | {"bias": log_prior(children, reliability).astype(np.float32)}

    @staticmethod
    def compile(corpus: Corpus, arrays: Arrays, nodes: Sequence[Node]) -> Arrays:
        """The nodes' weights as a row of cells for each n-gram, in the form that `Tree` has them for terms."""
        fits = sorted(_numbered_fits(corpus, arrays, nodes), key=lambda fit: fit[0].max())
        numbering = Numbering(np.empty(0, np.uint64))
        numbers = [numbering.number(fit.keys) for _, fit in fits]
        keys = numbering.keys
        del numbering
        starts = np.zeros(len(keys) + 2, np.int64)
        for own, (cells, fit) in zip(numbers, fits, strict=True):
            starts[own + 2] += _living_sizes(fit.sizes.astype(np.int32), fit.children.astype(np.int32), cells)
        starts = starts.cumsum()
        rows = Rows(starts, np.empty(starts[-1], np.int32), np.empty(starts[-1], np.float32))
        for own, (cells, fit) in zip(numbers, fits, strict=True):
            _append(rows, own, fit.sizes.astype(np.int32), cells[fit.children], fit.weights.astype(np.float32))
        weights = flatten("ngram_weights", rows._replace(starts=starts[:-1]))
        return {**Descent.compile(corpus, arrays, nodes), **weights, "ngram_table": table_of(keys)}

    def _descend(self, tokens: Tokens, vectors: Rows) -> Leaves:
        leaves = descend(self._tree, self._ngrams(self.symbols(tokens)), self._learnt.settings.beam, _LEAVES_KEPT)
        leaves.probabilities[np.diff(vectors.starts) == 0] = 0  # any gibberish has known letters, but no known word
        return leaves

    def _effects(self, tokens: Tokens, vectors: Rows, leaf: int) -> np.ndarray:
        """What each term's own n-grams weigh on the way to the leaf."""
        terms, numbers = self._learnt.encoder.terms(tokens)
        uses = dict(zip(numbers.tolist(), terms.tokens.tolist(), strict=True))
        effects = np.zeros(len(vectors.columns))
        for entry, (first, last) in enumerate(uses[column] for column in vectors.columns.tolist()):
            own: dict[str, Any] = {name: getattr(tokens, name)[first : last + 1] for name in ("keys", "flags", "spans")}
            ngrams = self._ngrams(self.symbols(tokens._replace(starts=np.array([0, last + 1 - first]), **own)))
            effects[entry] = ngrams.values @ path_weights(self._tree, ngrams.columns, leaf)
        return effects

    def _ngrams(self, symbols: Rows) -> Rows:
        counted = count_ngrams(symbols, self._learnt.settings.order)
        return _known(counted._replace(columns=find_all(self._table, counted.columns)))


class CharacterModels(LanguageModels):
    symbols = staticmethod(character_symbols)


class TokenModels(LanguageModels):
    symbols = staticmethod(token_symbols)


def _numbered_fits(corpus: Corpus, arrays: Arrays, nodes: Sequence[Node]) -> list[tuple[np.ndarray, Weights]]:
    """Each node's weights, with its children's numbers in the tree: -1 for one that has since emptied."""
    paths, level_starts = corpus.examples.paths[corpus.rows], arrays["tree.level_starts"]
    numbers = {
        (level, cell): level_starts[level + 1] + place
        for level, starts in enumerate(cell_starts(paths)[1:])
        for place, cell in enumerate(paths[starts[:-1], level].tolist())
    }
    fits = ((node.level, unpack(node.arrays)) for node in nodes)
    return [
        (
            np.array([numbers.get((level, cell), -1) for cell in fit["cells"].tolist()], np.int32),
            Weights(*(fit[f"ngrams.{field}"] for field in Weights._fields)),
        )
        for level, fit in fits
    ]


@kernel
def _living_sizes(sizes: np.ndarray, children: np.ndarray, cells: np.ndarray) -> np.ndarray:
    living, at = np.zeros(len(sizes), np.int32), 0
    for i in range(len(sizes)):
        for _ in range(sizes[i]):
            living[i] += cells[children[at]] >= 0
            at += 1
    return living


@kernel
def _append(rows: Rows, numbers: np.ndarray, sizes: np.ndarray, cells: np.ndarray, weights: np.ndarray) -> None:
    """`rows.starts[number + 1]` is where that row is filled up to."""
    end = 0
    for i in range(len(numbers)):
        at, end = rows.starts[numbers[i] + 1], end + sizes[i]
        for j in range(end - sizes[i], end):
            if cells[j] >= 0:
                rows.columns[at], rows.values[at] = cells[j], weights[j]
                at += 1
        rows.starts[numbers[i] + 1] = at


@kernel
def _known(rows: Rows) -> Rows:
    """Drops the columns numbered -1, in place."""
    size, first = 0, 0
    for row in range(len(rows.starts) - 1):
        for j in range(first, rows.starts[row + 1]):
            rows.columns[size], rows.values[size] = rows.columns[j], rows.values[j]
            size += rows.columns[j] >= 0
        first, rows.starts[row + 1] = rows.starts[row + 1], size
    return Rows(rows.starts, rows.columns[:size], rows.values[:size])
