"""Phrases such as "14 miles north of Beaver", in English, German, Spanish, Portuguese, French and Italian."""

from functools import cache
from typing import NamedTuple

import numpy as np

from geostore.compiling import kernel, part
from geostore.mentions.matching import Mentions
from geostore.text.hashing import find, table_of
from geostore.text.tokens import JOINED, NUMBER, UPPER, Tokens, phrase_keys

_DIRECTION, _LINK, _UNIT, _AMOUNT, _FILLER = range(1, 6)

_DIRECTIONS = {
    0: "n north northern norte nord nördlich",
    22.5: "nne",
    45: "ne northeast northeastern noreste nordeste nordest nordöstlich",
    67.5: "ene",
    90: "e east eastern este leste est östlich",
    112.5: "ese",
    135: "se southeast southeastern sureste sudeste sudest südöstlich",
    157.5: "sse",
    180: "s south southern sur sul sud südlich",
    202.5: "ssw",
    225: "sw southwest southwestern suroeste sudoeste sudovest südwestlich",
    247.5: "wsw",
    270: "w west western oeste ouest ovest westlich",
    292.5: "wnw",
    315: "nw northwest northwestern noroeste nordovest nordwestlich",
    337.5: "nnw",
}
_LINKS = "of from von vom der des de del da do du d di"
_UNITS_KM = {
    1.0: "km kms kilometre kilometres kilometer kilometers kilometern kilómetros quilômetros chilometri",
    1.609344: "mi mile miles meilen millas milhas",
    0.001: "m metres meters meter metern metros metri",
}
_AMOUNTS = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
_FILLERS = "to the due air road al a au ao l"
_LONGEST_GAP = 5  # words between the link and the name, as in "north of the regional capital Kraków"


class _Words(NamedTuple):
    table: np.ndarray
    roles: np.ndarray
    values: np.ndarray  # radians from north, km in the unit, or the amount


def find_bearings(tokens: Tokens, mentions: Mentions) -> np.ndarray:
    """For each mention: a direction's east and north parts, the km, and 1 if it leads away from the place.

    What is not said is zero. "Northern Peru" has a direction that does not lead away.
    """
    return _find_bearings(tokens, mentions, _words())


@cache
def _words() -> _Words:
    entries = [(word, _DIRECTION, np.radians(angle)) for angle, words in _DIRECTIONS.items() for word in words.split()]
    entries += [(word, _UNIT, km) for km, words in _UNITS_KM.items() for word in words.split()]
    entries += [(word, _AMOUNT, amount) for amount, word in enumerate(_AMOUNTS.split(), 1)]
    entries += [(word, role, 0) for role, words in ((_LINK, _LINKS), (_FILLER, _FILLERS)) for word in words.split()]
    words, roles, values = zip(*entries, strict=True)
    # A last entry of no role serves the words that are not found.
    return _Words(table_of(phrase_keys(words)), np.array([*roles, 0]), np.array([*values, 0.0]))


@part
def _number_at(tokens: Tokens, t: int, begin: int) -> tuple[float, int]:
    """The number that token `t` starts or continues, as in "2.5", "2,5" or "1,200", and the byte after it."""
    data, at = tokens.data, tokens.spans[t, 0]
    value, digits = 0.0, 0
    while at < tokens.spans[t, 1] and 48 <= data[at] <= 57:
        value, digits, at = value * 10 + (data[at] - 48), digits + 1, at + 1
    before = tokens.spans[t, 0] - 1
    if t > begin and tokens.flags[t - 1] & NUMBER and tokens.spans[t - 1, 1] == before and data[before] in (44, 46):
        whole = 0.0
        for byte in range(tokens.spans[t - 1, 0], before):
            whole = whole * 10 + (data[byte] - 48)
        value = whole * 1000 + value if digits == 3 and whole else whole + value / 10.0**digits
    return value, at


@part
def _distance_km(tokens: Tokens, words: _Words, t: int, begin: int) -> float:
    """The distance that ends at or just before token `t`."""
    while t >= begin and words.roles[find(words.table, tokens.keys[t])] == _FILLER:
        t -= 1
    if t < begin:
        return 0.0
    word = find(words.table, tokens.keys[t])
    if tokens.flags[t] & NUMBER:  # "14km" or "9mi"
        value, after = _number_at(tokens, t, begin)
        if tokens.spans[t, 1] - after == 2:
            return value * (1.0 if tokens.data[after] | 32 == 107 else 1.609344 * (tokens.data[after] | 32 == 109))
    elif words.roles[word] == _UNIT and t > begin:
        if tokens.flags[t - 1] & NUMBER:
            return _number_at(tokens, t - 1, begin)[0] * words.values[word]
        amount = find(words.table, tokens.keys[t - 1])
        return words.values[amount] * words.values[word] * (words.roles[amount] == _AMOUNT)
    return 0.0


@part
def _direction(tokens: Tokens, words: _Words, t: int, begin: int, found: np.ndarray) -> int:
    """Note the direction that ends at token `t`, and return the token before it. That is `t` if there is none."""
    end, east, north = t, 0.0, 0.0
    while t >= begin and words.roles[find(words.table, tokens.keys[t])] == _DIRECTION:
        if tokens.spans[t, 1] - tokens.spans[t, 0] < 3 and not tokens.flags[t] & UPPER:
            break  # "SE" is a direction, but "se" is a word
        angle = words.values[find(words.table, tokens.keys[t])]
        t, east, north = t - 1, east + np.sin(angle), north + np.cos(angle)
    length = np.sqrt(east * east + north * north)
    if length < 0.1:
        return end
    found[0], found[1] = east / length, north / length
    return t


@kernel
def _find_bearings(tokens: Tokens, mentions: Mentions, words: _Words) -> np.ndarray:
    found = np.zeros((len(mentions.names), 4), np.float32)
    for text in range(len(mentions.starts) - 1):
        begin = tokens.starts[text]
        for m in range(mentions.starts[text], mentions.starts[text + 1]):
            before = mentions.first[m] - 1
            if not tokens.flags[before + 1] & JOINED or _direction(tokens, words, before, begin, found[m]) < before:
                continue
            for link in range(before, max(begin, before - 1 - _LONGEST_GAP), -1):
                if not tokens.flags[link + 1] & JOINED:
                    break
                if words.roles[find(words.table, tokens.keys[link])] == _LINK:
                    t = _direction(tokens, words, link - 1, begin, found[m])
                    if t < link - 1:
                        found[m, 2], found[m, 3] = _distance_km(tokens, words, t, begin), 1
                        break
    return found
