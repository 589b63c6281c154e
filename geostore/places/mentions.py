"""Finding the gazetteer's names in text."""

from typing import NamedTuple

import numpy as np

from geostore.kernels import kernel, part, prefetch
from geostore.places.tables import ABBREVIATION_KEY, COUNTRY, DERIVED, TOWN, Names, Places
from geostore.text.hashing import expect, find, join
from geostore.text.tokens import AFTER_COMMA, CAPITAL, JOINED, NUMBER, SINGLE, UNCASED, UNSPACED, UPPER, Tokens

_LONGEST_ABBREVIATION = 5  # bytes
_LOOK_AHEAD = 16


class Mentions(NamedTuple):
    """The mentions in text `i` are `starts[i]` to `starts[i + 1]`, in order."""

    starts: np.ndarray
    names: np.ndarray
    first: np.ndarray  # tokens
    last: np.ndarray


@part
def _is_name(names: Names, name: int) -> bool:
    return name >= 0 and names.starts[name + 1] > names.starts[name]


@part
def _longest_name(tokens: Tokens, names: Names, t: int, end: int) -> tuple[int, int]:
    """The longest name that starts at token `t`, and its last token."""
    key, best, best_last = tokens.keys[t], -1, t
    for last in range(t, end):
        flags = tokens.flags[last]
        if last > t:
            if not flags & JOINED:
                break
            key = join(key, tokens.keys[last])
        name = find(names.table, key)
        if name < 0:
            break
        if (
            flags & (CAPITAL | UNCASED | NUMBER)
            and _is_name(names, name)
            and (last > t or not flags & (SINGLE | UNSPACED))
        ):
            best, best_last = name, last
        if not names.continues[name]:
            break
    return best, best_last


@part
def _may_abbreviate(tokens: Tokens, t: int, end: int, follows_name: bool) -> bool:
    """ "TX" anywhere, but "Tex" only after a name, and "tx" only where it also closes a phrase."""
    flags = tokens.flags[t]
    if tokens.spans[t, 1] - tokens.spans[t, 0] > _LONGEST_ABBREVIATION:
        return False
    if flags & UNCASED:
        closes = t + 1 == end or not tokens.flags[t + 1] & JOINED
        return follows_name and (closes or bool(flags & AFTER_COMMA))
    return bool(flags & UPPER) or (follows_name and bool(flags & AFTER_COMMA))


@kernel
def find_mentions(tokens: Tokens, names: Names, places: Places) -> Mentions:
    """In text that capitalises names, a word in small letters counts only as a country's adjective."""
    starts, found = np.zeros(len(tokens.starts), np.int64), np.empty((3, len(tokens.keys)), np.int32)
    count = 0
    for text in range(len(starts) - 1):
        end, covered = tokens.starts[text + 1], -2
        for t in range(tokens.starts[text], end):
            expect(names.table, tokens.keys[min(t + _LOOK_AHEAD, len(tokens.keys) - 1)])
            name, last, size = -1, t, tokens.spans[t, 1] - tokens.spans[t, 0]
            if tokens.flags[t] & (CAPITAL | UNCASED):
                name, last = _longest_name(tokens, names, t, end)
                if last == t and _may_abbreviate(tokens, t, end, covered == t - 1):
                    abbreviated = find(names.table, tokens.keys[t] ^ ABBREVIATION_KEY)
                    name = abbreviated if _is_name(names, abbreviated) else name
            elif size > 4 and not tokens.flags[t] & NUMBER:
                word = find(names.table, tokens.keys[t])
                if _is_name(names, word) and names.forms[names.starts[word]] == DERIVED:
                    name = word if COUNTRY <= places.kinds[names.places[names.starts[word]]] < TOWN else -1
            if name >= 0 and last > covered:
                prefetch(names.places, names.starts[name])
                found[0, count], found[1, count], found[2, count] = name, t, last
                count, covered = count + 1, last
        starts[text + 1] = count
    return Mentions(starts, found[0, :count], found[1, :count], found[2, :count])
