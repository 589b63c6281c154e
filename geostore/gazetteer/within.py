"""Reading a limit on where an answer may lie: a box, or countries and regions. It imports little, for the commands."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from geostore.errors import InputError

LEVELS = ("country", "state", "county", "municipality")  # of a row's own area columns

_NO_SEPARATORS = str.maketrans("|;", "  ")


class Box(NamedTuple):
    west: float
    south: float
    east: float  # less than `west` in a box that crosses the antimeridian
    north: float


def parse_within(text: str) -> list[Box | str]:
    """The conditions that must all hold: those separated by semicolons."""
    if not isinstance(text, str):
        raise InputError(f'Give `within` as one string, such as "FR,DE" or "-10,35,30,60", not {text!r}.')
    return [_condition(piece.strip()) for piece in text.split(";") if piece.strip()]


def _condition(text: str) -> Box | str:
    if any(character.isalpha() for character in text):
        return text
    try:
        box = Box(*map(float, text.split(",")))
    except (TypeError, ValueError):
        raise InputError(f"A box is four numbers, west,south,east,north, such as -10,35,30,60, not {text!r}.") from None
    if not (-90 <= box.south < box.north <= 90 and max(abs(box.west), abs(box.east)) <= 180 and box.west != box.east):
        raise InputError(f"The box {text} is empty or off the globe. Give west,south,east,north in degrees.")
    return box


def row_areas(values: Iterable[tuple[str, str | None]]) -> str | None:
    """Pairs of a level and what a row's column says there, as one condition: "country=US|state=Kansas"."""
    return "|".join(f"{level}={value.translate(_NO_SEPARATORS)}" for level, value in values if value) or None


@lru_cache(100_000)
def split_row_areas(within: str | None) -> tuple[tuple[tuple[str, str], ...], str | None]:
    """What a row's area columns say, and the other conditions."""
    values, others = [], []
    for condition in filter(None, map(str.strip, (within or "").split(";"))):
        if condition.partition("=")[0] in LEVELS:
            pairs = (piece.partition("=") for piece in condition.split("|"))
            values += [(level, value.strip()) for level, _, value in pairs if level in LEVELS and value.strip()]
        else:
            others.append(condition)
    return tuple(values), ";".join(others) or None
