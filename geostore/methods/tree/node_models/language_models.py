"""Language models as node models. They read a text in order, so they descend by its n-grams and not by its terms."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from geostore.arrays import Arrays, flatten, gather, unpack
from geostore.compiling import kernel
from geostore.methods.fitted_model import LEAVES_KEPT, FittedModel
from geostore.methods.training.corpus import Corpus
from geostore.methods.training.workspace import Node
from geostore.methods.tree.cell_tree import Leaves
from geostore.methods.tree.descent import Descent
from geostore.methods.tree.node_models import log_prior
from geostore.methods.tree.node_models.interpolation import Weights, fit_ngrams
from geostore.methods.tree.node_models.ngram_index import (
    NgramIndex,
    PlacedFit,
    build_index,
    likeliest_children,
    log_likelihoods,
)
from geostore.methods.tree.nodes import cell_starts
from geostore.text.hashing import find_all
from geostore.text.ngrams import character_symbols, count_ngrams, token_symbols
from geostore.text.tokens import Tokens
from geostore.text.vectors import Rows


class LanguageModels(Descent):
    symbols: Callable[[Tokens], Rows]

    def __init__(self, fitted: FittedModel, places: Arrays | None) -> None:
        super().__init__(fitted, places)
        self._index = gather(NgramIndex, "ngram_index", fitted.arrays)

    @classmethod
    def observe(cls, tokens: Tokens, points: np.ndarray, places: Arrays | None) -> Rows:
        return cls.symbols(tokens)

    @staticmethod
    def fit_node(corpus: Corpus, rows: np.ndarray, children: np.ndarray, reliability: np.ndarray) -> Arrays:
        weights = fit_ngrams(
            corpus.settings, corpus.observations, np.split(rows, np.flatnonzero(np.diff(children)) + 1)
        )
        no_terms = dict.fromkeys(("children", "terms", "weights"), np.empty(0, np.int32))
        return no_terms | flatten("ngrams", weights) | {"bias": log_prior(children, reliability).astype(np.float32)}

    @staticmethod
    def compile(corpus: Corpus, arrays: Arrays, nodes: Sequence[Node]) -> Arrays:
        index = build_index(sorted(_placed_fits(corpus, arrays, nodes), key=lambda placed: placed.node))
        return {**Descent.compile(corpus, arrays, nodes), **flatten("ngram_index", index)}

    def _descend(self, tokens: Tokens, vectors: Rows) -> Leaves:
        tree, settings, ngrams = self._fitted.tree, self._fitted.settings, self._ngrams(self.symbols(tokens))
        has_words = np.diff(vectors.starts)[:, None] > 0  # any gibberish has known letters, but no known word
        cells = Leaves(np.zeros(has_words.shape, np.int32), has_words.astype(np.float32))
        for _ in settings.levels:
            parents = Leaves(*(column[:, : settings.beam].copy() for column in cells))
            cells = likeliest_children(tree, self._index, ngrams, parents, max(settings.beam, LEAVES_KEPT))
        return Leaves((cells.numbers - tree.level_starts[-2]).clip(0), cells.probabilities)

    def _effects(self, tokens: Tokens, vectors: Rows, leaf: int) -> np.ndarray:
        """How much likelier each term is, on its own, in the cells above the leaf than in their siblings."""
        tree, (terms, numbers) = self._fitted.tree, self._fitted.encoder.terms(tokens)
        uses = dict(zip(numbers.tolist(), terms.tokens.tolist(), strict=True))
        spans = [range(uses[column][0], uses[column][1] + 1) for column in vectors.columns.tolist()]
        chosen, starts = [token for span in spans for token in span], np.cumsum([0, *map(len, spans)])
        alone = tokens._replace(
            starts=starts, keys=tokens.keys[chosen], flags=tokens.flags[chosen], spans=tokens.spans[chosen]
        )
        ngrams, effects, cell = self._ngrams(self.symbols(alone)), np.zeros(len(spans)), leaf + tree.level_starts[-2]
        while cell:
            node = int(np.searchsorted(tree.child_starts, cell, side="right")) - 1
            for entry in range(len(spans)):
                scores = log_likelihoods(tree, self._index, ngrams, entry, node)
                effects[entry] += scores[cell - tree.child_starts[node]] - scores.mean()
            cell = node
        return effects

    def _ngrams(self, symbols: Rows) -> Rows:
        counted = count_ngrams(symbols, self._fitted.settings.ngram_order)
        return _known(counted._replace(columns=find_all(self._index.table, counted.columns)))


class CharacterModels(LanguageModels):
    symbols = staticmethod(character_symbols)


class TokenModels(LanguageModels):
    symbols = staticmethod(token_symbols)


def _placed_fits(corpus: Corpus, arrays: Arrays, nodes: Sequence[Node]) -> Iterator[PlacedFit]:
    paths, level_starts = corpus.examples.paths[corpus.rows], arrays["tree.level_starts"]
    numbers = {(0, 0): 0} | {
        (level, cell): level_starts[level] + place
        for level, starts in enumerate(cell_starts(paths)[1:], 1)
        for place, cell in enumerate(paths[starts[:-1], level - 1].tolist())
    }
    for node in nodes:
        number, fit = numbers[node.level, node.cell], unpack(node.arrays)
        children = np.array([numbers.get((node.level + 1, cell), -1) for cell in fit["cells"].tolist()])
        places = np.where(children < 0, -1, children - arrays["tree.child_starts"][number]).astype(np.int32)
        yield PlacedFit(number, places, Weights(*(fit[f"ngrams.{field}"] for field in Weights._fields)))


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
