"""The ranked method, in the shape that every method has."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from geostore.arrays import Arrays, flatten
from geostore.gazetteer.confinement import Confinement
from geostore.gazetteer.gazetteer import gazetteer_of
from geostore.gazetteer.records import NOWHERE
from geostore.grids.sphere import arc_km
from geostore.methods.fitted_model import FittedModel, nothing_fitted
from geostore.methods.method import Guesses, HeldOut
from geostore.methods.ranked.batch import Batch, Knowledge
from geostore.methods.ranked.candidates import describe_candidates
from geostore.methods.ranked.collection_priors import collection_priors, distinct_examples
from geostore.methods.ranked.explanation import explain
from geostore.methods.ranked.mixture import Mixture, alternatives, best_points
from geostore.methods.ranked.place_names.context_counts import cue_counts, observe_cues, tally
from geostore.methods.ranked.radius import BY_COLLECTION, BY_NAMES, NO_GROUNDS, Spread, widened_for_unknown_texts
from geostore.methods.ranked.ranker import adapt, score_candidates
from geostore.methods.ranked.source import all_sources
from geostore.methods.ranked.starter import ranker_arrays, ranker_of, starter
from geostore.methods.ranked.stated_positions import apply_stated_positions
from geostore.methods.training.corpus import Corpus
from geostore.methods.training.workspace import Node
from geostore.network import compacted
from geostore.text.tokens import Tokens
from geostore.text.vectors import Rows

_ANYWHERE_KM = 1e6
_LONGEST_NOTE = 40  # words; in a longer text, a distance is seldom that of the text's own place


def without_examples() -> Arrays:
    """The arrays of a model that answers from the gazetteer and the starter alone."""
    arrays = nothing_fitted()
    return arrays | _compile(arrays, np.empty(0, bool), np.empty(0, np.uint64), np.empty((0, 3)))


def _compile(arrays: Arrays, is_distinct: np.ndarray, cues: np.ndarray, counts: np.ndarray) -> dict[str, np.ndarray]:
    compiled = collection_priors(arrays["examples.points"], is_distinct) | flatten("cues", cue_counts(cues, counts))
    for source in all_sources():
        compiled |= source.compile({**arrays, **compiled})
    return compiled


class Ranked:
    def __init__(self, fitted: FittedModel, places: Arrays | None) -> None:
        arrays = {**starter(), **fitted.arrays}
        self.knowledge = Knowledge(fitted, arrays, gazetteer_of(places))
        self._ranker, self._levels = ranker_of(arrays), arrays["radius_levels"]

    @staticmethod
    def observe(tokens: Tokens, points: np.ndarray, places: Arrays | None) -> Rows:
        return observe_cues(tokens, points, gazetteer_of(places))

    @staticmethod
    def compile(corpus: Corpus, arrays: Arrays, nodes: Sequence[Node]) -> Arrays:
        is_distinct = distinct_examples(corpus.examples.groups[corpus.rows], arrays["examples.points"])
        weights = np.zeros(len(corpus.died), np.float32)
        weights[corpus.rows] = arrays["examples.reliability"] * is_distinct
        return _compile(arrays, is_distinct, *tally(corpus.observations, weights))

    def examine(self, tokens: Tokens) -> Arrays:
        batch = Batch(self.knowledge, tokens)
        candidates = describe_candidates(batch, batch.evidence())
        return candidates._replace(features=compacted(candidates.features))._asdict()

    @staticmethod
    def calibrate(held_out: HeldOut | None, seed: int) -> tuple[Arrays, np.ndarray]:
        """The whole starter is kept with the model, which so stays valid when a later release ships another."""
        if held_out is None:
            return starter(), np.empty((0, 3))
        ranker, levels, answers = adapt(ranker_of(starter()), starter()["radius_levels"], held_out, seed)
        return {**starter(), **ranker_arrays(ranker), "radius_levels": levels}, answers

    def guess(self, tokens: Tokens, confinement: Confinement | None, areas: np.ndarray | None = None) -> Guesses:
        batch = Batch(self.knowledge, tokens, confinement, areas)
        candidates = describe_candidates(batch, batch.evidence())
        mixture = score_candidates(self._ranker, candidates)
        points, reach_km = best_points(mixture), None
        if batch.is_confined:
            _bring_inside(batch, mixture, points)
            reach_km = _reach_km(batch, points)
        spread = Spread(mixture, candidates.least_km, points, reach_km)
        radius_km, median_km, confidence, says_nothing = spread.uncertainty(self._levels, _grounds(batch))
        points[says_nothing] = np.nan
        radius_km = widened_for_unknown_texts(radius_km, len(self.knowledge.examples.points))
        radius_km = np.maximum(radius_km, _unanchored_km(batch))
        notes = np.full(batch.size, None)
        guesses = Guesses(points, radius_km, median_km, confidence, alternatives(mixture, points), notes)
        apply_stated_positions(batch, guesses)
        return guesses

    def explain(self, tokens: Tokens, confinement: Confinement | None) -> dict[str, Any]:
        return explain(Batch(self.knowledge, tokens, confinement), self._ranker)


def _bring_inside(batch: Batch, mixture: Mixture, points: np.ndarray) -> None:
    """A point between candidates that are inside may itself be outside. The likeliest that is inside stands in."""
    for text in np.flatnonzero(~batch.allows(points, None, np.arange(batch.size)) & mixture.beliefs.any(axis=1)):
        components = mixture.points[text].T
        inside = batch.allows(components, None, np.full(len(components), text))
        points[text] = components[np.argmax(mixture.beliefs[text] * (inside + 1e-9))]


def _grounds(batch: Batch) -> np.ndarray:
    """Words that all examples share, such as "landslide", are no reason to believe a vague answer."""
    if batch.may_be_placeless:
        return np.where(batch.place_names.has_place, BY_NAMES, NO_GROUNDS)
    named = [batch.pieces(source).present for source in ("towns", "areas", "offsets", "term_priors")]
    return np.where(np.hstack(named).any(axis=1), BY_COLLECTION, BY_NAMES)


def _reach_km(batch: Batch, points: np.ndarray) -> np.ndarray:
    """A distance from each answer that takes in all of its text's confinement."""
    reach_km = batch.confinement.reach_km(points) if batch.confinement else np.full(batch.size, np.inf)
    if batch.areas is not None:
        gazetteer = batch.knowledge.gazetteer
        own_km = arc_km(points, gazetteer.places.points[batch.areas]) + gazetteer.borders.facts.reach_km[batch.areas]
        reach_km = np.where(batch.areas == NOWHERE, reach_km, np.minimum(reach_km, own_km))
    return np.minimum(reach_km, _ANYWHERE_KM)


def _unanchored_km(batch: Batch) -> np.ndarray:
    """A note such as "14 km east of the bridge, Beaver" may be that far from its one known name."""
    is_note = np.diff(batch.tokens.starts) <= _LONGEST_NOTE
    return batch.place_names.offsets.unanchored_km * (is_note & ~batch.pieces("offsets").present.any(axis=1))
