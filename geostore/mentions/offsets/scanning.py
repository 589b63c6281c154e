"""One text as the offset grammar sees it: each token's role, the punctuation before it, and the names in it."""

from typing import NamedTuple

import numpy as np

from geostore.compiling import part, subroutine
from geostore.kernels import first_at_least
from geostore.mentions.offsets.words import HEADING, SHORT, UNIT, Words
from geostore.text.hashing import extend, find
from geostore.text.tokens import NUMBER, Tokens

# What stands between two tokens, from the least to the most parting.
SPACE, BRACKET, COMMA, SEMICOLON, STOP = range(5)

NO_WORD = -1
_LONGEST_GLUED = 12  # letters after a number
_LONGEST_GAP = 12  # bytes
_BRACKETS, _SEMICOLONS, _STOPS = tuple(b"()[]"), tuple(b";:|"), tuple(b"\n!")
_COMMA, _PERIOD = b",."


class Names(NamedTuple):
    """The names in text `i` are `starts[i]` to `starts[i + 1]`, in order."""

    starts: np.ndarray
    first: np.ndarray  # tokens
    last: np.ndarray


class Text(NamedTuple):
    tokens: Tokens
    words: Words
    names: Names
    number: int
    begin: int  # tokens
    end: int


@part
def byte_at(text: Text, at: int) -> int:
    """0 outside the text."""
    is_inside = text.tokens.bounds[text.number] <= at < text.tokens.bounds[text.number + 1]
    return np.int64(text.tokens.data[np.uint64(at)]) if is_inside else 0  # type: ignore[return-value]


@part
def is_digit(byte: int) -> bool:
    return 48 <= byte <= 57


@part
def word_at(text: Text, t: int) -> int:
    return find(text.words.table, text.tokens.keys[np.uint64(t)]) if text.begin <= t < text.end else NO_WORD


@part
def role_at(text: Text, t: int) -> int:
    return text.words.roles[word_at(text, t)]


@part
def value_at(text: Text, t: int) -> float:
    return text.words.values[word_at(text, t)]


@part
def is_number(text: Text, t: int) -> bool:
    return text.begin <= t < text.end and text.tokens.flags[np.uint64(t)] & NUMBER > 0


@part
def is_capital(text: Text, t: int) -> bool:
    """Whether it opens with no small ASCII letter. The flags would ignore the case of a text with few capitals."""
    return text.begin <= t < text.end and not 97 <= text.tokens.data[text.tokens.spans[t, 0]] <= 122


@part
def _word_in(text: Text, start: int, end: int, role: int) -> int:
    key = np.uint64(1)
    for at in range(start, end):
        key = extend(key, np.uint64(text.tokens.data[at] | 32))
    word = find(text.words.table, key)
    return word if text.words.roles[word] & role else NO_WORD


@subroutine
def words_in(text: Text, t: int) -> tuple[int, int, int]:
    """Where the token's letters start, its unit and its heading. A number may have both, as "5kmNE" does."""
    start, end = text.tokens.spans[t, 0], text.tokens.spans[t, 1]
    if not is_number(text, t):
        word = word_at(text, t)
        role = text.words.roles[word]
        return start, word if role & UNIT else NO_WORD, word if role & HEADING else NO_WORD
    while start < end and is_digit(text.tokens.data[start]):
        start += 1
    if start < end <= start + _LONGEST_GLUED:
        for cut in range(end, start - 1, -1):
            unit, heading = _word_in(text, start, cut, UNIT), _word_in(text, cut, end, HEADING)
            if (unit != NO_WORD or cut == start) and (heading != NO_WORD or cut == end):
                return start, unit, heading
    return start, NO_WORD, NO_WORD


@subroutine
def gap_before(text: Text, t: int) -> int:
    if not text.begin < t < text.end:
        return STOP
    gap, start, end = SPACE, text.tokens.spans[t - 1, 1], text.tokens.spans[t, 0]
    if end - start > _LONGEST_GAP:
        return STOP
    for at in range(start, end):
        byte = text.tokens.data[at]
        if byte == 32 or (end - start == 1 and is_number(text, t) and is_number(text, t - 1)):
            continue
        if byte == _PERIOD:
            is_short = start - text.tokens.spans[t - 1, 0] <= 3 or role_at(text, t - 1) & SHORT > 0
            if not (is_short or is_digit(byte_at(text, at + 1))):
                return STOP
        elif byte in _STOPS:
            return STOP
        gap = max(gap, SEMICOLON * (byte in _SEMICOLONS), COMMA * (byte == _COMMA), BRACKET * (byte in _BRACKETS))
    return gap


@part
def name_from(text: Text, t: int) -> int:
    """The first name that ends at token `t` or later. Past the text's last name if there is none."""
    return first_at_least(text.names.last, text.names.starts[text.number], text.names.starts[text.number + 1], t)


@part
def is_name(text: Text, name: int) -> bool:
    return text.names.starts[text.number] <= name < text.names.starts[text.number + 1]


@part
def is_in_long_name(text: Text, t: int) -> bool:
    """As North is in "North Platte"."""
    name = name_from(text, t + 1)
    return is_name(text, name) and text.names.first[name] <= t
