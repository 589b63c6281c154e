"""Texts to hashed tokens, in one compiled pass over their UTF-8 bytes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from geostore.compiling import kernel, part
from geostore.text import characters as c
from geostore.text.hashing import extend, join

# A token's flags.
CAPITAL = 1  # starts with a capital
UPPER = 2  # has no small letter
UNCASED = 4  # its case tells nothing: the script has none, or the text does not use it
UNSPACED = 8  # one character of a script without spaces
NUMBER = 16
JOINED = 32  # nothing that would end a name stands before it
AFTER_COMMA = 64
OPENS_SENTENCE = 128
IN_FIRST_LINE = 256
SINGLE = 512  # one character long
IN_HASHTAG = 1024
HANDLE = 2048  # follows "@"

_LONGEST_ABBREVIATION = 3  # bytes; the period in "St. Louis" ends neither the name nor the sentence
_HASH, _AT = ord("#"), ord("@")


class Tokens(NamedTuple):
    """The tokens of text `i` are `starts[i]` to `starts[i + 1]`."""

    starts: np.ndarray
    keys: np.ndarray  # the same whatever the case and accents
    flags: np.ndarray
    spans: np.ndarray  # where each begins and ends in `data`
    data: np.ndarray  # all the texts, as UTF-8
    bounds: np.ndarray  # text `i` is `bounds[i]` to `bounds[i + 1]` of `data`


def pack_texts(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Where each text ends, and all of them as UTF-8."""
    encoded = [text.encode("utf-8", "surrogatepass") for text in texts]
    ends = np.cumsum(np.fromiter(map(len, encoded), np.int64, len(encoded)))
    return ends, np.frombuffer(bytearray().join(encoded), np.uint8)


def unpack_text(data: np.ndarray) -> str:
    return data.tobytes().decode("utf-8", "surrogatepass")


def tokenise(texts: Sequence[str]) -> Tokens:
    ends, data = pack_texts(texts)
    return Tokens(*_tokenise(data, ends, *c.characters()), data=data, bounds=np.append(0, ends))  # type: ignore[misc]


def phrase_keys(texts: Sequence[str]) -> np.ndarray:
    """One key for each whole text, equal for texts that differ only in case, accents and punctuation."""
    return whole_keys(tokenise(texts))


def whole_keys(tokens: Tokens) -> np.ndarray:
    return np.append(running_keys(tokens), np.uint64(0))[np.where(np.diff(tokens.starts), tokens.starts[1:] - 1, -1)]


@kernel
def running_keys(tokens: Tokens) -> np.ndarray:
    """For each token, the key of its text up to and including it."""
    keys = tokens.keys.copy()
    for text in range(len(tokens.starts) - 1):
        for t in range(tokens.starts[text] + 1, tokens.starts[text + 1]):
            keys[t] = join(keys[t - 1], keys[t])
    return keys


@part
def decode(data: np.ndarray, at: np.uint64) -> tuple[np.uint64, np.uint64]:
    """The code point at `at`, and where the next one starts."""
    code = np.uint64(data[at])
    if code < 0x80:
        return code, at + np.uint64(1)
    size = np.uint64(2 + (code >= 0xE0) + (code >= 0xF0))
    code &= np.uint64(0x7F) >> size
    for following in range(at + np.uint64(1), at + size):
        code = code << np.uint64(6) | np.uint64(data[following] & 0x3F)
    return code, at + size


@part
def _parts_hashtag(data: np.ndarray, after: np.uint64, end: np.uint64, kind: int, seen: int) -> bool:
    """Whether a character of this kind opens a new word, after characters of the kinds `seen`."""
    if kind == c.LARGE:
        return seen != 1 << c.LARGE or (after < end and np.uint8(data[after] - 97) < 26)  # type: ignore[return-value]
    return kind == c.DIGIT and not seen & 1 << c.DIGIT


@part
def _read_word(
    data: np.ndarray, at: np.uint64, end: np.uint64, kinds: np.ndarray, folded: np.ndarray, in_hashtag: bool
) -> tuple[np.uint64, np.uint64, int]:
    """A word's key, its end, and a bit for each kind of character in it. "#LondonRiots2011" is three words."""
    key, seen = np.uint64(1), 0
    while at < end:
        if np.uint8(data[at] - 97) < 26:  # most of most texts, so it skips the tables
            key, at, seen = extend(key, np.uint64(data[at])), at + np.uint64(1), seen | 1 << c.SMALL
            continue
        if data[at] == 32:
            break
        code, after = decode(data, at)
        kind = kinds[min(code, np.uint64(c.TABLE_END))]
        if kind < c.IGNORED or kind == c.SYLLABLE:
            break
        if in_hashtag and seen and _parts_hashtag(data, after, end, kind, seen):
            break
        if kind != c.IGNORED:
            letters = folded[code]
            key = extend(key, letters & np.uint64((1 << c.CODE_BITS) - 1))
            if letters >> np.uint64(c.CODE_BITS):
                key = extend(key, letters >> np.uint64(c.CODE_BITS))
            seen |= 1 << kind
        at = after
    return key, at, seen


@part
def _discount_case(flags: np.ndarray, first: int, last: int) -> None:
    """In a text with no small letters, or with capitals only where sentences start, case does not mark names."""
    has_small, marks_names = False, False
    for t in range(first, last):
        has_small |= not flags[t] & (UPPER | UNCASED | NUMBER)
        marks_names |= flags[t] & (CAPITAL | OPENS_SENTENCE | SINGLE) == CAPITAL
    if not (has_small and marks_names):
        for t in range(first, last):
            if not flags[t] & NUMBER and not (has_small and flags[t] & CAPITAL):
                flags[t] = flags[t] & ~(CAPITAL | UPPER) | UNCASED


@kernel
def _tokenise(data: np.ndarray, ends: np.ndarray, kinds: np.ndarray, folded: np.ndarray) -> tuple[np.ndarray, ...]:
    most = len(data)  # in a hashtag, every byte can be a word
    starts, keys = np.zeros(len(ends) + 1, np.int64), np.empty(most, np.uint64)
    flags, spans = np.empty(most, np.uint16), np.empty((most, 2), np.int64)
    count, at = 0, np.uint64(0)
    for text in range(len(ends)):
        end, context, line, abbreviation_end = np.uint64(ends[text]), OPENS_SENTENCE, IN_FIRST_LINE, np.uint64(0)
        hashtag_at, handle_at = end, end  # where the next word of a hashtag, or a handle, would start
        while at < end:
            code, after = decode(data, at)
            entry = min(code, np.uint64(c.TABLE_END))
            kind = kinds[entry]
            if kind >= c.SMALL:
                if kind == c.SYLLABLE:
                    key = extend(np.uint64(1), folded[entry] if code < c.TABLE_END else code)
                    own = UNSPACED | UNCASED
                else:
                    key, word_end, seen = _read_word(data, at, end, kinds, folded, at == hashtag_at)
                    own = SINGLE * (word_end == after) | NUMBER * (kind == c.DIGIT) | UNCASED * (kind == c.CASELESS)
                    if kind == c.LARGE:
                        own |= CAPITAL if seen & (1 << c.SMALL) else CAPITAL | UPPER
                    own |= IN_HASHTAG * (at == hashtag_at) | HANDLE * (at == handle_at)
                    after, hashtag_at = word_end, word_end if at == hashtag_at else end
                    abbreviation_end = after * np.uint64(kind == c.LARGE and after - at <= _LONGEST_ABBREVIATION)
                keys[count], flags[count] = key, own | context | line
                spans[count, 0], spans[count, 1] = at, after
                count, context = count + 1, JOINED
            elif kind != c.SPACE and kind != c.IGNORED and not (kind == c.PERIOD and at == abbreviation_end):
                context = context & ~JOINED | AFTER_COMMA * (kind == c.COMMA) | OPENS_SENTENCE * (kind >= c.PERIOD)
                hashtag_at, handle_at = after if code == _HASH else end, after if code == _AT else end
                if kind == c.NEWLINE and count > starts[text]:
                    line = 0
            at = after + np.uint64(after < end and data[after] == 32)
        starts[text + 1] = count
        _discount_case(flags, starts[text], count)
    return starts, keys[:count], flags[:count], spans[:count]
