"""The published kind of method: descend the tree of classifiers, and turn the best leaf into a point."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from geostore.arrays import Arrays
from geostore.gazetteer.confinement import Confinement
from geostore.grids.sphere import EARTH_KM, arc_km
from geostore.methods.explaining import deciding_words, similar_examples
from geostore.methods.fitted_model import FittedModel
from geostore.methods.method import ALTERNATIVES, CONFIDENCE_KM, Guesses, HeldOut, conformal_quantile
from geostore.methods.training.corpus import Corpus
from geostore.methods.training.workspace import Node
from geostore.methods.tree.cell_tree import Leaves, path_weights
from geostore.text.tokens import Tokens
from geostore.text.vectors import Rows

_VERY_SIMILAR = 0.7
_EXAMPLES_A_BAND, _MOST_BANDS = 150, 8  # answers are banded by their leaf's probability, and a band shares a radius


def _band_figures(errors_km: np.ndarray) -> tuple[float, float, float]:
    """The radius, the median error and the confidence of answers that had these errors."""
    radius_km = min(conformal_quantile(errors_km), np.pi * EARTH_KM)
    median_km = float(np.median(errors_km)) if len(errors_km) else radius_km
    return radius_km, median_km, (np.count_nonzero(errors_km <= CONFIDENCE_KM) + 0.5) / (len(errors_km) + 1)


class Descent:
    def __init__(self, fitted: FittedModel, places: Arrays | None) -> None:
        self._fitted, self._has_recent = fitted, fitted.examples.born.any()

    @staticmethod
    def observe(tokens: Tokens, points: np.ndarray, places: Arrays | None) -> Rows:
        return Rows(np.zeros(len(points) + 1, np.int64), np.empty(0, np.uint64), np.empty(0, np.uint8))

    @staticmethod
    def compile(corpus: Corpus, arrays: Arrays, nodes: Sequence[Node]) -> Arrays:
        return {f"grid.{name}": array for name, array in corpus.grid_state.items()}

    def examine(self, tokens: Tokens) -> Arrays:
        points, leaves = self._answer(tokens, self._fitted.encoder.vectors(tokens), None)
        return {"points": points, "probabilities": leaves.probabilities[:, 0]}

    @staticmethod
    def calibrate(held_out: HeldOut | None, seed: int) -> tuple[Arrays, np.ndarray]:
        if held_out is None:
            return {"band_edges": np.empty(0), "bands": np.full((3, 1), np.nan)}, np.empty((0, 3))
        points, probabilities = held_out.findings["points"], held_out.findings["probabilities"]
        usable = (probabilities > 0) & ~held_out.corrected
        errors_km, probabilities = arc_km(points, held_out.points)[usable], probabilities[usable]
        count = min(len(errors_km) // _EXAMPLES_A_BAND, _MOST_BANDS)
        edges = np.unique(np.quantile(probabilities, np.arange(1, count) / count)) if count > 1 else np.empty(0)
        bands = np.searchsorted(edges, probabilities)
        figures = [_band_figures(errors_km[bands == band]) for band in range(len(edges) + 1)]
        return {"band_edges": edges, "bands": np.array(figures).T}, points

    def guess(self, tokens: Tokens, confinement: Confinement | None, areas: np.ndarray | None = None) -> Guesses:
        fitted = self._fitted
        points, (numbers, probabilities) = self._answer(tokens, fitted.encoder.vectors(tokens), confinement)
        bands = np.searchsorted(fitted.arrays["band_edges"], probabilities[:, 0])
        radius_km, median_km, confidence = fitted.arrays["bands"][:, bands]
        others = np.dstack([fitted.leaves.centroids[numbers], probabilities])[:, 1 : 1 + ALTERNATIVES]
        return Guesses(
            points,
            radius_km,
            median_km,
            confidence,
            np.where(others[..., 3:] >= 0.01, others, np.nan),
            np.full(len(points), None),
        )

    def explain(self, tokens: Tokens, confinement: Confinement | None) -> dict[str, Any]:
        fitted, vectors = self._fitted, self._fitted.encoder.vectors(tokens)
        best = self._answer(tokens, vectors, confinement)[1].numbers[:, 0]
        return {
            "words": deciding_words(fitted, tokens, vectors, self._effects(tokens, vectors, best[0])),
            "places": [],
            "similar": similar_examples(fitted, fitted.similar(vectors, best)),
        }

    def _descend(self, tokens: Tokens, vectors: Rows) -> Leaves:
        return self._fitted.descend(vectors)

    def _effects(self, tokens: Tokens, vectors: Rows, leaf: int) -> np.ndarray:
        """How much each entry of one text's vector speaks for the leaf."""
        return vectors.values * path_weights(self._fitted.tree, vectors.columns, leaf)

    def _follow_recent(self, vectors: Rows, leaves: Leaves) -> None:
        """Upper nodes are refitted only now and then, so a text very like a newer example goes straight to its leaf."""
        fitted = self._fitted
        examples, similarities = fitted.similar(vectors)
        like = (similarities[:, 0] >= _VERY_SIMILAR) & (fitted.examples.born[examples[:, 0]] > 0)
        leaves.numbers[like, 0] = np.searchsorted(fitted.leaves.starts, examples[like, 0], side="right") - 1

    def _answer(self, tokens: Tokens, vectors: Rows, confinement: Confinement | None) -> tuple[np.ndarray, Leaves]:
        leaves = self._descend(tokens, vectors)
        if self._has_recent:
            self._follow_recent(vectors, leaves)
        if confinement:
            inside = confinement.holds(self._fitted.leaves.centroids[leaves.numbers.ravel()])
            probabilities = leaves.probabilities * inside.reshape(leaves.numbers.shape)
            order = np.argsort(-probabilities, axis=1, kind="stable")
            leaves = Leaves(*(np.take_along_axis(column, order, 1) for column in (leaves.numbers, probabilities)))
        points = self._fitted.settings.component("point")(self._fitted, vectors, leaves)
        return np.where(leaves.probabilities[:, :1] > 0, points, np.nan), leaves
