"""Tokens in, one offset out: how far its legs lead east and north together, and how finely they are stated.

offset = leg {["and" | ","] leg}                                  8 mi S, 6 mi W
leg    = distance ["(" distance ")"] heading | heading distance   10 mi (16 km) NE; S 8 mi
       | distance | heading
"""

from typing import Any

import numpy as np

from geostore.compiling import part, subroutine
from geostore.mentions.offsets import words as w
from geostore.mentions.offsets.parts import (
    SPREADS,
    Distance,
    Heading,
    distance_from,
    heading_from,
    no_distance,
    no_heading,
)
from geostore.mentions.offsets.scanning import BRACKET, SPACE, Text, gap_before, is_number, role_at

# The offset that is being read. `o_east` is the part of `east` that rests on the letter O, taken as west.
PHRASE = np.dtype(
    [(name, np.int64) for name in ("first", "last", "legs", "roles")]
    + [(name, np.float64) for name in ("east", "north", "o_east", "km", "rounding_km", "spread")]
    + [(name, np.bool_) for name in ("has_large_unit", "is_incomplete")],
    align=True,
)

_MOST_PARTS = 8
_MOST_MILES_AS_M = 25  # "3 m. E" of a town is miles, and "300 m E" metres
_SAME_DISTANCE = 0.2  # as a share, for a conversion in brackets


@part
def _add_leg(phrase: Any, distance: Distance, heading: Heading) -> None:
    """Either may be missing."""
    unit_km = distance.unit_km
    if distance.roles & w.MAY_BE_MILES and heading.spread and distance.amount.value <= _MOST_MILES_AS_M:
        unit_km = w.MILE_KM
    km = distance.amount.value * unit_km
    length = km if km else 1.0
    phrase["east"] += heading.east * length
    phrase["north"] += heading.north * length
    phrase["o_east"] += heading.east * length * (heading.roles & w.HAS_O > 0)
    phrase["km"] += km
    phrase["rounding_km"] = np.hypot(phrase["rounding_km"], distance.amount.step * unit_km / 2)
    phrase["legs"] += 1
    phrase["spread"] = heading.spread if phrase["legs"] == 1 else SPREADS[3]  # two legs were measured on a map
    phrase["roles"] |= distance.roles | (heading.roles & w.GERMANIC)
    phrase["last"] = max(phrase["last"], distance.last, heading.last)
    phrase["has_large_unit"] |= unit_km >= 1
    phrase["is_incomplete"] |= unit_km > 0 and not (km > 0 and phrase["roles"] & w.UNIT > 0)


@subroutine
def _is_conversion(text: Text, distance: Distance, earlier_km: float) -> bool:
    km, first = distance.amount.value * distance.unit_km, distance.amount.first
    is_aside = gap_before(text, first) == BRACKET or role_at(text, first - 1) & w.OR > 0
    return is_aside and abs(km - earlier_km) < _SAME_DISTANCE * km


@subroutine
def _completes_heading(text: Text, distance: Distance) -> bool:
    """As in "S 8 mi", but not in "Omaha, NE 8 mi W"."""
    t = distance.following
    has_its_own = role_at(text, t) & w.HEADING > 0 and gap_before(text, t) == SPACE and not is_number(text, t + 1)
    return gap_before(text, distance.amount.first) == SPACE and not has_its_own and t > distance.last


@subroutine
def read_offset(text: Text, start: int, phrase: Any) -> None:
    """Fill `phrase` with the offset that is first noticed at token `start`. It has no legs if there is none."""
    phrase["first"] = phrase["last"] = start
    phrase["legs"] = phrase["roles"] = 0
    phrase["east"] = phrase["north"] = phrase["o_east"] = phrase["km"] = phrase["rounding_km"] = 0.0
    phrase["has_large_unit"] = phrase["is_incomplete"] = False
    distance, heading, latest, t = no_distance(), no_heading(), no_distance(), start  # each part waits for the other
    for count in range(_MOST_PARTS):
        found, is_repeat = distance_from(text, t, count == 0, latest.unit_km or w.MILE_KM), False
        if found.unit_km:
            if _is_conversion(text, found, latest.amount.value * latest.unit_km):
                is_repeat, phrase["last"] = not distance.unit_km, found.last
            elif (
                distance.unit_km
                or (phrase["is_incomplete"] and found.roles & w.UNIT)
                or heading.spread
                and not _completes_heading(text, found)
            ):
                break
            else:
                distance = latest = found
                phrase["first"] = min(phrase["first"], found.amount.first)
            t = found.following
        elif count and (distance.unit_km or heading.spread):
            break
        if not heading.spread:
            named = heading_from(text, t, t == start or t == found.last, found.unit_km)
            if named.spread and is_repeat:
                phrase["last"] = named.last
            elif named.spread:
                heading = named
            elif not found.unit_km:
                break
            t = max(t, named.last + 1 if named.spread else 0)
        if distance.unit_km and heading.spread:
            _add_leg(phrase, distance, heading)
            distance, heading = no_distance(), no_heading()
    if not phrase["legs"] and (heading.spread or (distance.amount.value and distance.roles & w.UNIT)):
        _add_leg(phrase, distance, heading)
