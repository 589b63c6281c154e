"""A short text in, the positions written in it out. Also reads a position that a person typed by itself."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from geostore.errors import InputError
from geostore.mentions.coordinates import degrees, grids
from geostore.mentions.coordinates.angles import PLAIN_SIGNS, AmbiguousHemisphere, parse_angles
from geostore.mentions.coordinates.position import ANY_FORM, LABELLED, LETTERED, METRES, PAIRED, SQUARE, Position

_STATED_ERROR = re.compile(r"[ ,(]{0,3}(?:±|\+/?-) ?(\d{1,5}(?:\.\d{1,3})?) ?(k?m)\b")
_AROUND_A_POSITION = re.compile(
    r"\W|\b(?:UTM|MGRS|USNG|NGR|BNG|OS|grid|ref|zone|GPS|geo|WGS ?84|point|lat\w*|lon\w*)\b", re.IGNORECASE
)
_LONGEST_TYPED_CHARACTERS = 120


class _Form(NamedTuple):
    look: int
    pattern: re.Pattern[str]
    read: Callable[[re.Match[str]], list[Position]]


_FORMS = (  # where two match the same characters, the earlier counts
    _Form(METRES, grids.UTM, grids.read_utm),
    _Form(METRES, grids.UTM_ZONE_LAST, grids.read_utm),
    _Form(SQUARE, grids.MGRS, grids.read_mgrs),
    _Form(SQUARE, grids.BRITISH, grids.read_british),
    _Form(LETTERED, degrees.LETTERS_BEFORE, degrees.read_lettered),
    _Form(LETTERED, degrees.LETTERS_AFTER, degrees.read_lettered),
    _Form(LETTERED, degrees.PACKED, degrees.read_packed),
    _Form(LABELLED, degrees.LABELS_BEFORE, degrees.read_labelled),
    _Form(LABELLED, degrees.LABELS_AFTER, degrees.read_labelled),
    _Form(PAIRED, degrees.BARE, degrees.read_bare),
)


class Written(NamedTuple):
    start: int  # in characters
    end: int
    position: Position


def positions_in(text: str, looks: int = ANY_FORM) -> list[Written]:
    """In order. A span that can be read in two ways is listed twice, and neither is sure."""
    text = text if text.isascii() else text.translate(PLAIN_SIGNS)
    taken = bytearray(len(text))
    found: list[Written] = []
    for form in _FORMS:
        if form.look & looks:
            found += _search(form, text, taken)
    return sorted(found)


def _search(form: _Form, text: str, taken: bytearray) -> Iterator[Written]:
    at = 0
    while match := form.pattern.search(text, at):
        start, end = match.span()
        readings = [] if any(taken[start:end]) else form.read(match)
        at = end if readings else start + 1
        for each in readings:
            taken[start:end] = b"\1" * (end - start)
            if error := _STATED_ERROR.match(text, end):
                error_km = float(error[1]) / (1_000 if error[2] == "m" else 1)
                each = each._replace(precision_km=max(each.precision_km, error_km))
            yield Written(start, end, each)


def sole_position(text: str) -> Position | None:
    """The position, if the text is one position that can be read in one way, and nothing else."""
    found = positions_in(text) if len(text) <= _LONGEST_TYPED_CHARACTERS else []
    if len(found) == 1 and not _AROUND_A_POSITION.sub("", f"{text[: found[0].start]} {text[found[0].end :]}"):
        return found[0].position
    return None


def typed_position(text: str) -> tuple[float, float]:
    """The latitude and longitude that someone typed when asked for a position. InputError if it is none."""
    try:
        first, second = parse_angles(text, None)
    except AmbiguousHemisphere:
        raise InputError(f"the O in {text!r} may be east (Ost) or west (Oeste): write E or W") from None
    except ValueError:
        if found := sole_position(text):
            return round(found.lat, 7), round(found.lon, 7)
        raise InputError(
            f"{text[:60]!r} cannot be read as a position: write it as in 48.8584, 2.2945 or 48°51'30\"N 2°17'40\"E"
        ) from None
    lat, lon = (second, first) if first.axis == "lon" else (first, second)
    if abs(lat.value) > 90 or abs(lon.value) > 180:
        raise InputError(f"{text!r} is not on Earth: latitude comes first, from -90 to 90, then longitude, to 180")
    return round(lat.value, 7), round(lon.value, 7)
