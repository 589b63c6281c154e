"""Asking every source about a batch of texts."""

import threading
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from geostore.arrays import Arrays, flatten, gather
from geostore.grids.sphere import arc_km
from geostore.methods.corpus import Corpus
from geostore.methods.geography import Geography, term_geography
from geostore.methods.learnt import LeafTable, Learnt
from geostore.methods.ranked import evidence as e
from geostore.methods.ranked.candidates import Candidates, describe_candidates
from geostore.methods.ranked.cues import CueCounts, cue_counts, cue_keys, tally, trust
from geostore.methods.ranked.network import Network, probabilities
from geostore.methods.ranked.readings import Context, Readings, rank_readings, read_names
from geostore.methods.ranked.wording import mention_features
from geostore.methods.similar import Similar
from geostore.places.bearings import find_bearings
from geostore.places.confinement import Confinement
from geostore.places.gazetteer import Gazetteer, built_in
from geostore.places.mentions import Mentions, find_mentions
from geostore.places.tables import NOWHERE, OWN
from geostore.text.tokens import Tokens
from geostore.text.vectors import Rows

_OWN_PLACE_TRUST = np.array([0.9, 0.7], np.float32)  # the least that a name the user listed is trusted


class Hearing(NamedTuple):
    """The evidence, and what an explanation needs to trace it to the text."""

    evidence: e.Evidence
    vectors: Rows
    similar: Similar
    mentions: Mentions
    readings: Readings
    reading_weights: np.ndarray


def compile_sources(corpus: Corpus, arrays: Arrays) -> Arrays:
    """The sources' arrays, given those of `Learnt`."""
    points, leaves = arrays["examples.points"], gather(LeafTable, "leaves", arrays)
    areas, sizes = built_in().areas_at(points), np.diff(leaves.starts)
    distances_km = arc_km(points, leaves.centroids.repeat(sizes, axis=0))
    weights = np.zeros(len(corpus.died), np.float32)
    weights[corpus.rows] = arrays["examples.reliability"]
    return (
        flatten("geography", term_geography(gather(Rows, "postings", arrays), points))
        | flatten("cues", cue_counts(*tally(corpus.observations, weights)))
        | _site_arrays(
            areas, built_in().areas_at(leaves.centroids), np.add.reduceat(distances_km, leaves.starts[:-1]) / sizes
        )
    )


def no_sources() -> Arrays:
    """The sources' arrays where there are no examples."""
    weights, areas = np.empty(0, np.float32), np.empty((0, 3), np.int32)
    return (
        flatten("geography", Geography(weights, weights, np.empty(0, np.int32)))
        | flatten("cues", cue_counts(np.empty(0, np.uint64), np.empty((0, 3))))
        | _site_arrays(areas, areas, weights)
    )


def _site_arrays(
    example_areas: np.ndarray, leaf_areas: np.ndarray, leaf_spreads_km: np.ndarray
) -> dict[str, np.ndarray]:
    # An area's share is on a log scale that gives an empty area 0. The slot of NOWHERE says the same of the whole.
    counts = np.bincount(example_areas.ravel(), minlength=built_in().area_count)
    counts[NOWHERE] = len(example_areas)
    return {
        "example_areas": example_areas,
        "leaf_areas": leaf_areas,
        "leaf_spreads": (np.log1p(leaf_spreads_km) / 3).astype(np.float32),
        "area_shares": (np.log1p(counts) / 5).astype(np.float32),
    }


class Sources:
    def __init__(self, learnt: Learnt, arrays: Arrays, gazetteer: Gazetteer) -> None:
        self.learnt, self.gazetteer, self._without = learnt, gazetteer, learnt.settings.without
        self._geography, self._cues = gather(Geography, "geography", arrays), gather(CueCounts, "cues", arrays)
        self._prior_cues = cue_counts(arrays["prior_cue_keys"].copy(), arrays["prior_cue_counts"])
        self._mention_model, self._reading_model = (gather(Network, name, arrays) for name in ("mention", "reading"))
        self._examples = e.Sites(learnt.examples.points, arrays["example_areas"])
        self._leaves = e.Sites(learnt.leaves.centroids, arrays["leaf_areas"])
        self._leaf_spreads, self._area_shares = arrays["leaf_spreads"], arrays["area_shares"]
        self._scratch = threading.local()
        self._inside = lru_cache(256)(lambda limit: [limit.holds(*sites) for sites in (self._examples, self._leaves)])

    def hear(self, tokens: Tokens, confinement: Confinement | None = None) -> Hearing:
        evidence, vectors = e.no_evidence(len(tokens.starts) - 1), self.learnt.encoder.vectors(tokens)
        similar = self._hear_examples(evidence, vectors, confinement)

        names, places = self.gazetteer.names, self.gazetteer.places
        mentions, bearings, features = self.mentions(tokens)
        weights = probabilities(self._mention_model, features) * ("places" not in self._without)
        if places.kinds[-1] == OWN:
            listed = places.kinds[names.places[names.starts[mentions.names]]] == OWN
            weights[listed] = np.maximum(weights[listed], _OWN_PLACE_TRUST)
        allowed = confinement.places if confinement else np.empty(0, bool)
        context = Context(weights, self._anchors(evidence), self._area_shares, allowed)
        readings = read_names(mentions, names, places, context, self._support)
        weights = probabilities(self._reading_model, readings.features)
        e.add_places(evidence, readings, weights, rank_readings(readings, weights, places.kinds), places)
        if "bearings" not in self._without:
            e.add_bearings(evidence, readings, bearings)
        return Hearing(evidence, vectors, similar, mentions, readings, weights)

    def mentions(self, tokens: Tokens) -> tuple[Mentions, np.ndarray, np.ndarray]:
        """The place names in the texts, with their bearings and their features."""
        names, places = self.gazetteer.names, self.gazetteer.places
        mentions = find_mentions(tokens, names, places)
        bearings = find_bearings(tokens, mentions)
        trusted = trust(cue_keys(tokens, mentions, names, places), self._prior_cues, self._cues)
        return mentions, bearings, mention_features(tokens, mentions, names, places, bearings, trusted)

    def candidates(self, evidence: e.Evidence) -> Candidates:
        return describe_candidates(evidence, self._area_shares, self._support)

    def _hear_examples(self, evidence: e.Evidence, vectors: Rows, confinement: Confinement | None) -> Similar:
        standing = self.learnt.standing * self._inside(confinement)[0] if confinement else self.learnt.standing
        similar = self.learnt.similar(vectors, standing=standing)
        if "similar" not in self._without:
            e.add_similar(evidence, similar, self._examples)
        if "terms" not in self._without:
            e.add_terms(evidence, vectors, self._geography, self._examples, standing)
        if "cells" not in self._without and len(standing):
            leaves = self.learnt.descend(vectors)
            if confinement:
                leaves.probabilities[...] *= self._inside(confinement)[1][leaves.numbers]
            e.add_cells(evidence, leaves, self._leaves, self._leaf_spreads)
        return similar

    @staticmethod
    def _anchors(evidence: e.Evidence) -> np.ndarray:
        sources = [e.CELLS, e.SIMILAR]
        best = evidence.values[:, e.OFFSETS[sources], : e.BROAD + 1]
        return np.ascontiguousarray(np.where(evidence.counts[:, sources, None] > 0, best, 0))

    @property
    def _support(self) -> np.ndarray:
        """Scratch space that the kernels leave as zeros, one for each thread."""
        if not hasattr(self._scratch, "support"):
            self._scratch.support = np.zeros((self.gazetteer.area_count, 2), np.float32)
        return self._scratch.support
