"""Words that point somewhere though no gazetteer lists them, such as "Andean" or "Maori", learnt from Wikipedia.

They speak only for terms that the user's own examples hardly hold.
"""

from typing import NamedTuple

import numpy as np

from geostore.compiling import kernel
from geostore.gazetteer.name_index import read_profile
from geostore.gazetteer.records import OWN
from geostore.kernels import offer
from geostore.mentions.matching import Mentions
from geostore.methods.ranked import evidence as e
from geostore.text.hashing import expect, find
from geostore.text.terms import Counts
from geostore.text.tokens import CAPITAL, Tokens

FEWEST_ARTICLES = 3  # that a term must be in, so that it is knowledge and not one article's memory

_WELL_ATTESTED = np.log(15) / 4  # in small letters, a term from fewer articles is more likely an everyday word
_LOOK_AHEAD = 12


class Lore(NamedTuple):
    keys: np.ndarray
    points: np.ndarray
    measures: np.ndarray  # how reliably the term points there, its spread in km, and its articles on a log scale


@kernel
def rare_terms(
    tokens: Tokens, mentions: Mentions, terms: Counts, numbers: np.ndarray, frequencies: np.ndarray
) -> np.ndarray:
    """The terms that the collection hardly holds, and that are neither part of a longer name nor an own place."""
    name_lengths = np.zeros(len(tokens.keys), np.int32)
    for m in range(len(mentions.names)):
        is_own = read_profile(mentions.profiles[m])[1] == OWN
        for t in range(mentions.first[m], mentions.last[m] + 1):
            name_lengths[t] = len(tokens.keys) if is_own else mentions.last[m] - mentions.first[m]
    rare, size = np.empty(len(numbers) + 1, np.int64), 0
    for j in range(len(numbers)):
        is_rare = numbers[j] < 0 or frequencies[numbers[j]] < FEWEST_ARTICLES - 1
        rare[size] = j
        size += is_rare & (name_lengths[terms.tokens[j, 0]] <= terms.tokens[j, 1] - terms.tokens[j, 0])
    return rare[:size]


@kernel
def add_lore(
    evidence: e.Evidence,
    tokens: Tokens,
    terms: Counts,
    rare: np.ndarray,
    table: np.ndarray,
    measures: np.ndarray,
    allowed: np.ndarray,
    sites: e.Sites,
) -> None:
    size = len(rare)
    scores, best, at = np.empty(e.KEPT[e.LORE], np.float32), np.empty(e.KEPT[e.LORE], np.int64), 0
    for text in range(len(evidence.counts)):
        count = 0
        while at < size and rare[at] < terms.starts[text + 1]:
            expect(table, terms.keys[rare[min(at + _LOOK_AHEAD, size - 1)]])
            j, at = rare[at], at + 1
            term = find(table, terms.keys[j])
            is_capitalised = tokens.flags[terms.tokens[j, 0]] & CAPITAL > 0
            if term >= 0 and allowed[term] and (is_capitalised or measures[term, 2] >= _WELL_ATTESTED):
                count = offer(scores, best, count, measures[term, 0] * terms.counts[j] / (terms.counts[j] + 1), j)
        for i in range(count):
            term = find(table, terms.keys[best[i]])
            piece = evidence.values[text, e.add_piece(evidence, text, e.LORE, sites, term, best[i])]
            piece[e.BROAD], piece[e.SHARP] = scores[i], scores[i] / (1 + measures[term, 1] / 20)
            piece[e.SIZE], piece[e.EXTRA] = np.log1p(measures[term, 1]) / 3, measures[term, 2]
