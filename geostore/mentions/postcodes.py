"""Tokens in, the postcodes among them out, as places of a postcode pack.

A number is far more often a year, a count or a price, so it is a postcode only if the text says so: by a word such as
"ZIP" before it, or by a place beside it that agrees with the code. Whole British and Canadian codes need neither.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from geostore.compiling import kernel, part
from geostore.gazetteer.name_index import ABBREVIATION_KEY, POSTCODE_KEY, Names
from geostore.gazetteer.records import COUNTRY, NOWHERE, TOWN, Places
from geostore.grids.sphere import EARTH_KM
from geostore.text.hashing import extend, find, join
from geostore.text.tokens import AFTER_COMMA, CAPITAL, JOINED, NUMBER, UNCASED, Tokens, phrase_keys

# What shows that it is a postcode, from the weakest to the strongest.
NOTHING, BY_WORD, BY_SHAPE, BY_AREA, BY_TOWN = range(5)

_CUES = "zip zipcode postcode postal postale plz postleitzahl cep pincode postnummer postinumero pocztowy psč индекс"
_NUMBER_MASK = 0x7FFFFFFF
_SHORTEST, _LONGEST = 2, 10  # bytes of a code's token
_NAME_TOKENS = 4
_TOWN_KM = 15.0
_FIRST_YEAR, _LAST_YEAR = 1500, 2099
_NOT_BRITISH = sum(1 << (ord(letter) & 31) for letter in "CIKMOV")


class Postcodes(NamedTuple):
    """Those of text `i` are `starts[i]` to `starts[i + 1]`, in order."""

    starts: np.ndarray
    places: np.ndarray
    first: np.ndarray  # tokens
    last: np.ndarray
    grounds: np.ndarray  # BY_WORD to BY_TOWN


def find_postcodes(tokens: Tokens, names: Names, places: Places) -> Postcodes:
    """A code that several countries have is left out, unless a place beside it tells which."""
    return Postcodes(*_find_postcodes(tokens, names, places, _cue_keys()))


@cache
def _cue_keys() -> np.ndarray:
    return phrase_keys(_CUES.split())


@part
def _shape(tokens: Tokens, t: int) -> int:
    """A token of ASCII letters and digits as a number with a 1 for each digit and a 2 for each letter, or else 0."""
    start, end = tokens.spans[t, 0], tokens.spans[t, 1]
    if not (_SHORTEST <= end - start <= _LONGEST and tokens.flags[t] & (NUMBER | CAPITAL | UNCASED)):
        return 0
    shape = 0
    for at in range(start, end):
        if tokens.data[at] > 122:
            return 0
        shape = shape * 10 + 1 + (tokens.data[at] > 57)
    return shape


@part
def _holds(shape: int, figure: int) -> bool:
    while shape and shape % 10 != figure:
        shape //= 10
    return shape > 0


@part
def _extended(key: np.uint64, tokens: Tokens, start: int, end: int) -> np.uint64:
    for at in range(start, end):
        key = extend(key, np.uint64(tokens.data[at] | 32))
    return key


@part
def _is_part_of_number(tokens: Tokens, t: int, begin: int, end: int) -> bool:
    """As in "3.14159", "12,10115" or "$10115"."""
    start, stop = tokens.spans[t, 0], tokens.spans[t, 1]
    if start > 0 and tokens.data[start - 1] == 36:
        return True
    after_digits = t > begin and tokens.flags[t - 1] & NUMBER > 0 and tokens.spans[t - 1, 1] == start - 1
    before_digits = t + 1 < end and tokens.flags[t + 1] & NUMBER > 0 and tokens.spans[t + 1, 0] == stop + 1
    return (after_digits and tokens.data[start - 1] != 32) or (before_digits and not tokens.flags[t + 1] & JOINED)


@part
def _is_year(tokens: Tokens, t: int, shape: int) -> bool:
    year = 0
    for at in range(tokens.spans[t, 0], tokens.spans[t, 1]):
        year = year * 10 + tokens.data[at] - 48
    return shape == 1111 and _FIRST_YEAR <= year <= _LAST_YEAR


@part
def _follows_cue(tokens: Tokens, t: int, begin: int, cues: np.ndarray) -> bool:
    for before in range(max(t - 2, begin), t):  # "ZIP 90210" and "zip code 90210"
        for cue in cues:
            if tokens.keys[before] == cue:
                return True
    return False


@part
def _agreement(names: Names, places: Places, key: np.uint64, postcode: int) -> int:
    """BY_TOWN if a name can mean a town at the postcode, and BY_AREA if an area that holds it."""
    entry, best = find(names.table, key), NOTHING
    if entry < 0:
        return best
    for place in names.places[names.starts[entry & _NUMBER_MASK] : names.starts[(entry & _NUMBER_MASK) + 1]]:
        if places.kinds[place] >= TOWN:
            squared = 0.0
            for axis in range(3):
                squared += (places.points[place, axis] - places.points[postcode, axis]) ** 2
            if np.sqrt(squared) * EARTH_KM <= _TOWN_KM + 2 * places.extent_km[place] + places.extent_km[postcode]:
                return BY_TOWN
        elif places.kinds[place] <= COUNTRY and places.areas[postcode, places.kinds[place]] == place:
            best = BY_AREA
    return best


@part
def _named(tokens: Tokens, names: Names, places: Places, first: int, last: int, code: np.uint64, postcode: int) -> int:
    """How well the words from `first` to `last` agree with a postcode, if they are a name."""
    if not tokens.flags[first] & (CAPITAL | UNCASED):
        return NOTHING
    key, served = tokens.keys[first], join(code, tokens.keys[first])
    for t in range(first + 1, last + 1):
        key, served = join(key, tokens.keys[t]), join(served, tokens.keys[t])
    entry = find(names.table, served ^ POSTCODE_KEY)
    if entry >= 0 and names.places[names.starts[entry & _NUMBER_MASK]] == postcode:
        return BY_TOWN
    return _agreement(names, places, key, postcode)


@part
def _is_adjacent(tokens: Tokens, t: int) -> bool:
    return tokens.flags[t] & (JOINED | AFTER_COMMA) > 0


@part
def _beside(tokens: Tokens, names: Names, places: Places, span: tuple, code: np.uint64, postcode: int) -> int:
    """The best agreement of a name next to a code. `span` is the text's start, the code's ends and the text's end."""
    begin, first, last, end = span
    # "In Texas 75001 homes were dark" counts homes, and an address does not go on in small letters.
    closes = last + 1 == end or not tokens.flags[last + 1] & JOINED or tokens.flags[last + 1] & CAPITAL > 0
    best = NOTHING
    for more in range(_NAME_TOKENS):
        if first - 1 - more >= begin and _is_adjacent(tokens, first):
            found = _named(tokens, names, places, first - 1 - more, first - 1, code, postcode)
            best = max(best, found * (closes or found == BY_TOWN))
        if last + 1 + more < end and _is_adjacent(tokens, last + 1):
            found = _named(tokens, names, places, last + 1, last + 1 + more, code, postcode)
            best = max(best, found * (found == BY_TOWN or not tokens.flags[last + 1] & JOINED))
    return best


@part
def _is_abbreviated(tokens: Tokens, names: Names, places: Places, t: int, postcode: int) -> bool:
    """Whether a token is the short form of an area that holds the postcode, as in "IL 62701" and "90210, USA"."""
    is_marked = tokens.flags[t] & (CAPITAL | UNCASED) > 0
    return is_marked and _agreement(names, places, tokens.keys[t] ^ ABBREVIATION_KEY, postcode) > NOTHING


@part
def _ends_as_british(tokens: Tokens, t: int, shape: int) -> bool:
    """Whether a token ends in a digit and two of the letters that the Royal Mail uses there."""
    if shape % 1000 != 122:
        return False
    stop = tokens.spans[t, 1]
    return not (_NOT_BRITISH >> (tokens.data[stop - 2] & 31) | _NOT_BRITISH >> (tokens.data[stop - 1] & 31)) & 1


@part
def _read_code(tokens: Tokens, names: Names, t: int, end: int, shape: int) -> tuple[np.uint64, int, bool]:
    """The key and the last token of a code that starts at `t`, and whether its shape alone shows what it is."""
    start, stop = tokens.spans[t, 0], tokens.spans[t, 1]
    second = _shape(tokens, t + 1) if t + 1 < end and tokens.flags[t + 1] & JOINED else 0
    opens_with_letter = tokens.data[start] > 57
    is_british = second == 122 and _ends_as_british(tokens, t + 1, second)
    is_whole = opens_with_letter and stop - start <= 4 and (is_british or (second == 121 and shape == 212))
    if second:
        both = _extended(tokens.keys[t], tokens, tokens.spans[t + 1, 0], tokens.spans[t + 1, 1])
        if find(names.table, both ^ POSTCODE_KEY) >= 0:
            return both, t + 1, is_whole
    # Most packs have only the first part of "SW1A 1AA", "K1A0B1", "62701-1234" and "1012 AB".
    if opens_with_letter and 5 <= stop - start <= 7 and (_ends_as_british(tokens, t, shape) or shape == 212121):
        is_listed = find(names.table, tokens.keys[t] ^ POSTCODE_KEY) >= 0
        return tokens.keys[t] if is_listed else _extended(np.uint64(1), tokens, start, stop - 3), t, True
    has_suffix = (shape == 11111 and second == 1111 and tokens.data[stop] == 45) or (
        shape == 1111 and second == 22 and tokens.data[tokens.spans[t + 1, 1] - 1] < 91
    )
    return tokens.keys[t], t + (is_whole or has_suffix), is_whole


@kernel
def _find_postcodes(tokens: Tokens, names: Names, places: Places, cues: np.ndarray) -> tuple[np.ndarray, ...]:
    starts, found, count = np.zeros(len(tokens.starts), np.int64), np.empty((4, len(tokens.keys)), np.int32), 0
    for text in range(len(starts) - 1):
        begin, end, covered = tokens.starts[text], tokens.starts[text + 1], -1
        for t in range(begin, end):
            shape = _shape(tokens, t)
            if t <= covered or not _holds(shape, 1) or _is_part_of_number(tokens, t, begin, end):
                continue
            code, last, is_whole = _read_code(tokens, names, t, end, shape)
            entry = find(names.table, code ^ POSTCODE_KEY)
            if entry < 0:
                continue
            # "Sydney 2000" and "Leeds M1" are seldom addresses, so they need more than a name beside them.
            is_doubtful = last == t and (_is_year(tokens, t, shape) or shape in (11, 111, 21))
            least = BY_SHAPE if is_whole else BY_WORD if _follows_cue(tokens, t, begin, cues) else NOTHING
            best, best_grounds, rivals = NOWHERE, NOTHING, 0
            for postcode in names.places[names.starts[entry & _NUMBER_MASK] : names.starts[(entry & _NUMBER_MASK) + 1]]:
                grounds = least
                if least or not is_doubtful:
                    grounds = max(grounds, _beside(tokens, names, places, (begin, t, last, end), code, postcode))
                if t > begin and _is_adjacent(tokens, t) and _is_abbreviated(tokens, names, places, t - 1, postcode):
                    is_address = not is_doubtful or (t - 1 > begin and tokens.flags[t - 2] & CAPITAL > 0)
                    closes = last + 1 == end or tokens.flags[last + 1] & (JOINED | CAPITAL) != JOINED
                    grounds = max(grounds, BY_AREA * (is_address and closes))
                if last + 1 < end and tokens.flags[last + 1] & AFTER_COMMA and not is_doubtful:
                    grounds = max(grounds, BY_AREA * _is_abbreviated(tokens, names, places, last + 1, postcode))
                if grounds > best_grounds:
                    best, best_grounds, rivals = postcode, grounds, 0
                elif grounds == best_grounds:
                    rivals += 1
            if best_grounds and not rivals:
                found[0, count], found[1, count], found[2, count], found[3, count] = best, t, last, best_grounds
                count, covered = count + 1, last
        starts[text + 1] = count
    return starts, found[0, :count].copy(), found[1, :count].copy(), found[2, :count].copy(), found[3, :count].copy()
