"""Tokens go in. The place names come out, with the places that they may mean and how likely each is the answer."""

from typing import NamedTuple

import numpy as np

from geostore.arrays import Arrays, gather
from geostore.gazetteer.confinement import Confinement
from geostore.gazetteer.gazetteer import Gazetteer
from geostore.gazetteer.records import OWN, TOWN
from geostore.mentions.bearings import find_bearings
from geostore.mentions.matching import Mentions, find_mentions
from geostore.methods.ranked.evidence import best_entries
from geostore.methods.ranked.place_names.context_counts import (
    PLENTY_OF_MENTIONS,
    CueCounts,
    cue_counts,
    cue_keys,
    trust,
)
from geostore.methods.ranked.place_names.mention_features import mention_features
from geostore.methods.ranked.place_names.place_candidates import Context, PlaceCandidates, place_candidates
from geostore.network import Network, as_inputs, probabilities
from geostore.text.tokens import Tokens

_TOWNS_KEPT, _AREAS_KEPT = 14, 8
_FAINTEST_CANDIDATE = 0.004
_OWN_PLACE_TRUST = np.array([0.9, 0.7], np.float32)  # the least that a name the user listed is trusted


class PlaceNames(NamedTuple):
    mentions: Mentions
    mention_weights: np.ndarray  # the probability that the text is in the region of the name, and right at it
    bearings: np.ndarray
    candidates: PlaceCandidates
    weights: np.ndarray  # the same two, for each candidate
    towns: np.ndarray  # each text's best candidates that are towns, padded with -1
    areas: np.ndarray


class PlaceNameReader:
    def __init__(self, arrays: Arrays, gazetteer: Gazetteer) -> None:
        self._gazetteer, self._area_shares = gazetteer, arrays["area_shares"]
        self._cues = gather(CueCounts, "cues", arrays)
        self._prior_cues = cue_counts(arrays["prior_cue_keys"].copy(), arrays["prior_cue_counts"])
        self.mention_model, self._place_model = (gather(Network, name, arrays) for name in ("mention", "place"))

    def mentions(self, tokens: Tokens, plenty: int = PLENTY_OF_MENTIONS) -> tuple[Mentions, np.ndarray, np.ndarray]:
        """The place names in the texts, with their bearings and their features."""
        mentions = find_mentions(tokens, self._gazetteer.names, plenty)
        bearings = find_bearings(tokens, mentions)
        trusted = trust(cue_keys(tokens, mentions), self._prior_cues, self._cues)
        return mentions, bearings, mention_features(tokens, mentions, bearings, trusted)

    def read(
        self, tokens: Tokens, anchors: np.ndarray, confinement: Confinement | None, support: np.ndarray
    ) -> PlaceNames:
        names, places = self._gazetteer.names, self._gazetteer.places
        mentions, bearings, features = self.mentions(tokens)
        trusted = probabilities(self.mention_model, features)
        if places.kinds[-1] == OWN:
            listed = places.kinds[names.places[names.starts[mentions.names]]] == OWN
            trusted[listed] = np.maximum(trusted[listed], _OWN_PLACE_TRUST * self._gazetteer.own_standing)
        allowed = confinement.places if confinement else np.empty(0, bool)
        context = Context(trusted, anchors, self._area_shares, allowed)
        candidates = place_candidates(mentions, names, places, context, support)
        weights = probabilities(self._place_model, as_inputs(candidates.features))
        scores = weights[:, 0] + 4 * weights[:, 1] + candidates.claims**2 / 2
        scores *= scores > _FAINTEST_CANDIDATE
        is_town = places.kinds.take(candidates.places) >= TOWN
        towns = best_entries(candidates.starts, scores * is_town, _TOWNS_KEPT)
        areas = best_entries(candidates.starts, scores * ~is_town, _AREAS_KEPT)
        return PlaceNames(mentions, trusted, bearings, candidates, weights, towns, areas)
