"""Asking every source about a batch of texts."""

import threading
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from geostore.arrays import Arrays, gather
from geostore.gazetteer.confinement import Confinement
from geostore.gazetteer.gazetteer import Gazetteer
from geostore.gazetteer.records import OWN
from geostore.mentions.bearings import find_bearings
from geostore.mentions.matching import Mentions, find_mentions
from geostore.methods.fitted_model import FittedModel
from geostore.methods.ranked import evidence as e
from geostore.methods.ranked.candidates import Candidates, describe_candidates
from geostore.methods.ranked.cues import PLENTY_OF_MENTIONS, CueCounts, cue_counts, cue_keys, trust
from geostore.methods.ranked.lore import add_lore, rare_terms
from geostore.methods.ranked.network import Network, as_inputs, probabilities
from geostore.methods.ranked.readings import Context, Readings, rank_readings, read_names
from geostore.methods.ranked.wording import mention_features
from geostore.methods.similar import Similar
from geostore.methods.terms.locality import TermLocality
from geostore.text.hashing import table_of
from geostore.text.terms import known_shares
from geostore.text.tokens import Tokens
from geostore.text.vectors import Rows

_OWN_PLACE_TRUST = np.array([0.9, 0.7], np.float32)  # the least that a name the user listed is trusted


class Hearing(NamedTuple):
    """The evidence, and what an explanation needs to trace it to the text."""

    evidence: e.Evidence
    vectors: Rows
    similar: Similar
    mentions: Mentions
    mention_weights: np.ndarray
    readings: Readings
    reading_weights: np.ndarray


class Sources:
    def __init__(self, fitted: FittedModel, arrays: Arrays, gazetteer: Gazetteer) -> None:
        self.fitted, self.gazetteer, self._without = fitted, gazetteer, fitted.settings.without
        self._geography, self._cues = gather(TermLocality, "geography", arrays), gather(CueCounts, "cues", arrays)
        self._prior_cues = cue_counts(arrays["prior_cue_keys"].copy(), arrays["prior_cue_counts"])
        self.mention_model, self._reading_model = (gather(Network, name, arrays) for name in ("mention", "reading"))
        self._examples = e.Sites(fitted.examples.points, arrays["example_areas"])
        self._leaves = e.Sites(fitted.leaves.centroids, arrays["leaf_areas"])
        self._leaf_shapes, self._area_shares = arrays["leaf_shapes"], arrays["area_shares"]
        self._home, self._home_extent_km = gather(e.Sites, "home", arrays), float(arrays["home_extent_km"])
        points = arrays["lore.points"].copy()
        self._lore, self._lore_table = (
            e.Sites(points, np.zeros(points.shape, np.int32)),
            table_of(arrays["lore.keys"].copy()),
        )
        self._lore_measures = arrays["lore.measures"].astype(np.float32)
        self._lore_allowed = ~np.isin(arrays["lore.keys"], gazetteer.ignored)
        self._scratch = threading.local()
        self._inside = lru_cache(256)(
            lambda limit: (
                limit.holds(*self._examples),
                limit.holds(*self._leaves),
                limit.holds(points) & self._lore_allowed,
            )
        )

    def hear(self, tokens: Tokens, confinement: Confinement | None = None) -> Hearing:
        evidence, (terms, numbers) = e.no_evidence(len(tokens.starts) - 1), self.fitted.encoder.terms(tokens)
        vectors = self.fitted.encoder.vectors_of(terms, numbers)
        similar = self._hear_examples(evidence, vectors, known_shares(terms, numbers), confinement)

        names, places = self.gazetteer.names, self.gazetteer.places
        mentions, bearings, features = self.mentions(tokens)
        if "lore" not in self._without:
            rare = rare_terms(tokens, mentions, terms, numbers, self.fitted.encoder.lexicon.frequencies)
            allowed = self._inside(confinement)[2] if confinement else self._lore_allowed
            add_lore(evidence, tokens, terms, rare, self._lore_table, self._lore_measures, allowed, self._lore)
        weights = probabilities(self.mention_model, features) * ("places" not in self._without)
        if places.kinds[-1] == OWN:
            listed = places.kinds[names.places[names.starts[mentions.names]]] == OWN
            weights[listed] = np.maximum(weights[listed], _OWN_PLACE_TRUST * self.gazetteer.own_standing)
        allowed = confinement.places if confinement else np.empty(0, bool)
        context = Context(weights, e.strongest(evidence, [e.CELLS, e.SIMILAR]), self._area_shares, allowed)
        readings = read_names(mentions, names, places, context, self._support)
        weights = probabilities(self._reading_model, as_inputs(readings.features))
        e.add_places(evidence, readings, weights, rank_readings(readings, weights, places.kinds), places)
        if "bearings" not in self._without:
            e.add_bearings(evidence, readings, bearings)
        if len(self._home.points) and (not confinement or confinement.holds(*self._home)[0]):
            e.add_home(evidence, self._home, self._home_extent_km)
        return Hearing(evidence, vectors, similar, mentions, context.weights, readings, weights)

    def mentions(self, tokens: Tokens, plenty: int = PLENTY_OF_MENTIONS) -> tuple[Mentions, np.ndarray, np.ndarray]:
        """The place names in the texts, with their bearings and their features."""
        mentions = find_mentions(tokens, self.gazetteer.names, plenty)
        bearings = find_bearings(tokens, mentions)
        trusted = trust(cue_keys(tokens, mentions), self._prior_cues, self._cues)
        return mentions, bearings, mention_features(tokens, mentions, bearings, trusted)

    def candidates(self, evidence: e.Evidence) -> Candidates:
        return describe_candidates(evidence, self._area_shares, self._support)

    def _hear_examples(
        self, evidence: e.Evidence, vectors: Rows, known: np.ndarray, confinement: Confinement | None
    ) -> Similar:
        standing = self.fitted.standing * self._inside(confinement)[0] if confinement else self.fitted.standing
        similar = self.fitted.similar(vectors, standing=standing)
        if "similar" not in self._without:
            e.add_similar(evidence, similar, known, self._examples)
        if "terms" not in self._without:
            e.add_terms(evidence, vectors, self._geography, self._examples, standing)
        if "cells" not in self._without and len(standing):
            leaves = self.fitted.descend(vectors)
            if confinement:
                leaves.probabilities[...] *= self._inside(confinement)[1][leaves.numbers]
            e.add_cells(evidence, leaves, self._leaves, self._leaf_shapes)
        return similar

    @property
    def _support(self) -> np.ndarray:
        """Scratch space that the kernels leave as zeros, one for each thread."""
        if not hasattr(self._scratch, "support"):
            self._scratch.support = np.zeros((self.gazetteer.area_count, 3), np.float32)
        return self._scratch.support
