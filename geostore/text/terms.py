"""Tokens to counted terms."""

from typing import NamedTuple

import numpy as np

from geostore.compiling import kernel, part
from geostore.text.hashing import join, slot_of
from geostore.text.tokens import CAPITAL, JOINED, SINGLE, UNCASED, UNSPACED, Tokens

_LAST_SMALL_WORD = 200  # later words in small letters would hardly ever be among a text's best terms
_MOST_SALIENT_TERMS = 400  # nor would a term that is first used after so many others


class Counts(NamedTuple):
    """The distinct terms of text `i` are `starts[i]` to `starts[i + 1]`, in order of first use."""

    starts: np.ndarray
    keys: np.ndarray
    counts: np.ndarray
    tokens: np.ndarray  # the first and last token of each term's first use


def count_words(tokens: Tokens) -> Counts:
    """Words of two characters or more. In scripts without spaces, runs of up to three characters."""
    return Counts(*_count(tokens, False))


def count_salient(tokens: Tokens) -> Counts:
    """Words, and pairs of words that may be names. Early and capitalised uses count more."""
    return Counts(*_count(tokens, True))


@part
def _longest_term(flags: np.ndarray, t: int, end: int, salient: bool) -> int:
    needed, most = (UNSPACED, 3) if flags[t] & UNSPACED else (CAPITAL | UNCASED, 1 + salient)
    length = 1
    if flags[t] & needed:
        while length < most and t + length < end and flags[t + length] & needed and flags[t + length] & JOINED:
            length += 1
    return length


@part
def _is_skipped(flags: int, position: int, salient: bool) -> bool:
    if salient:
        return position >= _LAST_SMALL_WORD and not flags & (CAPITAL | UNCASED)
    return flags & SINGLE > 0


@part
def _salience(flags: int, position: int) -> np.float32:
    case = np.float32(1.0 if flags & CAPITAL else 0.7 if flags & UNCASED else 0.4)
    return case * (np.float32(1) + np.float32(20) / np.float32(20 + position))


@kernel
def _count(tokens: Tokens, salient: bool) -> tuple[np.ndarray, ...]:
    most, longest = 3 * len(tokens.keys), 0
    starts, keys = np.zeros(len(tokens.starts), np.int64), np.empty(most, np.uint64)
    counts, uses = np.empty(most, np.float32), np.empty((most, 2), np.int32)
    for text in range(len(starts) - 1):
        longest = max(longest, tokens.starts[text + 1] - tokens.starts[text])
    slots = 4096
    while slots < 4 * (min(longest, _MOST_SALIENT_TERMS) if salient else longest):
        slots *= 2
    # A slot holds a term's place in `keys`. Places from earlier texts count as empty, so it is never cleared.
    places, size = np.full(slots, -1, np.int32), 0
    for text in range(len(starts) - 1):
        first, end, own = tokens.starts[text], tokens.starts[text + 1], size
        for t in range(first, end):
            if _is_skipped(tokens.flags[t], t - first, salient):
                continue
            key, amount = tokens.keys[t], _salience(tokens.flags[t], t - first) if salient else np.float32(1)
            for last in range(t, t + _longest_term(tokens.flags, t, end, salient)):
                if last > t:
                    key = join(key, tokens.keys[last])
                slot = slot_of(key, slots)
                while places[slot] >= own and keys[places[slot]] != key:
                    slot = (slot + 1) & (slots - 1)
                if places[slot] >= own:
                    counts[places[slot]] += amount
                elif not salient or size - own < _MOST_SALIENT_TERMS:
                    places[slot], keys[size], counts[size], uses[size, 0], uses[size, 1] = size, key, amount, t, last
                    size += 1
        starts[text + 1] = size
    return starts, keys[:size], counts[:size], uses[:size]


@kernel
def known_shares(terms: Counts, numbers: np.ndarray) -> np.ndarray:
    """How much of each text is terms that have a number."""
    shares = np.empty(len(terms.starts) - 1, np.float32)
    for text in range(len(shares)):
        known, total = np.float32(0), np.float32(1e-9)
        for j in range(terms.starts[text], terms.starts[text + 1]):
            known, total = known + terms.counts[j] * np.float32(numbers[j] >= 0), total + terms.counts[j]
        shares[text] = known / total
    return shares
