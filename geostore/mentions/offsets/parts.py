"""The two parts of an offset, a distance and a heading, each read from a token on.

    distance = amount [manner] unit | "km" number     8 air miles; km 22, which is along a road
    heading  = point {point} | number "°"             SSW; south-southwest; 198°

Fillers ("to the") and the manner ("by road") may stand before either.
"""

from typing import NamedTuple

import numpy as np

from geostore.compiling import part, subroutine
from geostore.mentions.offsets import words as w
from geostore.mentions.offsets.amounts import Amount, amount_before, number_before
from geostore.mentions.offsets.scanning import (
    BRACKET,
    COMMA,
    NO_WORD,
    SPACE,
    STOP,
    Text,
    byte_at,
    gap_before,
    is_capital,
    is_digit,
    is_in_long_name,
    is_name,
    is_number,
    name_from,
    role_at,
    value_at,
    words_in,
)

# How far off a heading may be, in radians: for N, for NE, for NNE, and for one that was measured.
SPREADS = tuple(np.radians([25.0, 20.0, 14.0, 6.0]).tolist())

_LONGEST_PAUSE = 7  # tokens before a part
_LONGEST_KM = 10_000
_MOST_WITHOUT_UNIT = 30  # "8 S Lawrence" has lost its unit, and "401 S Lawrence" is an address
_ASIDE = w.FILLER | w.ROAD | w.AIR | w.AND | w.OR
_IN_AMOUNT = w.AMOUNT | w.FRACTION | w.TIMES
_SLASH = ord("/")


class Distance(NamedTuple):
    amount: Amount
    unit_km: float  # 0 if there is no distance
    roles: int
    last: int
    following: int  # the token at which its heading may stand


class Heading(NamedTuple):
    east: float
    north: float
    spread: float  # 0 if there is no heading
    roles: int
    last: int


@part
def no_distance() -> Distance:
    return Distance(Amount(0.0, 0.0, 0), 0.0, 0, 0, 0)


@part
def no_heading() -> Heading:
    return Heading(0.0, 0.0, 0.0, 0, 0)


@subroutine
def _is_aside(text: Text, t: int, role: int) -> bool:
    return role & _ASIDE > 0 or (role & w.LINK > 0 and role_at(text, t + 1) & w.AIR > 0)  # "à vol d'oiseau"


@subroutine
def distance_from(text: Text, start: int, is_first: bool, usual_km: float) -> Distance:
    """`usual_km` serves a number that stands before a heading with no unit, as in "8 mi S, 6 W"."""
    opening = text.end  # the first token that must be a part of the amount
    for t in range(start, min(start + _LONGEST_PAUSE, text.end)):
        if (t > start or not is_first) and gap_before(text, t) == STOP:
            break
        (at, unit, point), role = words_in(text, t), role_at(text, t)
        has_lost_unit = is_number(text, t) or (role & w.LETTERS > 0 and is_capital(text, t) and is_number(text, t - 1))
        if unit != NO_WORD or (point != NO_WORD and has_lost_unit):
            distance = _distance_at(text, t, at, unit, point, usual_km)
            is_whole = is_first or (distance.amount.value > 0 and start <= distance.amount.first <= opening)
            return distance if is_whole else no_distance()
        if is_first:
            break
        if is_number(text, t) or (role & _IN_AMOUNT and not role & _ASIDE):
            opening = min(opening, t)
        elif not (_is_aside(text, t, role) or (role & w.LINK and opening < t)):
            break
    return no_distance()


@subroutine
def _distance_at(text: Text, t: int, at: int, unit: int, point: int, usual_km: float) -> Distance:
    unit_km, roles = (usual_km, 0) if unit == NO_WORD else (text.words.values[unit], text.words.roles[unit])
    amount, last, end = amount_before(text, t, at, unit_km < 1), t, text.tokens.spans[t, 1]
    is_area_or_speed = byte_at(text, end) == _SLASH or (byte_at(text, end) == 0xC2 and byte_at(text, end + 1) == 0xB2)
    if is_area_or_speed or (unit == NO_WORD and not 0 < amount.value <= _MOST_WITHOUT_UNIT):
        return no_distance()
    if not amount.value and unit_km == 1 and is_number(text, t + 1) and gap_before(text, t + 1) == SPACE:
        last = t + 1 + (is_number(text, t + 2) and is_digit(byte_at(text, text.tokens.spans[t + 1, 1] + 1)))
        value, step, _ = number_before(text, text.tokens.spans[last, 1], False)
        amount, roles = Amount(value, step, t), roles | w.ROAD
    if amount.value * unit_km > _LONGEST_KM:
        return no_distance()
    return Distance(amount, unit_km, roles, last, last + (point == NO_WORD))


@subroutine
def heading_from(text: Text, start: int, is_first: bool, unit_km: float) -> Heading:
    """`unit_km` is that of the distance that it follows, or 0. If `is_first`, it can only stand at `start`."""
    for t in range(start, min(start + _LONGEST_PAUSE, text.end)):
        # After a comma, "1500 m" is an elevation, and the heading is something else's.
        if not is_first and gap_before(text, t) > (BRACKET if 0 < unit_km < 1 else COMMA):
            break
        point, role = words_in(text, t)[2], role_at(text, t)
        if point != NO_WORD and (unit_km or not is_number(text, t)):
            heading = _heading_at(text, t, point, unit_km > 0)
            if heading.spread or not role & w.AND:
                return heading
        end = text.tokens.spans[t, 1]
        if unit_km and byte_at(text, end) == 0xC2 and byte_at(text, end + 1) == 0xB0 and role_at(text, t + 1) & w.LINK:
            angle = np.radians(number_before(text, end, False)[0])
            return Heading(np.sin(angle), np.cos(angle), SPREADS[3], 0, t)
        if is_first or not _is_aside(text, t, role):
            break
    return no_heading()


@subroutine
def _continues_heading(text: Text, t: int, roles: int) -> bool:
    role = role_at(text, t)
    if not role & w.HEADING or (role ^ roles) & w.LETTERS or gap_before(text, t) != SPACE or is_in_long_name(text, t):
        return False
    is_brief = text.tokens.spans[t, 1] - text.tokens.spans[t, 0] <= 2
    return not role & w.LETTERS or (is_brief and is_capital(text, t) == is_capital(text, t - 1))


@subroutine
def _is_meant(text: Text, t: int, last: int, roles: int, follows_distance: bool) -> bool:
    """Whether these tokens are a heading, and not "se", "est", "North Platte" or "N slope"."""
    is_parted = gap_before(text, last + 1) != SPACE
    following = 0 if is_parted else role_at(text, last + 1)
    is_doubtful = roles & w.EVERYDAY > 0 or (roles & w.LETTERS > 0 and not is_capital(text, t))
    if following & w.FEATURE or (is_in_long_name(text, last) and not (follows_distance and roles & w.LETTERS)):
        return False
    if not (is_doubtful and follows_distance):
        return not is_doubtful or (not roles & w.LETTERS and (last > t or role_at(text, t - 1) & w.TOWARDS > 0))
    name = name_from(text, last + 1)
    is_before_name = is_name(text, name) and text.names.first[name] == last + 1
    return is_parted or is_before_name or is_capital(text, last + 1) or following & (w.LINK | w.AND) > 0


@subroutine
def _heading_at(text: Text, t: int, point: int, follows_distance: bool) -> Heading:
    """In "east south east", the first point halves the angle to the rest."""
    roles, angle, last = text.words.roles[point], np.radians(text.words.values[point]), t
    east = north = 0.0
    while last < t + 2 and _continues_heading(text, last + 1, roles):
        last += 1
        later = np.radians(value_at(text, last))
        east, north, roles = east + np.sin(later), north + np.cos(later), roles | role_at(text, last)
    if not _is_meant(text, t, last, roles, follows_distance):
        return no_heading()
    length = max(np.hypot(east, north), 1e-6)
    east, north = np.sin(angle) + east / length, np.cos(angle) + north / length
    length, sixteenths = np.hypot(east, north), round(np.degrees(np.arctan2(east, north)) / 22.5)
    if length < 0.1:
        return no_heading()  # "north-south"
    if roles & w.HAS_O and text.tokens.data[text.tokens.spans[last, 1] - 1] >= 128:
        roles |= w.GERMANIC  # SÖ
    return Heading(
        east / length, north / length, SPREADS[2 if sixteenths % 2 else 1 if sixteenths % 4 else 0], roles, last
    )
