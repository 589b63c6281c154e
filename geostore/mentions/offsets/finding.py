"""A batch of texts and their place names in, the offset that leads from each name out.

    phrase = offset [link] NAME              8 mi S Lawrence; 14 miles north of the town of Beaver
           | NAME {"," NAME} "," offset      Lawrence, Douglas Co., 8 mi S
           | "between" NAME "and" NAME

A phrase that leads from no known name is still reported for its text, so that no tight radius is left on another.
The sources of uncertainty are those of Chapman and Wieczorek's Georeferencing Best Practices (2020).
"""

from typing import Any, NamedTuple

import numpy as np

from geostore.compiling import kernel, part, subroutine
from geostore.mentions.offsets import words as w
from geostore.mentions.offsets.grammar import PHRASE, read_offset
from geostore.mentions.offsets.scanning import (
    BRACKET,
    COMMA,
    SEMICOLON,
    SPACE,
    STOP,
    Names,
    Text,
    gap_before,
    is_capital,
    is_name,
    is_number,
    name_from,
    role_at,
)
from geostore.text.tokens import NUMBER, Tokens

# What the text says of a name.
NO_OFFSET = 0
SIDE = 1  # "northern Peru"
HEADING = 2  # "north of Beaver"
MEASURED = 3  # "8 mi S Lawrence"
DISTANCE = 4  # "10 km from Loja"
BETWEEN = 5
HALFWAY = 6
UNREAD = 7  # there is an offset, but a part of it is missing or can be read in two ways
NOT_A_NAME = 8  # it is itself a word of an offset, as NE is in "3 mi NE Ely"

UNSTATED, BY_ROAD, BY_AIR = range(3)

_UNSTATED_KM = 25.0  # how far an offset may lead whose distance is not known
_MEASURING_ERROR = 0.15  # as a share of the distance
_ROAD_STRAIGHTNESS, _ROAD_ERROR = 0.85, 0.2
_LONGEST_GAP = 5  # words between a link and its name, as in "north of the regional capital Kraków"
_MOST_NAMES_BEFORE = 3


class Offsets(NamedTuple):
    """One entry for each name, but one for each text in `unanchored_km`. What is not said is zero."""

    kinds: np.ndarray
    east_km: np.ndarray  # with north_km, the displacement; for SIDE and HEADING, a direction of length 1
    north_km: np.ndarray
    distance_km: np.ndarray  # as written, all legs together
    uncertainty_km: np.ndarray  # around the displaced point, without the place's own extent
    manners: np.ndarray
    partners: np.ndarray  # for BETWEEN and HALFWAY, the other name, and otherwise -1
    unanchored_km: np.ndarray  # the longest offset from something that is no known name


def find_offsets(tokens: Tokens, starts: np.ndarray, first: np.ndarray, last: np.ndarray) -> Offsets:
    """The names of text `i` are `starts[i]` to `starts[i + 1]`, in order, each from token `first` to `last`."""
    names = Names(starts, np.ascontiguousarray(first, np.int32), np.ascontiguousarray(last, np.int32))
    return _find_offsets(tokens, w.words(), names, np.zeros(1, PHRASE))


@subroutine
def _name_after(text: Text, t: int, most_words: int) -> int:
    """The name that starts at token `t`, or after a few words that describe it. -1 if there is none."""
    name, capitals = name_from(text, t), 0
    if not is_name(text, name) or text.names.first[name] > t + most_words:
        return -1
    for between in range(t, text.names.first[name]):
        capitals += is_capital(text, between)
        is_parted = gap_before(text, between + 1) > (BRACKET if capitals else COMMA)
        if is_parted or capitals > 1 or is_number(text, between) or role_at(text, between) & w.PREPOSITION:
            return -1
    return name


@subroutine
def _name_before(text: Text, t: int) -> int:
    """The name that ends before token `t`, but for fillers or a word such as "Co.". -1 if there is none."""
    name = name_from(text, t) - 1
    if not is_name(text, name) or text.names.last[name] < t - 3:
        return -1
    for between in range(text.names.last[name] + 1, t):
        is_its_own = between == text.names.last[name] + 1 and gap_before(text, between) == SPACE
        if not (role_at(text, between) & w.FILLER or (is_its_own and is_capital(text, between))):
            return -1
    return name


@subroutine
def _read_link(text: Text, phrase: Any) -> bool:
    """Add the manner and the link that follow to the phrase, and say whether there is a link."""
    is_linked = False
    for t in range(phrase["last"] + 1, min(phrase["last"] + 8, text.end)):
        role = role_at(text, t)
        if gap_before(text, t) > (SPACE if is_linked else COMMA) or (is_linked and not role & w.LINK):
            break
        if role & w.LINK and not role_at(text, t + 1) & w.AIR:
            is_linked, phrase["last"] = True, t
        elif role & (w.ROAD | w.AIR) and phrase["km"]:
            phrase["last"] = t
        elif not role & (w.FILLER | w.LINK):
            break
        elif role_at(text, t - 1) & w.AIR:
            phrase["last"] = t  # "air line", "as the crow flies"
    return is_linked


@subroutine
def _link_past_unknown_word(text: Text, start: int) -> int:
    """The link after a word that may be a heading, as in "5 km al Pte. de". -1 if there is none."""
    t = start
    while t < start + 2 and role_at(text, t) & w.FILLER:
        t += 1
    is_unknown = t + 1 < text.end and not role_at(text, t) and gap_before(text, t) == SPACE
    return t + 1 if is_unknown and role_at(text, t + 1) & w.LINK else -1


@subroutine
def _follows_unknown_unit(text: Text, t: int) -> bool:
    """Of the heading in "8 ml. S"."""
    is_unknown = is_number(text, t - 2) and not (role_at(text, t - 1) or is_number(text, t - 1))
    is_joined = gap_before(text, t - 1) == SPACE and gap_before(text, t) != COMMA
    return role_at(text, t) & w.LETTERS > 0 and is_unknown and is_joined and not is_capital(text, t - 1)


@part
def _kind_of(phrase: Any, is_linked: bool) -> int:
    if phrase["is_incomplete"]:
        return UNREAD
    if phrase["spread"]:
        return MEASURED if phrase["km"] else HEADING if is_linked else SIDE
    return DISTANCE if is_linked else UNREAD if phrase["has_large_unit"] else NO_OFFSET


@part
def _note(offsets: Offsets, name: int, kind: int, phrase: Any) -> None:
    east, north, km, roles = phrase["east"], phrase["north"], phrase["km"], phrase["roles"]
    manner, doubt_km = BY_AIR if roles & w.AIR else BY_ROAD if roles & w.ROAD else UNSTATED, 0.0
    if phrase["o_east"] and roles & w.GERMANIC:
        east -= 2 * phrase["o_east"]
    elif phrase["o_east"] and not roles & w.ROMANCE:
        east, doubt_km, kind = east - phrase["o_east"], abs(phrase["o_east"]), UNREAD if km else NO_OFFSET
    if kind == NO_OFFSET or offsets.kinds[name] == MEASURED:
        return
    if kind == MEASURED or doubt_km:
        error = np.hypot(np.tan(phrase["spread"]), _ROAD_ERROR if manner == BY_ROAD else _MEASURING_ERROR)
        uncertainty_km = np.hypot(phrase["rounding_km"], error * np.hypot(phrase["east"], north)) + doubt_km
        if manner == BY_ROAD:
            east, north = east * _ROAD_STRAIGHTNESS, north * _ROAD_STRAIGHTNESS
    elif kind in (DISTANCE, UNREAD):
        east, north, uncertainty_km = 0.0, 0.0, km + phrase["rounding_km"] if km else _UNSTATED_KM
    else:
        uncertainty_km = _UNSTATED_KM * (kind == HEADING)
    offsets.kinds[name], offsets.east_km[name], offsets.north_km[name] = kind, east, north
    offsets.distance_km[name], offsets.uncertainty_km[name], offsets.manners[name] = km, uncertainty_km, manner


@subroutine
def _attach(text: Text, phrase: Any, offsets: Offsets) -> None:
    is_linked = _read_link(text, phrase)
    first, following = phrase["first"], phrase["last"] + 1
    kind, gap = _kind_of(phrase, is_linked), gap_before(text, following)
    if kind == NO_OFFSET or (kind == SIDE and gap != SPACE):
        return
    if kind == SIDE and _follows_unknown_unit(text, first):
        kind = UNREAD
    elif kind == UNREAD and not is_linked and phrase["km"] and not phrase["spread"]:
        link = _link_past_unknown_word(text, following)
        name = _name_after(text, link + 1, 1) if link >= 0 else -1
        if name >= 0:
            _note(offsets, name, kind, phrase)
    for t in range(first, following):
        phrase["roles"] |= role_at(text, t) & (w.ROAD | w.AIR | w.ROMANCE | w.GERMANIC | w.THE)
    if kind == MEASURED and not is_linked and phrase["roles"] & (w.THE | w.AIR) == w.THE:
        kind = DISTANCE  # in "Beaver, 14 miles to the north", Beaver is what lies north

    before = after = -1
    if kind != SIDE and (gap > SPACE or not is_linked) and gap_before(text, first) < STOP:
        before = _name_before(text, first)
    if gap <= BRACKET or (gap <= (COMMA if before >= 0 else SEMICOLON) and not is_linked):
        after = _name_after(text, following, _LONGEST_GAP if is_linked else 0 if kind == SIDE else 1)
    if after >= 0:
        _note(offsets, after, kind, phrase)
        before = -1 if gap <= BRACKET else before  # between commas, it may lead from either
    elif before < 0 and (is_linked or phrase["spread"] or phrase["roles"] & w.ROAD):
        km = phrase["km"] * (not phrase["is_incomplete"] and not phrase["roles"] & w.MAY_BE_MILES)
        offsets.unanchored_km[text.number] = max(offsets.unanchored_km[text.number], km)
    for _ in range(_MOST_NAMES_BEFORE):
        if before >= 0:
            _note(offsets, before, kind, phrase)
            opening = text.names.first[before]
            before = _name_before(text, opening) if gap_before(text, opening) == COMMA else -1
    if kind == MEASURED or (is_linked and phrase["spread"]):
        name = name_from(text, first)
        while is_name(text, name) and text.names.last[name] < following:
            offsets.kinds[name], name = NOT_A_NAME, name + 1


@subroutine
def _read_between(text: Text, t: int, offsets: Offsets) -> None:
    conjunction = t + 2
    while conjunction < t + 2 * _LONGEST_GAP and not role_at(text, conjunction) & w.AND:
        conjunction += 1
    if not role_at(text, conjunction) & w.AND:
        return
    one, other = _name_after(text, t + 1, 3), _name_after(text, conjunction + 1, 3)
    if one >= 0 and other > one:
        kind = HALFWAY if role_at(text, t - 1) & w.HALFWAY else BETWEEN
        for name, partner in ((one, other), (other, one)):
            if offsets.kinds[name] == NO_OFFSET:
                offsets.kinds[name], offsets.partners[name] = kind, partner
    elif max(one, other) >= 0 and offsets.kinds[max(one, other)] == NO_OFFSET and not is_number(text, t + 1):
        offsets.kinds[max(one, other)], offsets.uncertainty_km[max(one, other)] = UNREAD, _UNSTATED_KM


@part
def _next_opener(tokens: Tokens, words: w.Words, start: int, end: int) -> int:
    """The next token that may be a unit, a heading, "between" or a number with letters."""
    for t in range(np.uint64(start), np.uint64(end)):
        if words.openers[tokens.keys[t] >> np.uint64(64 - w.OPENER_BITS)]:
            return np.int64(t)  # type: ignore[return-value]
        if tokens.flags[t] & NUMBER and tokens.data[tokens.spans[t, 1] - 1] > 57:
            return np.int64(t)  # type: ignore[return-value]
    return end


@part
def _read_texts(tokens: Tokens, words: w.Words, names: Names, phrase: Any, offsets: Offsets) -> None:
    for number in range(len(names.starts) - 1):
        text = Text(tokens, words, names, number, tokens.starts[number], tokens.starts[number + 1])
        t = text.begin
        while True:
            t = _next_opener(tokens, words, t, text.end)
            if t == text.end:
                break
            role = role_at(text, t)
            if role & w.BETWEEN:
                _read_between(text, t, offsets)
            elif role & w.LETTERS and not is_capital(text, t):
                pass  # "e", "no" and "se" are headings only after a distance, which is noticed first
            elif role & (w.UNIT | w.HEADING) or is_number(text, t):
                read_offset(text, t, phrase)
                if phrase["legs"]:
                    _attach(text, phrase, offsets)
                    t = phrase["last"]
            t += 1


@kernel
def _find_offsets(tokens: Tokens, words: w.Words, names: Names, phrases: np.ndarray) -> Offsets:
    count = len(names.first)
    measures, labels = np.zeros((4, count), np.float32), np.zeros((2, count), np.uint8)
    partners, unanchored_km = np.full(count, -1, np.int32), np.zeros(len(names.starts) - 1, np.float32)
    offsets = Offsets(labels[0], measures[0], measures[1], measures[2], measures[3], labels[1], partners, unanchored_km)
    _read_texts(tokens, words, names, phrases[0], offsets)
    return offsets
