"""UTM, MGRS and British National Grid references: a pattern for each, and the position that a match means."""

import math
import re
import warnings
from functools import cache
from typing import Any

from geostore.mentions.coordinates.position import Position, position

_BANDS = "CDEFGHJKLMNPQRSTUVWX"  # of 8 degrees each, from 80° south
_UNKNOWN_DATUM_KM = 0.25  # UTM on NAD27 or ED50, which old maps use, is about this far from UTM on WGS 84
_BAND_S_NORTHINGS = (3_540_000, 4_435_000)
_ZONES_OF_CAPE_HORN = (19, 20, 21)  # the only ones where those northings are on land in the south and not in the north
_BRITISH_CRS = 27700
_BRITISH_LETTERS = "ABCDEFGHJKLMNOPQRSTUVWXYZ"
_BRITISH_LAND = "H[PTUWXYZ]|N[A-DF-HJ-OR-UW-Z]|OV|S[CDEHJKM-PR-Z]|T[AFGLMQRV]"

ZONE = r"(?P<zone>[0-6]?\d) ?(?P<band>north|south|[C-HJ-NP-X])?"
_METRES = r"\d{5,7}(?:\.\d{1,3})?"
_UTM_AXIS = r"(?:easting|northing|[ENXY])"
_UTM_NUMBERS = (
    rf"(?:(?P<a_axis>{_UTM_AXIS})[:= ]{{0,3}})?(?P<a>{_METRES})(?: ?m)?(?(a_axis)|(?: ?(?P<a_after>[EN]))?)"
    rf"[\s,;/]{{1,3}}(?:{_UTM_AXIS}[:= ]{{0,3}})?(?P<b>{_METRES})(?: ?m)?(?: ?[EN])?(?![a-z\d])"
)
_DATUM = r"(?:\(?(?:WGS|NAD|ED|ETRS|GDA) ?\d\d\)?[\s,;:]{1,3})?"
UTM = re.compile(rf"(?<![\d.])(?:\b|(?<=UTM)|(?<=Z)){ZONE}[\s,;:/]{{1,3}}{_DATUM}{_UTM_NUMBERS}", re.IGNORECASE)
UTM_ZONE_LAST = re.compile(rf"\b{_UTM_NUMBERS}[\s,;(]{{1,3}}(?:UTM )?(?:zon[ea]|huso|fuso) {ZONE}\b", re.IGNORECASE)

_DIGITS = r"(?P<digits>\d{2,5} \d{2,5}|\d{4,10})(?![\w]|[.,:/-]\d)"
MGRS = re.compile(rf"\b(?P<zone>[0-6]?\d) ?(?P<letters>[C-HJ-NP-X] ?[A-HJ-NP-Z][A-HJ-NP-V]) ?{_DIGITS}")
BRITISH = re.compile(rf"(?<![\w/-])(?P<letters>{_BRITISH_LAND}) ?{_DIGITS}")

_MONTH = re.compile("JAN|FEB|MAR|MRZ|MAY|JUN|JUL|SEP|SET|DEC|DEZ|ENE|FEV")
_UTM_LABEL = re.compile(r"UTM|\b(?:zon[ea]|huso|fuso)\b", re.IGNORECASE)
_GRID_LABEL = re.compile(r"\b(?:MGRS|USNG|UTM|grid|gridref|NGR|BNG|OSGB|OSGR|(?-i:OS|GR))\b", re.IGNORECASE)
_LABEL_CHARACTERS = 24


def utm_codes(zone: int, band: str, northing: float) -> list[int]:
    """The EPSG codes that a UTM zone on WGS 84 may stand for. Without a band, that is both hemispheres'."""
    if not 1 <= zone <= 60:
        return []
    north, south, band = 32600 + zone, 32700 + zone, band.upper()
    if band == "S":  # the southern hemisphere, or the band from 32° to 40° north
        is_band = _BAND_S_NORTHINGS[0] <= northing <= _BAND_S_NORTHINGS[1] and zone not in _ZONES_OF_CAPE_HORN
        return [north if is_band else south]
    return [north, south] if not band else [south] if band == "SOUTH" or band < "N" else [north]


def read_utm(match: re.Match[str]) -> list[Position]:
    """13T 476000E 4429000N."""
    easting, northing, band = float(match["a"]), float(match["b"]), (match["band"] or "").upper()
    if (match["a_axis"] or match["a_after"] or " ")[0] in "NnYy" or easting >= 1_000_000:
        easting, northing = northing, easting
    is_labelled = _is_labelled(match, _UTM_LABEL)
    if not 100_000 <= easting <= 900_000 or not (is_labelled or (band and northing >= 100_000)):
        return []
    step_km = max(step for step in (1, 10, 100, 1_000) if round(easting) % step == round(northing) % step == 0) / 1_000
    codes, found = utm_codes(int(match["zone"]), band, northing), []
    for code in codes:
        lon, lat = _to_degrees(code).transform(easting, northing)
        if band in ("", "N", "S", "NORTH", "SOUTH") or _is_in_band(lat, band):
            found += position(lat, lon, max(step_km * math.sqrt(2), _UNKNOWN_DATUM_KM), len(codes) == 1)
    return found


def read_mgrs(match: re.Match[str]) -> list[Position]:
    """31U DQ 48251 11932, but not 12 SEP 2023 1400."""
    import mgrs

    is_labelled, halves = _is_labelled(match, _GRID_LABEL), _halves(match["digits"])
    is_like_words = _MONTH.fullmatch(match["letters"]) or match.string[match.end("zone")] == " "
    if not halves or (is_like_words and not is_labelled):
        return []
    middle = "".join((half + "5").ljust(5, "0")[:5] for half in halves)
    try:
        with warnings.catch_warnings(action="ignore"):  # of a square outside its band, which is checked below
            lat, lon = mgrs.MGRS().toLatLon(f"{match['zone']:0>2}{match['letters'].replace(' ', '')}{middle}")
    except mgrs.core.MGRSError:
        return []
    if not _is_in_band(lat, match["letters"][0]):
        return []
    return position(lat, lon, _half_diagonal_km(halves), is_labelled or len(halves[0]) > 2)


def read_british(match: re.Match[str]) -> list[Position]:
    """NN 166 712. Run together, the same letters and digits are as often a flight or a serial number."""
    if not (halves := _halves(match["digits"])):
        return []
    # Each letter picks from five rows of five squares: first of 500 km, then of 100 km. The origin is square SV.
    (large_row, large_column), (row, column) = (divmod(_BRITISH_LETTERS.index(each), 5) for each in match["letters"])
    corner = (large_column - 2) * 5 + column, (3 - large_row) * 5 + 4 - row
    metres = [(square + float(f"0.{half}5")) * 100_000 for square, half in zip(corner, halves, strict=True)]
    lon, lat = _to_degrees(_BRITISH_CRS).transform(*metres)
    is_plain = len(halves[0]) > 2 and (" " in match["digits"] or match[0] == match.string.strip())
    return position(lat, lon, _half_diagonal_km(halves), is_plain or _is_labelled(match, _GRID_LABEL))


def _halves(digits: str) -> tuple[str, str] | None:
    """The easting's digits and the northing's, of which there are as many."""
    east, north = digits.split() if " " in digits else (digits[: len(digits) // 2], digits[len(digits) // 2 :])
    return (east, north) if len(east) == len(north) else None


def _half_diagonal_km(halves: tuple[str, str]) -> float:
    return 100 / 10 ** len(halves[0]) / math.sqrt(2)


def _is_in_band(lat: float, band: str) -> bool:
    south = _BANDS.index(band) * 8 - 80
    return south - 0.5 <= lat <= south + (12.5 if band == "X" else 8.5)


def _is_labelled(match: re.Match[str], label: re.Pattern[str]) -> bool:
    return bool(label.search(match.string, max(match.start() - _LABEL_CHARACTERS, 0), match.end()))


@cache
def _to_degrees(code: int) -> Any:
    from pyproj import Transformer

    return Transformer.from_crs(code, 4326, always_xy=True)
