"""A batch's terms go in, and how far each looks like a name that the gazetteer does not account for comes out."""

import numpy as np

from geostore.compiling import kernel
from geostore.gazetteer.name_index import read_profile
from geostore.gazetteer.records import OWN
from geostore.mentions.tagging import Spans
from geostore.text.terms import Counts
from geostore.text.tokens import CAPITAL, OPENS_SENTENCE, Tokens

PART_OF_PLACE_NAME = -1.0  # "York" in "New York", and any word of an own place

_LIKELY_PLACE = 0.3


@kernel
def name_likeness(tokens: Tokens, spans: Spans, terms: Counts) -> np.ndarray:
    """1 for two capitalised words, less for one, 0 for other terms and for place names, or PART_OF_PLACE_NAME."""
    name_lengths = np.zeros(len(tokens.keys), np.int32)
    for s in range(len(spans.names)):
        is_own = read_profile(spans.profiles[s])[1] == OWN
        for t in range(spans.first[s], spans.last[s] + 1 if spans.place[s] > _LIKELY_PLACE else 0):
            name_lengths[t] = len(tokens.keys) if is_own else spans.last[s] - spans.first[s] + 1
    likeness = np.empty(len(terms.keys), np.float32)
    for j in range(len(likeness)):
        first, last = terms.tokens[j, 0], terms.tokens[j, 1]
        flags, words = tokens.flags[first], last - first + 1
        if name_lengths[first] > words:
            likeness[j] = PART_OF_PLACE_NAME
        elif not flags & tokens.flags[last] & CAPITAL or (name_lengths[first] and name_lengths[last]):
            likeness[j] = 0
        else:
            likeness[j] = 1.0 if words > 1 else 0.2 if flags & OPENS_SENTENCE else 0.5
    return likeness
