"""Latitude and longitude in running text: a pattern for each way to write them, and what a match means.

Every repetition in a pattern is bounded, so a search takes time in proportion to the text.
"""

import math
import re

from geostore.mentions.coordinates.angles import (
    DEGREE_WORDS,
    HEMISPHERE_WORDS,
    MINUTE_WORDS,
    SECOND_WORDS,
    AmbiguousHemisphere,
    Angle,
    as_pair,
    parse_angle,
)
from geostore.mentions.coordinates.position import Position, position

_KM_PER_DEGREE = 111.2

_START = r"(?<![a-z\d])(?<!\d[.,:/])"
_END = r"(?![.,]?\d)"
_NUMBER = r"\d{1,3}(?:[.,]\d{1,16})?"
_DEGREE = rf" ?(?:°|{DEGREE_WORDS})"
_MINUTE = rf" ?(?:'(?!')|{MINUTE_WORDS})"
_SECOND = rf"""(?: ?(?:"|''|'|{SECOND_WORDS})|s(?= ?[NSEW]\b))"""
_SIZE = (
    rf"{_NUMBER}(?:(?:{_DEGREE} {{0,2}}|[ :d-]){_NUMBER}"
    rf"(?:(?:{_MINUTE} {{0,2}}|[ :m-]){_NUMBER}{_SECOND}?|{_MINUTE}|m(?=[NSEW]))?|{_DEGREE})?"
)
_HEMISPHERE = rf"(?:{'|'.join(HEMISPHERE_WORDS.values())}|[NSEWO]|(?-i:L))(?![a-z])"
_LATITUDE = r"lat(?:itud(?:e|ine)?)?|breite(?:ngrad)?"
_AXIS = rf"(?:{_LATITUDE}|lon(?:g(?:itud(?:e|ine)?)?)?|lng|länge(?:ngrad)?)(?![a-z])\.?"
_IS = r"""(?: of| de)?["':= ]{0,4}"""
_AND = r"""(?:[\s,;/&|."]|-(?!\d)|(?<=[NS])-){0,5}(?:(?:and|und|et|by|[yex]) (?:a |the )?)?"""
_AXIS_AFTER = rf"(?: (?:de |of )?{_AXIS})?"

LETTERS_AFTER = re.compile(
    rf"{_START}(?P<a>-?{_SIZE}){_AXIS_AFTER} {{0,2}}(?P<a_side>{_HEMISPHERE}){_AXIS_AFTER}{_AND}(?:{_AXIS}{_IS})?"
    rf"(?P<b>-?{_SIZE}){_AXIS_AFTER} {{0,2}}(?P<b_side>{_HEMISPHERE})",
    re.IGNORECASE,
)
LETTERS_BEFORE = re.compile(
    rf"(?<![a-z\d'])(?P<a_side>{_HEMISPHERE})[:.]? {{0,2}}(?P<a>-?{_SIZE}){_AND}(?:{_AXIS}{_IS})?"
    rf"(?P<b_side>{_HEMISPHERE})[:.]? {{0,2}}(?P<b>-?{_SIZE}){_END}",
    re.IGNORECASE,
)
PACKED = re.compile(
    rf"{_START}(?P<a>\d{{6}}(?:\.\d{{1,4}})? ?[NS]|\d{{4}}(?:\.\d{{1,4}})?[NS]){_AND}"
    rf"(?P<b>\d{{6,7}}(?:\.\d{{1,4}})? ?[EW]|\d{{5}}(?:\.\d{{1,4}})?[EW])\b"
)
LABELS_BEFORE = re.compile(
    rf"(?<![a-z])(?P<a_axis>{_AXIS}){_IS}(?P<a>[-+]?{_SIZE}(?: ?{_HEMISPHERE})?){_AND}"
    rf"(?P<b_axis>{_AXIS}){_IS}(?P<b>[-+]?{_SIZE}(?: ?{_HEMISPHERE})?){_END}",
    re.IGNORECASE,
)
LABELS_AFTER = re.compile(
    rf"{_START}(?P<a>[-+]?{_SIZE}) \(?(?P<a_axis>{_AXIS})\)?{_AND}(?P<b>[-+]?{_SIZE}) \(?(?P<b_axis>{_AXIS})",
    re.IGNORECASE,
)
_SIGNED_MINUTES = rf"[-+]?\d{{1,3}}° ?{_NUMBER}(?:' ?{_NUMBER}{_SECOND}?|')"
_SIGNED_DECIMAL = r"[-+]?\d{1,3}[.,]\d{1,16}°?"
BARE = re.compile(
    rf"{_START}(?P<a>{_SIGNED_MINUTES}|{_SIGNED_DECIMAL})(?P<gap> ?[,;/x] {{0,2}}|\s{{1,2}})"
    rf"(?P<b>{_SIGNED_MINUTES}|{_SIGNED_DECIMAL})(?!\.?\d)",
    re.IGNORECASE,
)

_ANNOUNCED = re.compile(
    r"(?:\b(?:gps|geo|wgs ?84|[ck]o?ord\w{0,9}|position|location|lat\w{0,5}\W{1,5}l\w{2,8})\W{1,4}|/@|[?&](?:q|ll)=)$",
    re.IGNORECASE,
)
_LONGITUDE_FIRST = re.compile(r"\b(?:point ?\(|l(?:on|ng)\w{0,6}\W{1,5}lat\w{0,5}\W{1,4})$", re.IGNORECASE)
_QUANTITY_BEFORE = re.compile(
    r"(?:[$€£¥±§#]|\b(?:v|vers?\w{0,4}|releases?|ci|interval|range|scor\w{1,3}|sections?|times?|p|r"
    r"|orders?|rates?|ratios?|values?|prices?)\W{0,3})$",
    re.IGNORECASE,
)
_QUANTITY_AFTER = re.compile(
    r" ?(?:[%€$£]|(?:[kcm]?m|[km]?g|[mkg]hz|ft|inch\w*|mi|miles|sec\w*|s|points|euros?|dollars|[NSEWCF])\b)",
    re.IGNORECASE,
)
_THOUSANDS = re.compile(r"\d{1,3},\d{3}\W{1,3}(?<!-)\d{1,3},\d{3}")
_SIDE_AFTER = re.compile(r" ?([NSEW])\b(?! of)")
_LINK_AFTER = re.compile(r"\.? (?:of|from)\b", re.IGNORECASE)
_O_IS_EAST = re.compile(r"\b(?:der|die|das|und|bei|von|mit|ist|auf|liegt|koordinaten|breite|het|een|van)\b", re.I)
_O_IS_WEST = re.compile(r"\b(?:de|del|el|la|los|le|les|du|et|à|em|do|da|y|coordenadas|coordonnées|latitud)\b", re.I)
_CONTEXT_CHARACTERS = 40


def read_lettered(match: re.Match[str]) -> list[Position]:
    """19° 58.9' S, 23° 25.3' E or N 38.5 W 100.5, but not "2 N, 3 W of Lawrence"."""
    sizes = match["a"], match["b"]
    if not any(re.search(_DEGREE, size, re.IGNORECASE) for size in sizes):
        parts = {len(re.findall(_NUMBER, size)) for size in sizes}
        if len(parts) > 1 or _LINK_AFTER.match(match.string, match.end()):
            return []  # a number that stood before the position was taken for its degrees, or these are miles
        if parts == {1} and not all(re.search(r"\d\d[.,]\d|[.,]\d{3}", size) for size in sizes):
            is_decimal = not any(size.lstrip("-").isdigit() for size in sizes)
            if not is_decimal or all(re.match(r"\d[.,]", size) for size in sizes):
                return []
    following = _SIDE_AFTER.match(match.string, match.end())
    if match.re is LETTERS_BEFORE and following and (following[1] in "NS") == (match["a_side"][0] in "NS"):
        return []  # in "I-80 W 39.38 N 70.02 W", the letters come after their numbers
    first, second = f"{match['a']} {match['a_side']}", f"{match['b']} {match['b_side']}"
    try:
        return _by_axis(as_pair(first, second, None))
    except AmbiguousHemisphere:
        sides = _meanings_of_o(match)
        found = [each for side in sides for each in _by_axis(as_pair(first, second, side))]
        return [each._replace(is_sure=len(sides) == 1) for each in found]


def read_packed(match: re.Match[str]) -> list[Position]:
    """4230N 07015W, as in aviation and shipping."""
    return _by_axis(as_pair(match["a"], match["b"], None))


def read_labelled(match: re.Match[str]) -> list[Position]:
    """Lat: -25.3444 Lon: 131.0369."""
    axes = ["lat" if re.match(_LATITUDE, match[axis], re.IGNORECASE) else "lon" for axis in ("a_axis", "b_axis")]
    letter_o = "E" if "breite" in match[0].lower() else "W"
    try:
        first, second = parse_angle(match["a"], letter_o), parse_angle(match["b"], letter_o)
    except ValueError:
        return []
    if axes[0] == axes[1] or first.axis not in (None, axes[0]) or second.axis not in (None, axes[1]):
        return []
    return _by_axis((first._replace(axis=axes[0]), second._replace(axis=axes[1])))


def read_bare(match: re.Match[str]) -> list[Position]:
    """Two numbers with nothing but their form and their neighbours to tell them from prices, versions or results."""
    before = match.string[max(match.start() - _CONTEXT_CHARACTERS, 0) : match.start()]
    after = match.string[match.end() : match.end() + _CONTEXT_CHARACTERS]
    if not (pair := as_pair(match["a"], match["b"], None)) or _QUANTITY_AFTER.match(after):
        return []
    if _THOUSANDS.fullmatch(match[0]):
        return []
    is_lon_first = bool(_LONGITUDE_FIRST.search(before))
    lat, lon = reversed(pair) if is_lon_first or abs(pair[0].value) > 90 else pair
    if is_lon_first or _ANNOUNCED.search(before):
        return _position(lat, lon)
    if _QUANTITY_BEFORE.search(before) or _is_in_list(before, match["gap"], after):
        return []
    coarser, finer = max(lat.step, lon.step), min(lat.step, lon.step)
    is_marked = "°" in match[0] or "-" in match[0] or (before.endswith(("(", "[")) and after.startswith((")", "]")))
    is_alone = not any(map(str.isalnum, before + after))
    if max(abs(lat.value), abs(lon.value)) < 1 or not (finer < 0.002 or "'" in match[0] or is_marked or is_alone):
        return []
    # Small ascending numbers are more often an interval, and close ones two measurements.
    is_like_results = -10 < pair[0].value < pair[1].value < 10 or abs(lat.value - lon.value) < 1
    is_detailed = coarser < 0.0002 or "'" in match[0] or (is_marked and (is_alone or finer < 0.002))
    has_doubtful_sign = before.endswith("-")  # as in "Site-33.5123, 70.1234"
    return _position(lat, lon, is_detailed and not has_doubtful_sign and (finer < 0.00002 or not is_like_results))


def _is_in_list(before: str, gap: str, after: str) -> bool:
    is_continued = after.startswith(gap) and re.match(r"-?\d{1,3}[.,]\d\d", after.removeprefix(gap))
    return bool(is_continued or (before.endswith(gap) and re.search(r"\d[.,]\d{2,16}$", before.removesuffix(gap))))


def _meanings_of_o(match: re.Match[str]) -> str:
    """The hemispheres that the letter O may stand for, by the language of the words around it."""
    start, end = max(match.start() - _CONTEXT_CHARACTERS, 0), match.end() + _CONTEXT_CHARACTERS
    east, west = (len(words.findall(match.string, start, end)) for words in (_O_IS_EAST, _O_IS_WEST))
    return "E" if east > west else "W" if west > east else "WE"


def _by_axis(pair: tuple[Angle, Angle] | None) -> list[Position]:
    if not pair:
        return []
    lat, lon = pair if pair[0].axis == "lat" else pair[::-1]
    return _position(lat, lon)


def _position(lat: Angle, lon: Angle, is_sure: bool = True) -> list[Position]:
    """The precision is the diagonal of one step of the last digits, since people both round and cut them."""
    step = min(lat.step, lon.step)  # the other may have lost a final zero
    precision_km = step * _KM_PER_DEGREE * math.hypot(1, math.cos(math.radians(lat.value)))
    return position(lat.value, lon.value, precision_km, is_sure)
