"""Tokens go in. The place names come out, with the places that they may mean and how likely each is the answer."""

from typing import NamedTuple

import numpy as np

from geostore.arrays import Arrays, gather
from geostore.gazetteer.gazetteer import Gazetteer
from geostore.gazetteer.records import OWN, TOWN
from geostore.mentions.offsets.finding import NOT_A_NAME, Offsets, find_offsets
from geostore.mentions.resolution.candidates import Lifts, find_candidates
from geostore.mentions.roles import NAME
from geostore.mentions.tagging import Spans, tag
from geostore.methods.ranked.place_names.context_counts import CueCounts, cue_counts, cue_keys, trust
from geostore.methods.ranked.place_names.lists import find_lists
from geostore.methods.ranked.place_names.mention_features import mention_features
from geostore.methods.ranked.place_names.place_features import Context, Meanings, describe_meanings
from geostore.network import Network, as_inputs, probabilities
from geostore.text.tokens import Tokens

ROLE_OUTPUTS = 3  # that the text is in the region of the name, that it is right at it, and that it has a place at all

_LIKELY, _PLAUSIBLE = 0.45, 0.2
_LONGEST_POST = 60  # words
_FAINTEST = 0.004
_OWN_PLACE_TRUST = np.array([0.95, 0.75, 1.0], np.float32)  # the least that a name the user listed is trusted


class PlaceNames(NamedTuple):
    spans: Spans
    offsets: Offsets
    meanings: Meanings
    weights: np.ndarray  # for each meaning, the probability that the text is in its region, and right at it
    scores: np.ndarray  # one number to choose a text's best meanings by, or 0 for a hopeless one
    is_town: np.ndarray
    has_place: np.ndarray  # for each text, whether its names show that it happened somewhere


def _has_place(tokens: Tokens, spans: Spans, probabilities: np.ndarray) -> np.ndarray:
    """The tagger's opinion and the role network's count the same. A long text is left to the ranker."""
    shows = (spans.place >= _PLAUSIBLE) & (probabilities + spans.roles[:, NAME] >= 2 * _LIKELY)
    return (np.diff(np.append(0, shows.cumsum())[spans.starts]) > 0) | (np.diff(tokens.starts) > _LONGEST_POST)


class PlaceNameReader:
    def __init__(self, arrays: Arrays, gazetteer: Gazetteer) -> None:
        self._gazetteer, self._area_examples = gazetteer, arrays["area_examples"]
        self._cues = gather(CueCounts, "cues", arrays)
        self._prior_cues = cue_counts(arrays["prior_cue_keys"].copy(), arrays["prior_cue_counts"])
        self._role_model, self._place_model = (gather(Network, name, arrays) for name in ("role", "place"))

    def mentions(self, tokens: Tokens) -> tuple[Spans, Offsets, np.ndarray]:
        """The place names in the texts, with their offsets and the features that their roles are judged by."""
        spans = tag(tokens, self._gazetteer)
        lists, offsets = find_lists(tokens, spans), find_offsets(tokens, spans.starts, spans.first, spans.last)
        trusted = trust(cue_keys(tokens, spans, lists), self._prior_cues, self._cues)
        return spans, offsets, mention_features(tokens, spans, lists, offsets, trusted)

    def read(
        self, tokens: Tokens, circumstances: np.ndarray, anchors: np.ndarray, lifts: Lifts, may_be_placeless: bool
    ) -> PlaceNames:
        """In a text that is more likely about no place at all, such as a post about a footballer, no name counts."""
        gazetteer, (spans, offsets, features) = self._gazetteer, self.mentions(tokens)
        names, places = gazetteer.names, gazetteer.places
        roles = probabilities(self._role_model, features)
        if places.kinds[-1] == OWN:
            listed = places.kinds[names.places[names.starts[spans.names]]] == OWN
            least = spans.place[listed, None] * _OWN_PLACE_TRUST * gazetteer.own_standing
            roles[listed] = np.maximum(roles[listed], least)
        has_place, roles = _has_place(tokens, spans, roles[:, 2]), roles[:, :2].copy()
        if may_be_placeless:
            roles *= has_place.repeat(np.diff(spans.starts))[:, None]
        roles[offsets.kinds == NOT_A_NAME] = 0
        candidates = find_candidates(tokens, spans, gazetteer, roles[:, 0], lifts)
        context = Context(roles, offsets.kinds, circumstances, anchors, self._area_examples)
        meanings = describe_meanings(spans, candidates, names, places, context)
        weights = probabilities(self._place_model, as_inputs(meanings.features))
        scores = weights[:, 0] + 4 * weights[:, 1] + meanings.probabilities / 20
        is_town = places.kinds.take(meanings.places) >= TOWN
        return PlaceNames(spans, offsets, meanings, weights, scores * (scores > _FAINTEST), is_town, has_place)
