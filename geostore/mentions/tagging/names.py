"""A token in, the gazetteer's names that start there out: as written, abbreviated or inflected."""

from typing import NamedTuple

import numpy as np

from geostore.compiling import part
from geostore.gazetteer import name_index as index
from geostore.gazetteer.records import COUNTRY, OWN
from geostore.mentions.tagging.inflections import Forms, Rules, list_forms
from geostore.mentions.tagging.lexicon import is_ordinary
from geostore.text.characters import Characters
from geostore.text.hashing import expect, find, join
from geostore.text.tokens import AFTER_COMMA, CAPITAL, IN_HASHTAG, JOINED, SINGLE, UNCASED, UNSPACED, UPPER, Tokens

MOST_BEGINNINGS = 4  # of an inflected name of several words, that are followed at once

_LEAST_PROMINENCE = 2.45  # a large gazetteer has so many places under this that most words are names
_LONGEST_ABBREVIATION = 5  # bytes
_INSIDE_NAMES = (ord("("), ord("/"))  # as in "Frankfurt (Oder)"
_FORM_COSTS = np.array([0.0, 0.8, 1.7, 0.0])
_INFLECTION_COST = 1.2  # an inflected name must be this much more prominent than one that is written as it stands
_INFLECTION_COST_IN_NO_LANGUAGE = 3.0  # a text that shows no language, such as an address, seldom inflects


class Match(NamedTuple):
    entry: int  # of the name index, or -1 for no match
    key: np.uint64
    last: int  # token
    rule: int  # see `inflections.Forms`


@part
def no_match(t: int) -> Match:
    return Match(-1, np.uint64(0), t - 1, 0)


@part
def profile_of(entry: int) -> tuple[int, int, int, float]:
    """How many places the name can mean, and the kind, the name's form and the prominence of the likeliest."""
    return index.read_profile(entry >> index.PROFILE_SHIFT)


@part
def _is_name(entry: int) -> bool:
    return entry >= 0 and profile_of(entry)[0] > 0


@part
def _continues(entry: int) -> bool:
    return entry >= 0 and entry >> index.PROFILE_SHIFT & index.CONTINUES > 0


@part
def is_notable(entry: int) -> bool:
    """Whether being in the gazetteer says anything for the name."""
    return entry >= 0 and profile_of(entry)[3] >= _LEAST_PROMINENCE


@part
def is_own(entry: int) -> bool:
    return is_notable(entry) and profile_of(entry)[1] == OWN


@part
def _merit(entry: int) -> float:
    _, _, form, prominence = profile_of(entry)
    return prominence - _FORM_COSTS[form]


@part
def _is_joined(tokens: Tokens, t: int) -> bool:
    before = tokens.data[tokens.spans[t, 0] - 1]
    return tokens.flags[t] & JOINED > 0 or before == _INSIDE_NAMES[0] or before == _INSIDE_NAMES[1]


@part
def look_ahead(tokens: Tokens, names: index.Names, far: int, near: int) -> None:
    """Start loading the entry of the token `far`, and what else a match at the token `near` will need."""
    expect(names.table, tokens.keys[far])
    key = tokens.keys[near]
    if near + 2 < len(tokens.keys) and tokens.flags[near + 1] & JOINED:
        pair = join(key, tokens.keys[near + 1])
        expect(names.table, pair)
        if tokens.flags[near + 2] & (CAPITAL | JOINED) == CAPITAL | JOINED:
            expect(names.table, join(pair, tokens.keys[near + 2]))
    if tokens.spans[near, 1] - tokens.spans[near, 0] <= _LONGEST_ABBREVIATION:
        expect(names.table, key ^ index.ABBREVIATION_KEY)


@part
def match_as_written(tokens: Tokens, names: index.Names, t: int, end: int) -> tuple[Match, Match]:
    """The longest notable name, and the longest of all."""
    key, notable, longest = tokens.keys[t], no_match(t), no_match(t)
    for last in range(t, end):
        if last > t:
            if not _is_joined(tokens, last):
                break
            key = join(key, tokens.keys[last])
        entry = find(names.table, key)
        if _is_name(entry) and (last > t or not tokens.flags[t] & (SINGLE | UNSPACED)):
            longest = Match(entry, key, last, 0)
            notable = longest if is_notable(entry) else notable
        if not _continues(entry):
            break
    return notable, longest


@part
def match_abbreviation(tokens: Tokens, traits: int, names: index.Names, t: int, end: int, follows_name: bool) -> Match:
    """Capitals may abbreviate anywhere, "Tex" after a name or before a period, and "tx" after a name."""
    flags, after = tokens.flags[t], tokens.spans[t, 1]
    if after - tokens.spans[t, 0] > _LONGEST_ABBREVIATION:
        return no_match(t)
    closes = t + 1 == end or not tokens.flags[t + 1] & JOINED
    if flags & CAPITAL:
        dotted = t + 1 < end and tokens.data[after] == ord(".") and not is_ordinary(traits)
        fits = flags & UPPER > 0 or dotted or (follows_name and closes)
        fits |= flags & AFTER_COMMA > 0 and tokens.flags[t - 1] & CAPITAL > 0
    else:
        fits = follows_name and flags & UNCASED > 0 and (closes or flags & AFTER_COMMA > 0)
    if not fits and (is_ordinary(traits) or flags & (CAPITAL | IN_HASHTAG) == CAPITAL):
        return no_match(t)
    key = tokens.keys[t] ^ index.ABBREVIATION_KEY
    entry = find(names.table, key)
    return Match(entry, key, t, 0) if _is_name(entry) and (fits or profile_of(entry)[1] == COUNTRY) else no_match(t)


class Inflecting(NamedTuple):
    rules: Rules
    characters: Characters
    forms: Forms
    beginnings: np.ndarray  # scratch space: two rows of MOST_BEGINNINGS keys


@part
def match_inflected(
    tokens: Tokens, names: index.Names, t: int, end: int, language: int, written: Match, inflecting: Inflecting
) -> Match:
    """The longest and then the most prominent name, with any of its words inflected, if that betters `written`."""
    cost = _INFLECTION_COST if language else _INFLECTION_COST_IN_NO_LANGUAGE
    best, merit = written, _merit(written.entry) + cost if written.entry >= 0 else 0.0
    forms, beginnings, begun = inflecting.forms, inflecting.beginnings, 1
    for last in range(t, end):
        if not begun or (last > t and not _is_joined(tokens, last)):
            break
        count, going_on = list_forms(tokens, last, language, inflecting.rules, inflecting.characters, forms), 0
        for b in range(begun):
            for f in range(count):
                key = join(beginnings[last & 1, b], forms.keys[f]) if last > t else forms.keys[f]
                entry = find(names.table, key)
                if _continues(entry) and going_on < MOST_BEGINNINGS:
                    beginnings[~last & 1, going_on] = key
                    going_on += 1
                if _is_name(entry) and is_notable(entry) and (last > t or f > 0) and key != written.key:
                    own = _merit(entry) - forms.costs[f]
                    if own > 0 and (last > best.last or (last == best.last and own > merit)):
                        best, merit = Match(entry, key, last, max(forms.rules[f], 1)), own
        begun = going_on
    return best
