"""How often a place name in a given context is where its text happened, learnt by counting.

A mention has five cues: the name, the word before, the two words before, the word after, and its shape. For each cue
we count how often an example that has it lies in the region of one of the name's places (broad), and right at one
(sharp). That is how "struck X" comes to outweigh "sent from X".
"""

from typing import NamedTuple

import numpy as np

from geostore.compiling import kernel
from geostore.gazetteer.gazetteer import Gazetteer
from geostore.gazetteer.name_index import Names, read_profile
from geostore.gazetteer.records import TOWN, Places
from geostore.grids.sphere import EARTH_KM
from geostore.kernels import prefetch
from geostore.mentions.tagging import Spans, tag
from geostore.methods.ranked.place_names.lists import find_lists
from geostore.text.hashing import Numbering, find_all, join, table_of
from geostore.text.tokens import AFTER_COMMA, CAPITAL, IN_FIRST_LINE, JOINED, UNCASED, UNSPACED, Tokens
from geostore.text.vectors import Rows

CUES = 5
BROAD_KM, SHARP_KM = 60.0, 8.0

_MENTIONS_OBSERVED = 40  # of each example, from its start
_LEVELS = 15  # the two outcomes of an observation share a byte
_USUAL_RATES = np.array([0.6, 0.25], np.float32)
_USUAL_WEIGHT, _PRIOR_WEIGHT = 1.5, 3.0  # in observations


class CueCounts(NamedTuple):
    table: np.ndarray
    counts: np.ndarray  # seen, broad and sharp; a last row of zeros serves the cues that are not found


def cue_counts(keys: np.ndarray, counts: np.ndarray) -> CueCounts:
    return CueCounts(table_of(keys), np.vstack([counts, np.zeros((1, 3))]).astype(np.float32))


@kernel
def cue_keys(tokens: Tokens, spans: Spans, lists: np.ndarray) -> np.ndarray:
    """The members of a list share the words around the whole list. The shape is the last cue."""
    keys = np.empty((len(spans.names), CUES), np.uint64)
    for text in range(len(spans.starts) - 1):
        for s in range(spans.starts[text], spans.starts[text + 1]):
            first, last = spans.first[lists[s, 0]], spans.last[lists[s, 1]]
            flags, own = tokens.flags[first], tokens.flags[spans.first[s]]
            after = tokens.flags[last + 1] if last + 1 < tokens.starts[text + 1] else 0
            opening = np.uint64(1 + (flags & (AFTER_COMMA | IN_FIRST_LINE)))
            before = tokens.keys[first - 1] if flags & JOINED else opening
            earlier = tokens.keys[first - 2] if flags & JOINED and tokens.flags[first - 1] & JOINED else opening
            following = tokens.keys[last + 1] if after & JOINED else np.uint64(1 + (after & AFTER_COMMA))
            _, kind, form, prominence = read_profile(spans.profiles[s])
            size = int(prominence) if kind == TOWN else 10 + kind
            shape = ((size * 4 + min(spans.last[s] - spans.first[s], 3)) * 4 + form) * 4 + int(3.99 * spans.place[s])
            keys[s, 0] = join(spans.keys[s], np.uint64(own & (CAPITAL | UNCASED)))
            keys[s, 1], keys[s, 2] = join(before, np.uint64(11)), join(join(earlier, before), np.uint64(14))
            keys[s, 3] = join(following, np.uint64(12))
            keys[s, 4] = join(np.uint64(shape), np.uint64(13 + (own & (CAPITAL | UNCASED | UNSPACED))))
    return keys


@kernel
def outcomes(names: Names, places: Places, entries: np.ndarray, points: np.ndarray) -> np.ndarray:
    """How broadly and how sharply each point fits the best place of a stretch of the name index, from 0 to 1."""
    fits = np.zeros((len(points), 2), np.float32)
    for i in range(len(points)):
        for place in names.places[entries[i, 0] : entries[i, 1]]:
            squared_km = 0.0
            for axis in range(3):
                squared_km += ((places.points[place, axis] - points[i, axis]) * EARTH_KM) ** 2
            reach_km = max(BROAD_KM, 1.6 * places.extent_km[place])
            fits[i, 0] = max(fits[i, 0], 1 / (1 + (squared_km / reach_km**2) ** 2))
            fits[i, 1] = max(fits[i, 1], 1 / (1 + squared_km / SHARP_KM**2))
    return fits


def name_outcomes(gazetteer: Gazetteer, names: np.ndarray, points: np.ndarray) -> np.ndarray:
    entries = gazetteer.names.starts[names[:, None] + np.arange(2)]
    return outcomes(gazetteer.names, gazetteer.places, entries, points)


def observe_cues(tokens: Tokens, points: np.ndarray, gazetteer: Gazetteer) -> Rows:
    """Each example's cues with their outcomes. A name counts once in an example."""
    spans = tag(tokens, gazetteer)
    texts = np.arange(len(points)).repeat(np.diff(spans.starts))
    kept = np.sort(np.unique(texts << 32 | spans.names, return_index=True)[1])
    kept = kept[np.arange(len(kept)) - np.searchsorted(texts[kept], texts[kept]) < _MENTIONS_OBSERVED]
    fits = np.rint(name_outcomes(gazetteer, spans.names[kept], points[texts[kept]]) * _LEVELS).astype(np.uint8)
    keys = cue_keys(tokens, spans, find_lists(tokens, spans))[kept].ravel()
    starts = CUES * np.searchsorted(texts[kept], np.arange(len(points) + 1))
    return Rows(starts, keys, (fits[:, 0] << 4 | fits[:, 1]).repeat(CUES))


def tally(observations: Rows, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct cues, and their counts over the examples, each of which has a weight."""
    numbering = Numbering(np.empty(0, np.uint64))
    pieces = np.array_split(observations.columns, len(observations.columns) // 100_000 + 1)
    numbers = np.concatenate([numbering.number(piece) for piece in pieces])
    keys = numbering.keys
    return keys, _add_up(observations.starts, numbers, observations.values, weights, len(keys))


@kernel
def _add_up(starts: np.ndarray, cues: np.ndarray, fits: np.ndarray, weights: np.ndarray, size: int) -> np.ndarray:
    counts = np.zeros((size, 3))
    for example in range(len(weights)):
        for j in range(starts[example], starts[example + 1]):
            counts[cues[j], 0] += weights[example]
            counts[cues[j], 1] += weights[example] * (fits[j] >> 4) / _LEVELS
            counts[cues[j], 2] += weights[example] * (fits[j] & 15) / _LEVELS
    return counts


def trust(keys: np.ndarray, prior: CueCounts, own: CueCounts) -> np.ndarray:
    """For each mention and cue: the broad and sharp log odds beyond the usual, and how much they rest on."""
    numbers = (find_all(counts.table, keys.ravel()) for counts in (prior, own))
    return np.log(_trust(prior.counts, own.counts, *numbers)).reshape(len(keys), 3 * CUES)


@kernel
def _trust(prior: np.ndarray, own: np.ndarray, in_prior: np.ndarray, in_own: np.ndarray) -> np.ndarray:
    found = np.empty((len(in_own), 3), np.float32)
    for i in range(len(found)):
        coming = min(i + 16, len(found) - 1)
        prefetch(prior, 3 * in_prior[coming]), prefetch(own, 3 * in_own[coming])
        earlier, seen = prior[in_prior[i], 0], own[in_own[i], 0]
        weight = min(earlier + _USUAL_WEIGHT, _PRIOR_WEIGHT)
        for k in range(2):
            usual = _USUAL_RATES[k]
            expected = (prior[in_prior[i], 1 + k] + _USUAL_WEIGHT * usual) / (earlier + _USUAL_WEIGHT)
            rate = 0.005 + 0.99 * (own[in_own[i], 1 + k] + weight * expected) / (seen + weight)
            found[i, k] = rate * (1 - usual) / ((1 - rate) * usual)
        found[i, 2] = 1 + 2 * (earlier + seen) / (earlier + seen + 3)
    return found
