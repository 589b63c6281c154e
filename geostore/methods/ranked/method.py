"""The ranked method, in the shape that every method has."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from geostore.arrays import Arrays, flatten
from geostore.gazetteer.confinement import Confinement
from geostore.gazetteer.gazetteer import gazetteer_of
from geostore.grids.sphere import chord_to_arc_km
from geostore.methods.fitted_model import FittedModel, nothing_fitted
from geostore.methods.method import CONFIDENCE_KM, Guesses, HeldOut
from geostore.methods.ranked.batch import Batch, Knowledge
from geostore.methods.ranked.candidates import describe_candidates
from geostore.methods.ranked.collection_priors import collection_priors
from geostore.methods.ranked.explanation import explain
from geostore.methods.ranked.mixture import alternatives, best_points, probabilities_within, radii_km
from geostore.methods.ranked.place_names.context_counts import cue_counts, observe_cues, tally
from geostore.methods.ranked.ranker import adapt, score_candidates
from geostore.methods.ranked.source import all_sources
from geostore.methods.ranked.sparse_text import is_chance, lone_country_reach_km
from geostore.methods.ranked.starter import ranker_arrays, ranker_of, starter
from geostore.methods.training.corpus import Corpus
from geostore.methods.training.workspace import Node
from geostore.text.tokens import Tokens
from geostore.text.vectors import Rows


def without_examples() -> Arrays:
    """The arrays of a model that answers from the gazetteer and the starter alone."""
    arrays = nothing_fitted()
    return arrays | _compile(arrays, np.empty(0, np.uint64), np.empty((0, 3)))


def _compile(arrays: Arrays, cues: np.ndarray, counts: np.ndarray) -> dict[str, np.ndarray]:
    compiled = collection_priors(arrays["examples.points"]) | flatten("cues", cue_counts(cues, counts))
    for source in all_sources():
        compiled |= source.compile(arrays)
    return compiled


class Ranked:
    def __init__(self, fitted: FittedModel, places: Arrays | None) -> None:
        arrays = {**starter(), **fitted.arrays}
        self.knowledge = Knowledge(fitted, arrays, gazetteer_of(places))
        self._ranker, self._radius_belief = ranker_of(arrays), float(arrays["radius_belief"])

    @staticmethod
    def observe(tokens: Tokens, points: np.ndarray, places: Arrays | None) -> Rows:
        return observe_cues(tokens, points, gazetteer_of(places))

    @staticmethod
    def compile(corpus: Corpus, arrays: Arrays, nodes: Sequence[Node]) -> Arrays:
        weights = np.zeros(len(corpus.died), np.float32)
        weights[corpus.rows] = arrays["examples.reliability"]
        return _compile(arrays, *tally(corpus.observations, weights))

    def examine(self, tokens: Tokens) -> Arrays:
        batch = Batch(self.knowledge, tokens)
        points, features = describe_candidates(batch, batch.evidence())
        return {"points": points, "features": features.astype(np.float16)}

    @staticmethod
    def calibrate(held_out: HeldOut | None, seed: int) -> tuple[Arrays, np.ndarray]:
        """The whole starter is kept with the model, which so stays valid when a later release ships another."""
        if held_out is None:
            return starter(), np.empty((0, 3))
        ranker, belief, answers = adapt(ranker_of(starter()), float(starter()["radius_belief"]), held_out, seed)
        return {**starter(), **ranker_arrays(ranker), "radius_belief": np.array(belief)}, answers

    def guess(self, tokens: Tokens, confinement: Confinement | None) -> Guesses:
        batch = Batch(self.knowledge, tokens, confinement)
        mixture = score_candidates(self._ranker, *describe_candidates(batch, batch.evidence()))
        points = best_points(mixture)
        beliefs = np.full(len(points), self._radius_belief)
        if confinement:
            # A point between candidates that are all inside may itself be outside.
            strays = np.flatnonzero(~confinement.holds(points) & mixture.beliefs.any(axis=1))
            points[strays] = mixture.points[strays, :, mixture.beliefs[strays].argmax(axis=1)]
            beliefs *= probabilities_within(mixture, points, confinement.reach_km(points))
        radius_km = chord_to_arc_km(radii_km(mixture, points, beliefs))
        radius_km = np.minimum(radius_km, lone_country_reach_km(batch, points))
        points[is_chance(batch, radius_km)] = np.nan
        median_km = chord_to_arc_km(radii_km(mixture, points, beliefs / self._radius_belief / 2))
        confidence = probabilities_within(mixture, points, np.full(len(points), CONFIDENCE_KM))
        return Guesses(points, radius_km, median_km, confidence, alternatives(mixture, points))

    def explain(self, tokens: Tokens, confinement: Confinement | None) -> dict[str, Any]:
        return explain(Batch(self.knowledge, tokens, confinement), self._ranker)
