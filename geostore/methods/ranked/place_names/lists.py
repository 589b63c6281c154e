"""Spans go in, and the lists that they form come out, such as "Norway, Peru and Nepal"."""

from functools import cache

import numpy as np

from geostore.compiling import kernel, part
from geostore.gazetteer.name_index import read_profile
from geostore.gazetteer.records import COUNTRY
from geostore.mentions.tagging import Spans
from geostore.text.tokens import AFTER_COMMA, OPENS_SENTENCE, Tokens, phrase_keys

_CONJUNCTIONS = "and or und oder y e o et ou en i a og och ja és ve и та"


def find_lists(tokens: Tokens, spans: Spans) -> np.ndarray:
    """For each span, the first and the last span of its list. One that is in no list is its own first and last."""
    return _find_lists(tokens, spans, _conjunctions())


@cache
def _conjunctions() -> np.ndarray:
    return phrase_keys(_CONJUNCTIONS.split())


@part
def _is_conjoined(tokens: Tokens, spans: Spans, s: int, conjunctions: np.ndarray) -> bool:
    found, t = False, spans.first[s]
    if t == spans.last[s - 1] + 2 and not (tokens.flags[t] | tokens.flags[t - 1]) & OPENS_SENTENCE:
        for key in conjunctions:
            found |= tokens.keys[t - 1] == key
    return found


@kernel
def _find_lists(tokens: Tokens, spans: Spans, conjunctions: np.ndarray) -> np.ndarray:
    """A comma joins two countries, and otherwise only leads up to an "and", since "Paris, Texas" is no list."""
    ends = np.empty((len(spans.names), 2), np.int32)
    for text in range(len(spans.starts) - 1):
        first, end = spans.starts[text], spans.starts[text + 1]
        for s in range(end - 1, first - 1, -1):
            ends[s, 1] = s
            if s + 1 < end:
                kind, next_kind = read_profile(spans.profiles[s])[1], read_profile(spans.profiles[s + 1])[1]
                by_comma = spans.first[s + 1] == spans.last[s] + 1 and tokens.flags[spans.first[s + 1]] & AFTER_COMMA
                by_comma = by_comma and kind == next_kind and (kind == COUNTRY or ends[s + 1, 1] > s + 1)
                if by_comma or _is_conjoined(tokens, spans, s + 1, conjunctions):
                    ends[s, 1] = ends[s + 1, 1]
        for s in range(first, end):
            ends[s, 0] = ends[s - 1, 0] if s > first and ends[s - 1, 1] == ends[s, 1] else s
    return ends
