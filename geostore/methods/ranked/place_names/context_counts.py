"""How far a place name can be trusted, learnt by counting.

A mention has four cues: the name, the word before, the word after, and its shape. For each cue we count how often an
example that has it lies in the region of one of the name's places (broad), and right at one (sharp).
"""

from typing import NamedTuple

import numpy as np

from geostore.compiling import kernel
from geostore.gazetteer.gazetteer import Gazetteer
from geostore.gazetteer.name_index import ABBREVIATED, read_profile
from geostore.gazetteer.records import TOWN, Places
from geostore.grids.sphere import EARTH_KM
from geostore.mentions.matching import Mentions, find_mentions
from geostore.text.hashing import Numbering, find_all, join, table_of
from geostore.text.tokens import AFTER_COMMA, CAPITAL, IN_FIRST_LINE, JOINED, UNCASED, UNSPACED, Tokens
from geostore.text.vectors import Rows

CUES = 4
PLENTY_OF_MENTIONS = 36
BROAD_KM, SHARP_KM = 60.0, 8.0

_MENTIONS_OBSERVED = 40  # of each example, from its start
_LEVELS = 15  # the two outcomes of an observation share a byte
_USUAL_RATES = np.array([0.5, 0.2], np.float32)
_USUAL_WEIGHT, _PRIOR_WEIGHT = 1.5, 3.0  # in observations


class CueCounts(NamedTuple):
    table: np.ndarray
    counts: np.ndarray  # seen, broad and sharp; a last row of zeros serves the cues that are not found


def cue_counts(keys: np.ndarray, counts: np.ndarray) -> CueCounts:
    return CueCounts(table_of(keys), np.vstack([counts, np.zeros((1, 3))]).astype(np.float32))


@kernel
def cue_keys(tokens: Tokens, mentions: Mentions) -> np.ndarray:
    keys = np.empty((len(mentions.names), CUES), np.uint64)
    for text in range(len(mentions.starts) - 1):
        for m in range(mentions.starts[text], mentions.starts[text + 1]):
            first, last = mentions.first[m], mentions.last[m]
            flags, (_, kind, form, log_population) = tokens.flags[first], read_profile(mentions.profiles[m])
            after = tokens.flags[last + 1] if last + 1 < tokens.starts[text + 1] else 0
            # "PM" after a name, known or not, is another matter than "PM" after a number.
            follows_name = m > mentions.starts[text] and mentions.last[m - 1] == first - 1
            follows_name |= flags & AFTER_COMMA > 0 and tokens.flags[first - 1] & CAPITAL > 0
            manner = flags & (CAPITAL | UNCASED) | AFTER_COMMA * (follows_name and form == ABBREVIATED)
            keys[m, 0] = join(mentions.keys[m], np.uint64(manner))
            before = (
                tokens.keys[first - 1] if flags & JOINED else np.uint64(1 + (flags & (AFTER_COMMA | IN_FIRST_LINE)))
            )
            keys[m, 1] = join(before, np.uint64(11))
            keys[m, 2] = join(
                tokens.keys[last + 1] if after & JOINED else np.uint64(1 + (after & AFTER_COMMA)), np.uint64(12)
            )
            size = int(log_population) if kind == TOWN else 8 + kind
            shape = ((size * 4 + min(last - first, 3)) * 4 + form) * 2 + (tokens.flags[last] & CAPITAL)
            keys[m, 3] = join(np.uint64(shape), np.uint64(13 + (flags & (CAPITAL | UNCASED | UNSPACED))))
    return keys


@kernel
def outcomes(places: Places, meant: np.ndarray, points: np.ndarray) -> np.ndarray:
    """How broadly and how sharply each place fits the point beside it, from 0 to 1."""
    fits = np.empty((len(meant), 2), np.float32)
    for i in range(len(meant)):
        squared_km = 0.0
        for axis in range(3):
            squared_km += ((places.points[meant[i], axis] - points[i, axis]) * EARTH_KM) ** 2
        reach_km = max(BROAD_KM, 1.6 * places.extent_km[meant[i]])
        fits[i, 0], fits[i, 1] = 1 / (1 + (squared_km / reach_km**2) ** 2), 1 / (1 + squared_km / SHARP_KM**2)
    return fits


def name_outcomes(gazetteer: Gazetteer, names: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The best fit of any of each name's places."""
    if not len(names):
        return np.empty((0, 2), np.float32)
    first = gazetteer.names.starts[names]
    sizes = gazetteer.names.starts[names + 1] - first
    starts = np.cumsum(sizes) - sizes
    entries = np.arange(sizes.sum()) + np.repeat(first - starts, sizes)
    fits = outcomes(gazetteer.places, gazetteer.names.places[entries], points.repeat(sizes, axis=0))
    return np.maximum.reduceat(fits, starts)


def observe_cues(tokens: Tokens, points: np.ndarray, gazetteer: Gazetteer) -> Rows:
    """Each example's cues with their outcomes. A name counts once in an example."""
    mentions = find_mentions(tokens, gazetteer.names, PLENTY_OF_MENTIONS)
    texts = np.arange(len(points)).repeat(np.diff(mentions.starts))
    kept = np.sort(np.unique(texts << 32 | mentions.names, return_index=True)[1])
    kept = kept[np.arange(len(kept)) - np.searchsorted(texts[kept], texts[kept]) < _MENTIONS_OBSERVED]
    fits = np.rint(name_outcomes(gazetteer, mentions.names[kept], points[texts[kept]]) * _LEVELS).astype(np.uint8)
    keys = cue_keys(tokens, mentions)[kept].ravel()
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
        earlier, seen = prior[in_prior[i], 0], own[in_own[i], 0]
        weight = min(earlier + _USUAL_WEIGHT, _PRIOR_WEIGHT)
        for k in range(2):
            usual = _USUAL_RATES[k]
            expected = (prior[in_prior[i], 1 + k] + _USUAL_WEIGHT * usual) / (earlier + _USUAL_WEIGHT)
            rate = 0.005 + 0.99 * (own[in_own[i], 1 + k] + weight * expected) / (seen + weight)
            found[i, k] = rate * (1 - usual) / ((1 - rate) * usual)
        found[i, 2] = 1 + 2 * (earlier + seen) / (earlier + seen + 3)
    return found
