"""The text of one coordinate, or of a pair, to degrees. The file readers and the search in text both use it."""

import math
import re
import unicodedata
from typing import NamedTuple

# Each sign becomes one other, so that a span in the result is the same span in the original.
PLAIN_SIGNS = str.maketrans(
    {"−": "-", "–": "-", "‐": "-", "º": "°", "˚": "°", "′": "'", "’": "'", "‘": "'", "´": "'", "`": "'"}
    | {"″": '"', "”": '"', "“": '"', "\u00a0": " ", "\u2009": " ", "\u202f": " ", "，": ",", "、": ","}
)
HEMISPHERE_WORDS = {
    "N": r"north|norte|nord|nördl(?:\.|icher?)|с\. ?ш\.?|北[纬緯]",
    "S": r"south|s[üu]d|sur|sul|südl(?:\.|icher?)|ю\. ?ш\.?|南[纬緯]",
    "E": r"east|este?|leste|ost|östl(?:\.|icher?)|в\. ?д\.?|[东東][经経經]",
    "W": r"west|oeste|ouest|ovest|westl(?:\.|icher?)|з\. ?д\.?|西[经経經]",
}
DEGREE_WORDS = r"degrees?|degrés?|deg\.?|grados?|graus?|grad|度"
MINUTE_WORDS = r"minut(?:es?|os?|en)|min\.?|分"
SECOND_WORDS = r"seconde?s?|segundos?|sekunden|sec\.?|秒"

_SIGN_OF_WORD = {"degrees": "°", "minutes": "'", "seconds": '"'}
_WORDS = HEMISPHERE_WORDS | {"degrees": DEGREE_WORDS, "minutes": MINUTE_WORDS, "seconds": SECOND_WORDS}
_WORD = re.compile(
    rf"(?<![a-z])(?:{'|'.join(f'(?P<{name}>{words})' for name, words in _WORDS.items())})(?![a-z])", re.IGNORECASE
)
_PART = r"\d{1,3}(?:[.,]\d+)?"
_ANGLE = re.compile(
    rf"""(?:(?P<before>[NSEWOL])[:.]?)?\s*(?P<sign>[-+])?\s*(?P<degrees>{_PART})
    (?:(?:\s*[°D:-]\s*|\s+)(?P<minutes>{_PART})
        (?:(?:\s*['M:-]\s*|\s+)(?P<seconds>{_PART})\s*(?:"|''|'|S(?=\s*[NSEWOL]))? | \s*['M])?
    | \s*°)?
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
    step: float = 0.0  # what its last digit is worth, in degrees


class AmbiguousHemisphere(ValueError):
    """O is Ost (east) in German, and Oeste or Ouest (west) in Spanish, Portuguese and French."""


def parse_angle(text: str, letter_o: str | None = "W") -> Angle:
    """Degrees, or a projected number. ValueError if it cannot be read."""
    if not _DECIMAL.fullmatch(text):
        text = _tidy(text)
    if _DECIMAL.fullmatch(text):
        value = float(text.replace(",", "."))
        if not math.isfinite(value):
            raise ValueError(text)
        return Angle(value, None, _step(text))
    if match := _ANGLE.fullmatch(_unpacked(text)):
        return _angle(match, letter_o)
    if match := _GROUPED.fullmatch(text):
        return Angle(float(text.replace(match["group"], "").replace(",", ".")))
    raise ValueError(text)


def parse_angles(text: str, letter_o: str | None = "W") -> tuple[Angle, Angle]:
    """Two coordinates in the order in which they are written. ValueError unless there is one way to read them."""
    text = _tidy(text).removeprefix("GEO:").strip("()[] ")
    if re.fullmatch(r"[-+]?\d+,\d+", text) and text != "0,0":
        raise ValueError(text)  # as likely one number with a decimal comma
    for separator in _PAIR_SEPARATORS:
        halves = [(text[: gap.start()], text[gap.end() :]) for gap in re.finditer(separator, text)]
        readings = {pair for first, second in halves if (pair := as_pair(first, second, letter_o))}
        if len(readings) == 1:
            return readings.pop()
    raise ValueError(text)


def as_pair(first: str, second: str, letter_o: str | None) -> tuple[Angle, Angle] | None:
    """None unless both can be read, and either both or neither has its axis's hemisphere."""
    try:
        one, other = parse_angle(first, letter_o), parse_angle(second, letter_o)
    except AmbiguousHemisphere:
        raise
    except ValueError:
        return None
    return (one, other) if {one.axis, other.axis} in ({None}, {"lat", "lon"}) else None


def _tidy(text: str) -> str:
    if len(text) > _LONGEST_CHARACTERS:
        raise ValueError(text)
    text = unicodedata.normalize("NFKC", text.translate(PLAIN_SIGNS))
    text = _WORD.sub(lambda word: _SIGN_OF_WORD.get(word.lastgroup or "", word.lastgroup or ""), text)
    return text.strip().lstrip("'").upper()


def _unpacked(text: str) -> str:
    """333000S and 4230N, as in aviation and shipping, with spaces between their parts."""
    match = _PACKED_SECONDS.fullmatch(text) or _PACKED_MINUTES.fullmatch(text)
    return " ".join(match.groups()) if match else text


def _step(number: str) -> float:
    return 10.0 ** -len(number.replace(",", ".").partition(".")[2])


def _angle(match: re.Match[str], letter_o: str | None) -> Angle:
    written = [part for part in match.group("degrees", "minutes", "seconds") if part]
    parts = [float(part.replace(",", ".")) for part in written]
    letter = match["before"] or match["after"]
    is_malformed = any(part % 1 for part in parts[:-1]) or any(part > 60 for part in parts[1:])
    if is_malformed or (match["before"] and match["after"]) or (match["sign"] == "-" and letter in ("N", "E", "L")):
        raise ValueError(match.string)
    if letter == "O" and not (letter := letter_o):
        raise AmbiguousHemisphere(match.string)
    value = sum(part / 60**place for place, part in enumerate(parts))
    is_negative = match["sign"] == "-" or letter in ("S", "W")
    axis = letter and ("lat" if letter in "NS" else "lon")
    return Angle(-value if is_negative else value, axis, _step(written[-1]) / 60 ** (len(parts) - 1))
