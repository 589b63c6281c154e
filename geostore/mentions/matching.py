"""Finding the gazetteer's names in text."""

from typing import NamedTuple

import numpy as np

from geostore.compiling import kernel, part
from geostore.gazetteer.name_index import (
    ABBREVIATION_KEY,
    ADJECTIVE,
    CONTINUES,
    MEANINGS,
    PRIMARY,
    PROFILE_SHIFT,
    SMALL_WORD_SLOTS,
    Names,
    read_profile,
)
from geostore.gazetteer.records import LANDFORM, OWN
from geostore.kernels import prefetch
from geostore.text.hashing import expect, find, join, slot_of
from geostore.text.tokens import (
    AFTER_COMMA,
    CAPITAL,
    JOINED,
    NUMBER,
    OPENS_SENTENCE,
    SINGLE,
    UNCASED,
    UNSPACED,
    UPPER,
    Tokens,
)

EVERY_NAME = 2**60  # as `plenty`

_LONGEST_ABBREVIATION = 5  # bytes
_DISTINCTIVE_LOG_POPULATION = 4.3
_INSIDE_NAMES = (ord("("), ord("/"))  # as in "Frankfurt (Oder)"
_LOOK_AHEAD = 12


class Mentions(NamedTuple):
    """The mentions in text `i` are `starts[i]` to `starts[i + 1]`, in order."""

    starts: np.ndarray
    names: np.ndarray
    keys: np.ndarray
    profiles: np.ndarray  # see `name_index.read_profile`
    first: np.ndarray  # tokens
    last: np.ndarray


@part
def _is_name(entry: int) -> bool:
    return entry >= 0 and entry >> PROFILE_SHIFT & MEANINGS > 0


@part
def _is_distinctive(entry: int) -> bool:
    _, kind, form, log_population = read_profile(entry >> PROFILE_SHIFT)
    return form == PRIMARY and (kind == OWN or log_population >= _DISTINCTIVE_LOG_POPULATION)


@part
def _longest_name(tokens: Tokens, names: Names, t: int, end: int) -> tuple[int, np.uint64, int]:
    """The table entry and key of the longest name that starts at token `t`, and its last token."""
    key, best, best_key, best_last = tokens.keys[t], -1, np.uint64(0), t
    for last in range(t, end):
        flags = tokens.flags[last]
        if last > t:
            if not flags & JOINED and tokens.data[tokens.spans[last, 0] - 1] not in _INSIDE_NAMES:
                break
            key = join(key, tokens.keys[last])
        entry = find(names.table, key)
        if _is_name(entry) and (last > t or not flags & (SINGLE | UNSPACED)):
            best, best_key, best_last = entry, key, last
        if entry < 0 or not entry >> PROFILE_SHIFT & CONTINUES:
            break
    return best, best_key, best_last


@part
def _may_abbreviate(tokens: Tokens, t: int, end: int, follows_name: bool) -> bool:
    """Capitals may anywhere, "Tex" after a capitalised word and a comma, and "tx" after a name where a phrase ends."""
    flags = tokens.flags[t]
    if flags & UNCASED:
        fits = follows_name and (flags & AFTER_COMMA > 0 or t + 1 == end or not tokens.flags[t + 1] & JOINED)
    else:
        fits = flags & UPPER > 0 or (flags & AFTER_COMMA > 0 and tokens.flags[t - 1] & CAPITAL > 0)
    return fits and tokens.spans[t, 1] - tokens.spans[t, 0] <= _LONGEST_ABBREVIATION


@part
def _may_open_small(tokens: Tokens, entry: int, t: int, last: int) -> bool:
    """A country's adjective may, as may "mar Caribe", and own places such as "trench 9" or "41BX12" but not "well"."""
    kind = read_profile(entry >> PROFILE_SHIFT)[1]
    if kind == OWN:
        return last > t or tokens.flags[t] & NUMBER > 0
    return entry >> PROFILE_SHIFT & ADJECTIVE > 0 or (kind == LANDFORM and tokens.flags[last] & CAPITAL > 0)


@part
def _possible_starts(tokens: Tokens, names: Names, possible: np.ndarray) -> int:
    """In text that capitalises names, few words in small letters can open one."""
    count = 0
    for t in range(len(tokens.keys)):
        slot = slot_of(tokens.keys[t], SMALL_WORD_SLOTS)
        possible[count] = t
        count += (tokens.flags[t] & (CAPITAL | UNCASED) > 0) | (names.small_word_bits[slot >> 3] >> (slot & 7) & 1)
    return count


@kernel
def find_mentions(tokens: Tokens, names: Names, plenty: int) -> Mentions:
    """After `plenty` of mentions in a text, as many again are added of names unlikely to be there by chance."""
    possible = np.empty(len(tokens.keys) + 1, np.int32)
    total, count, text, covered = _possible_starts(tokens, names, possible), 0, 0, -2
    starts, keys, found = (
        np.zeros(len(tokens.starts), np.int64),
        np.empty(total, np.uint64),
        np.empty((4, total), np.int32),
    )
    for i in range(total):
        t = possible[i]
        while t >= tokens.starts[text + 1]:
            starts[text + 1], text, covered = count, text + 1, -2
        end, surplus = tokens.starts[text + 1], count - starts[text] - plenty
        if surplus >= plenty:
            continue
        ahead, choosy = possible[min(i + _LOOK_AHEAD, total - 1)], surplus >= 0
        expect(names.table, tokens.keys[ahead])
        if ahead + 1 < len(tokens.keys) and tokens.flags[ahead + 1] & (CAPITAL | UNCASED):
            expect(names.table, join(tokens.keys[ahead], tokens.keys[ahead + 1]))
        if choosy and tokens.flags[t] & OPENS_SENTENCE:
            continue
        entry, key, last = _longest_name(tokens, names, t, end)
        if not tokens.flags[t] & (CAPITAL | UNCASED):
            entry = entry if _may_open_small(tokens, entry, t, last) else -1
        elif last == t and _may_abbreviate(tokens, t, end, covered == t - 1):
            abbreviated = find(names.table, tokens.keys[t] ^ ABBREVIATION_KEY)
            if _is_name(abbreviated):
                entry, key = abbreviated, tokens.keys[t] ^ ABBREVIATION_KEY
        if entry >= 0 and last > covered and (not choosy or _is_distinctive(entry)):
            keys[count], found[0, count], found[1, count] = key, entry & 0x7FFFFFFF, entry >> PROFILE_SHIFT
            found[2, count], found[3, count] = t, last
            prefetch(names.starts, found[0, count])
            count, covered = count + 1, last
    for later in range(text + 1, len(starts)):
        starts[later] = count
    return Mentions(starts, found[0, :count], keys[:count], found[1, :count], found[2, :count], found[3, :count])
