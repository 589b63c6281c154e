"""One coordinate, or a pair, as people write it."""

import math
import re
import unicodedata
from typing import Any, NamedTuple

from geostore.files.values import is_missing

_NO_DATA_NUMBERS = (-999.0, -9999.0, -99999.0)
_SIGNS = str.maketrans(
    {"−": "-", "–": "-", "‐": "-", "º": "°", "˚": "°", "′": "'", "’": "'", "‘": "'", "´": "'", "`": "'"}
    | {"″": '"', "”": '"', "“": '"'}
)
_HEMISPHERE_WORDS = re.compile(
    r"\b(?:(?P<N>north|nord|norte)|(?P<S>south|süd|sud|sur|sul)|(?P<E>east|este?|leste|ost)|(?P<W>west|oeste|ouest))\b",
    re.IGNORECASE,
)
_PART = r"\d{1,3}(?:[.,]\d+)?"
_ANGLE = re.compile(
    rf"""(?P<before>[NSEWOL])?\s*(?P<sign>[-+])?\s*(?P<degrees>{_PART})
    (?:(?:\s*(?:°|DEG|D|:|-)\s*|\s+)(?P<minutes>{_PART})
        (?:(?:\s*['M:-]\s*|\s+)(?P<seconds>{_PART})\s*(?:"|''|'|S(?=\s*[NSEWOL]))? | \s*['M])?
    | \s*(?:°|DEG))?
    \s*(?P<after>[NSEWOL])?""",
    re.VERBOSE,
)
_PACKED_SECONDS = re.compile(r"(\d{2,3})(\d\d)(\d\d(?:\.\d+)?) ?([NSEW])")
_PACKED_MINUTES = re.compile(r"(\d{2,3})(\d\d(?:\.\d+)?) ?([NSEW])")
_DECIMAL = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(E[-+]?\d+)?")
_GROUPED = re.compile(r"-?\d{1,3}(?P<group>[., '])\d{3}(?:(?P=group)\d{3})*(?:(?!(?P=group))[.,]\d+)?")
_PAIR_SEPARATORS = (r"\s*[;/|]\s*", r",\s+", r"\s*,\s*", r"(?<=[NSEW])\s*", r"\s+(?=[NSEWOL])", r"\s+")
_LONGEST_CHARACTERS = 100


class Angle(NamedTuple):
    value: float
    axis: str | None = None  # "lat" or "lon", where a hemisphere letter tells


def _tidy(text: str) -> str:
    if len(text) > _LONGEST_CHARACTERS:
        raise ValueError(text)
    text = unicodedata.normalize("NFKC", text.translate(_SIGNS))
    return _HEMISPHERE_WORDS.sub(lambda match: match.lastgroup or "", text).strip().lstrip("'").upper()


def parse_coordinate(cell: Any, letter_o: str | None = "W") -> Angle | None:
    """Degrees, or a projected number. None if there is none, and ValueError if it cannot be read."""
    if is_missing(cell):
        return None
    if isinstance(cell, bool) or not isinstance(cell, str | int | float):
        raise ValueError(cell)
    text = _tidy(str(cell))
    if _DECIMAL.fullmatch(text):
        value = float(text.replace(",", "."))
        if not math.isfinite(value):
            raise ValueError(cell)
        return None if value in _NO_DATA_NUMBERS else Angle(value)
    if match := _ANGLE.fullmatch(_unpacked(text)):
        return _angle(match, letter_o)
    if match := _GROUPED.fullmatch(text):
        return Angle(float(text.replace(match["group"], "").replace(",", ".")))
    raise ValueError(cell)


def _unpacked(text: str) -> str:
    """333000S and 4230N, as in aviation and shipping, with spaces between their parts."""
    match = _PACKED_SECONDS.fullmatch(text) or _PACKED_MINUTES.fullmatch(text)
    return " ".join(match.groups()) if match else text


class AmbiguousHemisphere(ValueError):
    """O is Ost (east) in German, and Oeste or Ouest (west) in Spanish, Portuguese and French."""


def _angle(match: re.Match[str], letter_o: str | None) -> Angle:
    parts = [float(part.replace(",", ".")) for part in match.group("degrees", "minutes", "seconds") if part]
    letter = match["before"] or match["after"]
    is_malformed = any(part % 1 for part in parts[:-1]) or any(part > 60 for part in parts[1:])
    if is_malformed or (match["before"] and match["after"]) or (match["sign"] == "-" and letter in ("N", "E", "L")):
        raise ValueError(match.string)
    if letter == "O" and not (letter := letter_o):
        raise AmbiguousHemisphere(match.string)
    value = sum(part / 60**place for place, part in enumerate(parts))
    is_negative = match["sign"] == "-" or letter in ("S", "W")
    return Angle(-value if is_negative else value, letter and ("lat" if letter in "NS" else "lon"))


def parse_pair(cell: Any, letter_o: str | None = "W") -> tuple[Angle, Angle] | None:
    """Two coordinates in the order in which they are written. ValueError unless there is one way to read them."""
    if is_missing(cell) or (isinstance(cell, list) and all(map(is_missing, cell))):
        return None
    if isinstance(cell, list) and len(cell) in (2, 3):
        splits = [[(cell[0], cell[1])]]
    elif isinstance(cell, str):
        # The last line, since open-data portals put an address above the position.
        text = _tidy(cell.strip().rpartition("\n")[2]).removeprefix("GEO:").strip("()[] ")
        if all(map(is_missing, text.split(","))):
            return None
        if re.fullmatch(r"[-+]?\d+,\d+", text) and text != "0,0":
            raise ValueError(cell)  # as likely one number with a decimal comma
        splits = [
            [(text[: gap.start()], text[gap.end() :]) for gap in re.finditer(separator, text)]
            for separator in _PAIR_SEPARATORS
        ]
    else:
        raise ValueError(cell)
    for halves in splits:
        readings = {pair for first, second in halves if (pair := _both(first, second, letter_o))}
        if len(readings) == 1:
            return readings.pop()
    raise ValueError(cell)


def _both(first: Any, second: Any, letter_o: str | None) -> tuple[Angle, Angle] | None:
    try:
        one, other = parse_coordinate(first, letter_o), parse_coordinate(second, letter_o)
    except AmbiguousHemisphere:
        raise
    except ValueError:
        return None
    if one and other and {one.axis, other.axis} in ({None}, {"lat", "lon"}):
        return one, other
    return None
