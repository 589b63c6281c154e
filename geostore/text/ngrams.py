"""Texts as sequences of symbols, and their n-grams as numbers with the first symbol in the highest bits.

A text is read as a ring, closed by `order - 1` boundary symbols, which are 0. Every n-gram of a ring is then the end of
one longer n-gram and the start of another, so one count serves it both as an event and as a context.
"""

import numpy as np

from geostore.compiling import kernel, part
from geostore.text.hashing import slot_of
from geostore.text.tokens import Tokens
from geostore.text.vectors import Rows


@part
def _bits(order: int) -> np.uint64:
    return np.uint64(min(63 // order, 31))


def symbol_bits(order: int) -> int:
    """An n-gram and the bit that marks its length fit in 64. Symbols past these bits share their numbers."""
    return int(_bits.py_func(order))


def token_symbols(tokens: Tokens) -> Rows:
    return Rows(tokens.starts, (tokens.keys ^ tokens.keys >> np.uint64(32)).astype(np.uint32), np.empty(0, np.uint8))


@kernel
def character_symbols(tokens: Tokens) -> Rows:
    """The code points of each text from its first word to its last, with their case, spaces and punctuation."""
    starts, codes, size = np.zeros(len(tokens.starts), np.int64), np.empty(len(tokens.data), np.uint16), 0
    for text in range(len(starts) - 1):
        first, end = tokens.starts[text], tokens.starts[text + 1]
        if end > first:
            for byte in tokens.data[tokens.spans[first, 0] : tokens.spans[end - 1, 1]]:
                if byte >> 6 == 2:
                    codes[size - 1] = codes[size - 1] << 6 | byte & 0x3F
                else:
                    codes[size] = byte if byte < 0x80 else byte & 0x1F
                    size += 1
        starts[text + 1] = size
    return Rows(starts, codes[:size].copy(), np.empty(0, np.uint8))


@kernel
def longest_ngrams(symbols: Rows, rows: np.ndarray, order: int) -> np.ndarray:
    """The n-gram of the full order at each position of these texts."""
    bits, size = _bits(order), 0
    largest, mask = np.uint32((1 << bits) - 1), (np.uint64(1) << bits * np.uint64(order)) - np.uint64(1)
    ngrams = np.empty((symbols.starts[rows + 1] - symbols.starts[rows] + order - 1).sum(), np.uint64)
    for row in rows:
        ngram, end = np.uint64(0), symbols.starts[row + 1]
        for at in range(symbols.starts[row], end + order - 1):
            symbol = np.uint32(symbols.columns[at]) % largest + 1 if at < end else 0
            ngram = (ngram << bits | np.uint64(symbol)) & mask
            ngrams[size] = ngram
            size += 1
    return ngrams


def term_keys(ngrams: np.ndarray, length: int, order: int) -> np.ndarray:
    return ngrams | np.uint64(1 << length * symbol_bits(order))


@kernel
def count_ngrams(symbols: Rows, order: int) -> Rows:
    """The term keys of each text's n-grams of every length from 0 to `order`, and how often each occurs."""
    texts, bits = len(symbols.starts) - 1, _bits(order)
    most = (len(symbols.columns) + texts * order) * (order + 1)
    starts, keys, counts = np.zeros(texts + 1, np.int64), np.empty(most, np.uint64), np.empty(most, np.float32)
    size = 0
    for text in range(texts):
        ngrams, slots = longest_ngrams(symbols, np.array([text]), order), 64
        while slots < 2 * len(ngrams) * (order + 1):
            slots *= 2
        places = np.full(slots, -1, np.int32)
        for length in range(order + 1):
            marker = np.uint64(1) << bits * np.uint64(length)
            for ngram in ngrams:
                key = ngram & marker - np.uint64(1) | marker
                slot = slot_of(key ^ key >> np.uint64(29), slots)
                while places[slot] >= 0 and keys[places[slot]] != key:
                    slot = (slot + 1) & (slots - 1)
                if places[slot] < 0:
                    places[slot], keys[size], counts[size] = size, key, 0
                    size += 1
                counts[places[slot]] += 1
        starts[text + 1] = size
    return Rows(starts, keys[:size], counts[:size])
